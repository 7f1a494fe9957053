/* The stages that match know nothing of lines but a bitmap of their terminators, and only mark a hit where
 * a match starts. This file makes that bitmap at the start of a block. At its end, it adds the two bitmaps
 * up to the lines that hold a hit (see engine/lines.h), and carries an unfinished line on to the next
 * block. */
#ifndef CPU_SIMD_LINES_H
#define CPU_SIMD_LINES_H

#include "cpu/simd/positions.h"
#include "engine/lines.h"

/* Returns whether there may be a NUL too. */
static bool find_terminators(const struct scan *scan, const struct block *block) {
    uint64_t *restrict terminators = scan->lane->scratch.terminators;
    const uint8_t *bytes = block->bytes;
    uint64_t lf_ends = is_terminator(&scan->text, '\n') ? UINT64_MAX : 0;
    uint64_t nul_ends = is_terminator(&scan->text, '\0') ? UINT64_MAX : 0;
    uint64_t any_nul = 0;
    for (size_t i = 0, words = block->words; i < words; i++, bytes += 64) {
        uint64_t nuls = find_value(bytes, '\0');
        terminators[i] = (find_value(bytes, '\n') & lf_ends) | (nuls & nul_ends);
        any_nul |= nuls;
    }
    trim_bitmap(terminators, block->count);
    return any_nul;
}

/* Counts the lines that end among the 32 positions from `at`, which is counted from the chunk's `from`. */
PORTABLE void count_lines_among(struct answer *answer, bool listed, uint32_t at, uint32_t terminators,
                                uint32_t hits) {
    uint32_t matched = matched_terminators(terminators, hits, &answer->open_line_matched);
    if (answer->line_count == 0 && (matched & terminators & -terminators))
        answer->first_line_matched = true;
    for (uint32_t bits = listed ? matched : 0, next = answer->matched_count; bits; bits &= bits - 1) {
        uint32_t bit = lowest_bit(bits);
        answer->matched[next++] =
            (struct line){at + bit, answer->line_count + count_bits(terminators & low_bits(bit))};
    }
    answer->matched_count += count_bits(matched);
    answer->line_count += count_bits(terminators);
}

/* Adds the lines that end among the block's first `count` positions to the answer. */
static manygrep_status count_lines(const struct scan *scan, const struct block *block, uint32_t count) {
    struct cpu_lane *lane = scan->lane;
    struct scratch *scratch = &lane->scratch;
    struct answer answer = lane->answer;
    bool listed = scan->outputs & OUTPUT_LINES;
    if (listed) {
        lane->lines.size = answer.matched_count * sizeof(struct line);
        TRY(buffer_reserve(&lane->lines, (1 + count) * sizeof(struct line)));
        answer.matched = (struct line *)lane->lines.bytes + 1;
    }
    trim_bitmap(scratch->terminators, count);
    trim_bitmap(scratch->hits, count);
    uint32_t words = divide_up(count, 64);
    uint32_t i = 0;
    for (; i < words && !answer.open_line_matched && !scratch->hits[i]; i++)
        answer.line_count += count_bits(scratch->terminators[i]);
    for (; i < words; i++) {
        uint32_t at = block->from - scan->chunk->from + i * 64;
        uint64_t terminators = scratch->terminators[i];
        uint64_t hits = scratch->hits[i];
        count_lines_among(&answer, listed, at, (uint32_t)terminators, (uint32_t)hits);
        count_lines_among(&answer, listed, at + 32, (uint32_t)(terminators >> 32), (uint32_t)(hits >> 32));
    }
    lane->answer = answer;
    return MANYGREP_OK;
}

static void note_first_nul(const struct scan *scan, const struct block *block, uint32_t count) {
    struct answer *answer = &scan->lane->answer;
    const uint8_t *nul =
        answer->first_nul == NOWHERE ? memchr(scan->text.bytes + block->from, 0, count) : NULL;
    if (nul)
        answer->first_nul = (uint32_t)(nul - scan->text.bytes) - scan->chunk->from;
}

#endif

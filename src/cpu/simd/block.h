/* The search of one block, which reads from search_block at the end of the file. Taking one position
 * through all its tests would branch on the text at every step. So each stage runs over the whole block,
 * and leaves a bitmap or a list for the next:
 *
 *   1. find the terminators (lines.h), and the positions where a match may start;
 *   2. fold the case (fold.h), and run each band's filter (bands.h);
 *   3. look up the positions that pass, which finds most matches and leaves a few candidates;
 *   4. walk the automaton (walk.h);
 *   5. put the matches in order, and test the candidates by the full rules (cpu/results.h);
 *   6. count the lines that hold a hit (lines.h).
 *
 * The anchored bands go through the second and third stage beforehand (anchors.h).
 *
 * Each instruction set compiles its own copy: see vector.h. */
#ifndef CPU_SIMD_BLOCK_H
#define CPU_SIMD_BLOCK_H

#include "cpu/results.h"
#include "cpu/simd/bands.h"
#include "cpu/simd/lines.h"
#include "cpu/simd/walk.h"
#include "cpu/simd/whole_lines.h"

PORTABLE struct block open_block(const struct scan *scan, uint32_t from, uint32_t to) {
    struct block block = {from, to - from, divide_up(to - from, 64), scan->text.bytes + from, false};
    uint32_t readable = block.words * 64 + BLOCK_OVERRUN;
    uint32_t present = scan->text.size - from;
    if (present < readable) {
        uint8_t *copy = scan->lane->scratch.copy;
        memset(copy + present, 0, readable - present);
        block.bytes = memcpy(copy, block.bytes, present);
    }
    return block;
}

/* Leaves out the positions inside and just after a word character. */
static void find_word_starts(const struct scan *scan, const struct block *block, uint64_t *restrict starts) {
    const struct derived_tables *derived = scan->derived;
    bool utf8 = scan->tables->rules.utf8;
    const uint8_t *bytes = block->bytes;
    uint64_t carried = 0;
    for (size_t i = 0, words = block->words; i < words; i++, bytes += 64) {
        uint64_t pairs = utf8 && !is_ascii(bytes) ? find_pairs(bytes, &derived->word_pairs) : 0;
        uint64_t characters = find_bytes(bytes, &derived->word_bytes) | pairs;
        starts[i] = ~(characters << 1 | pairs << 2 | carried);
        carried = characters >> 63 | pairs >> 62;
    }
}

/* Leaves out what `for_hosts` allows. */
static void find_host_starts(const struct scan *scan, const struct block *block, uint64_t *restrict starts) {
    const uint8_t *bytes = block->bytes;
    uint64_t carried = 0, carried_escapes = 7;
    for (size_t i = 0, words = block->words; i < words; i++, bytes += 64) {
        const uint64_t letters = find_bytes(bytes, &scan->derived->word_bytes);
        const uint64_t backslashes = find_value(bytes, '\\'), percents = find_value(bytes, '%');
        starts[i] = ~(letters << 1 | carried) | backslashes << 2 | percents << 3 | carried_escapes |
                    find_value(bytes, '.');
        EACH_VECTOR(at)
        starts[i] |= nonzero_bytes(load_vector(bytes + at) & 0x80) << at;
        carried = letters >> 63;
        carried_escapes = backslashes >> 62 | percents >> 61;
    }
}

/* Returns false if the block cannot change the answer, because it lies in a line that has its hit. */
static bool find_starts(const struct scan *scan, const struct block *block) {
    struct scratch *scratch = &scan->lane->scratch;
    uint32_t first = 0;
    if (wants_only_lines(scan) && scan->lane->answer.open_line_matched)
        first = next_bit(scratch->terminators, block->words, 0);
    if (first >= block->count)
        return false;
    if (scan->tables->rules.whole_words)
        find_word_starts(scan, block, scratch->starts);
    else if (scan->tables->rules.for_hosts)
        find_host_starts(scan, block, scratch->starts);
    else
        memset(scratch->starts, 0xff, block->words * sizeof(uint64_t));
    for (uint32_t at = 0; at < first; at += 64)
        scratch->starts[at / 64] &= ~low_bits(first - at);
    trim_bitmap(scratch->starts, block->count);
    return true;
}

/* Searches the anchored bands until all their matches that start before `to` are known. */
static void search_anchors_ahead(struct scan *scan, uint32_t to) {
    const struct tables *tables = scan->tables;
    uint32_t end = to;
    for (uint32_t i = 0; i < tables->anchored_count; i++)
        end = LARGER(end, SMALLER(to + tables->anchored[i].reach, scan->text.size));
    while (scan->anchored_to < end) {
        struct block block =
            open_block(scan, scan->anchored_to, SMALLER(scan->anchored_to + BLOCK_SIZE, end));
        search_anchored_bands(scan, &block);
        scan->anchored_to += block.count;
    }
}

static void add_line_candidates(const struct scan *scan, struct block *block) {
    struct scratch *scratch = &scan->lane->scratch;
    bool uneven = fold_block(scan, block);
    uint32_t count =
        list_positions(scratch->terminators, scratch->terminators, block->words, scratch->positions);
    find_line_candidates(scan, block, scratch->positions, count, uneven, scratch->candidates);
}

/* Returns how many positions are done. */
static uint32_t decide_candidates(struct scan *scan, const struct block *block, const uint32_t *moves) {
    struct scratch *scratch = &scan->lane->scratch;
    bool all_stand = moves && scan->first_band == scan->tables->band_count && scan->lane->found.size == 0 &&
                     scan->derived->findings_stand && !scan->uneven;
    for (uint32_t i = 0; i < block->words && all_stand; i++)
        scratch->hits[i] = scratch->candidates[i] & scratch->starts[i];
    if (all_stand && wants_only_lines(scan))
        return block->count;
    uint32_t count = list_positions(scratch->candidates, scratch->starts, block->words, scratch->positions);
    if (count == 0 && scan->lane->found.size == 0)
        return block->count;
    return (all_stand ? accept_findings : test_candidates)(scan, block, count, moves);
}

/* Stores in `*done` how many positions it got through. */
static manygrep_status match_block(struct scan *scan, struct block *block, uint32_t *done) {
    const struct tables *tables = scan->tables;
    const uint32_t *moves = NULL;
    clear_bitmap(scan->lane->scratch.candidates, block->words);
    scan->lane->found.size = 0;
    if (tables->rules.whole_lines)
        add_line_candidates(scan, block);
    else if (scan->first_band < tables->band_count)
        search_bands(scan, block);
    if (scan->lane->anchored.size > 0)
        TRY(take_anchored(scan, block));
    if (scan->uses_automaton) {
        bool left_early = false;
        TRY(try_leaving_lines_early(scan, block, &left_early));
        if (!left_early)
            TRY(add_findings(scan, block, &moves));
    }
    *done = decide_candidates(scan, block, moves);
    return scan->status;
}

static manygrep_status search_block(struct scan *scan, uint32_t to) {
    if (scan->tables->anchored_count > 0)
        search_anchors_ahead(scan, to);
    TRY(scan->status);
    struct block block = open_block(scan, scan->lane->answer.to, to);
    bool wants_lines = scan->outputs & OUTPUT_ANY_LINES;
    bool may_hold_nul = (wants_lines || scan->tables->rules.whole_lines) && find_terminators(scan, &block);
    uint32_t done = block.count;
    clear_bitmap(scan->lane->scratch.hits, block.words);
    if (find_starts(scan, &block))
        TRY(match_block(scan, &block, &done));
    scan->lane->answer.to = block.from + done;
    if (wants_lines && may_hold_nul)
        note_first_nul(scan, &block, done);
    return wants_lines ? count_lines(scan, &block, done) : MANYGREP_OK;
}

#endif

/* The search of one block, which reads from search_block at the end of the file. Taking one position
 * through all its tests would branch on the text at every step. So each stage runs over the whole block,
 * and leaves a bitmap for the next:
 *
 *   1. find the terminators (lines.h), and the positions where a match may start;
 *   2. fold the case (fold.h), and run each band's filter (filters.h, sparse.h);
 *   3. precheck the positions that pass (precheck.h);
 *   4. walk the automaton (walk.h);
 *   5. test the candidates that are left by the full rules (cpu/results.h);
 *   6. count the lines that hold a hit (lines.h).
 *
 * Each instruction set compiles its own copy: see vector.h. */
#ifndef CPU_SIMD_BLOCK_H
#define CPU_SIMD_BLOCK_H

#include "cpu/results.h"
#include "cpu/simd/filters.h"
#include "cpu/simd/fold.h"
#include "cpu/simd/lines.h"
#include "cpu/simd/precheck.h"
#include "cpu/simd/sparse.h"
#include "cpu/simd/walk.h"

PORTABLE struct block open_block(const struct scan *scan, uint32_t from, uint32_t to) {
    struct block block = {from, to - from, divide_up(to - from, 64), scan->text.bytes + from, false, 0};
    uint32_t readable = block.words * 64 + BLOCK_OVERRUN;
    uint32_t present = scan->text.size - from;
    if (present < readable) {
        uint8_t *copy = scan->lane->scratch.copy;
        memset(copy + present, 0, readable - present);
        block.bytes = memcpy(copy, block.bytes, present);
    }
    return block;
}

/* Returns whether some character could not be folded. */
static bool fold_block(const struct scan *scan, struct block *block) {
    if (scan->tables->rules.fold == FOLD_NONE)
        return false;
    uint8_t *copy = scan->lane->scratch.copy;
    block->bytes = copy;
    return fold_text(scan, block->from, block->words + BLOCK_OVERRUN / 64, copy, block);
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

/* Once for each block's worth of text, gives the byte-shuffle filter a test more or a test less. */
static void adapt_teddy(const struct scan *scan, uint32_t bytes, uint32_t false_count) {
    struct method_choices *choices = &scan->lane->choices;
    uint32_t deepest = scan->derived->teddy.test_count;
    choices->teddy_bytes += bytes;
    choices->teddy_false += false_count;
    if (choices->teddy_bytes < BLOCK_SIZE)
        return;
    uint32_t spacing = choices->teddy_depth < deepest ? VECTORS_PER_FALSE_CANDIDATE * VECTOR_SIZE
                                                      : BYTES_PER_FALSE_CANDIDATE;
    if (choices->teddy_false > choices->teddy_bytes / spacing) {
        choices->teddy_depth++;
        choices->teddy_rounds = 0;
    } else if (++choices->teddy_rounds >= RETRY_BLOCKS && choices->teddy_depth > 1) {
        choices->teddy_depth--;
        choices->teddy_rounds = 0;
    }
    choices->teddy_bytes = choices->teddy_false = 0;
}

/* Lists the positions that pass a band's Bloom filter, and returns how many they are. */
static uint32_t filter_band(const struct scan *scan, struct block *block, uint32_t band) {
    struct scratch *scratch = &scan->lane->scratch;
    uint32_t count;
    if (try_sparse_probes(scan, block, band, &count))
        return count;
    run_bloom_filter(scan, block, &scan->tables->bands[band].filter, scratch->bands[band]);
    return list_positions(scratch->bands[band], scratch->starts, block->words, scratch->positions);
}

/* Makes the band's bitmap from `count` listed positions. Returns how many of them proved false. */
static uint32_t narrow_band(const struct scan *scan, const struct block *block, uint32_t band,
                            uint32_t count) {
    struct scratch *scratch = &scan->lane->scratch;
    uint32_t *unprechecked_blocks = &scan->lane->choices.unprechecked_blocks[band];
    clear_bitmap(scratch->bands[band], block->words);
    if (count == 0)
        return 0;
    if (*unprechecked_blocks > 0 && wants_only_lines(scan)) {
        --*unprechecked_blocks;
        for (uint32_t i = 0; i < count; i++)
            set_bit(scratch->bands[band], scratch->positions[i]);
        return 0;
    }
    uint32_t kept = precheck_band(scan, block, &scan->tables->bands[band], scratch->positions, count,
                                  scratch->bands[band]);
    /* Where matches are this dense, most candidates lie behind a line's first hit and need no look at all. */
    if (kept > count / 2 && kept > 2 * block->words)
        *unprechecked_blocks = RETRY_BLOCKS;
    return count - kept;
}

static void add_band_candidates(const struct scan *scan, struct block *block) {
    struct scratch *scratch = &scan->lane->scratch;
    const struct teddy *teddy = &scan->derived->teddy;
    uint32_t depth = scan->lane->choices.teddy_depth;
    uint32_t teddy_bands = HAS_SHUFFLE && depth <= teddy->test_count ? teddy->bands : 0;
    uint32_t teddy_false = 0;
    scan->lane->choices.filtered_bytes += block->count;
    fold_block(scan, block);
    if (teddy_bands)
        run_teddy(scan, block, depth, scratch->teddy);
    for (uint32_t band = 0; band < scan->tables->band_count; band++) {
        uint64_t *bits = scratch->bands[band];
        if (teddy_bands >> band & 1)
            teddy_false += narrow_band(
                scan, block, band,
                list_positions(scratch->teddy, scratch->starts, block->words, scratch->positions));
        else
            narrow_band(scan, block, band, filter_band(scan, block, band));
        for (uint32_t i = 0; i < block->words && block->has_forced; i++)
            bits[i] |= scratch->forced[i];
        merge_bitmap(scratch->candidates, bits, block->words);
    }
    if (teddy->bands)
        adapt_teddy(scan, block->count, teddy_false / count_bits(teddy->bands));
}

static void add_line_candidates(const struct scan *scan, struct block *block) {
    struct scratch *scratch = &scan->lane->scratch;
    bool uneven = fold_block(scan, block);
    uint32_t count =
        list_positions(scratch->terminators, scratch->terminators, block->words, scratch->positions);
    precheck_lines(scan, block, scratch->positions, count, uneven, scratch->candidates);
}

/* Returns how many positions are done. */
static uint32_t decide_candidates(struct scan *scan, const struct block *block, const uint32_t *moves) {
    struct scratch *scratch = &scan->lane->scratch;
    bool all_stand = moves && scan->tables->band_count == 0 && scan->derived->findings_stand && !scan->uneven;
    for (uint32_t i = 0; i < block->words && all_stand; i++)
        scratch->hits[i] = scratch->candidates[i] & scratch->starts[i];
    if (all_stand && wants_only_lines(scan))
        return block->count;
    uint32_t count = list_positions(scratch->candidates, scratch->starts, block->words, scratch->positions);
    if (count == 0)
        return block->count;
    return (all_stand ? accept_findings : test_candidates)(scan, block, count, moves);
}

/* Stores in `*done` how many positions it got through. */
static manygrep_status match_block(struct scan *scan, struct block *block, uint32_t *done) {
    const struct tables *tables = scan->tables;
    const uint32_t *moves = NULL;
    clear_bitmap(scan->lane->scratch.candidates, block->words);
    if (tables->rules.whole_lines)
        add_line_candidates(scan, block);
    else if (tables->band_count > 0)
        add_band_candidates(scan, block);
    if (tables->automaton.state_count > 0) {
        bool left_early = false;
        TRY(try_leaving_lines_early(scan, block, &left_early));
        if (!left_early)
            TRY(add_findings(scan, block, &moves));
    }
    *done = decide_candidates(scan, block, moves);
    return scan->status;
}

static manygrep_status search_block(struct scan *scan, uint32_t to) {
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

/* The search of one block, in stages that each leave a bitmap: sift all positions through the filters, weed
 * those that pass, walk the automaton, test what is left by the full rules, and count the lines. Each
 * instruction set compiles its own: see cpu/vector.h. */
#ifndef CPU_BLOCK_H
#define CPU_BLOCK_H

#include "cpu/fold.h"
#include "cpu/lines.h"
#include "cpu/records.h"
#include "cpu/sift.h"
#include "cpu/sparse.h"
#include "cpu/walk.h"
#include "cpu/weed.h"

PORTABLE struct block_view view_block(const struct scan *scan, uint32_t from, uint32_t to) {
    struct block_view block = {from, to - from, divide_up(to - from, 64), scan->text.bytes + from, false, 0};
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
static bool fold_block(const struct scan *scan, struct block_view *block) {
    if (scan->tables->rules.fold == FOLD_NONE)
        return false;
    uint8_t *copy = scan->lane->scratch.copy;
    block->bytes = copy;
    return fold_text(scan, block->from, block->words + BLOCK_OVERRUN / 64, copy, block);
}

/* Leaves out the positions inside and just after a word character. */
static void find_word_starts(const struct scan *scan, const struct block_view *block,
                             uint64_t *restrict starts) {
    const struct plan *plan = scan->plan;
    bool utf8 = scan->tables->rules.utf8;
    const uint8_t *bytes = block->bytes;
    uint64_t carried = 0;
    for (size_t i = 0, words = block->words; i < words; i++, bytes += 64) {
        uint64_t pairs = utf8 && !is_ascii(bytes) ? find_pairs(bytes, &plan->word_pairs) : 0;
        uint64_t characters = find_bytes(bytes, &plan->word_bytes) | pairs;
        starts[i] = ~(characters << 1 | pairs << 2 | carried);
        carried = characters >> 63 | pairs >> 62;
    }
}

/* Returns false if the block cannot change the answer, because it lies in a line that has its hit. */
static bool find_starts(const struct scan *scan, const struct block_view *block) {
    struct scratch *scratch = &scan->lane->scratch;
    uint32_t first = 0;
    if (wants_only_lines(scan) && scan->lane->answer.open_line_matched)
        first = next_bit(scratch->terminators, block->words, 0);
    if (first >= block->count)
        return false;
    if (scan->tables->rules.whole_words)
        find_word_starts(scan, block, scratch->starts);
    else
        memset(scratch->starts, 0xff, block->words * sizeof(uint64_t));
    for (uint32_t at = 0; at < first; at += 64)
        scratch->starts[at / 64] &= ~low_bits(first - at);
    trim_bitmap(scratch->starts, block->count);
    return true;
}

/* Once for each block's worth of text, gives the byte-shuffle filter a test more or a test less. */
static void adapt_teddy(const struct scan *scan, uint32_t bytes, uint32_t false_count) {
    struct habits *habits = &scan->lane->habits;
    uint32_t deepest = scan->plan->teddy.test_count;
    habits->teddy_bytes += bytes;
    habits->teddy_false += false_count;
    if (habits->teddy_bytes < BLOCK_SIZE)
        return;
    uint32_t spacing =
        habits->teddy_depth < deepest ? VECTORS_PER_FALSE_CANDIDATE * VECTOR_SIZE : BYTES_PER_FALSE_CANDIDATE;
    if (habits->teddy_false > habits->teddy_bytes / spacing) {
        habits->teddy_depth++;
        habits->teddy_rounds = 0;
    } else if (++habits->teddy_rounds >= RETRY_BLOCKS && habits->teddy_depth > 1) {
        habits->teddy_depth--;
        habits->teddy_rounds = 0;
    }
    habits->teddy_bytes = habits->teddy_false = 0;
}

/* Lists the positions that pass a band's Bloom filter, and returns how many they are. */
static uint32_t sift_band(const struct scan *scan, struct block_view *block, uint32_t band) {
    struct scratch *scratch = &scan->lane->scratch;
    uint32_t count;
    if (try_sparse_probes(scan, block, band, &count))
        return count;
    sift_by_filter(scan, block, &scan->tables->bands[band].filter, scratch->bands[band]);
    return list_positions(scratch->bands[band], scratch->starts, block->words, scratch->positions);
}

/* Makes the band's bitmap from `count` listed positions. Returns how many of them proved false. */
static uint32_t narrow_band(const struct scan *scan, const struct block_view *block, uint32_t band,
                            uint32_t count) {
    struct scratch *scratch = &scan->lane->scratch;
    uint32_t *unweeded_blocks = &scan->lane->habits.unweeded_blocks[band];
    clear_bitmap(scratch->bands[band], block->words);
    if (count == 0)
        return 0;
    if (*unweeded_blocks > 0 && wants_only_lines(scan)) {
        --*unweeded_blocks;
        for (uint32_t i = 0; i < count; i++)
            set_bit(scratch->bands[band], scratch->positions[i]);
        return 0;
    }
    uint32_t kept =
        weed_band(scan, block, &scan->tables->bands[band], scratch->positions, count, scratch->bands[band]);
    /* Where matches are this dense, most candidates lie behind a line's first hit and need no look at all. */
    if (kept > count / 2 && kept > 2 * block->words)
        *unweeded_blocks = RETRY_BLOCKS;
    return count - kept;
}

static void add_band_candidates(const struct scan *scan, struct block_view *block) {
    struct scratch *scratch = &scan->lane->scratch;
    const struct teddy *teddy = &scan->plan->teddy;
    uint32_t depth = scan->lane->habits.teddy_depth;
    uint32_t teddy_bands = HAS_SHUFFLE && depth <= teddy->test_count ? teddy->bands : 0;
    uint32_t teddy_false = 0;
    scan->lane->habits.sifted_bytes += block->count;
    fold_block(scan, block);
    if (teddy_bands)
        sift_by_teddy(scan, block, depth, scratch->teddy);
    for (uint32_t band = 0; band < scan->tables->band_count; band++) {
        uint64_t *bits = scratch->bands[band];
        if (teddy_bands >> band & 1)
            teddy_false += narrow_band(
                scan, block, band,
                list_positions(scratch->teddy, scratch->starts, block->words, scratch->positions));
        else
            narrow_band(scan, block, band, sift_band(scan, block, band));
        for (uint32_t i = 0; i < block->words && block->has_forced; i++)
            bits[i] |= scratch->forced[i];
        merge_bitmap(scratch->candidates, bits, block->words);
    }
    if (teddy->bands)
        adapt_teddy(scan, block->count, teddy_false / count_bits(teddy->bands));
}

static void add_line_candidates(const struct scan *scan, struct block_view *block) {
    struct scratch *scratch = &scan->lane->scratch;
    bool uneven = fold_block(scan, block);
    uint32_t count =
        list_positions(scratch->terminators, scratch->terminators, block->words, scratch->positions);
    weed_lines(scan, block, scratch->positions, count, uneven, scratch->candidates);
}

/* Returns how many positions are done. */
static uint32_t settle_candidates(struct scan *scan, const struct block_view *block, const uint32_t *moves) {
    struct scratch *scratch = &scan->lane->scratch;
    bool all_stand = moves && scan->tables->band_count == 0 && scan->plan->findings_stand && !scan->uneven;
    for (uint32_t i = 0; i < block->words && all_stand; i++)
        scratch->hits[i] = scratch->candidates[i] & scratch->starts[i];
    if (all_stand && wants_only_lines(scan))
        return block->count;
    uint32_t count = list_positions(scratch->candidates, scratch->starts, block->words, scratch->positions);
    if (count == 0)
        return block->count;
    return (all_stand ? record_findings : test_candidates)(scan, block, count, moves);
}

/* Stores in `*done` how many positions it got through. */
static manygrep_status match_block(struct scan *scan, struct block_view *block, uint32_t *done) {
    const struct tables *tables = scan->tables;
    const uint32_t *moves = NULL;
    clear_bitmap(scan->lane->scratch.candidates, block->words);
    if (tables->rules.whole_lines)
        add_line_candidates(scan, block);
    else if (tables->band_count > 0)
        add_band_candidates(scan, block);
    if (tables->automaton.state_count > 0) {
        bool settled = false;
        TRY(try_leaving_lines_early(scan, block, &settled));
        if (!settled)
            TRY(add_findings(scan, block, &moves));
    }
    *done = settle_candidates(scan, block, moves);
    return scan->status;
}

static manygrep_status search_block(struct scan *scan, uint32_t to) {
    struct block_view block = view_block(scan, scan->lane->answer.to, to);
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

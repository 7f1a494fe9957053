/* The search of a block's bands: each is filtered by the method that has lately been cheapest, and the
 * positions that pass go to climbs.h, or for an anchored band to anchors.h. */
#ifndef CPU_SIMD_BANDS_H
#define CPU_SIMD_BANDS_H

#include "cpu/simd/anchors.h"
#include "cpu/simd/climbs.h"
#include "cpu/simd/filters.h"
#include "cpu/simd/fold.h"
#include "cpu/simd/sparse.h"

/* A band with its byte-shuffle filter, if it has one. */
struct filtering {
    const struct band *band;
    uint32_t index;
    const struct teddy *teddy;
    struct teddy_choice *choice;
};

PORTABLE bool uses_teddy(const struct filtering *filtering) {
    return HAS_SHUFFLE && filtering->choice->depth > 0 &&
           filtering->choice->depth <= filtering->teddy->test_count;
}

/* Once for each block's worth of text, gives the filter a test more or a test less. */
static void adapt_teddy(const struct filtering *filtering, uint32_t bytes, uint32_t false_count) {
    struct teddy_choice *choice = filtering->choice;
    if (filtering->teddy->test_count == 0)
        return;
    choice->bytes += bytes;
    choice->false_count += uses_teddy(filtering) ? false_count : 0;
    if (choice->bytes < BLOCK_SIZE)
        return;
    const uint32_t spacing = choice->depth < filtering->teddy->test_count
                                 ? VECTORS_PER_FALSE_CANDIDATE * VECTOR_SIZE
                                 : PROBES_PER_FALSE_CANDIDATE * filtering->band->filter.stride;
    if (choice->false_count > choice->bytes / spacing) {
        choice->depth++;
        choice->rounds = 0;
    } else if (++choice->rounds >= RETRY_BLOCKS && choice->depth > 1) {
        choice->depth--;
        choice->rounds = 0;
    }
    choice->bytes = choice->false_count = 0;
}

/* Lists the positions that pass a band's filter, and returns how many they are. */
static uint32_t filter_band(const struct scan *scan, const struct block *block,
                            const struct filtering *filtering) {
    struct scratch *scratch = &scan->lane->scratch;
    uint64_t *passed = scratch->bands[filtering->index];
    const struct filter *filter = &filtering->band->filter;
    const bool has_teddy = uses_teddy(filtering);
    const bool may_be_sparse =
        !filtering->band->links && (!has_teddy || filtering->teddy->kind == TEDDY_BY_PAIRS);
    uint32_t count;
    const bool is_sparse = may_be_sparse && try_sparse_probes(scan, block, filtering->index,
                                                              has_teddy ? PAIRS_SPEEDUP : 1, &count);
    if (!is_sparse && has_teddy) {
        run_teddy(scan, block, filtering->teddy, filtering->choice->depth, passed);
        return list_positions(passed, scratch->starts, block->words, scratch->positions);
    }
    if (!is_sparse) {
        run_bloom_filter(scan, block, filter, passed);
        count = list_positions(passed, scratch->starts, block->words, scratch->positions);
    }
    /* One snippet has let a whole group of starts pass. Asking for each start's own first and last snippet
     * costs less than looking it up. */
    if (filter->stride == 1)
        return count;
    count = probe_positions(filter, block->bytes + filter->stride - 1, scratch->positions, count);
    return probe_positions(filter, block->bytes, scratch->positions, count);
}

/* Settles `count` listed positions, or marks them in the band's bitmap. Returns how many proved false. */
static uint32_t settle_band(struct scan *scan, const struct block *block, uint32_t index, uint32_t count) {
    struct scratch *scratch = &scan->lane->scratch;
    uint64_t *doubtful = scratch->bands[index];
    uint32_t *singly_climbed_blocks = &scan->lane->choices.singly_climbed_blocks[index];
    clear_bitmap(doubtful, block->words);
    if (block->has_forced)
        merge_bitmap(doubtful, scratch->forced, block->words);
    if (count == 0)
        return 0;
    if (*singly_climbed_blocks > 0 && wants_only_lines(scan)) {
        --*singly_climbed_blocks;
        for (uint32_t i = 0; i < count; i++)
            set_bit(doubtful, scratch->positions[i]);
        return 0;
    }
    const uint32_t kept =
        climb_band(scan, block, &scan->tables->bands[index], scratch->positions, count, doubtful);
    /* Where matches are this dense, most candidates lie behind a line's first hit and need no look at all. */
    if (kept > count / 2 && kept > block->count / BYTES_PER_MATCH_TO_CLIMB_SINGLY)
        *singly_climbed_blocks = RETRY_BLOCKS;
    return count - kept;
}

static void search_bands(struct scan *scan, struct block *block) {
    struct scratch *scratch = &scan->lane->scratch;
    struct method_choices *choices = &scan->lane->choices;
    choices->filtered_bytes += block->count;
    fold_block(scan, block);
    for (uint32_t index = scan->first_band; index < scan->tables->band_count; index++) {
        const struct filtering filtering = {&scan->tables->bands[index], index,
                                            &scan->derived->teddies[index], &choices->teddies[index]};
        const uint32_t count = filter_band(scan, block, &filtering);
        adapt_teddy(&filtering, block->count, settle_band(scan, block, index, count));
        merge_bitmap(scratch->candidates, scratch->bands[index], block->words);
    }
}

/* Takes the block's positions as anchors. */
static void search_anchored_bands(struct scan *scan, struct block *block) {
    struct scratch *scratch = &scan->lane->scratch;
    fold_block(scan, block);
    for (uint32_t i = 0; i < block->words; i++)
        scratch->starts[i] = block->has_forced ? ~scratch->forced[i] : UINT64_MAX;
    trim_bitmap(scratch->starts, block->count);
    for (uint32_t index = 0; index < scan->tables->anchored_count; index++) {
        const struct band *band = &scan->tables->anchored[index];
        const struct filtering filtering = {band, index, &scan->derived->anchor_teddies[index],
                                            &scan->lane->choices.anchor_teddies[index]};
        const uint32_t count = filter_band(scan, block, &filtering);
        uint32_t false_count = count;
        for (uint32_t done = 0; done < count; done += CANDIDATES_AT_ONCE)
            false_count -= follow_anchors(scan, block, band, scratch->positions + done,
                                          SMALLER(count - done, CANDIDATES_AT_ONCE));
        adapt_teddy(&filtering, block->count, false_count);
        if (block->has_forced)
            follow_forced_anchors(scan, block, band);
    }
}

#endif

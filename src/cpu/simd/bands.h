/* The search of a block's bands: each is filtered by the method that has lately been cheapest, and the
 * positions that pass go to climbs.h, or for an anchored band to anchors.h. */
#ifndef CPU_SIMD_BANDS_H
#define CPU_SIMD_BANDS_H

#include "cpu/simd/anchors.h"
#include "cpu/simd/climbs.h"
#include "cpu/simd/filters.h"
#include "cpu/simd/fold.h"
#include "cpu/simd/sparse.h"

/* One block's use of a byte-shuffle filter. */
struct shuffling {
    const struct teddy *teddy;
    struct teddy_choice *choice;
    uint32_t bands; /* a bit for each that it has filtered */
    uint32_t false_count;
};

PORTABLE struct shuffling start_shuffling(const struct scan *scan, const struct block *block,
                                          const struct teddy *teddy, struct teddy_choice *choice) {
    const uint32_t bands = HAS_SHUFFLE && choice->depth <= teddy->test_count ? teddy->bands : 0;
    if (bands)
        run_teddy(scan, block, teddy, choice->depth, scan->lane->scratch.teddy);
    return (struct shuffling){teddy, choice, bands, 0};
}

/* Once for each block's worth of text, gives the filter a test more or a test less. */
static void adapt_teddy(const struct shuffling *shuffling, uint32_t bytes) {
    struct teddy_choice *choice = shuffling->choice;
    if (!shuffling->teddy->bands)
        return;
    choice->bytes += bytes;
    choice->false_count += shuffling->false_count / count_bits(shuffling->teddy->bands);
    if (choice->bytes < BLOCK_SIZE)
        return;
    const uint32_t spacing = choice->depth < shuffling->teddy->test_count
                                 ? VECTORS_PER_FALSE_CANDIDATE * VECTOR_SIZE
                                 : PROBES_PER_FALSE_CANDIDATE * shuffling->teddy->stride;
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
                            const struct shuffling *shuffling, const struct band *band, uint32_t index) {
    struct scratch *scratch = &scan->lane->scratch;
    if (shuffling->bands >> index & 1)
        return list_positions(scratch->teddy, scratch->starts, block->words, scratch->positions);
    uint32_t count;
    const struct filter *filter = &band->filter;
    if (band->links || !try_sparse_probes(scan, block, index, &count)) {
        run_bloom_filter(scan, block, filter, scratch->bands[index]);
        count = list_positions(scratch->bands[index], scratch->starts, block->words, scratch->positions);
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
    struct shuffling shuffling = start_shuffling(scan, block, &scan->derived->teddy, &choices->teddy);
    for (uint32_t index = scan->first_band; index < scan->tables->band_count; index++) {
        const uint32_t count = filter_band(scan, block, &shuffling, &scan->tables->bands[index], index);
        const uint32_t false_count = settle_band(scan, block, index, count);
        shuffling.false_count += shuffling.bands >> index & 1 ? false_count : 0;
        merge_bitmap(scratch->candidates, scratch->bands[index], block->words);
    }
    adapt_teddy(&shuffling, block->count);
}

/* Takes the block's positions as anchors. */
static void search_anchored_bands(struct scan *scan, struct block *block) {
    struct scratch *scratch = &scan->lane->scratch;
    fold_block(scan, block);
    for (uint32_t i = 0; i < block->words; i++)
        scratch->starts[i] = block->has_forced ? ~scratch->forced[i] : UINT64_MAX;
    trim_bitmap(scratch->starts, block->count);
    struct shuffling shuffling =
        start_shuffling(scan, block, &scan->derived->anchor_teddy, &scan->lane->choices.anchor_teddy);
    for (uint32_t index = 0; index < scan->tables->anchored_count; index++) {
        const struct band *band = &scan->tables->anchored[index];
        const uint32_t count = filter_band(scan, block, &shuffling, band, index);
        uint32_t false_count = count;
        for (uint32_t done = 0; done < count; done += CANDIDATES_AT_ONCE)
            false_count -= follow_anchors(scan, block, band, scratch->positions + done,
                                          SMALLER(count - done, CANDIDATES_AT_ONCE));
        shuffling.false_count += shuffling.bands >> index & 1 ? false_count : 0;
        if (block->has_forced)
            follow_forced_anchors(scan, block, band);
    }
    adapt_teddy(&shuffling, block->count);
}

#endif

/* Weeding out false candidates in batches. A batch takes each step of the ladder together, so that its cache
 * misses overlap and few branches depend on the text. What is left is nearly always a match, and finds its
 * memory in the cache when it climbs by the full rules. In any doubt a candidate is kept. */
#ifndef CPU_WEED_H
#define CPU_WEED_H

#include "cpu/positions.h"
#include "list/ladder.h"

enum {
    WEED_REACH = BLOCK_OVERRUN - 8 /* hashing and comparing read whole words */
};

/* Candidates that wait for memory, each with a hash, an entry or a span. */
struct batch {
    uint64_t values[WEED_BATCH];
    uint16_t positions[WEED_BATCH];
    size_t count;
};

struct weeding {
    const struct entries *entries;
    const uint8_t *bytes;
    uint64_t *kept;
    uint32_t kept_count;
    struct batch leaves, wholes;
};

PORTABLE void start_weeding(struct weeding *weeding, const struct scan *scan, const struct block_view *block,
                            uint64_t *kept) {
    weeding->entries = &scan->tables->entries;
    weeding->bytes = block->bytes;
    weeding->kept = kept;
    weeding->kept_count = 0;
    weeding->leaves.count = weeding->wholes.count = 0;
}

PORTABLE void keep_if(struct weeding *weeding, uint32_t position, bool keep) {
    weeding->kept[position / 64] |= (uint64_t)keep << position % 64;
    weeding->kept_count += keep;
}

/* Returns whether the batch is now full. */
PORTABLE bool add_to_batch(struct batch *batch, uint32_t position, uint64_t value) {
    batch->positions[batch->count] = (uint16_t)position;
    batch->values[batch->count++] = value;
    return batch->count == WEED_BATCH;
}

/* Drops, without a branch, the hashes for which the first two slots settle it. Fingerprints are compared
 * above their flags, which suits rungs and `ends` alike. */
PORTABLE void drop_absent(const struct slots *table, struct batch *batch) {
    const struct slots slots = *table;
    size_t left = 0;
    for (size_t i = 0, count = batch->count; i < count; i++) {
        uint64_t hash = batch->values[i];
        uint32_t home = slot_home(&slots, hash);
        uint64_t slot = slots.items[home];
        bool alike = (uint32_t)(slot ^ hash) <= (SLOT_BRANCH | SLOT_USED);
        batch->values[left] = hash;
        batch->positions[left] = batch->positions[i];
        left += (slot != 0) & (alike | (slots.items[slot_after(&slots, home)] != 0));
    }
    batch->count = left;
}

static void settle_leaves(struct weeding *weeding) {
    const struct entries *entries = weeding->entries;
    struct batch *leaves = &weeding->leaves;
    for (size_t i = 0; i < leaves->count; i++) {
        leaves->values[i] = entries->spans[leaves->values[i]];
        __builtin_prefetch(entries->bytes + span_start(leaves->values[i]));
    }
    for (size_t i = 0; i < leaves->count; i++) {
        const uint8_t *entry = entries->bytes + span_start(leaves->values[i]);
        const uint8_t *text = weeding->bytes + leaves->positions[i];
        uint32_t length = SMALLER(span_length(leaves->values[i]), WEED_REACH);
        /* The ladder has vouched for the start, so the end tells the most. */
        uint32_t skipped = length - SMALLER(length, 8);
        uint64_t difference = load_word(entry + skipped) ^ load_word(text + skipped);
        keep_if(weeding, leaves->positions[i], !(difference & low_bits(8 * length)));
    }
    leaves->count = 0;
}

static void settle_wholes(struct weeding *weeding) {
    const struct slots *ends = &weeding->entries->ends;
    struct batch *wholes = &weeding->wholes;
    drop_absent(ends, wholes);
    for (size_t i = 0; i < wholes->count; i++) {
        uint32_t index = slot_home(ends, wholes->values[i]);
        while (ends->items[index] && (uint32_t)ends->items[index] != (uint32_t)end_slot(wholes->values[i], 0))
            index = slot_after(ends, index);
        __builtin_prefetch(weeding->entries->spans + (ends->items[index] >> 32));
        keep_if(weeding, wholes->positions[i], ends->items[index] != 0);
    }
    wholes->count = 0;
}

/* Keeps the candidate if so many bytes from it seem to be in `ends`. */
PORTABLE void ask_for_whole(struct weeding *weeding, uint32_t position, uint32_t length) {
    const struct entries *entries = weeding->entries;
    uint64_t hash = hash_bytes(entries->seed, weeding->bytes + position, length);
    __builtin_prefetch(&entries->ends.items[slot_home(&entries->ends, hash)]);
    if (add_to_batch(&weeding->wholes, position, hash))
        settle_wholes(weeding);
}

PORTABLE void hash_prefixes(const struct weeding *weeding, const struct slots slots, uint32_t length,
                            struct batch *batch) {
    const uint8_t *bytes = weeding->bytes;
    uint64_t seed = weeding->entries->seed;
    for (size_t i = 0, count = batch->count; i < count; i++) {
        uint64_t hash = hash_bytes(seed, bytes + batch->positions[i], length);
        __builtin_prefetch(&slots.items[slot_home(&slots, hash)]);
        batch->values[i] = hash;
    }
}

/* Leaves the candidates that go on to the next rung in the batch. */
PORTABLE void weed_on_rung(struct weeding *weeding, const struct rung *rung, bool has_tails,
                           struct batch *batch) {
    /* The same twice, but the first is compiled without the hash's loop. */
    if (rung->length <= 8) /* NOLINT(bugprone-branch-clone) */
        hash_prefixes(weeding, rung->slots, rung->length, batch);
    else
        hash_prefixes(weeding, rung->slots, rung->length, batch);
    drop_absent(&rung->slots, batch);
    bool plain_lengths =
        !has_tails && rung->next_length - rung->length <= LENGTH_BITS && rung->next_length <= WEED_REACH;
    size_t left = 0;
    for (size_t i = 0; i < batch->count; i++) {
        uint32_t position = batch->positions[i];
        uint64_t slot = rung_find(&rung->slots, batch->values[i]);
        uint32_t payload = (uint32_t)(slot >> 32);
        uint32_t lengths = payload & ~BRANCH_GOES_ON;
        if (!slot)
            continue;
        if (!(slot & SLOT_BRANCH)) {
            __builtin_prefetch(weeding->entries->spans + payload);
            if (add_to_batch(&weeding->leaves, position, payload))
                settle_leaves(weeding);
        } else if (lengths && !plain_lengths) {
            keep_if(weeding, position, true);
        } else {
            for (; lengths; lengths &= lengths - 1)
                ask_for_whole(weeding, position, rung->length + lowest_bit(lengths));
            batch->positions[left] = (uint16_t)position;
            left += (payload & BRANCH_GOES_ON) != 0;
        }
    }
    batch->count = left;
}

/* Marks in `kept` the listed positions at which the band may match. Returns about how many. */
static uint32_t weed_band(const struct scan *scan, const struct block_view *block, const struct band *band,
                          const uint16_t *positions, uint32_t count, uint64_t *kept) {
    struct weeding weeding;
    start_weeding(&weeding, scan, block, kept);
    for (uint32_t done = 0; done < count; done += WEED_BATCH) {
        struct batch batch;
        batch.count = SMALLER(count - done, WEED_BATCH);
        memcpy(batch.positions, positions + done, batch.count * sizeof *positions);
        for (const struct rung *rung = band->rungs; batch.count > 0 && rung->length <= WEED_REACH; rung++)
            weed_on_rung(&weeding, rung, scan->tables->rules.has_tails, &batch);
        for (size_t i = 0; i < batch.count; i++)
            keep_if(&weeding, batch.positions[i], true);
    }
    settle_leaves(&weeding);
    settle_wholes(&weeding);
    return SMALLER(weeding.kept_count, count);
}

/* Under whole_lines: marks in `kept` the starts of the lines that may be entries, given the block's
 * terminators. Lines that cross its edges are not judged. With `uneven`, the folded bytes are of no use. */
static void weed_lines(const struct scan *scan, const struct block_view *block, const uint16_t *terminators,
                       uint32_t count, bool uneven, uint64_t *kept) {
    bool lenient = !scan->tables->rules.strict_lines;
    uint32_t longest = scan->tables->entries.longest;
    struct weeding weeding;
    start_weeding(&weeding, scan, block, kept);
    kept[0] = low_bits(UTF8_BOM_SIZE + 1);
    for (uint32_t i = 0; i < count && terminators[i] + 1U < block->count; i++) {
        uint32_t start = terminators[i] + 1U;
        if (utf8_starts_with_bom(block->bytes + start, UTF8_BOM_SIZE) && start + UTF8_BOM_SIZE < block->count)
            set_bit(kept, start + UTF8_BOM_SIZE);
        if (uneven || i + 1 == count) {
            set_bit(kept, start);
            continue;
        }
        uint32_t length = terminators[i + 1] - start;
        if (length <= longest)
            ask_for_whole(&weeding, start, length);
        if (lenient && length - 1 <= longest && block->bytes[start + length - 1] == '\r')
            ask_for_whole(&weeding, start, length - 1);
    }
    settle_wholes(&weeding);
    trim_bitmap(kept, block->count);
}

#endif

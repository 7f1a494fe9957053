/* Many positions that pass a filter are no match, and climbing the ladder from each in turn would wait for
 * one cache miss after another. So a queue of candidates takes each rung together: their misses overlap,
 * and few branches depend on the text.
 *
 * This is only a precheck, which keeps a candidate in any doubt. What is left is nearly always a match,
 * and finds its memory in the cache when it climbs by the full rules. */
#ifndef CPU_SIMD_PRECHECK_H
#define CPU_SIMD_PRECHECK_H

#include "cpu/simd/positions.h"
#include "list/ladder.h"

enum {
    PRECHECK_REACH = BLOCK_OVERRUN - 8 /* hashing and comparing read whole words */
};

/* Candidates that wait for memory, each with a hash, an entry or a span. */
struct queue {
    uint64_t values[CANDIDATES_AT_ONCE];
    uint16_t positions[CANDIDATES_AT_ONCE];
    size_t count;
};

struct precheck {
    const struct entries *entries;
    const uint8_t *bytes;
    uint64_t *kept;
    uint32_t kept_count;
    struct queue leaves, wholes;
};

PORTABLE void start_precheck(struct precheck *precheck, const struct scan *scan, const struct block *block,
                             uint64_t *kept) {
    precheck->entries = &scan->tables->entries;
    precheck->bytes = block->bytes;
    precheck->kept = kept;
    precheck->kept_count = 0;
    precheck->leaves.count = precheck->wholes.count = 0;
}

PORTABLE void keep_if(struct precheck *precheck, uint32_t position, bool keep) {
    precheck->kept[position / 64] |= (uint64_t)keep << position % 64;
    precheck->kept_count += keep;
}

/* Returns whether the queue is now full. */
PORTABLE bool add_to_queue(struct queue *queue, uint32_t position, uint64_t value) {
    queue->positions[queue->count] = (uint16_t)position;
    queue->values[queue->count++] = value;
    return queue->count == CANDIDATES_AT_ONCE;
}

/* Drops, without a branch, the hashes that the first two slots prove absent. Fingerprints are compared
 * above their flags, which suits rungs and `ends` alike. */
PORTABLE void drop_absent(const struct slots *table, struct queue *queue) {
    const struct slots slots = *table;
    size_t left = 0;
    for (size_t i = 0, count = queue->count; i < count; i++) {
        uint64_t hash = queue->values[i];
        uint32_t home = slot_home(&slots, hash);
        uint64_t slot = slots.items[home];
        bool alike = (uint32_t)(slot ^ hash) <= (SLOT_BRANCH | SLOT_USED);
        queue->values[left] = hash;
        queue->positions[left] = queue->positions[i];
        left += (slot != 0) & (alike | (slots.items[slot_after(&slots, home)] != 0));
    }
    queue->count = left;
}

static void check_leaves(struct precheck *precheck) {
    const struct entries *entries = precheck->entries;
    struct queue *leaves = &precheck->leaves;
    for (size_t i = 0; i < leaves->count; i++) {
        leaves->values[i] = entries->spans[leaves->values[i]];
        __builtin_prefetch(entries->bytes + span_start(leaves->values[i]));
    }
    for (size_t i = 0; i < leaves->count; i++) {
        const uint8_t *entry = entries->bytes + span_start(leaves->values[i]);
        const uint8_t *text = precheck->bytes + leaves->positions[i];
        uint32_t length = SMALLER(span_length(leaves->values[i]), PRECHECK_REACH);
        /* The ladder has vouched for the start, so the end tells the most. */
        uint32_t skipped = length - SMALLER(length, 8);
        uint64_t difference = load_word(entry + skipped) ^ load_word(text + skipped);
        keep_if(precheck, leaves->positions[i], !(difference & low_bits(8 * length)));
    }
    leaves->count = 0;
}

static void check_wholes(struct precheck *precheck) {
    const struct slots *ends = &precheck->entries->ends;
    struct queue *wholes = &precheck->wholes;
    drop_absent(ends, wholes);
    for (size_t i = 0; i < wholes->count; i++) {
        uint32_t index = slot_home(ends, wholes->values[i]);
        while (ends->items[index] && (uint32_t)ends->items[index] != (uint32_t)end_slot(wholes->values[i], 0))
            index = slot_after(ends, index);
        __builtin_prefetch(precheck->entries->spans + (ends->items[index] >> 32));
        keep_if(precheck, wholes->positions[i], ends->items[index] != 0);
    }
    wholes->count = 0;
}

/* Keeps the candidate if so many bytes from it seem to be in `ends`. */
PORTABLE void ask_for_whole(struct precheck *precheck, uint32_t position, uint32_t length) {
    const struct entries *entries = precheck->entries;
    uint64_t hash = hash_bytes(entries->seed, precheck->bytes + position, length);
    __builtin_prefetch(&entries->ends.items[slot_home(&entries->ends, hash)]);
    if (add_to_queue(&precheck->wholes, position, hash))
        check_wholes(precheck);
}

PORTABLE void hash_prefixes(const struct precheck *precheck, const struct slots slots, uint32_t length,
                            struct queue *queue) {
    const uint8_t *bytes = precheck->bytes;
    uint64_t seed = precheck->entries->seed;
    for (size_t i = 0, count = queue->count; i < count; i++) {
        uint64_t hash = hash_bytes(seed, bytes + queue->positions[i], length);
        __builtin_prefetch(&slots.items[slot_home(&slots, hash)]);
        queue->values[i] = hash;
    }
}

/* Leaves the candidates that go on to the next rung in the queue. */
PORTABLE void precheck_on_rung(struct precheck *precheck, const struct rung *rung, bool has_tails,
                               struct queue *queue) {
    /* The same twice, but the first is compiled without the hash's loop. */
    if (rung->length <= 8) /* NOLINT(bugprone-branch-clone) */
        hash_prefixes(precheck, rung->slots, rung->length, queue);
    else
        hash_prefixes(precheck, rung->slots, rung->length, queue);
    drop_absent(&rung->slots, queue);
    bool plain_lengths =
        !has_tails && rung->next_length - rung->length <= LENGTH_BITS && rung->next_length <= PRECHECK_REACH;
    size_t left = 0;
    for (size_t i = 0; i < queue->count; i++) {
        uint32_t position = queue->positions[i];
        uint64_t slot = rung_find(&rung->slots, queue->values[i]);
        uint32_t payload = (uint32_t)(slot >> 32);
        uint32_t lengths = payload & ~BRANCH_GOES_ON;
        if (!slot)
            continue;
        if (!(slot & SLOT_BRANCH)) {
            __builtin_prefetch(precheck->entries->spans + payload);
            if (add_to_queue(&precheck->leaves, position, payload))
                check_leaves(precheck);
        } else if (lengths && !plain_lengths) {
            keep_if(precheck, position, true);
        } else {
            for (; lengths; lengths &= lengths - 1)
                ask_for_whole(precheck, position, rung->length + lowest_bit(lengths));
            queue->positions[left] = (uint16_t)position;
            left += (payload & BRANCH_GOES_ON) != 0;
        }
    }
    queue->count = left;
}

/* Marks in `kept` the listed positions at which the band may match. Returns about how many. */
static uint32_t precheck_band(const struct scan *scan, const struct block *block, const struct band *band,
                              const uint16_t *positions, uint32_t count, uint64_t *kept) {
    struct precheck precheck;
    start_precheck(&precheck, scan, block, kept);
    for (uint32_t done = 0; done < count; done += CANDIDATES_AT_ONCE) {
        struct queue queue;
        queue.count = SMALLER(count - done, CANDIDATES_AT_ONCE);
        memcpy(queue.positions, positions + done, queue.count * sizeof *positions);
        for (const struct rung *rung = band->rungs; queue.count > 0 && rung->length <= PRECHECK_REACH; rung++)
            precheck_on_rung(&precheck, rung, scan->tables->rules.has_tails, &queue);
        for (size_t i = 0; i < queue.count; i++)
            keep_if(&precheck, queue.positions[i], true);
    }
    check_leaves(&precheck);
    check_wholes(&precheck);
    return SMALLER(precheck.kept_count, count);
}

/* Under whole_lines: marks in `kept` the starts of the lines that may be entries, given the block's
 * terminators. Lines that cross its edges are not judged. With `uneven`, the folded bytes are of no use. */
static void precheck_lines(const struct scan *scan, const struct block *block, const uint16_t *terminators,
                           uint32_t count, bool uneven, uint64_t *kept) {
    bool lenient = !scan->tables->rules.strict_lines;
    uint32_t longest = scan->tables->entries.longest;
    struct precheck precheck;
    start_precheck(&precheck, scan, block, kept);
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
            ask_for_whole(&precheck, start, length);
        if (lenient && length - 1 <= longest && block->bytes[start + length - 1] == '\r')
            ask_for_whole(&precheck, start, length - 1);
    }
    check_wholes(&precheck);
    trim_bitmap(kept, block->count);
}

#endif

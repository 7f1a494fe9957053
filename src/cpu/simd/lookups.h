/* Looking up one candidate after another would wait for each cache miss in turn, and branch on each answer.
 * So candidates wait in queues, and take every step together: one loop hashes them and starts to fetch their
 * slots, and the next reads those and sorts the candidates into other queues without a branch. */
#ifndef CPU_SIMD_LOOKUPS_H
#define CPU_SIMD_LOOKUPS_H

#include "cpu/simd/positions.h"
#include "list/entries.h"

enum {
    LOOKUP_REACH = BLOCK_OVERRUN - 8, /* hashing and comparing read whole words */
    SLOTS_AT_ONCE = 4
};

/* Positions of a block, each with a value such as a hash, and some with a length. */
struct queue {
    uint64_t values[CANDIDATES_AT_ONCE + 1];
    uint16_t positions[CANDIDATES_AT_ONCE + 1];
    uint8_t lengths[CANDIDATES_AT_ONCE + 1];
};

/* Writes an item, and returns the queue's new count, which is the old one unless the item is `wanted`. */
PORTABLE size_t enqueue_if(struct queue *queue, size_t count, bool wanted, uint32_t position, uint64_t value,
                           uint32_t length) {
    queue->values[count] = value;
    queue->positions[count] = (uint16_t)position;
    queue->lengths[count] = (uint8_t)length;
    return count + wanted;
}

PORTABLE void prefetch_slots(const struct slots *slots, uint64_t hash) {
    const uint64_t *home = slots->items + slot_home(slots, hash);
    __builtin_prefetch(home);
    __builtin_prefetch(home + SLOTS_AT_ONCE - 1);
}

/* As slot_find, but without a branch that depends on the first few slots. */
PORTABLE uint64_t slot_find_at_once(const struct slots *slots, uint64_t hash) {
    const uint32_t home = slot_home(slots, hash);
    if (__builtin_expect(home + SLOTS_AT_ONCE <= slots->count, true)) {
        const uint32_t stops = stopping_slots(slots->items + home, fingerprint_of(hash));
        if (__builtin_expect(stops != 0, true))
            return slots->items[home + lowest_bit(stops) / 2];
    }
    return slot_find(slots, hash);
}

/* Gives each position the hash of the `length` bytes there. */
PORTABLE void hash_each(const struct slots slots, uint64_t seed, const uint8_t *bytes, uint32_t length,
                        struct queue *queue, size_t count) {
    for (size_t i = 0; i < count; i++) {
        queue->values[i] = hash_bytes(seed, bytes + queue->positions[i], length);
        prefetch_slots(&slots, queue->values[i]);
    }
}

static void hash_prefixes(const struct scan *scan, const struct block *block, const struct rung *rung,
                          struct queue *queue, size_t count) {
    const uint64_t seed = scan->tables->entries.seed;
    /* The same three times, but the first two are compiled without the hash's loop. */
    if (rung->length <= 8)
        /* NOLINTNEXTLINE(bugprone-branch-clone) */
        hash_each(rung->slots, seed, block->bytes, rung->length, queue, count);
    else if (rung->length <= 16)
        hash_each(rung->slots, seed, block->bytes, rung->length, queue, count);
    else
        hash_each(rung->slots, seed, block->bytes, rung->length, queue, count);
}

#endif

/* The positions that pass a band's filter climb its ladder together, a rung at a time, in the queues of
 * lookups.h. The entries that they reach are compared with the block's folded bytes, and those that match
 * are added to the lane's `found`.
 *
 * That settles nearly every position. The few others, such as those whose entries go past LOOKUP_REACH, are
 * marked as doubtful, and cpu/results.h climbs from them one by one. */
#ifndef CPU_SIMD_CLIMBS_H
#define CPU_SIMD_CLIMBS_H

#include "cpu/simd/lookups.h"
#include "list/ladder.h"

struct climbs {
    struct scan *scan;
    const struct block *block;
    uint64_t *doubtful;
    uint32_t doubtful_count;

    /* Entries to compare, with the length at which they were looked up, or 0 for a rung's leaf. */
    struct queue leaves;
    size_t leaf_count;
};

static void doubt(struct climbs *climbs, uint32_t position) {
    set_bit(climbs->doubtful, position);
    climbs->doubtful_count++;
}

/* Reads whole words, which overlap so that the usual lengths need no branch. */
PORTABLE bool strings_equal(const uint8_t *one, const uint8_t *other, uint32_t length) {
    const uint32_t last = length - SMALLER(length, 8);
    uint64_t difference = load_word(one + last) ^ load_word(other + last);
    UNROLLED for (uint32_t at = 0; at < 24; at += 8) {
        difference |= load_word(one + SMALLER(at, last)) ^ load_word(other + SMALLER(at, last));
    }
    for (uint32_t at = 24; at < last && !difference; at += 8)
        difference |= load_word(one + at) ^ load_word(other + at);
    return !(difference & low_bits(8 * length));
}

/* Keeps those of `count` occurrences that the rules accept, and returns how many they are. */
static size_t keep_accepted(const struct scan *scan, struct found *found, size_t count) {
    const struct rules *rules = &scan->tables->rules;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const struct climb climb = {rules, rules->fold, &scan->tables->entries, &scan->text, found[i].start};
        found[kept] = found[i];
        kept += match_may_start(rules, &scan->text, climb.start) &&
                climb_accepts(&climb, climb.start + found[i].length);
    }
    return kept;
}

static void compare_leaves(struct climbs *climbs) {
    struct scan *scan = climbs->scan;
    const struct rules *rules = &scan->tables->rules;
    const struct entries entries = scan->tables->entries;
    const struct queue *leaves = &climbs->leaves;
    const size_t count = climbs->leaf_count;
    climbs->leaf_count = 0;
    struct buffer *buffer = &scan->lane->found;
    if (count == 0 || (scan->status = reserve_found(scan, buffer, count)) != MANYGREP_OK)
        return;
    uint64_t spans[CANDIDATES_AT_ONCE];
    for (size_t i = 0; i < count; i++) {
        spans[i] = entries.spans[leaves->values[i]];
        __builtin_prefetch(entries.bytes + span_start(spans[i]));
        __builtin_prefetch(entries.bytes + span_start(spans[i]) + span_length(spans[i]));
    }
    struct found *found = (struct found *)(buffer->bytes + buffer->size);
    const uint8_t *bytes = climbs->block->bytes;
    const uint32_t from = climbs->block->from, room = scan->text.size - from;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const uint32_t position = leaves->positions[i], length = span_length(spans[i]);
        const bool stands = strings_equal(entries.bytes + span_start(spans[i]), bytes + position,
                                          SMALLER(length, LOOKUP_REACH)) &
                            (length <= room - position);
        /* Among whole entries, another may have the same fingerprint. */
        const bool is_another = (leaves->lengths[i] != 0) & (!stands | (length != leaves->lengths[i]));
        if (__builtin_expect(is_another | (stands & ((length > LOOKUP_REACH) | (span_tail(spans[i]) > 0))),
                             false)) {
            doubt(climbs, position);
            continue;
        }
        found[kept] = (struct found){from + position, length, (uint32_t)leaves->values[i]};
        kept += stands;
    }
    if (rules->utf8 || rules->whole_words || rules->holds_terminator)
        kept = keep_accepted(scan, found, kept);
    buffer->size += kept * sizeof *found;
}

/* Returns the count of leaves, after making room for so many more. */
PORTABLE size_t make_room_for_leaves(struct climbs *climbs, size_t more) {
    if (climbs->leaf_count + more > CANDIDATES_AT_ONCE)
        compare_leaves(climbs);
    return climbs->leaf_count;
}

/* Looks hashes up among the whole entries. */
static void find_wholes(struct climbs *climbs, const struct queue *wholes, size_t count) {
    const struct entries entries = climbs->scan->tables->entries;
    size_t leaf_count = make_room_for_leaves(climbs, count);
    for (size_t i = 0; i < count; i++) {
        const uint64_t slot = slot_find_at_once(&entries.ends, wholes->values[i]);
        __builtin_prefetch(entries.spans + slot_payload(slot));
        leaf_count = enqueue_if(&climbs->leaves, leaf_count, slot != 0, wholes->positions[i],
                                slot_payload(slot), wholes->lengths[i]);
    }
    climbs->leaf_count = leaf_count;
}

/* Each item has a branch, and the next length at which an entry of it may end. Tries all such lengths. */
static void try_endings(struct climbs *climbs, const struct rung rung, struct queue *endings, size_t count) {
    const struct entries entries = climbs->scan->tables->entries;
    const uint8_t *bytes = climbs->block->bytes;
    while (count > 0) {
        struct queue wholes;
        size_t left = 0;
        for (size_t i = 0; i < count; i++) {
            const uint32_t position = endings->positions[i], length = endings->lengths[i];
            const uint64_t hash = hash_bytes(entries.seed, bytes + position, length);
            prefetch_slots(&entries.ends, hash);
            enqueue_if(&wholes, i, true, position, hash, length);
            const uint32_t next = next_ending(&rung, (uint32_t)endings->values[i], length + 1);
            left = enqueue_if(endings, left, next < rung.next_length, position, endings->values[i], next);
        }
        find_wholes(climbs, &wholes, count);
        count = left;
    }
}

/* Leaves the positions that go on to the next rung in the queue, and returns how many they are. */
static size_t climb_rung(struct climbs *climbs, const struct rung rung, struct queue *queue, size_t count) {
    const struct tables *tables = climbs->scan->tables;
    const uint64_t *spans = tables->entries.spans;
    hash_prefixes(climbs->scan, climbs->block, &rung, queue, count);
    size_t leaf_count = make_room_for_leaves(climbs, count), branch_count = 0;
    struct queue branches;
    for (size_t i = 0; i < count; i++) {
        const uint64_t slot = slot_find_at_once(&rung.slots, queue->values[i]);
        const uint32_t position = queue->positions[i];
        leaf_count = enqueue_if(&climbs->leaves, leaf_count, (slot & (SLOT_USED | SLOT_BRANCH)) == SLOT_USED,
                                position, slot_payload(slot), 0);
        queue->values[branch_count] = queue->values[i];
        branch_count =
            enqueue_if(&branches, branch_count, slot & SLOT_BRANCH, position, slot_payload(slot), 0);
    }
    for (; climbs->leaf_count < leaf_count; climbs->leaf_count++)
        __builtin_prefetch(spans + climbs->leaves.values[climbs->leaf_count]);

    /* An entry that ends at the rung has the hash that is known already. */
    const bool can_try_endings =
        !tables->rules.has_tails && rung.length > 0 && rung.next_length <= LOOKUP_REACH;
    struct queue wholes;
    size_t left = 0, whole_count = 0, ending_count = 0;
    for (size_t i = 0; i < branch_count; i++) {
        const uint32_t position = branches.positions[i], branch = (uint32_t)branches.values[i];
        if (!can_try_endings && (branch & ~BRANCH_GOES_ON)) {
            doubt(climbs, position);
            continue;
        }
        const uint32_t next = next_ending(&rung, branch, rung.length + 1);
        whole_count = enqueue_if(&wholes, whole_count, branch & 1, position, queue->values[i], rung.length);
        ending_count = enqueue_if(&branches, ending_count, next < rung.next_length, position, branch, next);
        queue->positions[left] = (uint16_t)position;
        left += branch >> LENGTH_BITS;
    }
    for (size_t i = 0; i < whole_count; i++)
        prefetch_slots(&tables->entries.ends, wholes.values[i]);
    find_wholes(climbs, &wholes, whole_count);
    try_endings(climbs, rung, &branches, ending_count);
    return left;
}

/* Climbs from the listed positions. `doubtful` has the positions that are known to be so, and gets the
 * others. Returns about how many positions were not in vain. */
static uint32_t climb_band(struct scan *scan, const struct block *block, const struct band *band,
                           const uint16_t *positions, uint32_t count, uint64_t *doubtful) {
    struct climbs climbs;
    climbs.scan = scan;
    climbs.block = block;
    climbs.doubtful = doubtful;
    climbs.doubtful_count = 0;
    climbs.leaf_count = 0;
    struct buffer *buffer = &scan->lane->found;
    const size_t first = buffer->size / sizeof(struct found);
    for (uint32_t done = 0; done < count; done += CANDIDATES_AT_ONCE) {
        struct queue queue;
        size_t left = SMALLER(count - done, CANDIDATES_AT_ONCE);
        memcpy(queue.positions, positions + done, left * sizeof *positions);
        for (const struct rung *rung = band->rungs; left > 0 && rung->length <= LOOKUP_REACH; rung++)
            left = climb_rung(&climbs, *rung, &queue, left);
        for (size_t i = 0; i < left; i++)
            doubt(&climbs, queue.positions[i]);
    }
    compare_leaves(&climbs);
    size_t end = buffer->size / sizeof(struct found);
    if (climbs.doubtful_count > 0 || block->has_forced) {
        /* A doubtful position's matches are all found again. */
        struct found *found = (struct found *)buffer->bytes;
        size_t kept = first;
        for (size_t i = first; i < end; i++) {
            found[kept] = found[i];
            kept += !has_bit(doubtful, found[i].start - block->from);
        }
        buffer->size = (end = kept) * sizeof *found;
    }
    return (uint32_t)SMALLER(end - first + climbs.doubtful_count, count);
}

#endif

/* The match of an anchored entry is found at its anchor, which may lie in a later block than its start. So
 * the anchored bands are searched ahead of the others, as far as they reach, and their matches wait in the
 * lane's `anchored` until the block in which they start has its turn. */
#ifndef CPU_SIMD_ANCHORS_H
#define CPU_SIMD_ANCHORS_H

#include "cpu/simd/lookups.h"
#include "list/anchors.h"

/* Adds the matches of a chain of links. */
PORTABLE void follow_links_with_fold(struct scan *scan, enum fold fold, const struct band *band,
                                     uint32_t anchor, uint32_t number) {
    struct climb climb = {&scan->tables->rules, fold, &scan->tables->entries, &scan->text, anchor};
    struct buffer *buffer = &scan->lane->anchored;
    for (uint32_t end; number != NO_LINK; number = band->links[number].next) {
        if (!link_matches(&climb, band->links[number], anchor, &end))
            continue;
        if ((scan->status = reserve_found(scan, buffer, 1)) != MANYGREP_OK)
            return;
        *(struct found *)(buffer->bytes + buffer->size) =
            (struct found){climb.start, end - climb.start, band->links[number].entry};
        buffer->size += sizeof(struct found);
    }
}

static void follow_links(struct scan *scan, const struct band *band, uint32_t anchor, uint32_t number) {
    if (scan->tables->rules.fold == FOLD_NONE)
        follow_links_with_fold(scan, FOLD_NONE, band, anchor, number);
    else
        follow_links_with_fold(scan, scan->tables->rules.fold, band, anchor, number);
}

/* Takes up to CANDIDATES_AT_ONCE positions, and returns at how many an anchor's window stands. */
static uint32_t follow_anchors(struct scan *scan, const struct block *block, const struct band *band,
                               const uint16_t *positions, uint32_t count) {
    const struct entries *entries = &scan->tables->entries;
    struct queue queue;
    memcpy(queue.positions, positions, count * sizeof *positions);
    hash_prefixes(scan, block, band->rungs, &queue, count);
    size_t left = 0;
    for (size_t i = 0; i < count; i++) {
        const uint32_t number = slot_payload(slot_find_at_once(&band->rungs[0].slots, queue.values[i]));
        __builtin_prefetch(band->links + number);
        left = enqueue_if(&queue, left, number != NO_LINK, queue.positions[i], number, 0);
    }
    for (size_t i = 0; i < left; i++) {
        __builtin_prefetch(entries->spans + band->links[queue.values[i]].entry);
        __builtin_prefetch(band->links + band->links[queue.values[i]].next);
    }
    for (size_t i = 0; i < left; i++)
        __builtin_prefetch(entry_bytes(entries, band->links[queue.values[i]].entry));
    for (size_t i = 0; i < left; i++)
        follow_links(scan, band, block->from + queue.positions[i], (uint32_t)queue.values[i]);
    return (uint32_t)left;
}

/* For the positions whose windows the folded bytes do not show. */
static void follow_forced_anchors(struct scan *scan, const struct block *block, const struct band *band) {
    const uint64_t *forced = scan->lane->scratch.forced;
    for (uint32_t at = 0; at < block->count && (at = next_bit(forced, block->words, at)) < block->count;
         at++) {
        const struct climb climb = {&scan->tables->rules, FOLD_UTF8, &scan->tables->entries, &scan->text,
                                    block->from + at};
        follow_links(scan, band, climb.start, find_links(&climb, band));
    }
}

/* Moves the matches that start in the block to `found`, and drops those that start before it. */
static manygrep_status take_anchored(struct scan *scan, const struct block *block) {
    struct cpu_lane *lane = scan->lane;
    struct found *waiting = (struct found *)lane->anchored.bytes;
    const size_t count = lane->anchored.size / sizeof *waiting;
    TRY(reserve_found(scan, &lane->found, count));
    struct found *found = (struct found *)(lane->found.bytes + lane->found.size);
    size_t taken = 0, left = 0;
    for (size_t i = 0; i < count; i++) {
        const struct found match = found[taken] = waiting[left] = waiting[i];
        taken += match.start - block->from < block->count;
        left += match.start >= block->from + block->count;
    }
    lane->found.size += taken * sizeof *found;
    lane->anchored.size = left * sizeof *waiting;
    return MANYGREP_OK;
}

#endif

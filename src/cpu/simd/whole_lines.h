/* Under whole_lines a match starts where a line does, so no filter is needed. The lines of a block are looked
 * up together, as lookups.h does it, and those that seem to be entries become candidates. */
#ifndef CPU_SIMD_WHOLE_LINES_H
#define CPU_SIMD_WHOLE_LINES_H

#include "cpu/simd/lookups.h"

/* Marks in `kept` the positions whose hashes are among the whole entries. */
static void keep_known_lines(const struct entries entries, const struct queue *lines, size_t count,
                             uint64_t *kept) {
    for (size_t i = 0; i < count; i++) {
        const uint64_t slot = slot_find_at_once(&entries.ends, lines->values[i]);
        __builtin_prefetch(entries.spans + slot_payload(slot));
        kept[lines->positions[i] / 64] |= (uint64_t)(slot != 0) << lines->positions[i] % 64;
    }
}

PORTABLE size_t enqueue_line(const struct entries *entries, const struct block *block, struct queue *lines,
                             size_t count, uint32_t start, uint32_t length) {
    const uint64_t hash = hash_bytes(entries->seed, block->bytes + start, length);
    prefetch_slots(&entries->ends, hash);
    return enqueue_if(lines, count, true, start, hash, 0);
}

/* Marks in `kept` the starts of the lines that may be entries, given the block's terminators. Lines that
 * cross its edges are not judged. With `uneven`, the folded bytes are of no use. */
static void find_line_candidates(const struct scan *scan, const struct block *block,
                                 const uint16_t *terminators, uint32_t count, bool uneven, uint64_t *kept) {
    const struct entries *entries = &scan->tables->entries;
    if (entries->count == 0)
        return;
    const bool lenient = !scan->tables->rules.strict_lines;
    struct queue lines;
    size_t queued = 0;
    kept[0] = low_bits(UTF8_BOM_SIZE + 1);
    for (uint32_t i = 0; i < count && terminators[i] + 1U < block->count; i++) {
        const uint32_t start = terminators[i] + 1U;
        if (utf8_starts_with_bom(block->bytes + start, UTF8_BOM_SIZE) && start + UTF8_BOM_SIZE < block->count)
            set_bit(kept, start + UTF8_BOM_SIZE);
        if (uneven || i + 1 == count) {
            set_bit(kept, start);
            continue;
        }
        const uint32_t length = terminators[i + 1] - start;
        if (length <= entries->longest)
            queued = enqueue_line(entries, block, &lines, queued, start, length);
        if (lenient && length - 1 <= entries->longest && block->bytes[start + length - 1] == '\r')
            queued = enqueue_line(entries, block, &lines, queued, start, length - 1);
        if (queued + 2 > CANDIDATES_AT_ONCE) {
            keep_known_lines(*entries, &lines, queued, kept);
            queued = 0;
        }
    }
    keep_known_lines(*entries, &lines, queued, kept);
    trim_bitmap(kept, block->count);
}

#endif

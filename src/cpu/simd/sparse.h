/* A match can start only at a stretch of bytes from the band's alphabet that is as long as its shortest
 * entry, and under whole_words only at the start of a word. In prose, a list of hashes or long words has
 * few such places. Finding them is cheaper than probing the filter everywhere, so this file lists them and
 * probes only there. Where they turn out to be many, it leaves the next blocks to filters.h. */
#ifndef CPU_SIMD_SPARSE_H
#define CPU_SIMD_SPARSE_H

#include "cpu/simd/filters.h"
#include "cpu/simd/positions.h"

/* Makes a bitmap with a word more than the block. A bit says that `length` bytes from there on are in the
 * alphabet. */
static void find_stretches(const struct scan *scan, const struct block *block,
                           const struct byte_table *alphabet, uint32_t length) {
    typedef uint64_t bits_vector __attribute__((vector_size(VECTOR_SIZE)));
    uint64_t *restrict stretches = scan->lane->scratch.stretches;
    const size_t words = block->words;
    const struct byte_table table = *alphabet;
    const uint8_t *bytes = block->bytes;
    const uint8_t *ahead = text_to_prefetch(scan, block);
    for (size_t i = 0; i <= words; i++) {
        __builtin_prefetch(ahead + SMALLER(i, words - 1) * 64);
        stretches[i] = find_bytes(bytes + i * 64, &table);
    }
    for (uint32_t known = 1, more; known < length; known += more) {
        more = SMALLER(known, length - known);
        for (size_t i = 0; i <= words; i += VECTOR_SIZE / sizeof *stretches) {
            bits_vector here = (bits_vector)load_vector(stretches + i);
            here &= here >> more | (bits_vector)load_vector(stretches + i + 1) << (64 - more);
            memcpy(stretches + i, &here, sizeof here);
        }
    }
}

/* Lists the last position of each group of `stride` in which a match may start. `bits` is scratch. */
static uint32_t list_groups(struct scratch *scratch, uint32_t words, uint32_t stride, uint64_t *bits) {
    if (stride == 1)
        return list_positions(scratch->stretches, scratch->starts, words, scratch->positions);
    for (uint32_t i = 0; i < words; i++) {
        uint64_t starts = scratch->stretches[i] & scratch->starts[i];
        starts |= starts << 1;
        bits[i] = stride == 2 ? starts & EVERY_BYTE(0xaa) : (starts | starts << 2) & EVERY_BYTE(0x88);
    }
    return list_positions(bits, bits, words, scratch->positions);
}

/* Replaces `count` listed groups by their starts, and returns how many those are. */
static uint32_t list_starts(struct scratch *scratch, uint32_t words, uint32_t stride, uint64_t *bits,
                            uint32_t count) {
    if (stride == 1)
        return count;
    clear_bitmap(bits, words);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t first = scratch->positions[i] + 1 - stride;
        bits[first / 64] |= low_bits(stride) << first % 64 & scratch->stretches[first / 64];
    }
    return list_positions(bits, scratch->starts, words, scratch->positions);
}

/* Lists the positions that pass the band's filter, unless the other way is cheaper. That is `rival` times as
 * quick as probing in vectors. */
static bool try_sparse_probes(const struct scan *scan, const struct block *block, uint32_t index,
                              uint32_t rival, uint32_t *count) {
    struct scratch *scratch = &scan->lane->scratch;
    struct method_choices *choices = &scan->lane->choices;
    const struct entries *entries = &scan->tables->entries;
    const struct band *band = &scan->tables->bands[index];
    if (choices->fully_probed_blocks[index] > 0) {
        choices->fully_probed_blocks[index]--;
        return false;
    }
    if (band->rungs[0].length == 0 || choices->filtered_bytes / BYTES_PER_ENTRY_FOR_ALPHABET < entries->count)
        return false;
    const struct byte_table *alphabets = derived_alphabets(scan->derived, scan->tables);
    if (!alphabets)
        return false;
    find_stretches(scan, block, &alphabets[index], SMALLER(band->rungs[0].length, ALPHABET_REACH));
    /* Whatever its stride, a filter holds each entry's first snippet.
     * Groups shorten the list, which is slow to write without AVX-512's instruction for that. */
    const uint32_t stride = VECTOR_SIZE < 64 ? band->filter.stride : 1;
    *count = list_groups(scratch, block->words, stride, scratch->bands[index]);
    uint32_t cost = *count * rival * band->filter.stride *
                    (is_near(&band->filter) ? VECTOR_SIZE / LONE_PROBE_DIVISOR : 1);
    if (cost > block->count) {
        /* A near miss may be chance. */
        choices->fully_probed_blocks[index] =
            SMALLER(RETRY_BLOCKS, RETRY_BLOCKS * (cost - block->count) / block->count);
        return false;
    }
    *count = probe_positions(&band->filter, block->bytes, scratch->positions, *count);
    *count = list_starts(scratch, block->words, stride, scratch->bands[index], *count);
    return true;
}

#endif

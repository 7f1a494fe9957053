/* Stages that look at every position work on bitmaps, and those that look at a few want a list of them.
 * This file merges bitmaps and turns them into such lists. Most bitmaps are empty or nearly so, so it
 * skips their empty words without a branch for each. */
#ifndef CPU_SIMD_POSITIONS_H
#define CPU_SIMD_POSITIONS_H

#include "cpu/bitmap.h"
#include "cpu/scan.h"
#include "cpu/simd/vector.h"

/* Works on whole vectors, so it may go past `words`. */
PORTABLE void merge_bitmap(uint64_t *bits, const uint64_t *more, uint32_t words) {
    for (uint32_t i = 0; i < words; i += VECTOR_SIZE / sizeof *bits) {
        byte_vector merged = load_vector(bits + i) | load_vector(more + i);
        memcpy(bits + i, &merged, sizeof merged);
    }
}

PORTABLE bool is_clear(const uint64_t *bits, uint32_t words) {
    byte_vector all = {0};
    uint64_t rest = 0;
    uint32_t i = 0;
    for (; i + VECTOR_SIZE / sizeof *bits <= words; i += VECTOR_SIZE / sizeof *bits)
        all |= load_vector(bits + i);
    for (; i < words; i++)
        rest |= bits[i];
    return !(nonzero_bytes(all) | rest);
}

/* Lists the bits that are set in both bitmaps, and returns how many they are. */
static uint32_t list_positions(const uint64_t *bits, const uint64_t *mask, uint32_t words,
                               uint16_t *positions) {
    if (is_clear(bits, words))
        return 0;
    uint16_t filled[BLOCK_WORDS];
    uint32_t filled_count = 0;
    for (uint32_t i = 0; i < words; i++) {
        filled[filled_count] = (uint16_t)i;
        filled_count += (bits[i] & mask[i]) != 0;
    }
    uint32_t count = 0;
    for (uint32_t i = 0; i < filled_count; i++) {
        uint64_t word = bits[filled[i]] & mask[filled[i]];
        write_positions(word, filled[i] * 64, positions + count);
        count += count_bits(word);
    }
    return count;
}

#endif

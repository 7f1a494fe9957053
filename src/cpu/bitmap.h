/* Bitmaps with a bit for each position of a block. */
#ifndef CPU_BITMAP_H
#define CPU_BITMAP_H

#include "cpu/scan.h"
#include "cpu/vector.h"

PORTABLE void set_bit(uint64_t *bits, uint32_t position) {
    bits[position / 64] |= (uint64_t)1 << position % 64;
}

PORTABLE bool has_bit(const uint64_t *bits, uint32_t position) {
    return bits[position / 64] >> position % 64 & 1;
}

static void set_range(uint64_t *bits, uint32_t from, uint32_t to) {
    for (; from < to; from = (from | 63) + 1)
        bits[from / 64] |= low_bits(to - from) << from % 64;
}

PORTABLE void clear_bitmap(uint64_t *bits, uint32_t words) {
    memset(bits, 0, words * sizeof *bits);
}

/* Works on whole vectors, so it may go past `words`. */
PORTABLE void merge_bitmap(uint64_t *bits, const uint64_t *more, uint32_t words) {
    for (uint32_t i = 0; i < words; i += VECTOR_SIZE / sizeof *bits) {
        byte_vector merged = load_vector(bits + i) | load_vector(more + i);
        memcpy(bits + i, &merged, sizeof merged);
    }
}

/* Clears the rest of the word in which `count` positions end. */
PORTABLE void trim_bitmap(uint64_t *bits, uint32_t count) {
    bits[(count - 1) / 64] &= low_bits((count - 1) % 64 + 1);
}

/* The first set bit from `position` on, which lies in the bitmap; or the bitmap's end. */
PORTABLE uint32_t next_bit(const uint64_t *bits, uint32_t words, uint32_t position) {
    uint32_t i = position / 64;
    uint64_t word = bits[i] & ~(uint64_t)0 << position % 64;
    while (!word && ++i < words)
        word = bits[i];
    return i * 64 + (word ? lowest_bit(word) : 0);
}

/* Lists the bits that are set in both bitmaps, and returns how many they are. The loops are shaped so that
 * few branches depend on the bits. */
static uint32_t list_positions(const uint64_t *bits, const uint64_t *mask, uint32_t words,
                               uint16_t *positions) {
    uint16_t filled[BLOCK_WORDS];
    uint32_t filled_count = 0;
    for (uint32_t i = 0; i < words; i++) {
        filled[filled_count] = (uint16_t)i;
        filled_count += (bits[i] & mask[i]) != 0;
    }
    uint32_t count = 0;
    for (uint32_t i = 0; i < filled_count; i++) {
        uint64_t word = bits[filled[i]] & mask[filled[i]];
        uint32_t base = filled[i] * 64;
        uint16_t *next = positions + count;
        count += count_bits(word);
        do {
            UNROLLED for (int k = 0; k < POSITIONS_AT_ONCE; k++, word &= word - 1) *next++ =
                (uint16_t)(base + lowest_bit(word | (uint64_t)1 << 63));
        } while (word);
    }
    return count;
}

#endif

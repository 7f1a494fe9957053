/* Bitmaps with a bit for each position of a block. */
#ifndef CPU_BITMAP_H
#define CPU_BITMAP_H

#include "base/portable.h"

PORTABLE void set_bit(uint64_t *bits, uint32_t position) {
    bits[position / 64] |= (uint64_t)1 << position % 64;
}

PORTABLE bool has_bit(const uint64_t *bits, uint32_t position) {
    return bits[position / 64] >> position % 64 & 1;
}

PORTABLE void set_bits_between(uint64_t *bits, uint32_t from, uint32_t to) {
    for (; from < to; from = (from | 63) + 1)
        bits[from / 64] |= low_bits(to - from) << from % 64;
}

PORTABLE void clear_bitmap(uint64_t *bits, uint32_t words) {
    memset(bits, 0, words * sizeof *bits);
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

#endif

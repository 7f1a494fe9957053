/* The CPU and the GPU both decode a Huffman code by looking the next few bits up in a table. An entry of such
 * a table holds all that there is to know about one symbol:
 *
 *     31            16 15      14  13  12     8  7    6    5  4          0
 *    |     base       |literal|bad|   | length |end|copy|   | bits taken |
 *
 * `length` is that of the code, and `bits taken` adds the extra bits after it, which are added to the base.
 * Bits 5 and 13 stay clear, so that a 64-bit shift can take its count straight from the entry. */
#ifndef CODEC_GZIP_ENTRIES_H
#define CODEC_GZIP_ENTRIES_H

#include "codec/gzip/deflate.h"

enum {
    IS_COPY = 1 << 6, /* a length or a distance */
    IS_END = 1 << 7,
    IS_INVALID = 1 << 14,
    IS_LITERAL = 1 << 15,
    IS_LONGER = 0 /* the whole entry, for a code with more bits than the table goes by */
};

PORTABLE uint32_t make_entry(uint32_t length, uint32_t extra_bits, uint32_t flags, uint32_t base) {
    return (length + extra_bits) | flags | length << 8 | base << 16;
}

PORTABLE uint32_t entry_bits(uint32_t entry) {
    return entry % 64;
}

/* Takes the bits that start with the entry's code. */
PORTABLE uint32_t entry_value(uint32_t entry, uint32_t bits) {
    return (entry >> 16) + ((bits & ~(~0U << entry % 32)) >> (entry >> 8) % 32);
}

PORTABLE uint32_t literal_entry(uint32_t symbol, uint32_t length) {
    if (symbol < END_OF_BLOCK)
        return make_entry(length, 0, IS_LITERAL, symbol);
    if (symbol == END_OF_BLOCK || symbol >= LITERAL_SYMBOLS)
        return make_entry(length, 0, symbol == END_OF_BLOCK ? IS_END : IS_INVALID, 0);
    const uint32_t index = symbol - FIRST_LENGTH_SYMBOL;
    return make_entry(length, length_extra_bits(index), IS_COPY, length_base(index));
}

PORTABLE uint32_t distance_entry(uint32_t symbol, uint32_t length) {
    if (symbol >= DISTANCE_SYMBOLS)
        return make_entry(length, 0, IS_INVALID, 0);
    return make_entry(length, distance_extra_bits(symbol), IS_COPY, distance_base(symbol));
}

/* The codes of a block in order of length, and then of symbol. A code's place in that order is its rank. Each
 * array has an item for each length. */
struct ranking {
    uint32_t limits[LONGEST_CODE + 1];  /* padded to 15 bits, the codes of this length or less are below it */
    uint32_t offsets[LONGEST_CODE + 1]; /* added to a code, it gives the rank */
};

/* The entry for bits that a table of `known` bits says are IS_LONGER. Only a code of one bit, or of none,
 * leaves any bits without a meaning. */
PORTABLE uint32_t longer_entry(const struct ranking *ranking, const uint32_t *by_rank, uint32_t known,
                               uint32_t bits) {
    const uint32_t padded = reverse_bits(bits, LONGEST_CODE);
    for (uint32_t length = known + 1; length <= LONGEST_CODE; length++)
        if (padded < ranking->limits[length])
            return by_rank[ranking->offsets[length] + (padded >> (LONGEST_CODE - length))];
    return make_entry(1, 0, IS_INVALID, 0);
}

#endif

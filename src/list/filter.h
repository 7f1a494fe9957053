/* Most positions of a text start no match, and a band's filter says so with one load. It hashes the
 * snippet of text at a position, which chooses one word of the filter and a bit in each of its bytes. Unless
 * all four are set, no entry has that snippet. Everything is 32-bit arithmetic, so that it vectorises on both
 * engines. */
#ifndef LIST_FILTER_H
#define LIST_FILTER_H

#include "list/tables.h"

/* A snippet's hash is the sum of its 4-byte words, each times its own odd number. */
#define FILTER_FACTOR(index)                                                                                 \
    ((index) == 0 ? 0x9e3779b1U : (index) == 1 ? 0x7b5d2c6fU : (index) == 2 ? 0xd3a5c98dU : 0x58f1e4b7U)

/* The hash times this has the four bit numbers in its high half, one in each nibble. */
#define FILTER_BIT_FACTOR 0xa54c3b29U

PORTABLE size_t filter_word_count(const struct filter *filter) {
    return (size_t)1 << (32 - filter->shift);
}

/* An empty snippet has one word, with no byte that counts. */
PORTABLE uint32_t filter_snippet_words(const struct filter *filter) {
    return LARGER(1, (filter->snippet_length + 3) / 4);
}

/* A snippet's last word is multiplied by this too, which pushes out the bytes that do not count. */
PORTABLE uint32_t filter_last_scale(const struct filter *filter) {
    return (uint32_t)((uint64_t)1 << 8 * (4 * filter_snippet_words(filter) - filter->snippet_length));
}

/* For the host. Reads `snippet_words` whole words. */
static inline uint32_t filter_hash(const uint8_t *snippet, uint32_t snippet_words, uint32_t last_scale) {
    uint32_t hash = 0;
    for (uint32_t i = 0; i < snippet_words; i++) {
        uint32_t word;
        memcpy(&word, snippet + (size_t)4 * i, sizeof word);
        hash += word * (FILTER_FACTOR(i) * (i + 1 < snippet_words ? 1 : last_scale));
    }
    return hash;
}

PORTABLE uint32_t filter_bits(uint32_t hash) {
    const uint32_t numbers = hash * FILTER_BIT_FACTOR >> 16;
#ifdef __CUDA_ARCH__
    return __byte_perm(0x08040201, 0x80402010, numbers);
#else
    return 1U << (numbers & 7) | 0x100U << (numbers >> 4 & 7) | 0x10000U << (numbers >> 8 & 7) |
           0x1000000U << (numbers >> 12 & 7);
#endif
}

/* A filter too large for a GPU's shared memory has a gate that does fit: a bit for each word of each snippet.
 * It keeps text in another alphabet from reaching the filter. It has GATE_WORDS words. */
PORTABLE uint32_t gate_bit(uint32_t word, uint32_t scale) {
    return word * (FILTER_FACTOR(0) * scale) >> 13;
}

/* `word` is the one at hash >> shift. */
PORTABLE bool filter_test(uint32_t word, uint32_t hash) {
    return !(filter_bits(hash) & ~word);
}

#endif

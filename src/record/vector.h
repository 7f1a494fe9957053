/* Sixteen bytes at a time, with the vectors that every processor has. Records are parsed with these, and so
 * need no choice of instructions at run time. */
#ifndef RECORD_VECTOR_H
#define RECORD_VECTOR_H

#include "base/portable.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

/* Every text in this folder, whether it is read or written, must have so much memory after its end. */
#define VECTOR_SLACK ((size_t)64)

typedef uint8_t sixteen_bytes __attribute__((vector_size(16)));
typedef int8_t sixteen_truths __attribute__((vector_size(16)));

static inline sixteen_bytes load_sixteen(const uint8_t *bytes) {
    sixteen_bytes vector;
    memcpy(&vector, bytes, sizeof vector);
    return vector;
}

/* Bit i tells whether a comparison holds for byte i. */
static inline uint32_t truth_bits(sixteen_truths truths) {
#ifdef __SSE2__
    return (uint32_t)_mm_movemask_epi8((__m128i)truths);
#else
    uint64_t halves[2];
    memcpy(halves, &truths, sizeof halves);
    return bytes_equal(halves[0], 0xff) | bytes_equal(halves[1], 0xff) << 8;
#endif
}

/* The first of either byte. There must be one. */
static inline const uint8_t *find_either(const uint8_t *at, uint8_t one, uint8_t other) {
    for (;; at += 32) {
        const sixteen_bytes low = load_sixteen(at), high = load_sixteen(at + 16);
        const uint32_t found = truth_bits((sixteen_truths)((low == one) | (low == other))) |
                               truth_bits((sixteen_truths)((high == one) | (high == other))) << 16;
        if (found)
            return at + lowest_bit(found);
    }
}

#endif

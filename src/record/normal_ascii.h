/* The quick way through ASCII, for normal.c. It takes 32 bytes at a time: two bitmaps tell which are dropped
 * and which are spaces, one addition finds the spaces that follow a space, and shuffles close the gaps. */
#ifndef RECORD_NORMAL_ASCII_H
#define RECORD_NORMAL_ASCII_H

#include "base/processor.h"
#include "record/normal.h"

/* Where normalising stands. */
struct normal_cursor {
    const uint8_t *at;
    uint8_t *out;
    bool after_space; /* or at the start of a string */
};

#ifdef __x86_64__
#include <immintrin.h>

/* Whether each byte is in [first, first + count). */
FOR_AVX2 static inline __m256i is_within(__m256i bytes, int first, int count) {
    return _mm256_cmpgt_epi8(_mm256_set1_epi8((char)(count - 128)),
                             _mm256_add_epi8(bytes, _mm256_set1_epi8((char)(128 - first))));
}

/* Moves up to the next NUL or byte beyond ASCII, or to `end`. `gathers` has for each bitmap of eight bytes
 * the positions of its bits. */
FOR_AVX2 static inline void normalize_ascii(unsigned parts, const uint8_t gathers[256][8],
                                            struct normal_cursor *cursor, const uint8_t *end) {
    const __m256i space = _mm256_set1_epi8(' ');
    const __m256i joins_spaces = _mm256_set1_epi8(parts & NORMAL_SPACE ? -1 : 0);
    const uint64_t drops = parts & NORMAL_PUNCT ? UINT64_MAX : 0;
    const uint8_t *at = cursor->at;
    uint8_t *out = cursor->out;
    uint64_t after_space = cursor->after_space;
    for (uint32_t count = 32; count == 32;) {
        const __m256i bytes = _mm256_loadu_si256((const __m256i *)at);
        const uint32_t stops = (uint32_t)_mm256_movemask_epi8(_mm256_cmpgt_epi8(_mm256_set1_epi8(1), bytes));
        if (stops || end - at < 32)
            count = lowest_bit(stops | (uint64_t)1 << SMALLER(end - at, 32));
        const uint64_t taken = ((uint64_t)1 << count) - 1;

        const __m256i is_space = _mm256_and_si256(
            joins_spaces, _mm256_or_si256(is_within(bytes, '\t', 5), _mm256_cmpeq_epi8(bytes, space)));
        const __m256i is_alphanumeric =
            _mm256_or_si256(is_within(bytes, '0', 10), is_within(_mm256_or_si256(bytes, space), 'a', 26));
        const __m256i is_punctuation = _mm256_andnot_si256(is_alphanumeric, is_within(bytes, '!', 94));
        const uint64_t spaces = (uint32_t)_mm256_movemask_epi8(is_space) & taken;
        const uint64_t dropped = (uint32_t)_mm256_movemask_epi8(is_punctuation) & taken & drops;
        const uint64_t following = (spaces << 1 | after_space) + dropped;
        const uint64_t kept = taken & ~dropped & ~(spaces & following);
        after_space = following >> count & 1;

        uint8_t spaced[32];
        _mm256_storeu_si256((__m256i *)spaced, _mm256_blendv_epi8(bytes, space, is_space));
#pragma GCC unroll 4
        for (unsigned eighth = 0; eighth < 32; eighth += 8) {
            const uint8_t bits = (uint8_t)(kept >> eighth);
            _mm_storel_epi64((__m128i *)out,
                             _mm_shuffle_epi8(_mm_loadl_epi64((const __m128i *)(spaced + eighth)),
                                              _mm_loadl_epi64((const __m128i *)gathers[bits])));
            out += count_bits(bits);
        }
        at += count;
    }
    *cursor = (struct normal_cursor){at, out, after_space};
}
#else
#define normalize_ascii(...) ((void)0)
#endif

#endif

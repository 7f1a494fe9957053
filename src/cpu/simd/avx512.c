/* This file compiles the search of a block for AVX-512, with vectors of 64 bytes, and supplies the
 * operations that vector.h asks for. It requires VBMI2 as well: the processors that have AVX-512 without
 * it also slow down for 512 bits, and are better off with AVX2. */
#include "cpu/scan.h"

#ifdef __x86_64__
#include <immintrin.h>

#ifdef __clang__
#pragma clang attribute push(                                                                                \
    __attribute__((target("avx512bw,avx512vl,avx512vbmi,avx512vbmi2,bmi,bmi2,popcnt"))),                     \
    apply_to = function)
#else
#pragma GCC target("avx512bw,avx512vl,avx512vbmi,avx512vbmi2,bmi,bmi2,popcnt")
#endif

#define VECTOR_SIZE 64
#define HAS_SHUFFLE true
#include "cpu/simd/block.h"

PORTABLE byte_vector shuffle(const uint8_t table[16], byte_vector indices) {
    __m512i repeated = _mm512_broadcast_i32x4(_mm_loadu_si128((const __m128i *)table));
    return (byte_vector)_mm512_shuffle_epi8(repeated, (__m512i)indices);
}

PORTABLE byte_vector teddy_buckets(const struct teddy *teddy, uint32_t index, enum teddy_kind kind,
                                   const uint8_t *bytes) {
    const struct teddy_test *test = &teddy->tests[index];
    byte_vector values = load_vector(bytes + test->offset);
    if (kind == TEDDY_BY_PAIRS)
        values ^= (byte_vector)_mm512_permutexvar_epi8((__m512i)load_vector(bytes + test->partner),
                                                       (__m512i)load_vector(teddy->scrambling));
    return (byte_vector)_mm512_permutex2var_epi8((__m512i)load_vector(test->by_seven_bits), (__m512i)values,
                                                 (__m512i)load_vector(test->by_seven_bits + VECTOR_SIZE));
}

PORTABLE uint64_t equal_bytes(byte_vector bytes, uint8_t value) {
    return _mm512_cmpeq_epi8_mask((__m512i)bytes, _mm512_set1_epi8((char)value));
}

PORTABLE uint64_t nonzero_bytes(byte_vector bytes) {
    return _mm512_test_epi8_mask((__m512i)bytes, (__m512i)bytes);
}

PORTABLE uint64_t nonzero_words(word_vector words) {
    return _mm512_test_epi32_mask((__m512i)words, (__m512i)words);
}

PORTABLE uint32_t stopping_slots(const uint64_t *slots, uint32_t fingerprint) {
    const __m256i words = _mm256_loadu_si256((const __m256i *)slots);
    const __m256i differences = _mm256_min_epu32(words, words ^ _mm256_set1_epi32((int)fingerprint));
    return _mm256_testn_epi32_mask(differences, _mm256_set1_epi32(~SLOT_BRANCH)) & 0x55;
}

PORTABLE word_vector gather(const uint32_t *table, word_vector indices) {
    return (word_vector)_mm512_i32gather_epi32((__m512i)indices, table, sizeof *table);
}

PORTABLE void write_positions(uint64_t bits, uint16_t base, uint16_t *positions) {
    typedef uint16_t position_vector __attribute__((vector_size(VECTOR_SIZE)));
    position_vector all = (position_vector){0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15,
                                            16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31} +
                          base;
    _mm512_storeu_si512(positions, _mm512_maskz_compress_epi16((uint32_t)bits, (__m512i)all));
    _mm512_storeu_si512(positions + count_bits((uint32_t)bits),
                        _mm512_maskz_compress_epi16((uint32_t)(bits >> 32), (__m512i)(all + 32)));
}

#ifdef __clang__
#pragma clang attribute pop
#endif

const struct instruction_set avx512_set = {"avx512", search_block};
#endif

/* The search of a block for AVX-512 with VBMI. Processors that lack VBMI also slow down for 512 bits. */
#include "cpu/scan.h"

#ifdef __x86_64__
#include <immintrin.h>

#ifdef __clang__
#pragma clang attribute push(__attribute__((target("avx512bw,avx512vl,avx512vbmi,bmi,bmi2,popcnt"))),        \
                             apply_to = function)
#else
#pragma GCC target("avx512bw,avx512vl,avx512vbmi,bmi,bmi2,popcnt")
#endif

#define VECTOR_SIZE 64
#define HAS_SHUFFLE true
#include "cpu/block.h"

PORTABLE byte_vector shuffle(const uint8_t table[16], byte_vector indices) {
    __m512i repeated = _mm512_broadcast_i32x4(_mm_loadu_si128((const __m128i *)table));
    return (byte_vector)_mm512_shuffle_epi8(repeated, (__m512i)indices);
}

PORTABLE byte_vector teddy_buckets(const struct teddy_test *test, byte_vector bytes) {
    return (byte_vector)_mm512_permutexvar_epi8((__m512i)bytes, (__m512i)load_vector(test->by_six_bits));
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

PORTABLE word_vector gather(const uint32_t *table, word_vector indices) {
    return (word_vector)_mm512_i32gather_epi32((__m512i)indices, table, sizeof *table);
}

PORTABLE word_vector select_bits(word_vector words, word_vector places) {
    return (word_vector)_mm512_rorv_epi32((__m512i)words, (__m512i)places);
}

#ifdef __clang__
#pragma clang attribute pop
#endif

const struct instruction_set avx512_set = {"avx512", search_block};
#endif

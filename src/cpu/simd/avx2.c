/* This file compiles the search of a block for AVX2, with vectors of 32 bytes, and supplies the operations
 * that vector.h asks for. The instructions are enabled here alone, so the program still runs on a
 * processor without them. */
#include "cpu/scan.h"

#ifdef __x86_64__
#include <immintrin.h>

#ifdef __clang__
#pragma clang attribute push(__attribute__((target("avx2,bmi,bmi2,popcnt"))), apply_to = function)
#else
#pragma GCC target("avx2,bmi,bmi2,popcnt")
#endif

#define VECTOR_SIZE 32
#define HAS_SHUFFLE true
#include "cpu/simd/block.h"

PORTABLE byte_vector shuffle(const uint8_t table[16], byte_vector indices) {
    __m256i twice = _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)table));
    return (byte_vector)_mm256_shuffle_epi8(twice, (__m256i)indices);
}

PORTABLE uint64_t equal_bytes(byte_vector bytes, uint8_t value) {
    return (uint32_t)_mm256_movemask_epi8((__m256i)(bytes == value));
}

PORTABLE uint64_t nonzero_bytes(byte_vector bytes) {
    return equal_bytes(bytes, 0) ^ UINT32_MAX;
}

PORTABLE uint64_t nonzero_words(word_vector words) {
    return (uint32_t)_mm256_movemask_ps((__m256)(words == 0)) ^ UINT8_MAX;
}

PORTABLE uint32_t stopping_slots(const uint64_t *slots, uint32_t fingerprint) {
    const word_vector words = (word_vector)load_vector(slots) & ~(uint32_t)SLOT_BRANCH;
    return (uint32_t)_mm256_movemask_ps((__m256)((words == 0) | (words == fingerprint))) & 0x55;
}

/* By plain loads, because the gather instruction is slow on AMD, and on Intel since the fix for Downfall. */
PORTABLE word_vector gather(const uint32_t *table, word_vector indices) {
    uint32_t at[VECTOR_WORDS];
    store_words(at, indices);
    __m256i pairs[VECTOR_WORDS / 2];
    UNROLLED for (size_t i = 0; i < VECTOR_WORDS / 2; i++) {
        pairs[i] = _mm256_blend_epi32(_mm256_set1_epi32((int)table[at[2 * i]]),
                                      _mm256_set1_epi32((int)table[at[2 * i + 1]]), 0xaa);
    }
    return (word_vector)_mm256_blend_epi32(_mm256_blend_epi32(pairs[0], pairs[1], 0xcc),
                                           _mm256_blend_epi32(pairs[2], pairs[3], 0xcc), 0xf0);
}

#ifdef __clang__
#pragma clang attribute pop
#endif

const struct instruction_set avx2_set = {"avx2", search_block};
#endif

/* What a header needs in order to compile as C, as C++ and as CUDA device code. */
#ifndef BASE_PORTABLE_H
#define BASE_PORTABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "manygrep needs a little-endian machine"
#endif

/* PORTABLE is always inlined, so that a constant argument removes the branches on it.
 * PORTABLE_COLD is for rare paths that would crowd a hot loop. */
#ifdef __CUDACC__
#define PORTABLE static __host__ __device__ __forceinline__
#define PORTABLE_COLD static __host__ __device__ __noinline__ __attribute__((unused))
#else
#define PORTABLE static inline __attribute__((always_inline, unused))
#define PORTABLE_COLD static __attribute__((noinline, unused))
#endif

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)
#define GIB ((size_t)1 << 30)

/* A count or a position that nothing reaches. */
#define UNLIMITED UINT64_MAX

#define SMALLER(a, b) ((a) < (b) ? (a) : (b))
#define LARGER(a, b) ((a) > (b) ? (a) : (b))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

PORTABLE size_t divide_up(size_t size, size_t unit) {
    return (size + unit - 1) / unit;
}

PORTABLE size_t round_up(size_t size, size_t unit) {
    return divide_up(size, unit) * unit;
}

/* The index of the lowest set bit; `bits` is not 0. */
PORTABLE uint32_t lowest_bit(uint64_t bits) {
#ifdef __CUDA_ARCH__
    return (uint32_t)__ffsll((long long)bits) - 1;
#else
    return (uint32_t)__builtin_ctzll(bits);
#endif
}

PORTABLE uint32_t count_bits(uint64_t bits) {
#ifdef __CUDA_ARCH__
    return (uint32_t)__popcll(bits);
#else
    return (uint32_t)__builtin_popcountll(bits);
#endif
}

/* A mask of the `count` lowest bits, all of them from 64 up. */
PORTABLE uint64_t low_bits(uint32_t count) {
    return count >= 64 ? ~(uint64_t)0 : ((uint64_t)1 << count) - 1;
}

/* The two halves of a 128-bit product, exclusive-ored. */
PORTABLE uint64_t multiply_and_fold(uint64_t a, uint64_t b) {
#ifdef __CUDA_ARCH__
    return a * b ^ __umul64hi(a, b);
#else
    __uint128_t product = (__uint128_t)a * b;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
#endif
}

/* Maps an even 32-bit hash onto [0, count) without a division. */
PORTABLE uint32_t scale_to(uint32_t hash, uint32_t count) {
    return (uint32_t)((uint64_t)hash * count >> 32);
}

/* Eight bytes from any address. A GPU has only aligned loads, so there it touches the aligned
 * words that hold them: up to 7 bytes on either side. */
PORTABLE uint64_t load_word(const uint8_t *bytes) {
#ifdef __CUDA_ARCH__
    uint32_t skew = (uint32_t)((uintptr_t)bytes & 7);
    const unsigned long long *aligned = (const unsigned long long *)(bytes - skew);
    uint64_t word = __ldg(aligned);
    return skew ? word >> (8 * skew) | __ldg(aligned + 1) << (64 - 8 * skew) : word;
#else
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
#endif
}

#define EVERY_BYTE(value) (0x0101010101010101ULL * (value))

/* Bit i tells whether byte i of `word` equals `value`. */
PORTABLE uint32_t bytes_equal(uint64_t word, uint8_t value) {
    uint64_t difference = word ^ EVERY_BYTE(value);
    uint64_t zero = ~(((difference & EVERY_BYTE(0x7f)) + EVERY_BYTE(0x7f)) | difference) & EVERY_BYTE(0x80);
    return (uint32_t)((zero >> 7) * 0x0102040810204080ULL >> 56);
}

#endif

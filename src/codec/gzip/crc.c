/* zlib's CRC would take a third as long as inflating does. So where the processor can multiply without
 * carries, a long text is first folded into 64 bytes that have the same CRC: multiplying 16 bytes by x^512,
 * modulo the CRC's polynomial, moves them 64 bytes on, where they are added to the text.
 *
 * zlib takes a short text a byte at a time, which is too slow for a file with a member for each line. Such a
 * text, and what folding leaves, are taken eight bytes at a time. */
#include "codec/gzip/crc.h"

#include "base/processor.h"
#include "codec/gzip/member.h"

#include <pthread.h>
#include <zlib.h>

enum {
    FOLDED = 64,
    SHORT_TEXT = 2 * FOLDED
};

/* What each byte adds to the CRC, by the number of bytes after it in its word. */
static uint32_t remainders[8][256];

static void find_remainders(void) {
    const z_crc_t *of_last = get_crc_table();
    for (size_t byte = 0; byte < 256; byte++)
        for (uint32_t after = 0, crc = of_last[byte]; after < 8; after++, crc = crc >> 8 ^ of_last[crc & 255])
            remainders[after][byte] = crc;
}

static uint32_t extend_by_words(uint32_t crc, const uint8_t *bytes, size_t size) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_remainders);
    crc = ~crc;
    for (; size >= 8; size -= 8, bytes += 8) {
        const uint64_t word = load_word(bytes) ^ crc;
        crc = 0;
#pragma GCC unroll 8
        for (size_t at = 0; at < 8; at++)
            crc ^= remainders[7 - at][word >> 8 * at & 255];
    }
    for (; size > 0; size--)
        crc = crc >> 8 ^ remainders[0][(crc ^ *bytes++) & 255];
    return ~crc;
}

#ifdef __x86_64__
#include <immintrin.h>

static uint64_t factors[2];

/* One for each half of 16 bytes. A product of bit-reversed numbers comes out 33 bits along, which the
 * exponents and the shift make up for. */
static void find_factors(void) {
    factors[0] = (uint64_t)crc_shift(1U << 31, 8 * FOLDED + 32) << 1;
    factors[1] = (uint64_t)crc_shift(1U << 31, 8 * FOLDED - 32) << 1;
}

/* `size` is a multiple of FOLDED, and not 0. */
FOR_AVX2 static uint32_t extend_by_folding(uint32_t crc, const uint8_t *bytes, size_t size) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_factors);
    const __m128i by = _mm_loadu_si128((const __m128i *)factors);
    __m128i sums[FOLDED / sizeof by];
    memcpy(sums, bytes, FOLDED);
    sums[0] ^= _mm_cvtsi32_si128((int)~crc);
    for (size_t at = FOLDED; at < size; at += FOLDED)
#pragma GCC unroll 4
        for (size_t i = 0; i < COUNT_OF(sums); i++)
            sums[i] = _mm_clmulepi64_si128(sums[i], by, 0x00) ^ _mm_clmulepi64_si128(sums[i], by, 0x11) ^
                      _mm_loadu_si128((const __m128i *)(bytes + at) + i);
    uint8_t folded[FOLDED];
    memcpy(folded, sums, FOLDED);
    return extend_by_words(UINT32_MAX, folded, FOLDED);
}
#endif

uint32_t crc_extend(uint32_t crc, const uint8_t *bytes, size_t size) {
    size_t done = 0;
#ifdef __x86_64__
    if (size >= SHORT_TEXT && processor_level() >= LEVEL_AVX2) {
        done = size - size % FOLDED;
        crc = extend_by_folding(crc, bytes, done);
    }
#endif
    return size - done < SHORT_TEXT ? extend_by_words(crc, bytes + done, size - done)
                                    : (uint32_t)crc32_z(crc, bytes, size);
}

uint32_t crc_join(uint32_t first, uint32_t second, size_t second_size) {
    return (uint32_t)crc32_combine(first, second, (z_off_t)second_size);
}

/* zlib's CRC would take a third as long as inflating does. So where the processor can multiply without
 * carries, a long text is first folded into 64 bytes that have the same CRC: multiplying 16 bytes by x^512,
 * modulo the CRC's polynomial, moves them 64 bytes on, where they are added to the text. */
#include "codec/gzip/crc.h"

#include "base/processor.h"
#include "codec/gzip/member.h"

#include <pthread.h>
#include <zlib.h>

#ifdef __x86_64__
#include <immintrin.h>

enum {
    FOLDED = 64
};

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
    return (uint32_t)crc32_z(UINT32_MAX, folded, FOLDED);
}
#endif

uint32_t crc_extend(uint32_t crc, const uint8_t *bytes, size_t size) {
    size_t done = 0;
#ifdef __x86_64__
    if (size / FOLDED >= 2 && processor_level() >= LEVEL_AVX2) {
        done = size - size % FOLDED;
        crc = extend_by_folding(crc, bytes, done);
    }
#endif
    return (uint32_t)crc32_z(crc, bytes + done, size - done);
}

uint32_t crc_join(uint32_t first, uint32_t second, size_t second_size) {
    return (uint32_t)crc32_combine(first, second, (z_off_t)second_size);
}

/* This file compiles the search of a block for any processor, in the compiler's own vectors of 16 bytes,
 * and supplies the operations that vector.h asks for. Only on 64-bit ARM can it count on a byte shuffle,
 * so elsewhere it does without the byte-shuffle filter. */
#include "cpu/scan.h"

#ifdef __aarch64__
#include <arm_neon.h>
#define HAS_SHUFFLE true
#else
#define HAS_SHUFFLE false
#endif

#define VECTOR_SIZE 16
#include "cpu/simd/block.h"

PORTABLE byte_vector shuffle(const uint8_t table[16], byte_vector indices) {
#ifdef __aarch64__
    return (byte_vector)vqtbl1q_u8(vld1q_u8(table), (uint8x16_t)indices);
#else
    uint8_t bytes[VECTOR_SIZE];
    for (int i = 0; i < VECTOR_SIZE; i++)
        bytes[i] = table[indices[i]];
    return load_vector(bytes);
#endif
}

/* Each byte keeps a bit of its own, and a multiplication adds eight of them up. */
PORTABLE uint64_t equal_bytes(byte_vector bytes, uint8_t value) {
    typedef uint64_t halves __attribute__((vector_size(VECTOR_SIZE)));
    halves bits = (halves)(bytes == value) & 0x8040201008040201ULL;
    return bits[0] * EVERY_BYTE(1) >> 56 | bits[1] * EVERY_BYTE(1) >> 56 << 8;
}

PORTABLE uint64_t nonzero_bytes(byte_vector bytes) {
    return equal_bytes(bytes, 0) ^ UINT16_MAX;
}

PORTABLE uint64_t nonzero_words(word_vector words) {
    word_vector bits = (word_vector)(words != 0) & (word_vector){1, 2, 4, 8};
    return bits[0] | bits[1] | bits[2] | bits[3];
}

PORTABLE uint32_t stopping_slots(const uint64_t *slots, uint32_t fingerprint) {
    uint32_t stops = 0;
    UNROLLED for (uint32_t i = 0; i < SLOTS_AT_ONCE; i++) {
        stops |= (uint32_t)((slots[i] == 0) | slot_has_fingerprint(slots[i], fingerprint)) << 2 * i;
    }
    return stops;
}

PORTABLE word_vector gather(const uint32_t *table, word_vector indices) {
    return (word_vector){table[indices[0]], table[indices[1]], table[indices[2]], table[indices[3]]};
}

const struct instruction_set portable_set = {"portable", search_block};

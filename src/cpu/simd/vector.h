/* The search of a block is written once, in the compiler's vector types, and compiled for each instruction
 * set. This header has those types, declares the few operations that an instruction set must supply, and
 * builds the others on them. An instruction set's file defines VECTOR_SIZE and HAS_SHUFFLE, includes
 * block.h, and then defines those operations. */
#ifndef CPU_SIMD_VECTOR_H
#define CPU_SIMD_VECTOR_H

#include "cpu/scan.h"

typedef uint8_t byte_vector __attribute__((vector_size(VECTOR_SIZE)));
typedef int8_t signed_vector __attribute__((vector_size(VECTOR_SIZE)));
typedef uint32_t word_vector __attribute__((vector_size(VECTOR_SIZE)));

enum {
    VECTOR_WORDS = VECTOR_SIZE / 4
};

/* Each index is below 16. */
PORTABLE byte_vector shuffle(const uint8_t table[16], byte_vector indices);

/* For each position from `bytes` on, at least the buckets that have its value in one test. */
PORTABLE byte_vector teddy_buckets(const struct teddy *teddy, uint32_t index, enum teddy_kind kind,
                                   const uint8_t *bytes);

/* A bit for each byte or word that is as the name says. */
PORTABLE uint64_t equal_bytes(byte_vector bytes, uint8_t value);
PORTABLE uint64_t nonzero_bytes(byte_vector bytes);
PORTABLE uint64_t nonzero_words(word_vector words);

/* Of four slots of a hash table, sets bit 2i if slot i is empty or has the fingerprint. */
PORTABLE uint32_t stopping_slots(const uint64_t *slots, uint32_t fingerprint);

PORTABLE word_vector gather(const uint32_t *table, word_vector indices);

/* Writes `base` plus the index of each set bit, and perhaps noise after them, up to 64 in all. */
PORTABLE void write_positions(uint64_t bits, uint16_t base, uint16_t *positions);

PORTABLE byte_vector load_vector(const void *bytes) {
    byte_vector vector;
    memcpy(&vector, bytes, sizeof vector);
    return vector;
}

/* For words that are then used one by one. Loading them is cheaper than what the compiler would do if it
 * could see through this: extract them from the vector. */
PORTABLE void store_words(uint32_t words[VECTOR_WORDS], word_vector vector) {
    memcpy(words, &vector, sizeof vector);
    __asm__("" : "+m"(*(uint32_t(*)[VECTOR_WORDS])words));
}

PORTABLE byte_vector look_up(const struct byte_table *table, byte_vector bytes) {
    return shuffle(table->low, bytes & 15) & shuffle(table->high, bytes >> 4);
}

/* AVX-512 has instructions for the next two, and the narrower sets do them alike. */
#if VECTOR_SIZE < 64
PORTABLE byte_vector teddy_buckets(const struct teddy *teddy, uint32_t index, enum teddy_kind kind,
                                   const uint8_t *bytes) {
    const struct teddy_test *test = &teddy->tests[index];
    const byte_vector values = load_vector(bytes + test->offset);
    return kind == TEDDY_BY_LOW_HALVES ? shuffle(test->by_halves.low, values & 15)
                                       : look_up(&test->by_halves, values);
}

/* Four at a time, so that few branches depend on the bits. */
PORTABLE void write_positions(uint64_t bits, uint16_t base, uint16_t *positions) {
    do {
        UNROLLED for (int i = 0; i < 4; i++, bits &= bits - 1) {
            *positions++ = (uint16_t)(base + lowest_bit(bits | (uint64_t)1 << 63));
        }
    } while (bits);
}
#endif

/* The vectors of 64 bytes, by their offsets. */
#define EACH_VECTOR(at) UNROLLED for (size_t at = 0; (at) < 64; (at) += VECTOR_SIZE)

/* These give a bit for each of 64 bytes. */

PORTABLE uint64_t find_value(const uint8_t *bytes, uint8_t value) {
    uint64_t found = 0;
    EACH_VECTOR(at)
    found |= equal_bytes(load_vector(bytes + at), value) << at;
    return found;
}

PORTABLE uint64_t find_bytes(const uint8_t *bytes, const struct byte_table *table) {
    uint64_t found = 0;
    EACH_VECTOR(at)
    found |= nonzero_bytes(look_up(table, load_vector(bytes + at))) << at;
    return found;
}

/* Marks first bytes, and reads one byte more. */
PORTABLE uint64_t find_pairs(const uint8_t *bytes, const struct pair_table *table) {
    uint64_t found = 0;
    EACH_VECTOR(at)
    found |= nonzero_bytes(look_up(&table->first, load_vector(bytes + at)) &
                           look_up(&table->second, load_vector(bytes + at + 1)))
             << at;
    return found;
}

PORTABLE bool is_ascii(const uint8_t *bytes) {
    byte_vector all = {0};
    EACH_VECTOR(at)
    all |= load_vector(bytes + at);
    return !nonzero_bytes(all & 0x80);
}

#endif

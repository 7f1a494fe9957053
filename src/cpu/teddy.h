/* A byte-shuffle filter (Teddy) for a band that has few entries. The entries are dealt into eight
 * buckets, and a position passes if, for some bucket, each of a few tests finds a value that the bucket has
 * there.
 *
 * That value is usually the byte at some offset. But a dozen words have most letters between them, so for
 * more entries it is a hash of two bytes. That needs a shuffle with 128 values, which only AVX-512 has. */
#ifndef CPU_TEDDY_H
#define CPU_TEDDY_H

#include "cpu/byte_table.h"
#include "list/tables.h"

enum {
    TEDDY_DEEPEST = 8
};

enum teddy_kind {
    TEDDY_BY_LOW_HALVES, /* as the next, but more tests of each byte's low half alone are the cheaper way */
    TEDDY_BY_BYTES,
    TEDDY_BY_PAIRS
};

struct teddy_test {
    uint8_t by_seven_bits[128];  /* the buckets for each value */
    struct byte_table by_halves; /* the same, for a narrow shuffle */
    uint32_t offset, partner;    /* the second is for pairs; both are well within BLOCK_OVERRUN */
};

struct teddy {
    uint32_t test_count; /* 0: there is no such filter */
    enum teddy_kind kind;
    struct teddy_test tests[TEDDY_DEEPEST]; /* the most telling first; any first few make a filter */

    /* A pair's value is its first byte, XOR the item here that the low six bits of its partner choose. */
    uint8_t scrambling[64];
};

/* `teddy` starts as all zeros, and stays so if the band has too many entries. */
void teddy_build(const struct entries *entries, const struct band *band, struct teddy *teddy);

#endif

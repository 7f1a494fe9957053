/* A byte-shuffle filter (Teddy) for the bands that have few entries. The entries are dealt into eight
 * buckets, and a position passes if, for some bucket, the byte at each of a few offsets is one that the
 * bucket has there. */
#ifndef CPU_TEDDY_H
#define CPU_TEDDY_H

#include "cpu/byte_table.h"
#include "list/tables.h"

enum {
    TEDDY_DEEPEST = 8,
    TEDDY_REACH = 32 /* offsets are below this */
};

struct teddy_test {
    uint8_t by_seven_bits[128]; /* the same buckets, for a shuffle that is as wide */
    struct byte_table by_halves;
    uint32_t offset;
};

struct teddy {
    uint32_t bands;  /* a bit for each that it serves; 0: there is no such filter */
    uint32_t stride; /* of the first one's Bloom filter, which is the other way */
    uint32_t test_count;
    bool low_halves_suffice;                /* more tests of each byte's low half alone are the cheaper way */
    struct teddy_test tests[TEDDY_DEEPEST]; /* the most telling first; any first few make a filter */
};

/* `teddy` starts as all zeros. */
void teddy_build(const struct entries *entries, const struct band *bands, uint32_t count,
                 struct teddy *teddy);

#endif

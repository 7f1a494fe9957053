/* Sets of bytes in the form that a byte shuffle looks up. */
#ifndef CPU_BYTE_TABLE_H
#define CPU_BYTE_TABLE_H

#include "base/portable.h"

/* Eight sets, a bit for each. A byte is in a set if both of its halves are, so a set is exact where its
 * bytes share a half, and otherwise holds some more. */
struct byte_table {
    uint8_t low[16], high[16];
};

static inline void byte_table_add(struct byte_table *table, uint8_t byte, uint8_t sets) {
    table->low[byte & 15] |= sets;
    table->high[byte >> 4] |= sets;
}

/* For a table whose sets are only asked about together. It is exact if all are on one side of 0x80. */
static inline void byte_table_include(struct byte_table *table, uint8_t byte) {
    byte_table_add(table, byte, 1 << (byte >> 4 & 7));
}

/* Characters of two bytes, in groups of 16 codes. Each byte has a table, and one set must hold both. */
struct pair_table {
    struct byte_table first, second;
};

enum {
    PAIR_GROUP = 16,
    FIRST_PAIR_CODE = 0x80
};

static inline void pair_table_add_group(struct pair_table *table, uint32_t first_code) {
    uint8_t set = 1 << ((first_code >> 10) * 4 + (first_code >> 4 & 3));
    byte_table_add(&table->first, 0xc0 | first_code >> 6, set);
    for (uint32_t code = first_code; code < first_code + PAIR_GROUP; code++)
        byte_table_add(&table->second, 0x80 | (code & 0x3f), set);
}

#endif

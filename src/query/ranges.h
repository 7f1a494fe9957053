/* A table of address ranges, which tells all that hold an address. It is a hash table of the ranges, and is
 * asked once for each length that a range with the same first 16 bits has. */
#ifndef QUERY_RANGES_H
#define QUERY_RANGES_H

#include "base/address.h"
#include "base/memory.h"

enum {
    RANGE_LENGTHS = 129
};

struct range_table {
    struct range_slot *slots;
    size_t slot_count;
    uint64_t seed;
    uint8_t lengths[2][RANGE_LENGTHS]; /* for IPv4 and IPv6: those in use, the longest first */
    uint8_t length_counts[2];
    uint32_t lengths_by_start[2][1 << 16]; /* a bit for each length, modulo 32 */
};

/* Gives a zeroed table room for `count` ranges. */
manygrep_status range_table_create(struct range_table *table, size_t count, uint64_t seed);
void range_table_free(struct range_table *table);

/* Adds a range unless it is there already. Returns the entry that it has then. */
uint32_t range_table_add(struct range_table *table, struct address_range range, uint32_t entry);

/* Stores the entries of all ranges that hold an address, the narrowest first. Returns how many they are. */
size_t range_table_find(const struct range_table *table, struct address_range address,
                        uint32_t entries[RANGE_LENGTHS]);

#endif

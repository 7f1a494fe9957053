/* IP addresses and ranges of them, read with inet_pton. */
#ifndef BASE_ADDRESS_H
#define BASE_ADDRESS_H

#include "base/portable.h"

enum {
    LONGEST_ADDRESS = 45 /* as text */
};

/* The addresses that start with some bits. One address is a range with all its bits. */
struct address_range {
    uint64_t high, low; /* those bits from the top, and then zeros */
    uint8_t length;
    bool is_ipv6;
};

/* Whether the bytes are one address, and nothing else. */
bool address_parse(const uint8_t *bytes, size_t size, struct address_range *range);

/* The same, with an optional /LENGTH. Bits past that are disregarded. */
bool address_parse_range(const uint8_t *bytes, size_t size, struct address_range *range);

/* The range of this length, or less, that holds a range. */
static inline struct address_range address_widen(struct address_range range, unsigned length) {
    range.high &= ~low_bits(64 - SMALLER(length, 64));
    range.low &= ~low_bits(128 - length);
    range.length = (uint8_t)length;
    return range;
}

#endif

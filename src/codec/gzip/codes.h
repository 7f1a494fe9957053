/* A block's two Huffman codes, as the CPU's tables. */
#ifndef CODEC_GZIP_CODES_H
#define CODEC_GZIP_CODES_H

#include "codec/gzip/entries.h"

/* Larger tables meet fewer codes that are too long for them, and take longer to fill. */
enum {
    LITERAL_TABLE_BITS = 11,
    DISTANCE_TABLE_BITS = 9
};

struct long_codes {
    struct ranking ranking;
    uint32_t by_rank[FIXED_LITERAL_SYMBOLS];
};

struct codes {
    uint32_t literals[1 << LITERAL_TABLE_BITS], distances[1 << DISTANCE_TABLE_BITS];
    struct long_codes long_literals, long_distances;
};

/* The lengths must make valid codes. */
void codes_build(struct codes *codes, const struct code_lengths *lengths);

const struct codes *fixed_codes(void);

/* These two may return IS_LONGER, and the next two never do. */
PORTABLE uint32_t peek_literal(const struct codes *codes, uint64_t bits) {
    return codes->literals[bits % (1 << LITERAL_TABLE_BITS)];
}

PORTABLE uint32_t peek_distance(const struct codes *codes, uint64_t bits) {
    return codes->distances[bits % (1 << DISTANCE_TABLE_BITS)];
}

uint32_t find_literal(const struct codes *codes, uint64_t bits);
uint32_t find_distance(const struct codes *codes, uint64_t bits);

#endif

/* Builds gzip data bit by bit, for the corners of the format that no compressor writes. It keeps the text
 * that the data stands for, and shares no code with the inflaters. Every function fails the test rather than
 * return an error. */
#ifndef TESTS_DEFLATE_BUILDER_H
#define TESTS_DEFLATE_BUILDER_H

#include "base/memory.h"
#include "support/check.h"

/* The length of each symbol's code, 0 if it has none. They need not make a valid code. */
struct built_code {
    unsigned count;
    uint8_t lengths[288];
};

/* Starts as all zeros. */
struct builder {
    struct buffer encoded, text;
    uint64_t bit_count;
    size_t member_start; /* in the text */

    /* Of the open block. */
    struct built_code literals, distances;
    uint16_t literal_bits[288], distance_bits[288];
};

void builder_free(struct builder *builder);

/* The lowest bit goes first. */
void build_bits(struct builder *builder, uint64_t bits, unsigned count);

void build_member_header(struct builder *builder);
void build_member_trailer(struct builder *builder);

/* A whole block. */
void build_stored_block(struct builder *builder, bool last, const uint8_t *bytes, size_t size);

/* Each opens a block, for literals and copies up to `build_block_end`. */
void build_fixed_header(struct builder *builder, bool last);
void build_dynamic_header(struct builder *builder, bool last, const struct built_code *literals,
                          const struct built_code *distances);

void build_literal(struct builder *builder, uint8_t byte);

/* A copy from before the member's start is written too, and adds nothing to the text. */
void build_copy(struct builder *builder, unsigned length, unsigned distance);

/* Up to `count` valid literals and copies, of those that the open block has codes for. */
void build_random_symbols(struct builder *builder, size_t count);

void build_block_end(struct builder *builder);

/* A complete code for `used` (at least 2) of `count` symbols, among them `needed`. With `deep` and 16 symbols
 * or more, some have 15 bits. */
struct built_code random_code(unsigned count, unsigned used, unsigned needed, bool deep);

enum corner {
    CORNER_ANY_CODES,
    CORNER_ONE_DISTANCE_CODE,
    CORNER_NO_DISTANCE_CODE,
    CORNER_LONGEST_CODES,
    CORNER_FARTHEST_COPIES,
    CORNER_NEAREST_COPIES,
    CORNER_EMPTY_BLOCKS,
    CORNER_FIXED_BLOCK,
    CORNER_FALSE_HEADERS, /* a stored block that holds blocks and members */
    CORNER_COUNT
};

/* Appends valid blocks to the open member, none of them its last, with up to about `symbols` symbols. */
void build_corner(struct builder *builder, enum corner corner, size_t symbols);

/* A valid member with `count` such corners. CORNER_COUNT mixes them. */
void build_member(struct builder *builder, enum corner corner, unsigned count, size_t symbols);

/* Appends what zlib makes of gzip data, zero padding skipped. Returns whether all of it is sound. */
bool inflate_with_zlib(const uint8_t *bytes, size_t size, struct buffer *text);

#endif

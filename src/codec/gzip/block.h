/* Decoding one DEFLATE block on the CPU. The serial decoder and the parallel one both use this, and differ
 * only in what they write: bytes, or 16-bit symbols that may stand for unknown text. */
#ifndef CODEC_GZIP_BLOCK_H
#define CODEC_GZIP_BLOCK_H

#include "codec/gzip/codes.h"

enum {
    TEXT_SLACK = LONGEST_COPY + 64 /* items that may be written past the limit */
};

/* Where a decoder stands in its input and its output. */
struct passage {
    const uint8_t *bytes; /* with DEFLATE_SLACK after the end */
    uint64_t bit, end;

    void *text;   /* items: bytes or symbols */
    size_t width; /* of an item: 1 or 2 */
    size_t floor; /* no copy may start before this item */
    size_t size;
    size_t limit; /* decoding pauses once the size has reached or passed it */
};

struct block {
    bool is_last;
    const struct codes *codes; /* NULL for a stored block */
    uint32_t stored_left;
    struct codes own_codes;
};

/* Whatever the result, all that comes before its cause has been decoded, and the passage stands there. */
enum block_result {
    BLOCK_GOES_ON,
    BLOCK_ENDED,
    BLOCK_NEEDS_INPUT,

    /* The rest are damage. */
    BAD_BLOCK_TYPE,
    BAD_STORED_SIZE,
    BAD_CODE_LENGTHS,
    BAD_LITERAL,
    BAD_DISTANCE,
    DISTANCE_TOO_FAR
};

/* Reads the header, whole or not at all. */
enum block_result block_begin(struct block *block, struct passage *passage);

/* BLOCK_GOES_ON means that the text has reached its limit. */
enum block_result block_decode(struct block *block, struct passage *passage);

#endif

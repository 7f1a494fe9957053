/* Inflating gzip from the middle, which is what lets many cores or a GPU work on one ordinary file.
 *
 * The encoded data is cut into batches that overlap a little. An inflater handles each in two steps, and
 * both may run for many batches at once:
 *
 * 1. `decode` looks for a place where a block starts, and decodes from there. It does not know the 32 KiB of
 *    text before that place, the window, so what is copied from there stays a reference into it.
 * 2. `resolve` is given the window, fills those references in, and computes the checksums.
 *
 * Between the two the caller goes through the batches in order. It believes a batch only if that starts
 * exactly where the one before ended, and it works out each window from the one before and the batch's
 * `tail`.
 *
 * An inflater never reports bad data. It stops before whatever it cannot prove, and the serial decoder takes
 * over from there, so that text and messages do not depend on who inflated. */
#ifndef CODEC_GZIP_INFLATER_H
#define CODEC_GZIP_INFLATER_H

#include "base/chunk.h"
#include "base/status.h"
#include "codec/gzip/member.h"

enum {
    MOST_BATCHES = 48, /* of one inflater, which bounds its memory */
    WINDOW_BITS = 15,
    WINDOW_SIZE = 1 << WINDOW_BITS,
    IN_WINDOW = 32768 /* a symbol is a byte, or this plus a position in the window */
};

enum boundary_kind {
    BOUNDARY_UNKNOWN,
    BOUNDARY_BLOCK, /* inside a member, before a block's header */
    BOUNDARY_MEMBER /* outside any member: a header, padding or the end follows */
};

/* A place in a batch's encoded bytes from which decoding can go on. */
struct boundary {
    enum boundary_kind kind;
    uint64_t bit;
};

/* Whether an inflater that searches for a start would find this one. */
PORTABLE bool boundary_is_findable(const uint8_t *bytes, struct boundary boundary, size_t size) {
    return boundary.kind == BOUNDARY_MEMBER ? member_is_findable(bytes, boundary.bit / 8, size)
                                            : block_is_findable(bytes, boundary.bit, (uint64_t)8 * size);
}

/* Where a member ends in a batch, after its trailer. */
struct member_end {
    uint32_t encoded, text;
};

/* One thread at a time uses a batch, not always the same one. Only `copy` may overlap with itself. */
struct batch {
    const struct inflater *inflater;
    uint8_t *encoded; /* host memory for the owned bytes and the overlap. Only the caller changes it. */
    int device;       /* that will hold the text, or ON_HOST */

    /* Set by the caller for `decode`. */
    size_t size;  /* of the encoded bytes */
    size_t owned; /* decoding ends at the first boundary from this byte on that the next batch could find */
    struct boundary
        from; /* in the first byte; if it is unknown, `decode` sets it to the first that it finds */

    /* No batch follows, and the caller has a core to itself and resolves at once. `decode` then need not
     * give the tail, nor the members' ends before `resolve`. */
    bool stands_alone;

    /* Set by `decode`. The stretch [from, to) is whole blocks, with the members' headers, trailers and zero
     * padding between them. It ends before `owned` where the text would not fit or the data is in doubt, and
     * it may be empty. */
    struct boundary to;
    bool is_full; /* it has ended for want of room */
    size_t text_size;
    const uint16_t *tail; /* the last WINDOW_SIZE symbols, if there is text; in host memory until `resolve` */
    const struct member_end *member_ends; /* in host memory, in order */
    size_t member_end_count;

    /* Set by `resolve`. A member that lies wholly in the batch has been checked. One that began before it or
     * goes on after it is for the caller to check, from these checksums of its part of the text. */
    bool sound; /* the checks passed, and nothing refers to text before the start of its member */
    const uint8_t *text;
    uint32_t first_crc; /* up to the first member's end, or of all the text if no member ends */
    uint32_t last_crc;  /* after the last member's end, or of all the text if no member ends */
};

struct inflater_sizes {
    size_t least;     /* encoded bytes that are worth a batch */
    size_t owned;     /* the most that a batch can own */
    size_t overlap;   /* room after them, for the blocks that reach into the next batch */
    size_t text;      /* room for a batch's text */
    unsigned batches; /* how many may exist */
};

/* The same, with batches that own at most `limit` bytes and are used for any amount. 0 is no limit. */
static inline struct inflater_sizes inflater_sizes_within(struct inflater_sizes sizes, size_t limit) {
    if (limit > 0) {
        sizes.least = 0;
        sizes.owned = SMALLER(sizes.owned, limit);
    }
    return sizes;
}

/* A status other than MANYGREP_OK means that the inflater itself has failed, never that the data is bad. */
struct inflater {
    struct inflater_sizes sizes;

    /* Quick, because memory that is slow to get waits for the first `decode`. Each index is used once. NULL
     * when memory runs out. Until a batch is freed, its `encoded` stays readable, even after a failure. */
    struct batch *(*make_batch)(const struct inflater *inflater, unsigned index);
    void (*free_batch)(struct batch *batch);

    /* Does now what would make the first `decode` of `size` bytes slow. A failure is left for that to meet.
     * May be NULL. */
    void (*rehearse)(struct batch *batch);

    /* Both return when they are done. Of `window`, only the last `known` bytes belong to the member. */
    manygrep_status (*decode)(struct batch *batch);
    manygrep_status (*resolve)(struct batch *batch, const uint8_t window[WINDOW_SIZE], size_t known);

    /* Copies part of the text to host memory. */
    manygrep_status (*copy)(const struct batch *batch, size_t from, size_t size, uint8_t *bytes);
};

#endif

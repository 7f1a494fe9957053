/* A stream with look-ahead. Its end or failure waits behind the bytes that came before it. */
#ifndef INPUT_INTAKE_H
#define INPUT_INTAKE_H

#include "base/memory.h"
#include "input/stream.h"

/* Starts as all zeros but for `stream`, which it owns. */
struct intake {
    struct stream *stream;
    struct buffer held;
    size_t taken;    /* from the front of `held` */
    uint64_t pulled; /* from the stream so far */
    bool stopped;    /* the stream has ended or failed */
    struct failure failure;
};

static inline size_t intake_size(const struct intake *intake) {
    return intake->held.size - intake->taken;
}

static inline const uint8_t *intake_bytes(const struct intake *intake) {
    return intake->held.bytes ? intake->held.bytes + intake->taken : (const uint8_t *)"";
}

/* How many bytes of the stream come before those. */
static inline uint64_t intake_position(const struct intake *intake) {
    return intake->pulled - intake_size(intake);
}

/* Holds more bytes, or stops. False if it had stopped before, or if patience ran out. */
bool intake_extend(struct intake *intake, struct patience *patience);

/* Gives held bytes, or else has the stream deliver. The end and a failure are kept in the intake. */
void intake_read(struct intake *intake, struct delivery *delivery, struct patience *patience);

/* Puts bytes back in front of the held ones. */
manygrep_status intake_unread(struct intake *intake, const uint8_t *bytes, size_t size);

void intake_close(struct intake *intake);

/* The rest is for looking far ahead. A file is read there by position, on any thread. Of any other stream the
 * intake holds all the bytes in between. */

struct reach {
    uint64_t position; /* up to which bytes can be had */
    bool is_end;       /* of the stream, as far as is known */
};

/* Tries to reach `position`, but does not wait for a slow pipe. */
struct reach intake_reach(struct intake *intake, uint64_t position, int patience);

/* Bytes that are to be copied out of an intake. */
struct excerpt {
    const struct stream *file; /* NULL if they have been already */
    uint64_t position;
    uint8_t *bytes;
    size_t size;
};

/* This and the last take only bytes that have been reached. */
struct excerpt intake_excerpt(const struct intake *intake, uint64_t position, uint8_t *bytes, size_t size);

/* From any thread. False if the file has failed or shrunk, which reading it in order will show. */
bool excerpt_load(const struct excerpt *excerpt);

void intake_skip(struct intake *intake, uint64_t size);

#endif

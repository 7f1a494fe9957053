/* A stream with look-ahead. Its end or failure waits behind the bytes that came before it. */
#ifndef INPUT_FEED_H
#define INPUT_FEED_H

#include "base/memory.h"
#include "input/stream.h"

/* Starts as all zeros but for `stream`, which it owns. */
struct feed {
    struct stream *stream;
    struct buffer held;
    size_t taken;    /* from the front of `held` */
    uint64_t pulled; /* from the stream so far */
    bool stopped;    /* the stream has ended or failed */
    struct failure failure;
};

static inline size_t feed_size(const struct feed *feed) {
    return feed->held.size - feed->taken;
}

static inline const uint8_t *feed_bytes(const struct feed *feed) {
    return feed->held.bytes ? feed->held.bytes + feed->taken : (const uint8_t *)"";
}

/* How many bytes of the stream come before those. */
static inline uint64_t feed_position(const struct feed *feed) {
    return feed->pulled - feed_size(feed);
}

/* Holds more bytes, or stops. False if it had stopped before, or if patience ran out. */
bool feed_extend(struct feed *feed, struct patience *patience);

/* Gives held bytes, or else has the stream deliver. The end and a failure are kept in the feed. */
void feed_read(struct feed *feed, struct delivery *delivery, struct patience *patience);

/* Puts bytes back in front of the held ones. */
manygrep_status feed_unread(struct feed *feed, const uint8_t *bytes, size_t size);

void feed_close(struct feed *feed);

/* The rest is for looking far ahead. A file is read there by position, on any thread. Of any other stream the
 * feed holds all the bytes in between. */

struct reach {
    uint64_t position; /* up to which bytes can be had */
    bool is_end;       /* of the stream, as far as is known */
};

/* Tries to reach `position`, but does not wait for a slow pipe. */
struct reach feed_reach(struct feed *feed, uint64_t position, int patience);

/* Bytes that are to be copied out of a feed. */
struct excerpt {
    const struct stream *file; /* NULL if they have been already */
    uint64_t position;
    uint8_t *bytes;
    size_t size;
};

/* This and the last take only bytes that have been reached. */
struct excerpt feed_excerpt(const struct feed *feed, uint64_t position, uint8_t *bytes, size_t size);

/* From any thread. False if the file has failed or shrunk, which reading it in order will show. */
bool excerpt_load(const struct excerpt *excerpt);

void feed_skip(struct feed *feed, uint64_t size);

#endif

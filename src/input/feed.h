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

/* Holds more bytes, or stops. False if it had stopped before, or if patience ran out. */
bool feed_extend(struct feed *feed, struct patience *patience);

/* Gives held bytes, or else reads straight into `bytes`. Returns how many. */
size_t feed_read(struct feed *feed, uint8_t *bytes, size_t capacity, struct patience *patience);

/* Puts bytes back in front of the held ones. */
manygrep_status feed_unread(struct feed *feed, const uint8_t *bytes, size_t size);

void feed_close(struct feed *feed);

#endif

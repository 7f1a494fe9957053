/* Reading ahead in a stream. */
#include "input/feed.h"

/* A read grows with what came before it: small files need little memory, and large ones few system calls. */
#define SMALLEST_READ (16 * KIB)
#define LARGEST_READ (256 * KIB)

static void stop(struct feed *feed, manygrep_status status) {
    feed->stopped = true;
    failure_keep(&feed->failure, status);
}

static size_t pull(struct feed *feed, uint8_t *bytes, size_t capacity, struct patience *patience) {
    struct delivery delivery = {.bytes = bytes, .capacity = capacity};
    manygrep_status status = feed->stream->read(feed->stream, &delivery, patience);
    if (status != MANYGREP_OK || delivery.ended)
        stop(feed, status);
    feed->pulled += delivery.size;
    return delivery.size;
}

bool feed_extend(struct feed *feed, struct patience *patience) {
    if (feed->stopped)
        return false;
    buffer_drop_front(&feed->held, feed->taken);
    feed->taken = 0;
    size_t wanted = LARGER(SMALLEST_READ, SMALLER(feed->pulled, LARGEST_READ));
    manygrep_status status = buffer_reserve(&feed->held, wanted);
    if (status != MANYGREP_OK) {
        stop(feed, status);
        return true;
    }
    size_t size = pull(feed, feed->held.bytes + feed->held.size, wanted, patience);
    feed->held.size += size;
    return size > 0 || feed->stopped;
}

size_t feed_read(struct feed *feed, uint8_t *bytes, size_t capacity, struct patience *patience) {
    size_t size = SMALLER(capacity, feed_size(feed));
    if (size == 0)
        return feed->stopped ? 0 : pull(feed, bytes, capacity, patience);
    memcpy(bytes, feed_bytes(feed), size);
    feed->taken += size;
    return size;
}

manygrep_status feed_unread(struct feed *feed, const uint8_t *bytes, size_t size) {
    if (size > feed->taken) {
        size_t rest = feed_size(feed);
        TRY(buffer_reserve(&feed->held, size - feed->taken));
        memmove(feed->held.bytes + size, feed->held.bytes + feed->taken, rest);
        feed->held.size = size + rest;
        feed->taken = size;
    }
    feed->taken -= size;
    if (size > 0)
        memcpy(feed->held.bytes + feed->taken, bytes, size);
    return MANYGREP_OK;
}

void feed_close(struct feed *feed) {
    feed->stream->close(feed->stream);
    buffer_free(&feed->held);
}

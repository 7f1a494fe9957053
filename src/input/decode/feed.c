/* Reading ahead in a stream. */
#include "input/decode/feed.h"

#include "base/threads.h"
#include "input/decode/tuning.h"

/* A read grows with what came before it: small files need little memory, and large ones few system calls. */
#define SMALLEST_READ (16 * KIB)
#define LARGEST_READ (256 * KIB)

static void stop(struct feed *feed, manygrep_status status) {
    feed->stopped = true;
    failure_keep(&feed->failure, status);
}

static void pull(struct feed *feed, struct delivery *delivery, struct patience *patience) {
    manygrep_status status = feed->stream->read(feed->stream, delivery, patience);
    if (status != MANYGREP_OK || delivery->ended)
        stop(feed, status);
    delivery->ended = false;
    feed->pulled += delivery->size;
}

bool feed_extend(struct feed *feed, struct patience *patience) {
    if (feed->stopped)
        return false;
    /* Not sooner, or a long look-ahead would be moved again for every read. */
    if (feed->taken >= feed_size(feed)) {
        buffer_drop_front(&feed->held, feed->taken);
        feed->taken = 0;
    }
    size_t wanted = LARGER(SMALLEST_READ, SMALLER(feed->pulled, LARGEST_READ));
    manygrep_status status = buffer_reserve(&feed->held, wanted);
    if (status != MANYGREP_OK) {
        stop(feed, status);
        return true;
    }
    struct delivery delivery = {.bytes = feed->held.bytes + feed->held.size, .capacity = wanted};
    pull(feed, &delivery, patience);
    feed->held.size += delivery.size;
    return delivery.size > 0 || feed->stopped;
}

void feed_read(struct feed *feed, struct delivery *delivery, struct patience *patience) {
    delivery->size = SMALLER(delivery->capacity, feed_size(feed));
    if (delivery->size > 0) {
        memcpy(delivery->bytes, feed_bytes(feed), delivery->size);
        feed->taken += delivery->size;
    } else if (!feed->stopped) {
        pull(feed, delivery, patience);
    }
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

struct reach feed_reach(struct feed *feed, uint64_t position, int patience) {
    if (feed->stream->file_size > 0)
        return (struct reach){feed->stream->file_size, true};
    const double deadline = seconds_now() + GRACE_MILLISECONDS * 1e-3;
    while (feed->pulled < position && feed_size(feed) < MOST_HELD_AHEAD && seconds_now() < deadline &&
           feed_extend(feed, &(struct patience){.milliseconds = patience == 0 ? 0 : SILENCE_MILLISECONDS}))
        continue;
    return (struct reach){feed->pulled, feed->stopped};
}

struct excerpt feed_excerpt(const struct feed *feed, uint64_t position, uint8_t *bytes, size_t size) {
    if (feed->stream->file_size > 0)
        return (struct excerpt){feed->stream, position, bytes, size};
    memcpy(bytes, feed_bytes(feed) + (position - feed_position(feed)), size);
    return (struct excerpt){NULL, position, bytes, size};
}

bool excerpt_load(const struct excerpt *excerpt) {
    return !excerpt->file || stream_read_at(excerpt->file, excerpt->position, excerpt->bytes, excerpt->size);
}

void feed_skip(struct feed *feed, uint64_t size) {
    const size_t held = SMALLER(size, feed_size(feed));
    feed->taken += held;
    if (size > held) {
        stream_skip(feed->stream, size - held);
        feed->pulled += size - held;
    }
}

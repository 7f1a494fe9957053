/* Bytes as they are, from a descriptor, from memory or from a callback. */
#include "input/stream.h"

#include "base/threads.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

/* A pipe that is always ready but decodes to nothing (endless padding) must not keep a call for ever. */
#define MOST_LATE_READS 256

struct descriptor_stream {
    struct stream stream;
    int descriptor;
    int64_t start, position;
    atomic_uint *open_count; /* of a window, else NULL */
};

struct memory_stream {
    struct stream stream;
    const uint8_t *bytes;
    size_t size;
};

struct callback_stream {
    struct stream stream;
    manygrep_read_callback *read;
    void *context;
};

/* Rounded up, so that a wait never ends early. */
static int milliseconds_left(struct patience *patience) {
    if (patience->milliseconds <= 0)
        return patience->milliseconds;
    double now = seconds_now();
    if (patience->since == 0)
        patience->since = now;
    double spent = (now - patience->since) * 1e3;
    return spent < patience->milliseconds ? patience->milliseconds - (int)spent : 0;
}

/* A hang-up or a bad descriptor counts as ready: the read then tells which it is. */
static manygrep_status wait_until_ready(int descriptor, struct patience *patience, bool *ready) {
    struct pollfd watched = {.fd = descriptor, .events = POLLIN};
    for (;;) {
        int left = milliseconds_left(patience);
        if (left == 0 && ++patience->late_reads > MOST_LATE_READS) {
            *ready = false;
            return MANYGREP_OK;
        }
        int count = descriptor < 0 ? 1 : poll(&watched, 1, left);
        *ready = count > 0;
        if (count >= 0)
            return MANYGREP_OK;
        if (errno != EINTR)
            return FAIL_ERRNO(errno);
    }
}

static manygrep_status read_descriptor(struct stream *stream, struct delivery *delivery,
                                       struct patience *patience) {
    struct descriptor_stream *self = (struct descriptor_stream *)stream;
    size_t wanted = SMALLER(delivery->capacity, GIB);
    bool must_poll = self->position < 0 && patience->milliseconds != WAIT_FOREVER;
    for (;;) {
        bool ready = true;
        if (must_poll)
            TRY(wait_until_ready(self->descriptor, patience, &ready));
        if (!ready)
            return MANYGREP_OK;
        ssize_t count = self->position < 0 ? read(self->descriptor, delivery->bytes, wanted)
                                           : pread(self->descriptor, delivery->bytes, wanted, self->position);
        if (count >= 0) {
            if (self->position >= 0)
                self->position += count;
            delivery->size = (size_t)count;
            stream->bytes_read += delivery->size;
            delivery->ended = count == 0;
            return MANYGREP_OK;
        }
        if (errno == EAGAIN)
            must_poll = true;
        else if (errno != EINTR)
            return FAIL_ERRNO(errno);
    }
}

static manygrep_status read_memory(struct stream *stream, struct delivery *delivery,
                                   struct patience *patience) {
    (void)patience;
    struct memory_stream *self = (struct memory_stream *)stream;
    delivery->size = SMALLER(delivery->capacity, self->size);
    if (delivery->size > 0) {
        memcpy(delivery->bytes, self->bytes, delivery->size);
        stream->bytes_read += delivery->size;
        self->bytes += delivery->size;
        self->size -= delivery->size;
    }
    delivery->ended = self->size == 0;
    return MANYGREP_OK;
}

static void close_stream(struct stream *stream) {
    free(stream);
}

struct stream *stream_of_descriptor(int descriptor, int64_t position, uint64_t file_size) {
    struct descriptor_stream *self = malloc(sizeof *self);
    if (self)
        *self = (struct descriptor_stream){
            {read_descriptor, close_stream, 0, file_size}, descriptor, position, position, NULL};
    return (struct stream *)self;
}

static manygrep_status read_window(struct stream *stream, struct delivery *delivery,
                                   struct patience *patience) {
    struct delivery part = {delivery->bytes,
                            .capacity = SMALLER(delivery->capacity, stream->file_size - stream->bytes_read)};
    if (part.capacity > 0)
        TRY(read_descriptor(stream, &part, patience));
    delivery->size = part.size;
    delivery->ended = stream->bytes_read == stream->file_size;
    return part.ended ? fail_truncated() : MANYGREP_OK;
}

static void close_window(struct stream *stream) {
    --*((struct descriptor_stream *)stream)->open_count;
    free(stream);
}

struct stream *stream_of_window(const struct stream *file, uint64_t position, uint64_t size,
                                atomic_uint *open_count) {
    const struct descriptor_stream *outer = (const struct descriptor_stream *)file;
    const int64_t start = outer->start + (int64_t)position;
    struct descriptor_stream *self = malloc(sizeof *self);
    if (!self)
        return NULL;
    *self = (struct descriptor_stream){
        {read_window, close_window, 0, size}, outer->descriptor, start, start, open_count};
    ++*open_count;
    return &self->stream;
}

struct stream *stream_of_memory(const uint8_t *bytes, size_t size) {
    struct memory_stream *self = malloc(sizeof *self);
    if (self)
        *self = (struct memory_stream){{read_memory, close_stream, 0, 0}, bytes, size};
    return (struct stream *)self;
}

static manygrep_status read_callback(struct stream *stream, struct delivery *delivery,
                                     struct patience *patience) {
    const struct callback_stream *self = (const struct callback_stream *)stream;
    size_t size = 0;
    (void)patience;
    if (self->read(self->context, delivery->bytes, delivery->capacity, &size) != 0)
        return FAIL(MANYGREP_ERROR_IO, "the read callback has failed");
    if (size > delivery->capacity)
        return REFUSE("the read callback gave %zu bytes, with room for %zu", size, delivery->capacity);
    stream->bytes_read += delivery->size = size;
    delivery->ended = size == 0;
    return MANYGREP_OK;
}

struct stream *stream_of_callback(manygrep_read_callback *read, void *context) {
    struct callback_stream *self = malloc(sizeof *self);
    if (self)
        *self = (struct callback_stream){{read_callback, close_stream, 0, 0}, read, context};
    return (struct stream *)self;
}

bool stream_read_at(const struct stream *stream, uint64_t position, uint8_t *bytes, size_t size) {
    const struct descriptor_stream *self = (const struct descriptor_stream *)stream;
    size_t got = 0;
    return read_fully_at(self->descriptor, (uint64_t)self->start + position, bytes, size, &got) ==
               MANYGREP_OK &&
           got == size;
}

void stream_skip(struct stream *stream, uint64_t size) {
    ((struct descriptor_stream *)stream)->position += (int64_t)size;
    stream->bytes_read += size;
}

manygrep_status read_fully_at(int descriptor, uint64_t position, uint8_t *bytes, size_t capacity,
                              size_t *size) {
    struct descriptor_stream file = {.descriptor = descriptor, .position = (int64_t)position};
    struct patience patience = {.milliseconds = WAIT_FOREVER};
    *size = 0;
    for (bool ended = false; !ended && *size < capacity;) {
        struct delivery delivery = {.bytes = bytes + *size, .capacity = capacity - *size};
        TRY(read_descriptor(&file.stream, &delivery, &patience));
        *size += delivery.size;
        ended = delivery.ended;
    }
    return MANYGREP_OK;
}

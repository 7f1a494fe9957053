/* One layer of a source: a descriptor or memory at the bottom, and a decoder on top of it for each format. */
#ifndef INPUT_STREAM_H
#define INPUT_STREAM_H

#include "base/portable.h"
#include "base/status.h"

enum {
    WAIT_FOREVER = -1
};

/* How long one call may wait for input, however many reads it takes. */
struct patience {
    int milliseconds;    /* or WAIT_FOREVER */
    double since;        /* the first wait, or 0 */
    unsigned late_reads; /* made after the time was up */
};

/* The caller's memory, and what a read has put there. No bytes and no end: patience ran out. */
struct delivery {
    uint8_t *bytes;
    size_t capacity; /* at least 1 */
    size_t size;     /* 0 before the read */
    bool ended;      /* no more will follow these */
};

struct stream {
    /* It may deliver bytes and fail as well. It is not called again after the end or a failure. */
    manygrep_status (*read)(struct stream *stream, struct delivery *delivery, struct patience *patience);

    /* Also closes the layers below. */
    void (*close)(struct stream *stream);

    uint64_t bytes_read; /* kept up only by the bottom layer */
};

/* Both return NULL when memory runs out. A `position` of -1 reads on from the descriptor's own. */
struct stream *stream_of_descriptor(int descriptor, int64_t position);
struct stream *stream_of_memory(const uint8_t *bytes, size_t size);

/* pread until `capacity` bytes or the end of the file. */
manygrep_status read_fully_at(int descriptor, uint64_t position, uint8_t *bytes, size_t capacity,
                              size_t *size);

#endif

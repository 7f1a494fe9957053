/* One layer of a source: a descriptor or memory at the bottom, and a decoder on top of it for each format. */
#ifndef INPUT_STREAM_H
#define INPUT_STREAM_H

#include "input/loan.h"

enum {
    WAIT_FOREVER = -1,
    WATCH_MILLISECONDS = 250 /* how soon a wait on a silent pipe notices that the search has stopped */
};

/* How long one call may wait for input, however many reads it takes. */
struct patience {
    int milliseconds;    /* or WAIT_FOREVER */
    double since;        /* the first wait, or 0 */
    unsigned late_reads; /* made after the time was up */
};

/* The caller's memory, and what a read has put there. No bytes, no loan and no end: patience ran out. */
struct delivery {
    uint8_t *bytes;
    size_t capacity; /* at least 1 */
    size_t size;     /* 0 before the read */
    bool ended;      /* no more will follow these */

    bool takes_loan;   /* the caller would rather borrow text that has been decoded ahead */
    struct loan *loan; /* in place of bytes. The caller is its one holder. */
};

struct stream {
    /* It may deliver bytes and fail as well. It is not called again after the end or a failure. */
    manygrep_status (*read)(struct stream *stream, struct delivery *delivery, struct patience *patience);

    /* Also closes the layers below. */
    void (*close)(struct stream *stream);

    uint64_t bytes_read; /* kept up only by the bottom layer */
    uint64_t file_size;  /* of a file that is read by position, from where the stream starts; else 0 */
};

/* These two and the next two return NULL when memory runs out. A `position` of -1 reads on from the
 * descriptor's own. */
struct stream *stream_of_descriptor(int descriptor, int64_t position, uint64_t file_size);
struct stream *stream_of_memory(const uint8_t *bytes, size_t size);

/* A callback cannot be told how long to wait, so this one knows no patience. */
struct stream *stream_of_callback(manygrep_read_callback *read, void *context);

/* A stretch of a stream that has a `file_size`, as another such stream. `open_count` counts it until it is
 * closed. */
struct stream *stream_of_window(const struct stream *file, uint64_t position, uint64_t size,
                                atomic_uint *open_count);

/* For a stream with a `file_size`. The first may be called from any thread, and says whether it got all. */
bool stream_read_at(const struct stream *stream, uint64_t position, uint8_t *bytes, size_t size);
void stream_skip(struct stream *stream, uint64_t size);

static inline manygrep_status fail_truncated(void) {
    return FAIL(MANYGREP_ERROR_IO, "file was truncated while it was being searched");
}

/* pread until `capacity` bytes or the end of the file. */
manygrep_status read_fully_at(int descriptor, uint64_t position, uint8_t *bytes, size_t capacity,
                              size_t *size);

#endif

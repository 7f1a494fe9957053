/* The matching kernels, as the C code in src/gpu sees them. A search of one chunk is a few launches on one
 * stream: launch_matching finds the matches and leaves them in a sink, launch_lines turns its hits into
 * lines, launch_closing completes its results, and launch_ordering sorts its matches. If the text was made
 * on the device, launch_fetching brings the matched lines to the host.
 *
 * A launcher only enqueues work on a stream of the current device, and returns what launching did. Every
 * pointer, also inside a struct, is one that the device can reach. */
#ifndef KERNELS_KERNELS_H
#define KERNELS_KERNELS_H

#include "engine/request.h"

#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

struct device_limits {
    uint32_t multiprocessors;
    uint32_t threads;     /* in a block */
    uint32_t shared_size; /* bytes for a block */
};

/* A chunk whose text is on the device. It owns the matches that start in [from, to), and nothing outside the
 * text is read. */
struct device_chunk {
    struct text text;
    uint32_t from, to;
    uint64_t offset; /* of position 0 in the whole text */
};

/* Where matches go. Only the arrays for `outputs` are used. */
struct sink {
    unsigned outputs;

    /* OUTPUT_ANY_LINES: hits_size bytes, a bit for each start of a match. All 0 between searches. */
    uint32_t *hits;

    /* The results appended so far. It counts on past the capacity, and those results are dropped. */
    unsigned long long *count;
    unsigned long long capacity;
    manygrep_match *matches;
    struct tally *tallies;

    /* OUTPUT_TALLIES: counts for the lowest subjects, all 0 between searches; or else one for each entry. */
    uint32_t *counters;
    uint32_t counter_count;
    unsigned long long *totals;
};

/* The lines that end in some positions, as in struct answer. */
struct line_summary {
    uint32_t lines;
    uint32_t matched;
    uint32_t first_nul;
    uint16_t first_matched;
    uint16_t open_matched;
};

enum {
    MOST_THREADS_IN_BLOCK = 1024,
    MOST_SUMMARIES = 1024
};

static inline size_t hits_size(size_t text_size) {
    return round_up(text_size / 8 + 16, 16);
}

/* Loads the kernels that these tables need, and lets them have the device's shared memory. */
cudaError_t prepare_matching(const struct device_limits *limits, const struct tables *tables);

/* One kernel for each part of the list. Under OUTPUT_LONGEST a band appends all its matches, and the other
 * parts their longest. */
cudaError_t launch_matching(const struct device_limits *limits, const struct tables *tables,
                            const struct device_chunk *chunk, const struct sink *sink, cudaStream_t stream);

/* Turns hits into a summary and, unless `lines` is NULL, up to `capacity` lines. Clears the hits. `scratch`
 * has room for MOST_SUMMARIES. */
cudaError_t launch_lines(const struct device_limits *limits, const struct device_chunk *chunk, uint32_t *hits,
                         struct line_summary *scratch, struct line *lines, uint32_t capacity,
                         struct line_summary *summary, cudaStream_t stream);

/* What launch_lines has found in a chunk, and where its lines are wanted. */
struct fetching {
    const struct line_summary *summary;
    const struct line *lines;
    uint32_t capacity;
    uint8_t *bytes;    /* host memory for the whole chunk */
    uint32_t *gave_up; /* set if not all were copied */
};

/* Copies the matched lines, the first line, and all from the start of the last line on. */
cudaError_t launch_fetching(const struct device_limits *limits, const struct device_chunk *chunk,
                            const struct fetching *fetching, cudaStream_t stream);

/* Appends the counters that are not 0 as tallies, then moves the count to `*count`. Clears both. */
cudaError_t launch_closing(const struct device_limits *limits, const struct sink *sink,
                           unsigned long long *count, cudaStream_t stream);

/* Matches to sort by offset and then length. */
struct ordering {
    manygrep_match *matches;
    uint64_t count;
    uint64_t first_offset, offset_span; /* no offset lies outside */
    uint32_t longest;                   /* no length is above */

    /* Unless these are NULL, `matches` is left in no useful order, and the longest at each offset go here. */
    manygrep_match *kept;
    unsigned long long *kept_count;

    void *scratch;
    size_t scratch_size;
};

/* The scratch memory for up to `count` matches. */
cudaError_t ordering_scratch_size(uint64_t count, size_t *size);

cudaError_t launch_ordering(const struct device_limits *limits, const struct ordering *ordering,
                            cudaStream_t stream);

#ifdef __cplusplus
}
#endif

#endif

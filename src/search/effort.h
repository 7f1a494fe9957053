/* Work done. Each thread adds to its own, and the scheduler sums them up, for the statistics and to judge
 * whether a GPU would pay. */
#ifndef SEARCH_EFFORT_H
#define SEARCH_EFFORT_H

#include "base/threads.h"
#include "base/trace.h"

#include <stdint.h>

struct effort {
    uint64_t cpu_bytes, gpu_bytes, matches, matched_lines, overflows;
    double read_seconds, cpu_seconds, gpu_seconds, consume_seconds;
    double view_seconds; /* on the views of records, and the way back from them */
    double confirm_seconds;
    double inflate_seconds; /* the part of `read_seconds` that went on gzip */
    bool untimed; /* the seconds stay as they are: for short texts, a look at the clock costs too much */
};

/* Starts to time a stage, and shows it under this name to a profiler. */
static inline double effort_begin(const struct effort *effort, const char *stage) {
    if (effort->untimed)
        return 0;
    trace_begin(stage);
    return seconds_now();
}

/* Takes what effort_begin returned, and returns the seconds since. */
static inline double effort_end(const struct effort *effort, double began) {
    if (effort->untimed)
        return 0;
    trace_end();
    return seconds_now() - began;
}

static inline void effort_add(struct effort *sum, const struct effort *more) {
    sum->cpu_bytes += more->cpu_bytes;
    sum->gpu_bytes += more->gpu_bytes;
    sum->matches += more->matches;
    sum->matched_lines += more->matched_lines;
    sum->overflows += more->overflows;
    sum->read_seconds += more->read_seconds;
    sum->inflate_seconds += more->inflate_seconds;
    sum->view_seconds += more->view_seconds;
    sum->confirm_seconds += more->confirm_seconds;
    sum->cpu_seconds += more->cpu_seconds;
    sum->gpu_seconds += more->gpu_seconds;
    sum->consume_seconds += more->consume_seconds;
}

#endif

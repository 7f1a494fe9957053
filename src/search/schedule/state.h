/* The scheduler decides which thread takes which chunk through which stages, and when. This is the state that
 * all of its parts see.
 *
 * One lock guards it. Work is cut into jobs (jobs.h), dispatch.c picks the most urgent, and the workers
 * (workers.c) run them. Only the workers take and drop the lock during a run, so the calls go one way:
 *
 *     searcher.c -> workers.c -> dispatch.c -> the jobs -> choice.c -> engines.c -> slots.c
 *
 * The exception is that a job of reading asks dispatch.c whether it may read on.
 *
 * Functions in this folder need the lock unless they say otherwise. */
#ifndef SCHEDULE_STATE_H
#define SCHEDULE_STATE_H

#include "search/schedule/engines.h"
#include "search/schedule/run.h"

struct searcher {
    struct setup setup;

    pthread_mutex_t lock;
    struct run *run; /* or NULL */
    struct workers *workers;
    struct engines engines;
    struct buffer spare_buffers; /* a stack of struct buffer, for STAGE_PREPARE */

    struct course short_course; /* what a short text has in place of a track */

    /* Over all runs. */
    struct effort effort; /* untimed, for short texts and joining; jobs bring their own seconds */
    uint64_t inputs;
    double search_seconds;
};

#endif

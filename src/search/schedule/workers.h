/* The threads that run jobs. All are alike, and the thread that calls the searcher is the first of them.
 * Another is woken or started only when a job is left over, so a small search starts no thread. They stay for
 * later runs. */
#ifndef SCHEDULE_WORKERS_H
#define SCHEDULE_WORKERS_H

#include "search/schedule/jobs.h"

/* Both without the lock. */
manygrep_status workers_create(struct searcher *searcher);
void workers_free(struct searcher *searcher);

/* These two are for the caller's thread. */
void work_until_run_is_over(struct searcher *searcher);
void work_out_of_turn(struct searcher *searcher, const struct job_kind *kind);

/* How many have taken part so far. */
unsigned workers_count(const struct searcher *searcher);

#endif

/* A searcher's engines, with their slots. The CPU's is there from the start. Under MANYGREP_ENGINE_AUTO the
 * GPUs come up on a thread of their own, while the CPU searches on, and are given up for good if one of them
 * fails. The crew that decodes ahead of the readers is here too, since it uses the GPUs for as long. */
#ifndef SCHEDULE_ENGINES_H
#define SCHEDULE_ENGINES_H

#include "input/decode/crew.h"
#include "search/schedule/slots.h"

enum gpu_state {
    GPU_OFF,
    GPU_STARTING,
    GPU_READY,
    GPU_GIVEN_UP
};

struct gpus {
    enum gpu_state state;
    struct engine *engines[MOST_DEVICES]; /* these four are the starter's until GPU_READY */
    unsigned count;
    struct pool pool;
    struct inflater *inflater; /* NULL if there is no room for one */

    bool counts_in_gzip_files; /* in several; fixed when the GPUs start */
    pthread_t starter;
    bool has_starter;
    double start_seconds;
    double weighed_at; /* in seconds of matching and inflating on the CPU */
    struct failure failure;
    bool is_worth_notice, notice_due; /* the failure */
};

struct engines {
    const struct setup *setup;
    pthread_mutex_t *lock; /* the searcher's, which guards all this */
    bool closing;

    struct engine *cpu; /* NULL under MANYGREP_ENGINE_GPU */
    struct pool cpu_pool;
    struct gpus gpus;
    struct crew crew; /* has a lock of its own, which may be taken under the searcher's */
};

/* Both without the lock. Free the engines after a failure too. */
manygrep_status engines_create(struct engines *engines, const struct setup *setup, pthread_mutex_t *lock);
void engines_free(struct engines *engines);

void engines_start_gpus(struct engines *engines);

/* Between runs, and without the lock. */
void engines_await_start(struct engines *engines);

/* Gives the GPUs up if `failure` holds one, and clears it. */
void engines_heed(struct engines *engines, struct failure *failure);

#endif

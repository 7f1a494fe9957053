/* A crew is the threads that decode ahead of the readers. All sources of a searcher use the same one, with
 * its batches and its budget of memory. A thread is started only when a task is left over.
 *
 * One lock guards the crew, and the queues of jobs that sources keep with it. Functions here need that lock
 * unless they say otherwise. */
#ifndef INPUT_CREW_H
#define INPUT_CREW_H

#include "input/decode/store.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>

enum task_state {
    TASK_IDLE,
    TASK_QUEUED,
    TASK_RUNNING
};

struct task {
    void (*work)(struct task *task); /* without the lock */
    void (*end)(struct task *task);  /* with it, once the task is idle again; may be NULL */
    enum task_state state;
    struct task *next;
};

enum {
    MOST_CREW = 64 /* threads; more would find no batch to work on */
};

struct crew {
    /* Fixed, and read without the lock. */
    unsigned most_threads; /* with none, a reader does its tasks itself */
    size_t serial_text;    /* that a source decodes by itself first, so that a small one costs no thread */

    sem_t reading;        /* turns at reading a part of a batch */
    atomic_uint decoders; /* that are open */
    atomic_bool has_gpu;  /* whether `gpu` is there to be used */

    pthread_mutex_t lock;
    pthread_cond_t task_queued, task_ended; /* the second also says that a batch has come back */
    struct task *queue;
    unsigned queued_count, idle_count, thread_count;
    pthread_t threads[MOST_CREW];
    bool closing;

    struct store cpu, gpu;
    struct inflater cpu_inflater;
    size_t frame_bytes; /* of the buffers for zstd's frames */
};

/* These four are called without the lock. A `batch_size` other than 0 limits the encoded bytes that a batch
 * owns, and has batches used however little there is to decode. */
void crew_begin(struct crew *crew, unsigned threads, size_t batch_size);
void crew_end(struct crew *crew); /* once its sources are closed */

/* From now on gzip goes to this inflater, which must outlive the crew. At most once. */
void crew_use_gpu(struct crew *crew, const struct inflater *inflater);
void crew_leave_gpu(struct crew *crew);

/* An urgent task goes before the others. */
void crew_submit(struct crew *crew, struct task *task, bool urgent);

/* Waits until the task is idle. One that no thread has started is done by the caller. */
void crew_await(struct crew *crew, struct task *task);

/* The same, but one that has not started is dropped. */
void crew_withdraw(struct crew *crew, struct task *task);

/* Without the lock. Whether a call of the batch's inflater has gone well. If not, its store is closed. */
bool crew_check(struct crew *crew, const struct batch *batch, manygrep_status status);

static inline struct store *crew_store_of(struct crew *crew, const struct batch *batch) {
    return batch->inflater == &crew->cpu_inflater ? &crew->cpu : &crew->gpu;
}

#endif

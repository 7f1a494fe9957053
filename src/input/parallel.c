/* The reader cuts runs of units into jobs and queues them. Workers decode them, and so does the reader
 * while the job in front is not ready. Only the reader touches the feed, so a worker never waits for input.
 */
#include "input/parallel.h"

#include "base/threads.h"

#include <stdlib.h>

/* Encoded and decoded bytes together. Larger jobs take fewer locks, smaller ones stay in the cache. */
#define JOB_SIZE MIB

/* For the encoded and decoded bytes of all queued jobs: enough to keep 16 threads on the 8 MiB frames of
 * pzstd. */
#define MEMORY_BUDGET (160 * MIB)

enum {
    MOST_WORKERS = 31, /* more would only wait for the reader, which copies every byte */
    JOBS_PER_THREAD = 2,

    /* How long a pipe gets to complete a unit. One that is slower is decoded serially, as it arrives. */
    GRACE_MILLISECONDS = 10
};

struct job {
    struct job *next;
    struct buffer input;
    struct buffer output;
    size_t decoded_size; /* at most */
    size_t delivered;
    struct codec_state state;
    bool sound;    /* set with `finished` */
    bool finished; /* under the lock */
};

struct parallel {
    /* The reader's own. */
    const struct codec *codec;
    atomic_int *spare_threads;
    struct job *front, *back; /* the queue */
    struct job *unused;
    unsigned queued;
    size_t queued_bytes;
    unsigned worker_count;
    pthread_t workers[MOST_WORKERS];

    pthread_mutex_t lock;
    pthread_cond_t job_queued, job_finished;
    struct job *unclaimed; /* the first in the queue that no thread has started */
    bool stopping;         /* written by the reader alone */
};

/* Whether the input was whole, sound units. The serial decoder finds out what was wrong with any other. */
static bool decode_job(const struct codec *codec, struct job *job) {
    size_t room = job->decoded_size + codec->least_room;
    if (buffer_reserve(&job->output, room) != MANYGREP_OK)
        return false;
    struct transfer transfer = {job->input.bytes, job->input.size, job->output.bytes, room};
    for (bool moved = true; moved;)
        if (transfer.room < codec->least_room ||
            codec_step(codec, &job->state, &transfer, &moved) != MANYGREP_OK)
            return false;
    job->output.size = room - transfer.room;
    return transfer.input_size == 0 && !job->state.in_unit;
}

/* Called with the lock, which it drops meanwhile. */
static void run_next_job(struct parallel *parallel) {
    struct job *job = parallel->unclaimed;
    parallel->unclaimed = job->next;
    pthread_mutex_unlock(&parallel->lock);
    job->sound = decode_job(parallel->codec, job);
    pthread_mutex_lock(&parallel->lock);
    job->finished = true;
    pthread_cond_signal(&parallel->job_finished);
}

static void *work(void *argument) {
    struct parallel *parallel = argument;
    pthread_mutex_lock(&parallel->lock);
    while (!parallel->stopping) {
        if (parallel->unclaimed)
            run_next_job(parallel);
        else
            pthread_cond_wait(&parallel->job_queued, &parallel->lock);
    }
    pthread_mutex_unlock(&parallel->lock);
    return NULL;
}

static void add_worker(struct parallel *parallel) {
    if (parallel->worker_count == MOST_WORKERS)
        return;
    int spare = atomic_load(parallel->spare_threads);
    while (spare > 0 && !atomic_compare_exchange_weak(parallel->spare_threads, &spare, spare - 1))
        continue;
    if (spare <= 0)
        return;
    if (thread_start(&parallel->workers[parallel->worker_count], work, parallel))
        parallel->worker_count++;
    else
        atomic_fetch_add(parallel->spare_threads, 1);
}

static void stop_workers(struct parallel *parallel) {
    pthread_mutex_lock(&parallel->lock);
    parallel->stopping = true;
    pthread_cond_broadcast(&parallel->job_queued);
    pthread_mutex_unlock(&parallel->lock);
    while (parallel->worker_count > 0) {
        pthread_join(parallel->workers[--parallel->worker_count], NULL);
        atomic_fetch_add(parallel->spare_threads, 1);
    }
}

static void free_jobs(const struct codec *codec, struct job *job) {
    while (job) {
        struct job *next = job->next;
        buffer_free(&job->input);
        buffer_free(&job->output);
        codec_release(codec, &job->state);
        free(job);
        job = next;
    }
}

/* The whole units at the front of the feed that make one job, as if they were one. None: size 0. */
static struct unit measure_job(const struct codec *codec, struct feed *feed, struct patience *patience) {
    struct unit run = {.extent = UNIT_WHOLE};
    while (run.size + run.decoded_size < JOB_SIZE) {
        struct unit unit = codec->measure(feed_bytes(feed) + run.size, feed_size(feed) - run.size);
        if (unit.extent == UNIT_WHOLE) {
            run.size += unit.size;
            run.decoded_size += unit.decoded_size;
        } else if (unit.extent == UNIT_UNKNOWN || !feed_extend(feed, patience)) {
            break;
        }
    }
    return run;
}

static bool queue_job(struct parallel *parallel, struct feed *feed, struct unit run) {
    if (!parallel->unused)
        parallel->unused = calloc(1, sizeof *parallel->unused);
    struct job *job = parallel->unused;
    if (!job || buffer_append(&job->input, feed_bytes(feed), run.size) != MANYGREP_OK)
        return false;
    feed->taken += run.size;
    parallel->unused = job->next;
    job->next = NULL;
    job->decoded_size = run.decoded_size;
    parallel->queued++;
    parallel->queued_bytes += run.size + run.decoded_size;

    pthread_mutex_lock(&parallel->lock);
    *(parallel->front ? &parallel->back->next : &parallel->front) = job;
    parallel->back = job;
    if (!parallel->unclaimed)
        parallel->unclaimed = job;
    pthread_cond_signal(&parallel->job_queued);
    pthread_mutex_unlock(&parallel->lock);
    return true;
}

static void fill_queue(struct parallel *parallel, struct feed *feed, struct patience *patience) {
    const int full = patience->milliseconds;
    const int grace = full == WAIT_FOREVER ? GRACE_MILLISECONDS : SMALLER(full, GRACE_MILLISECONDS);
    while (parallel->queued < JOBS_PER_THREAD * (parallel->worker_count + 1)) {
        patience->milliseconds = parallel->front ? 0 : grace;
        struct unit run = measure_job(parallel->codec, feed, patience);
        patience->milliseconds = full;
        if (run.size == 0 || parallel->queued_bytes + run.size + run.decoded_size > MEMORY_BUDGET)
            return;
        if (parallel->queued >= parallel->worker_count)
            add_worker(parallel);
        if (parallel->worker_count == 0 || !queue_job(parallel, feed, run)) {
            /* Short of threads or memory. Trying again would measure a whole job for each small unit. */
            if (!parallel->front)
                stop_workers(parallel);
            return;
        }
    }
}

static void finish_front(struct parallel *parallel) {
    pthread_mutex_lock(&parallel->lock);
    while (!parallel->front->finished) {
        if (parallel->unclaimed)
            run_next_job(parallel);
        else
            pthread_cond_wait(&parallel->job_finished, &parallel->lock);
    }
    pthread_mutex_unlock(&parallel->lock);
}

static size_t buffer_bytes(const struct job *job) {
    return job->input.capacity + job->output.capacity;
}

/* A job's buffers serve the next one, unless they are far larger than it needed: a huge unit now and then
 * must not leave every job holding a huge buffer. */
static void retire_front(struct parallel *parallel) {
    struct job *job = parallel->front;
    size_t bytes = job->input.size + job->decoded_size;
    parallel->front = job->next;
    parallel->queued--;
    parallel->queued_bytes -= bytes;
    bool keep = buffer_bytes(job) <= 2 * LARGER(bytes, JOB_SIZE) && !parallel->unused;
    *job = (struct job){.input = {job->input.bytes, 0, job->input.capacity},
                        .output = {job->output.bytes, 0, job->output.capacity},
                        .state = job->state};
    if (keep)
        parallel->unused = job;
    else
        free_jobs(parallel->codec, job);
}

/* Returns the input of every queued job to the feed, and takes no more. */
static manygrep_status give_up(struct parallel *parallel, struct feed *feed) {
    stop_workers(parallel);
    struct buffer *input = &parallel->front->input;
    manygrep_status status = MANYGREP_OK;
    for (struct job *job = parallel->front->next; job && status == MANYGREP_OK; job = job->next)
        status = buffer_append(input, job->input.bytes, job->input.size);
    if (status == MANYGREP_OK)
        status = feed_unread(feed, input->bytes, input->size);
    free_jobs(parallel->codec, parallel->front);
    parallel->front = NULL;
    return status;
}

manygrep_status parallel_read(struct parallel *parallel, struct feed *feed, struct delivery *delivery,
                              struct patience *patience) {
    while (!parallel->stopping && delivery->size == 0) {
        if (parallel->worker_count > 0 || atomic_load(parallel->spare_threads) > 0)
            fill_queue(parallel, feed, patience);
        struct job *job = parallel->front;
        if (!job)
            break;
        finish_front(parallel);
        if (!job->sound)
            return give_up(parallel, feed);
        delivery->size = SMALLER(delivery->capacity, job->output.size - job->delivered);
        memcpy(delivery->bytes, job->output.bytes + job->delivered, delivery->size);
        job->delivered += delivery->size;
        if (job->delivered == job->output.size)
            retire_front(parallel);
    }
    return MANYGREP_OK;
}

struct parallel *parallel_create(const struct codec *codec, atomic_int *spare_threads) {
    struct parallel *parallel = malloc(sizeof *parallel);
    if (parallel)
        *parallel = (struct parallel){.codec = codec,
                                      .spare_threads = spare_threads,
                                      .lock = PTHREAD_MUTEX_INITIALIZER,
                                      .job_queued = PTHREAD_COND_INITIALIZER,
                                      .job_finished = PTHREAD_COND_INITIALIZER};
    return parallel;
}

void parallel_free(struct parallel *parallel) {
    if (!parallel)
        return;
    stop_workers(parallel);
    free_jobs(parallel->codec, parallel->front);
    free_jobs(parallel->codec, parallel->unused);
    pthread_cond_destroy(&parallel->job_finished);
    pthread_cond_destroy(&parallel->job_queued);
    pthread_mutex_destroy(&parallel->lock);
    free(parallel);
}

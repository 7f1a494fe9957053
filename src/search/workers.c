/* The workers. The caller is the first; the others start when a job is left over, and stay for later runs. */
#include "search/pipeline.h"

#include <stdlib.h>

static void *help(void *argument);

static struct worker *make_worker(struct searcher *searcher) {
    struct worker *worker = &searcher->workers[searcher->worker_count];
    *worker = (struct worker){.searcher = searcher, .index = searcher->worker_count++};
    pthread_cond_init(&worker->wake, NULL);
    return worker;
}

static void start_helper(struct searcher *searcher) {
    struct worker *worker = make_worker(searcher);
    if (thread_start(&worker->thread, help, worker))
        return;
    pthread_cond_destroy(&worker->wake);
    searcher->most_workers = --searcher->worker_count;
}

/* Each of the next two returns a worker that is yet to be signalled, or NULL. */
static struct worker *rouse_helper(struct searcher *searcher) {
    struct worker *worker = searcher->sleepers;
    if (worker) {
        searcher->sleepers = worker->next_asleep;
        worker->asleep = false;
    }
    return worker;
}

static struct worker *rouse_caller(struct searcher *searcher) {
    struct worker *caller = &searcher->workers[0];
    const struct run *run = searcher->run;
    if (!caller->asleep || (run->busy > 0 && !next_job(searcher, 0).run))
        return NULL;
    caller->asleep = false;
    return caller;
}

static void signal_worker(struct worker *worker) {
    if (worker)
        pthread_cond_signal(&worker->wake);
}

/* Finds one more worker if there is a job for it. That one does the same when it steps out. */
static struct worker *recruit(struct searcher *searcher) {
    struct worker *caller = rouse_caller(searcher);
    if (caller)
        return caller;
    const bool can_start = searcher->worker_count < searcher->most_workers;
    if (!(searcher->sleepers || can_start) || !next_job(searcher, 1).run)
        return NULL;
    if (searcher->sleepers)
        return rouse_helper(searcher);
    start_helper(searcher);
    return NULL;
}

void step_out(struct worker *worker) {
    struct worker *recruited = recruit(worker->searcher);
    pthread_mutex_unlock(&worker->searcher->lock);
    signal_worker(recruited);
}

static void add_effort(struct effort *sum, const struct effort *more) {
    sum->cpu_bytes += more->cpu_bytes;
    sum->gpu_bytes += more->gpu_bytes;
    sum->matches += more->matches;
    sum->matched_lines += more->matched_lines;
    sum->overflows += more->overflows;
    sum->read_seconds += more->read_seconds;
    sum->cpu_seconds += more->cpu_seconds;
    sum->gpu_seconds += more->gpu_seconds;
    sum->consume_seconds += more->consume_seconds;
}

void step_in(struct worker *worker) {
    struct searcher *searcher = worker->searcher;
    pthread_mutex_lock(&searcher->lock);
    add_effort(&searcher->effort, &worker->effort);
    worker->effort = (struct effort){0};
    if (worker->gpu_failure.status != MANYGREP_OK)
        give_up_gpu(searcher, &worker->gpu_failure);
    /* Once the consumer has stopped the search, what fails after that does not matter. */
    if (worker->failure.status != MANYGREP_OK && !atomic_exchange(&searcher->run->stopping, true))
        searcher->run->failure = worker->failure;
    worker->failure.status = worker->gpu_failure.status = MANYGREP_OK;
}

static bool do_a_job(struct worker *worker) {
    struct job job = next_job(worker->searcher, worker->index);
    if (!job.run)
        return false;
    struct run *run = worker->searcher->run;
    run->busy++;
    job.run(worker, job);
    run->busy--;
    return true;
}

static void sleep_until_roused(struct worker *worker) {
    worker->asleep = true;
    while (worker->asleep)
        pthread_cond_wait(&worker->wake, &worker->searcher->lock);
}

static void *help(void *argument) {
    struct worker *worker = argument;
    struct searcher *searcher = worker->searcher;
    pthread_mutex_lock(&searcher->lock);
    while (!searcher->closing) {
        if (do_a_job(worker))
            continue;
        signal_worker(rouse_caller(searcher));
        worker->next_asleep = searcher->sleepers;
        searcher->sleepers = worker;
        sleep_until_roused(worker);
    }
    pthread_mutex_unlock(&searcher->lock);
    return NULL;
}

void work_until_run_is_over(struct searcher *searcher) {
    struct worker *caller = &searcher->workers[0];
    for (;;) {
        if (do_a_job(caller))
            continue;
        if (searcher->run->busy == 0)
            return;
        sleep_until_roused(caller);
    }
}

manygrep_status workers_create(struct searcher *searcher) {
    pthread_mutexattr_t kind;
    pthread_mutexattr_init(&kind);
#ifdef __GLIBC__
    /* The lock is held for less time than it takes to fall asleep. */
    pthread_mutexattr_settype(&kind, PTHREAD_MUTEX_ADAPTIVE_NP);
#endif
    pthread_mutex_init(&searcher->lock, &kind);
    pthread_mutexattr_destroy(&kind);
    searcher->most_workers = searcher->threads;
    searcher->workers = malloc(searcher->threads * sizeof *searcher->workers);
    if (!searcher->workers)
        return FAIL_MEMORY();
    make_worker(searcher);
    return MANYGREP_OK;
}

void workers_free(struct searcher *searcher) {
    pthread_mutex_lock(&searcher->lock);
    searcher->closing = true;
    while (searcher->sleepers)
        signal_worker(rouse_helper(searcher));
    pthread_mutex_unlock(&searcher->lock);
    for (unsigned i = 1; i < searcher->worker_count; i++)
        pthread_join(searcher->workers[i].thread, NULL);
    if (searcher->gpus.has_starter)
        pthread_join(searcher->gpus.starter, NULL);
    for (unsigned i = 0; i < searcher->worker_count; i++)
        pthread_cond_destroy(&searcher->workers[i].wake);
    free(searcher->workers);
    pthread_mutex_destroy(&searcher->lock);
}

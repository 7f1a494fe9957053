/* Running jobs, and all taking and dropping of the lock that goes with that. A worker that drops the lock
 * first looks whether another job is waiting, and if so finds one more worker. That one does the same, so as
 * many wake up as there is work for. */
#include "search/schedule/workers.h"

#include <stdlib.h>

struct worker {
    struct searcher *searcher;
    unsigned index; /* 0 is the caller */
    pthread_t thread;
    pthread_cond_t wake;
    bool asleep;
    struct worker *next_asleep;
};

struct workers {
    unsigned count, most;
    bool closing;
    struct worker *sleepers; /* the caller is never among them */
    struct worker all[];
};

static void *help(void *argument);

static struct worker *make_worker(struct searcher *searcher) {
    struct workers *workers = searcher->workers;
    struct worker *worker = &workers->all[workers->count];
    *worker = (struct worker){.searcher = searcher, .index = workers->count++};
    pthread_cond_init(&worker->wake, NULL);
    return worker;
}

static void start_helper(struct searcher *searcher) {
    struct worker *worker = make_worker(searcher);
    if (thread_start(&worker->thread, help, worker))
        return;
    pthread_cond_destroy(&worker->wake);
    searcher->workers->most = --searcher->workers->count;
}

/* Each of the next three returns a worker that is yet to be signalled, or NULL. */
static struct worker *rouse_helper(struct workers *workers) {
    struct worker *worker = workers->sleepers;
    if (worker) {
        workers->sleepers = worker->next_asleep;
        worker->asleep = false;
    }
    return worker;
}

static struct worker *rouse_caller(struct searcher *searcher) {
    struct worker *caller = &searcher->workers->all[0];
    if (!caller->asleep || (searcher->run->busy > 0 && !next_job(searcher, 0).kind))
        return NULL;
    caller->asleep = false;
    return caller;
}

static struct worker *rouse_for_next_job(struct searcher *searcher) {
    struct workers *workers = searcher->workers;
    struct worker *caller = rouse_caller(searcher);
    if (caller)
        return caller;
    if (!(workers->sleepers || workers->count < workers->most) || !next_job(searcher, 1).kind)
        return NULL;
    if (workers->sleepers)
        return rouse_helper(workers);
    start_helper(searcher);
    return NULL;
}

static void signal_worker(struct worker *worker) {
    if (worker)
        pthread_cond_signal(&worker->wake);
}

static void unlock(struct searcher *searcher) {
    struct worker *roused = rouse_for_next_job(searcher);
    pthread_mutex_unlock(&searcher->lock);
    signal_worker(roused);
}

static void relock(struct searcher *searcher, const struct effort *effort, manygrep_status status) {
    pthread_mutex_lock(&searcher->lock);
    effort_add(&searcher->effort, effort);
    /* Once the consumer has stopped the search, what fails after that does not matter. */
    if (status != MANYGREP_OK && !atomic_exchange(&searcher->run->steps.stopping, true))
        failure_keep(&searcher->run->failure, status);
}

static void run_job(struct searcher *searcher, struct job job) {
    searcher->run->busy++;
    while (job.kind) {
        struct effort effort = {0};
        if (job.kind->begin)
            job.kind->begin(searcher, &job);
        unlock(searcher);
        const manygrep_status status = job.kind->work(searcher, &job, &effort);
        relock(searcher, &effort, status);
        job.kind = job.kind->end ? job.kind->end(searcher, &job) : NULL;
    }
    searcher->run->busy--;
}

static bool run_next_job(const struct worker *worker) {
    const struct job job = next_job(worker->searcher, worker->index);
    if (job.kind)
        run_job(worker->searcher, job);
    return job.kind;
}

static void sleep_until_roused(struct worker *worker) {
    worker->asleep = true;
    while (worker->asleep)
        pthread_cond_wait(&worker->wake, &worker->searcher->lock);
}

static void *help(void *argument) {
    struct worker *worker = argument;
    struct searcher *searcher = worker->searcher;
    struct workers *workers = searcher->workers;
    pthread_mutex_lock(&searcher->lock);
    while (!workers->closing) {
        if (run_next_job(worker))
            continue;
        signal_worker(rouse_caller(searcher));
        worker->next_asleep = workers->sleepers;
        workers->sleepers = worker;
        sleep_until_roused(worker);
    }
    pthread_mutex_unlock(&searcher->lock);
    return NULL;
}

void work_until_run_is_over(struct searcher *searcher) {
    struct worker *caller = &searcher->workers->all[0];
    for (;;) {
        if (run_next_job(caller))
            continue;
        if (searcher->run->busy == 0)
            return;
        sleep_until_roused(caller);
    }
}

void work_out_of_turn(struct searcher *searcher, const struct job_kind *kind) {
    run_job(searcher, (struct job){.kind = kind});
}

unsigned workers_count(const struct searcher *searcher) {
    return searcher->workers->count;
}

manygrep_status workers_create(struct searcher *searcher) {
    const unsigned threads = searcher->setup.options.threads;
    searcher->workers = malloc(sizeof *searcher->workers + threads * sizeof(struct worker));
    if (!searcher->workers)
        return FAIL_MEMORY();
    *searcher->workers = (struct workers){.most = threads};
    make_worker(searcher);
    return MANYGREP_OK;
}

void workers_free(struct searcher *searcher) {
    struct workers *workers = searcher->workers;
    if (!workers)
        return;
    pthread_mutex_lock(&searcher->lock);
    workers->closing = true;
    while (workers->sleepers)
        signal_worker(rouse_helper(workers));
    pthread_mutex_unlock(&searcher->lock);
    for (unsigned i = 1; i < workers->count; i++)
        pthread_join(workers->all[i].thread, NULL);
    for (unsigned i = 0; i < workers->count; i++)
        pthread_cond_destroy(&workers->all[i].wake);
    free(workers);
}

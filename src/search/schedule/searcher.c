/* A searcher from its creation to its end, and the frame of a run: the state is set up, the caller's thread
 * works with the others until no job is left, and whatever an early stop has left behind is cleared away. */
#include "search/schedule/choice.h"
#include "search/schedule/short.h"
#include "search/schedule/tuning.h"
#include "search/schedule/workers.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

static void make_lock(pthread_mutex_t *lock) {
    pthread_mutexattr_t kind;
    pthread_mutexattr_init(&kind);
#ifdef __GLIBC__
    /* The lock is held for less time than it takes to fall asleep. */
    pthread_mutexattr_settype(&kind, PTHREAD_MUTEX_ADAPTIVE_NP);
#endif
    pthread_mutex_init(lock, &kind);
    pthread_mutexattr_destroy(&kind);
}

manygrep_status searcher_create(const manygrep_list *list, const struct searcher_options *options,
                                struct searcher **searcher) {
    struct searcher *made = calloc(1, sizeof *made);
    *searcher = NULL;
    if (!made)
        return FAIL_MEMORY();
    const unsigned threads = threads_to_use(options->threads);
    made->setup = (struct setup){list, *options, look_ahead(list_longest(list))};
    made->setup.options.threads = threads;
    made->effort.untimed = true;
    make_lock(&made->lock);
    manygrep_status status = engines_create(&made->engines, &made->setup, &made->lock);
    if (status == MANYGREP_OK)
        status = workers_create(made);
    if (status == MANYGREP_OK)
        *searcher = made;
    else
        searcher_free(made);
    return status;
}

void searcher_free(struct searcher *searcher) {
    if (!searcher)
        return;
    workers_free(searcher);
    engines_free(&searcher->engines);
    pthread_mutex_destroy(&searcher->lock);
    struct buffer *spares = (struct buffer *)searcher->spare_buffers.bytes;
    for (size_t i = 0; i < searcher->spare_buffers.size / sizeof *spares; i++)
        buffer_free(&spares[i]);
    buffer_free(&searcher->spare_buffers);
    free(searcher);
}

/* Most of a low limit is left to the program, which may be walking a tree of folders. */
static unsigned descriptors_allowed(const struct searcher *searcher) {
    struct rlimit limit = {.rlim_cur = RLIM_INFINITY};
    getrlimit(RLIMIT_NOFILE, &limit);
    const rlim_t ours =
        limit.rlim_cur > RESERVED_DESCRIPTORS ? (limit.rlim_cur - RESERVED_DESCRIPTORS) / 4 : 0;
    return (unsigned)LARGER(SMALLER(ours, (rlim_t)searcher->setup.options.threads * DESCRIPTORS_PER_WORKER),
                            1);
}

static struct reader_options reader_options_for(struct searcher *searcher, struct run *run) {
    const struct search *search = run->steps.search;
    return (struct reader_options){.line_ends = search->line_ends,
                                   .look_ahead = searcher->setup.look_ahead,
                                   .decode = search->decode,
                                   .copies_memory = search->records != NULL,
                                   .crew = &searcher->engines.crew,
                                   .encoding = search->encoding,
                                   .member_bytes = search->consumer.member ? &run->member_bytes : NULL,
                                   .use = search->use,
                                   .output_device = search->output_device,
                                   .output_inode = search->output_inode,
                                   .stopping = &run->steps.stopping,
                                   .idle = search->consumer.idle,
                                   .context = search->consumer.context};
}

/* Returns whether the search was stopped or has failed. */
static bool work_through(struct searcher *searcher, struct run *run) {
    work_until_run_is_over(searcher);
    /* With work left and no job to do, a fault in the schedule must not pass for a full search. */
    if (!run->steps.stopping && (run->inputs.front || !run->inputs.listed_all))
        failure_keep(&run->failure, FAIL(MANYGREP_ERROR_IO, "internal error: the search stalled"));
    const bool stopped = atomic_exchange(&run->steps.stopping, true);
    if (searcher->engines.gpus.notice_due)
        work_out_of_turn(searcher, &job_notice);
    if (run->inputs.front)
        work_out_of_turn(searcher, &job_abandon);
    return stopped;
}

/* Searches `input` through `track`, or if those are NULL, all that the consumer lists. */
static manygrep_status run_search(struct searcher *searcher, const struct search *search, struct track *track,
                                  struct input *input) {
    const double began = seconds_now();
    struct sums sums;
    struct run run = {.steps = {.search = search, .list = searcher->setup.list, .sums = &sums},
                      .bytes_before = searcher->effort.cpu_bytes,
                      .inputs.listed_all = track != NULL,
                      .opening = {.at_once = FIRST_PACK_FILES,
                                  .most_descriptors = track ? 1 : descriptors_allowed(searcher)}};
    run.reading = reader_options_for(searcher, &run);
    if (search->outputs & OUTPUT_TALLIES)
        sums_begin(&sums, search->confirms ? query_tallied(search->confirms) : searcher->setup.list,
                   search->tallies);

    pthread_mutex_lock(&searcher->lock);
    searcher->run = &run;
    if (track)
        track_add(searcher, track, input);
    const bool stopped = work_through(searcher, &run);
    searcher->run = NULL;
    searcher->search_seconds += seconds_now() - began;
    pthread_mutex_unlock(&searcher->lock);

    free_finished_tracks(&run);
    if (search->outputs & OUTPUT_TALLIES)
        sums_end(&sums);
    TRY(failure_raise(&run.failure));
    return stopped ? MANYGREP_STOPPED : MANYGREP_OK;
}

manygrep_status searcher_run(struct searcher *searcher, const struct search *search) {
    return run_search(searcher, search, NULL, NULL);
}

manygrep_status searcher_run_one(struct searcher *searcher, const struct search *search,
                                 struct input *input) {
    if (!search->records && is_short_text(searcher, input))
        return search_short_text(searcher, search, input);
    struct track track = {0};
    manygrep_status status = run_search(searcher, search, &track, input);
    input->failure = NULL; /* it pointed into the track */
    if (status == MANYGREP_OK || status == MANYGREP_STOPPED)
        TRY(failure_raise(&track.course.failure));
    return status;
}

void searcher_await_gpu(struct searcher *searcher) {
    engines_await_start(&searcher->engines);
}

void searcher_statistics(const struct searcher *searcher, struct search_statistics *statistics) {
    pthread_mutex_t *lock = (pthread_mutex_t *)&searcher->lock;
    const struct effort *effort = &searcher->effort;
    pthread_mutex_lock(lock);
    *statistics = (struct search_statistics){.inputs = searcher->inputs,
                                             .cpu_bytes = effort->cpu_bytes,
                                             .gpu_bytes = effort->gpu_bytes,
                                             .gpu_inflated = searcher->engines.crew.gpu.inflated,
                                             .matches = effort->matches,
                                             .matched_lines = effort->matched_lines,
                                             .overflows = effort->overflows,
                                             .threads = workers_count(searcher),
                                             .gpu_start_seconds = searcher->engines.gpus.start_seconds,
                                             .search_seconds = searcher->search_seconds,
                                             .read_seconds = effort->read_seconds,
                                             .view_seconds = effort->view_seconds,
                                             .match_seconds = effort->cpu_seconds + effort->gpu_seconds,
                                             .confirm_seconds = effort->confirm_seconds,
                                             .consume_seconds = effort->consume_seconds};
    describe_choice(searcher, statistics->engine_reason, sizeof statistics->engine_reason);
    const struct gpus *gpus = &searcher->engines.gpus;
    if (gpus->is_worth_notice)
        snprintf(statistics->gpu_notice, sizeof statistics->gpu_notice, "%s", gpus->failure.message);
    pthread_mutex_unlock(lock);
}

/* A searcher from its creation to its end, and the frame of a run. */
#include "search/pipeline.h"

#include <stdlib.h>
#include <sys/resource.h>

manygrep_status searcher_create(const manygrep_list *list, const struct searcher_options *options,
                                struct searcher **searcher) {
    struct searcher *made = calloc(1, sizeof *made);
    *searcher = NULL;
    if (!made)
        return FAIL_MEMORY();
    made->list = list;
    made->options = *options;
    made->look_ahead = look_ahead(list->longest);
    made->threads = options->threads ? SMALLER(options->threads, MOST_THREADS) : usable_cores();
    /* A lone decoder leaves the workers idle, so it may take as many threads again. */
    made->spare_threads = made->threads > 1 ? (int)made->threads : 0;
    manygrep_status status = workers_create(made);
    if (status == MANYGREP_OK)
        status = engines_create(made);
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
    engines_free(searcher);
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
    const rlim_t share =
        limit.rlim_cur > RESERVED_DESCRIPTORS ? (limit.rlim_cur - RESERVED_DESCRIPTORS) / 4 : 0;
    return (unsigned)LARGER(SMALLER(share, (rlim_t)searcher->threads * DESCRIPTORS_PER_WORKER), 1);
}

/* Searches `input` through `track`, or if those are NULL, all that the consumer lists. */
static manygrep_status run_search(struct searcher *searcher, const struct search *search, struct track *track,
                                  struct input *input) {
    const double began = seconds_now();
    struct worker *caller = &searcher->workers[0];
    struct sums sums;
    struct run run = {.search = search,
                      .listed_all = track != NULL,
                      .pack_files = FIRST_PACK_FILES,
                      .most_descriptors = track ? 1 : descriptors_allowed(searcher),
                      .bytes_before = searcher->effort.cpu_bytes,
                      .sums = &sums};
    if (search->outputs & OUTPUT_TALLIES)
        sums_begin(&sums, searcher->list, search->tallies);

    pthread_mutex_lock(&searcher->lock);
    searcher->run = &run;
    if (track)
        track_add(searcher, track, input);
    work_until_run_is_over(searcher);
    /* With work left and no job to do, a fault in the schedule must not pass for a full search. */
    if (!run.stopping && (run.front || !run.listed_all))
        failure_keep(&run.failure, FAIL(MANYGREP_ERROR_IO, "internal error: the search stalled"));
    const bool stopped = atomic_exchange(&run.stopping, true);
    if (searcher->gpus.notice_due)
        job_notice(caller, (struct job){0});
    abandon_inputs(caller);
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
    if (is_short_text(searcher, input))
        return search_short_text(searcher, search, input);
    struct track track = {0};
    manygrep_status status = run_search(searcher, search, &track, input);
    input->failure = NULL; /* it pointed into the track */
    if (status == MANYGREP_OK || status == MANYGREP_STOPPED)
        TRY(failure_raise(&track.failure));
    return status;
}

void searcher_statistics(const struct searcher *searcher, struct search_statistics *statistics) {
    pthread_mutex_t *lock = (pthread_mutex_t *)&searcher->lock;
    const struct effort *effort = &searcher->effort;
    pthread_mutex_lock(lock);
    *statistics = (struct search_statistics){.inputs = searcher->inputs,
                                             .cpu_bytes = effort->cpu_bytes,
                                             .gpu_bytes = effort->gpu_bytes,
                                             .matches = effort->matches,
                                             .matched_lines = effort->matched_lines,
                                             .overflows = effort->overflows,
                                             .threads = searcher->worker_count,
                                             .gpu_start_seconds = searcher->gpus.start_seconds,
                                             .search_seconds = searcher->search_seconds,
                                             .read_seconds = effort->read_seconds,
                                             .match_seconds = effort->cpu_seconds + effort->gpu_seconds,
                                             .consume_seconds = effort->consume_seconds};
    describe_choice(searcher, statistics->engine_reason, sizeof statistics->engine_reason);
    pthread_mutex_unlock(lock);
}

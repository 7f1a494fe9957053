/* What a worker does next. After listing, work that frees memory comes first, and earlier inputs before later
 * ones. */
#include "search/pipeline.h"

static bool may_consume(const struct run *run, unsigned worker_index) {
    return worker_index == 0 || !run->search->on_caller;
}

static struct job job_on_answers(const struct run *run, unsigned worker_index) {
    for (struct track *track = run->open; track; track = track->next_listed) {
        const struct slot *slot = track->first;
        if (!slot && track->dropping)
            return (struct job){job_close, track, NULL};
        if (!slot || track->consuming)
            continue;
        if (slot->stage == STAGE_READY && may_consume(run, worker_index))
            return (struct job){job_consume, track, NULL};
        if (slot->stage == STAGE_REST)
            return (struct job){job_ask_for_rest, track, NULL};
    }
    if (run->unprepared.first && run->prepared_bytes < PREPARED_BUDGET)
        return (struct job){job_prepare, NULL, NULL};
    return (struct job){0};
}

static bool is_held_back(const struct run *run, const struct track *track) {
    /* If the front lacks a descriptor, the others must go on until one of them closes. */
    const bool front_is_stuck = run->front == run->unopened && run->descriptors >= run->most_descriptors;
    return track != run->front && run->backlog >= BACKLOG_BUDGET && !front_is_stuck;
}

static bool may_read(const struct run *run, const struct track *track) {
    if (track->dropping || track->settled_last || track->reading == READ_BUSY || track->reading == READ_OVER)
        return false;
    /* A pipe is waited for only when no verdict can come that would make the wait needless. */
    if (track->is_pipe)
        return track == track_in_front(run) && !(track->reading == READ_STARVED && track->first);
    return !is_held_back(run, track);
}

/* Listing may need a descriptor for a folder. Where there is just one, it takes turns with the files. */
static bool is_short_of_descriptors(const struct run *run) {
    return run->most_descriptors == 1 && (run->listing || run->descriptors > 0);
}

static bool has_enough_openers(const struct run *run) {
    return run->openers >= LEAST_OPENERS && run->openers >= run->opening_seconds * FILES_PER_SECOND;
}

static bool may_open(const struct run *run, const struct track *track) {
    return track && !has_enough_openers(run) && !is_short_of_descriptors(run) &&
           run->descriptors < run->most_descriptors && !is_held_back(run, track) &&
           (!track->input->exclusive || track == track_in_front(run));
}

static struct job job_on_inputs(const struct searcher *searcher, unsigned worker_index) {
    const struct run *run = searcher->run;
    struct track *track = run->open;
    while (track && !may_read(run, track))
        track = track->next_listed;
    if (may_open(run, run->unopened) && (!track || run->unopened->number < track->number)) {
        struct slot *slot = choose_slot(searcher, NULL, worker_index);
        return (struct job){slot ? job_open : NULL, NULL, slot};
    }
    struct slot *slot = track ? choose_slot(searcher, track, worker_index) : NULL;
    return (struct job){slot ? job_read : NULL, track, slot};
}

static bool may_list(const struct searcher *searcher) {
    const struct run *run = searcher->run;
    return !run->listing && !run->listed_all && !is_short_of_descriptors(run) &&
           run->unfinished_count < MOST_UNFINISHED_INPUTS &&
           run->unopened_count < (size_t)searcher->threads * MOST_PACK_FILES;
}

struct job next_job(const struct searcher *searcher, unsigned worker_index) {
    const struct run *run = searcher->run;
    if (!run || run->stopping)
        return (struct job){0};
    if (searcher->gpus.notice_due)
        return (struct job){job_notice, NULL, NULL};
    /* Only one worker can list, so over many small files every pause in that holds up all the others. */
    if (may_list(searcher))
        return (struct job){job_list, NULL, NULL};
    if (track_in_front(run) && run->front->done && may_consume(run, worker_index))
        return (struct job){job_finish, NULL, NULL};
    struct job job = job_on_answers(run, worker_index);
    if (job.run)
        return job;
    /* With this many behind it, the oldest request is most likely answered already. */
    if (run->submitted.count > 1 && run->submitted.count > searcher->gpus.pool.count / 4)
        return (struct job){job_collect, NULL, NULL};
    job = job_on_inputs(searcher, worker_index);
    if (!job.run && run->submitted.first)
        return (struct job){job_collect, NULL, NULL};
    return job;
}

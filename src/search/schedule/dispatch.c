/* What a worker does next. After listing, work that frees memory comes first, and earlier inputs come before
 * later ones. Every limit on how far a search runs ahead is here: a job that would pass one is not offered.
 */
#include "search/schedule/choice.h"
#include "search/schedule/jobs.h"
#include "search/schedule/tuning.h"

static bool may_deliver(const struct run *run, unsigned worker_index) {
    return worker_index == 0 || !run->steps.search->on_caller;
}

static struct job job_on_answers(const struct run *run, unsigned worker_index) {
    for (struct track *track = run->opening.open; track; track = track->next_listed) {
        if (!track->first && track->dropping)
            return (struct job){.kind = &job_close, .track = track};
        if (track->first && !track->delivering && track->first->state == SLOT_READY &&
            may_deliver(run, worker_index))
            return (struct job){.kind = &job_deliver, .track = track};
    }
    if (run->unprepared.first && run->prepared_bytes < PREPARED_BUDGET)
        return (struct job){.kind = &job_prepare};
    return (struct job){0};
}

static bool is_held_back(const struct run *run, const struct track *track) {
    /* If the front lacks a descriptor, the others must go on until one of them closes. */
    const struct openings *opening = &run->opening;
    const bool front_is_stuck =
        run->inputs.front == opening->unopened && opening->descriptors >= opening->most_descriptors;
    return track != run->inputs.front && run->backlog >= BACKLOG_BUDGET && !front_is_stuck;
}

static bool may_read(const struct run *run, const struct track *track) {
    const enum reader_state state = track->reader.state;
    if (track->dropping || track->joined_last || state == READER_BUSY || state == READER_OVER)
        return false;
    /* A pipe is waited for only when no verdict can come that would make the wait needless. */
    if (track->reader.is_pipe)
        return track == track_in_front(run) && !(state == READER_STARVED && track->first);
    return !is_held_back(run, track);
}

struct slot *slot_to_read_on(const struct searcher *searcher, const struct track *track) {
    const struct run *run = searcher->run;
    return !run->steps.stopping && may_read(run, track) ? choose_slot(searcher, track, 0) : NULL;
}

/* Listing may need a descriptor for a folder. Where there is just one, it takes turns with the files. */
static bool is_short_of_descriptors(const struct run *run) {
    return run->opening.most_descriptors == 1 && (run->inputs.listing || run->opening.descriptors > 0);
}

static bool has_enough_openers(const struct openings *opening) {
    return opening->jobs >= LEAST_OPENERS && opening->jobs >= opening->seconds * FILES_PER_SECOND;
}

static bool may_open(const struct run *run, const struct track *track) {
    return track && !has_enough_openers(&run->opening) && !is_short_of_descriptors(run) &&
           run->opening.descriptors < run->opening.most_descriptors && !is_held_back(run, track) &&
           (!track->course.input->exclusive || track == track_in_front(run));
}

static struct job job_on_inputs(const struct searcher *searcher, unsigned worker_index) {
    const struct run *run = searcher->run;
    const struct track *unopened = run->opening.unopened;
    struct track *track = run->opening.open;
    while (track && !may_read(run, track))
        track = track->next_listed;
    if (may_open(run, unopened) && (!track || unopened->number < track->number)) {
        struct slot *slot = choose_slot(searcher, NULL, worker_index);
        return (struct job){.kind = slot ? &job_open : NULL, .slot = slot};
    }
    struct slot *slot = track ? choose_slot(searcher, track, worker_index) : NULL;
    return (struct job){.kind = slot ? &job_read : NULL, .track = track, .slot = slot};
}

static bool may_list(const struct searcher *searcher) {
    const struct run *run = searcher->run;
    return !run->inputs.listing && !run->inputs.listed_all && !is_short_of_descriptors(run) &&
           run->inputs.unfinished_count < MOST_UNFINISHED_INPUTS &&
           run->opening.unopened_count < (size_t)searcher->setup.options.threads * MOST_PACK_FILES;
}

struct job next_job(const struct searcher *searcher, unsigned worker_index) {
    const struct run *run = searcher->run;
    if (!run || run->steps.stopping)
        return (struct job){0};
    if (searcher->engines.gpus.notice_due)
        return (struct job){.kind = &job_notice};
    /* Only one worker can list, so over many small files every pause in that holds up all the others. */
    if (may_list(searcher))
        return (struct job){.kind = &job_list};
    if (track_in_front(run) && run->inputs.front->done && may_deliver(run, worker_index))
        return (struct job){.kind = &job_finish};
    struct job job = job_on_answers(run, worker_index);
    if (job.kind)
        return job;
    if (run->unsearched.first)
        return (struct job){.kind = &job_search};
    /* With this many behind it, the oldest request is most likely answered already. */
    if (run->submitted.count > 1 && run->submitted.count > searcher->engines.gpus.pool.count / 4)
        return (struct job){.kind = &job_collect};
    job = job_on_inputs(searcher, worker_index);
    if (!job.kind && run->submitted.first)
        return (struct job){.kind = &job_collect};
    return job;
}

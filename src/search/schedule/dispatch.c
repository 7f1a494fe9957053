/* What a worker does next. After listing, work that frees memory comes first, and earlier inputs come before
 * later ones. Every limit on how far a search runs ahead is here: a job that would pass one is not offered.
 */
#include "search/schedule/choice.h"
#include "search/schedule/jobs.h"
#include "search/schedule/tuning.h"

static bool may_deliver(const struct run *run, unsigned worker_index) {
    return worker_index == 0 || !run->steps.search->on_caller;
}

static bool may_use_reader(const struct run *run, unsigned worker_index) {
    return worker_index == 0 || !run->steps.search->reads_on_caller;
}

/* If the front lacks a descriptor, the others must go on until one of them closes. */
static bool must_go_on(const struct run *run, const struct track *track) {
    const struct openings *opening = &run->opening;
    const struct track *front = run->inputs.front;
    return track == front || (front && front == opening->unopened && !front->archive &&
                              opening->descriptors >= opening->most_descriptors);
}

static bool is_held_back(const struct run *run, const struct track *track) {
    return run->backlog >= BACKLOG_BUDGET && !must_go_on(run, track);
}

/* An archive is in front when all the members that it has given are finished. */
static bool may_unpack(const struct searcher *searcher, const struct track *track) {
    const struct run *run = searcher->run;
    const size_t threads = searcher->setup.options.threads;
    if (track->reader.is_pipe && threads == 1)
        return track == run->inputs.front;
    const bool is_far_ahead = run->member_bytes >= MEMBERS_BUDGET || run->backlog >= BACKLOG_BUDGET ||
                              run->inputs.unfinished_count >= MOST_UNFINISHED_MEMBERS ||
                              run->opening.open_members >= OPEN_MEMBERS_PER_WORKER * threads ||
                              run->opening.unopened_count >= 3 * threads * MOST_PACK_FILES;
    return !reader_awaits_member(&track->reader) && (!is_far_ahead || must_go_on(run, track));
}

static struct job job_on_answers(const struct searcher *searcher, unsigned worker_index) {
    const struct run *run = searcher->run;
    for (struct track *track = run->opening.open; track; track = track->next_listed) {
        const bool is_over =
            !track->first && track->dropping && !track->is_unpacking && may_use_reader(run, worker_index);
        if (is_over && !track->reader.has_members)
            return (struct job){.kind = &job_close, .track = track};
        if (is_over && may_unpack(searcher, track))
            return (struct job){.kind = &job_unpack, .track = track};
        if (track->first && !track->delivering && track->first->state == SLOT_READY &&
            may_deliver(run, worker_index))
            return (struct job){.kind = &job_deliver, .track = track};
    }
    if (run->unprepared.first && run->prepared_bytes < PREPARED_BUDGET)
        return (struct job){.kind = &job_prepare};
    return (struct job){0};
}

static bool may_read(const struct run *run, const struct track *track) {
    const enum reader_state state = track->reader.state;
    if (track->dropping || track->joined_last || state == READER_BUSY || state == READER_OVER ||
        run->framed_bytes >= FRAMED_BUDGET)
        return false;
    /* A pipe is waited for only when no verdict can come that would make the wait needless. */
    if (track->reader.is_pipe)
        return track == track_in_front(run) && !(state == READER_STARVED && track->first);
    return run->steps.search->in_order ? track == track_in_front(run) : !is_held_back(run, track);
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
    const bool has_descriptor =
        !is_short_of_descriptors(run) && run->opening.descriptors < run->opening.most_descriptors;
    return track && !has_enough_openers(&run->opening) && (has_descriptor || track->archive) &&
           !is_held_back(run, track) && (!track->course.input->exclusive || track == track_in_front(run));
}

/* How many of a GPU's batches an input holds or is yet to take. */
static uint64_t batches_wanted(const struct reader *reader, const struct inflater_sizes *sizes) {
    if (!reader->is_gzip || reader->has_members || reader->stored_size < sizes->least ||
        reader->position - reader->lent_at > UNHELPED_TEXT)
        return 0;
    return (reader->stored_size - SMALLER(reader->stored_read, reader->stored_size)) / sizes->owned + 1;
}

/* A gzip file is not begun while those under way want all the batches, since the CPU would have to inflate
 * it. They count only as long as they can go on by themselves, and a later file counts for just one. */
static bool awaits_batch(const struct run *run, const struct store *store, const struct track *track) {
    const struct inflater_sizes *sizes = &store->inflater->sizes;
    uint64_t wanted = 0, most = MOST_BATCHES;
    for (const struct track *other = run->opening.open; other; other = other->next_listed) {
        if (other == track)
            most = 1;
        if (reader_has_begun(&other->reader) && !is_held_back(run, other))
            wanted += SMALLER(batches_wanted(&other->reader, sizes), most);
    }
    return wanted >= store_share(store, run->reading.use != USES_NO_TEXT);
}

/* Once one file awaits a batch, so do all later ones. */
static struct track *first_to_read(const struct searcher *searcher) {
    const struct run *run = searcher->run;
    const struct crew *crew = &searcher->engines.crew;
    bool is_awaited = false;
    for (struct track *track = run->opening.open; track; track = track->next_listed) {
        if (!may_read(run, track))
            continue;
        if (!crew->has_gpu || reader_has_begun(&track->reader) ||
            batches_wanted(&track->reader, &crew->gpu.inflater->sizes) == 0)
            return track;
        is_awaited = is_awaited || awaits_batch(run, &crew->gpu, track);
        if (!is_awaited)
            return track;
    }
    return NULL;
}

static struct job job_on_inputs(const struct searcher *searcher, unsigned worker_index) {
    const struct run *run = searcher->run;
    const struct track *unopened = run->opening.unopened;
    struct track *track = first_to_read(searcher);
    if (may_open(run, unopened) && (!track || track_precedes(unopened, track))) {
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
    struct job job = job_on_answers(searcher, worker_index);
    if (job.kind)
        return job;
    if (run->unsearched.first)
        return (struct job){.kind = &job_search};
    /* With this many behind it, the oldest request is most likely answered already. */
    if (run->submitted.count > 1 && run->submitted.count > searcher->engines.gpus.pool.count / 4)
        return (struct job){.kind = &job_collect};
    if (may_use_reader(run, worker_index))
        job = job_on_inputs(searcher, worker_index);
    if (!job.kind && run->submitted.first)
        return (struct job){.kind = &job_collect};
    return job;
}

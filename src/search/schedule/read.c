/* The jobs that take a chunk from its input to its answer. Nothing here needs order, so any number of them
 * run at once. The CPU answers on the thread that has read the chunk, while its bytes are still in the cache.
 * A GPU's answer is left for a later job, so that the worker can read on. */
#include "search/schedule/choice.h"
#include "search/schedule/jobs.h"
#include "search/schedule/tuning.h"

/* Searching. */

/* A step that has stopped after STAGE_SUBMIT waits for a GPU. */
static manygrep_status search(struct searcher *searcher, struct job *job, struct effort *effort) {
    (void)searcher;
    struct step *step = &job->slot->step;
    TRY(step_run(step, STAGE_COLLECT, effort));
    if (step->stage == STAGE_COLLECT && step->matcher.lane->engine->asynchronous &&
        step->filling.chunk.from < step->filling.chunk.to)
        return MANYGREP_OK;
    return step_run(step, STAGE_JOIN, effort);
}

static const struct job_kind *end_search(struct searcher *searcher, struct job *job) {
    struct slot *slot = job->slot;
    engines_heed(&searcher->engines, &slot->step.matcher.gpu_failure);
    if (slot->step.stage == STAGE_COLLECT)
        queue_push(&searcher->run->submitted, slot);
    if (slot->step.stage != STAGE_JOIN)
        return NULL;
    if (slot->step.covered > 0) {
        pool_follow_density(slot);
        weigh_gpu(searcher);
    }
    slot->state = SLOT_ANSWERED;
    track_join(searcher, slot->track);
    return NULL;
}

/* The worker that has read a chunk brings its slot along. */
static void begin_search(struct searcher *searcher, struct job *job) {
    if (!job->slot)
        job->slot = queue_pop(&searcher->run->unsearched);
}

const struct job_kind job_search = {begin_search, search, end_search};

static void begin_collect(struct searcher *searcher, struct job *job) {
    job->slot = queue_pop(&searcher->run->submitted);
}

static manygrep_status collect(struct searcher *searcher, struct job *job, struct effort *effort) {
    (void)searcher;
    return step_run(&job->slot->step, STAGE_JOIN, effort);
}

const struct job_kind job_collect = {begin_collect, collect, end_search};

/* Reading. */

static size_t span_for(const struct searcher *searcher, const struct slot *slot,
                       const struct reader *reader) {
    const struct pool *pool = slot->pool;
    const unsigned width = wants_wide_slot(searcher, reader) ? slot_free_width(slot) : 1;
    const struct record_options *records = searcher->run->steps.search->records;
    const size_t most = width * pool->most_span;
    const size_t span = SMALLER(pool->span, records ? framing_span(records, most) : most);

    /* An input that has the CPU's workers to itself is divided among them all. */
    const bool is_alone =
        searcher->run->inputs.listed_count == 1 && pool == &searcher->engines.cpu_pool && reader->size > 0;
    const uint64_t each =
        LARGER(reader->size / searcher->setup.options.threads + 1, LARGER(SHORT_TEXT, pool->least_span));
    return is_alone ? SMALLER(span, each) : span;
}

static void begin_read(struct searcher *searcher, struct job *job) {
    struct track *track = job->track;
    struct slot *slot = job->slot;
    slot->claim = reader_claim(&track->reader, span_for(searcher, slot, &track->reader));
    slot_take(slot, (unsigned)divide_up(LARGER(slot->claim.span, 1), slot->pool->most_span));
    slot->claim.is_behind = track != searcher->run->inputs.front;
    slot->track = track;
    slot->part.course = &track->course;
    step_begin(&slot->step, &searcher->run->steps, &slot->part, false);
    *(track->first ? &track->last->next : &track->first) = slot;
    track->last = slot;
    if (!track->unjoined)
        track->unjoined = slot;
    if (!track->unframed && slot->step.stage == STAGE_CUT)
        track->unframed = slot;
}

static manygrep_status read_chunk(struct searcher *searcher, struct job *job, struct effort *effort) {
    struct slot *slot = job->slot;
    struct space space;
    TRY(matcher_space(&slot->step.matcher, &space));
    if (slot->step.stage == STAGE_CUT)
        framing_begin(&slot->step.records.framing, &space, slot->pool->text_size, slot->pool->most_span,
                      slot->claim.span);
    const double began = effort_begin(effort, "read");
    const manygrep_status status =
        reader_fill(&job->track->reader, &slot->claim, &space, &slot->step.filling);
    const double seconds = effort_end(effort, began);
    effort->read_seconds += seconds;
    if (slot->claim.exclusive && job->track->course.input->outer_format == FORMAT_GZIP)
        effort->inflate_seconds += seconds;
    TRY(status);
    if (slot->step.stage == STAGE_CUT)
        return step_run(&slot->step, STAGE_FRAME, effort);
    return slot->claim.exclusive ? MANYGREP_OK : search(searcher, job, effort);
}

/* Frames the track's chunks for as long as they come in order. Returns whether `own` was among them, which is
 * left to the caller. The others are queued to be searched. */
static bool frame_in_order(struct searcher *searcher, struct track *track, struct slot *own) {
    struct run *run = searcher->run;
    own->state = SLOT_CUT;
    const bool has_turn = track->unframed == own;
    for (struct slot *slot; (slot = track->unframed) && slot->state == SLOT_CUT;
         track->unframed = slot->next) {
        slot->state = SLOT_BUSY;
        step_run(&slot->step, STAGE_VIEW, &searcher->effort);
        const size_t size = slot->step.records.framing.text.size;
        run->framed_bytes += slot->framed_bytes = size > 2 * slot->pool->text_size ? size : 0;
        if (slot != own)
            queue_push(&run->unsearched, slot);
    }
    return has_turn;
}

/* An exclusive claim is released first, so that another worker reads the next chunk while this one is
 * searched. But a decoder is slower on a core whose cache lacks its window. So if another worker is idle,
 * this one decodes on, and leaves the search to that one. So does the only worker that may read. */
static const struct job_kind *end_read(struct searcher *searcher, struct job *job) {
    const bool is_exclusive = job->slot->claim.exclusive;
    if (!is_exclusive && !searcher->run->steps.search->records)
        return end_search(searcher, job);
    if (is_exclusive)
        reader_release(&job->track->reader, &job->slot->step.filling);
    if (searcher->run->steps.search->records &&
        (job->slot->step.stage != STAGE_FRAME || !frame_in_order(searcher, job->track, job->slot)))
        return NULL;
    const bool stays = is_exclusive &&
                       (format_is_decoded(job->track->course.input->outer_format) ||
                        searcher->run->steps.search->reads_on_caller) &&
                       !job->track->reader.is_pipe && searcher->run->busy < searcher->setup.options.threads;
    struct slot *next = stays ? slot_to_read_on(searcher, job->track) : NULL;
    if (!next)
        return &job_search;
    queue_push(&searcher->run->unsearched, job->slot);
    job->slot = next;
    return &job_read;
}

const struct job_kind job_read = {begin_read, read_chunk, end_read};

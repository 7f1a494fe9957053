/* The jobs that take a chunk from its input to its answer. */
#include "search/pipeline.h"

#include "base/trace.h"

static bool owns_nothing(const struct slot *slot) {
    return slot->chunk.from == slot->chunk.to;
}

/* Steps in. */
static void wait_for_answer(struct worker *worker, struct slot *slot) {
    struct searcher *searcher = worker->searcher;
    const unsigned outputs = searcher->run->search->outputs;
    const bool answered = slot_wait(worker, slot, outputs);
    if (answered && (outputs & OUTPUT_ANY_MATCHES) == OUTPUT_LONGEST) {
        uint64_t reach = slot->chunk.offset + slot->chunk.from + searcher->list->longest;
        slot->doubtful = seam_thin_ahead(&slot->answer, LARGER(reach, slot->track->first_resume));
    }
    step_in(worker);
    if (!answered)
        return;
    pool_follow_density(slot);
    weigh_gpu(searcher);
    slot->stage = STAGE_ANSWERED;
    track_settle(searcher->run, slot->track);
}

/* Steps in. A GPU's answer is left for a later job, so that this worker can read on. */
static void ask(struct worker *worker, struct slot *slot) {
    struct run *run = worker->searcher->run;
    if (owns_nothing(slot)) {
        step_in(worker);
        slot->answer.to = slot->chunk.to;
        slot->stage = STAGE_ANSWERED;
        track_settle(run, slot->track);
    } else if (run->stopping || !slot_submit(worker, slot, run->search->outputs)) {
        step_in(worker);
    } else if (slot->lane->engine->asynchronous) {
        step_in(worker);
        queue_push(&run->submitted, slot);
    } else {
        wait_for_answer(worker, slot);
    }
}

static void append_slot(struct track *track, struct slot *slot) {
    slot->track = track;
    *(track->first ? &track->last->next : &track->first) = slot;
    track->last = slot;
    if (!track->unsettled)
        track->unsettled = slot;
}

void job_read(struct worker *worker, struct job job) {
    struct searcher *searcher = worker->searcher;
    struct track *track = job.track;
    struct slot *slot = job.slot;
    const size_t span = span_for(searcher, slot->pool, track);
    const bool may_wait = track->reading == READ_STARVED;
    struct range range = {0};
    const bool is_range = track->reading == READ_RANGES && range_claim(searcher, track, span, &range);
    if (!is_range)
        track->reading = READ_BUSY;
    slot_take(searcher, slot);
    append_slot(track, slot);
    slot->terminator_added = false;
    slot->encoded_size = 0;

    step_out(worker);
    if (!slot_equip(worker, slot)) {
        step_in(worker);
        return;
    }
    const double began = seconds_now();
    trace_begin("read");
    if (is_range) {
        range_read(searcher, searcher->run->search, track->input, track->descriptor, range, slot);
        worker->effort.read_seconds += seconds_now() - began;
    } else {
        enum reading reading = sequence_read(worker, slot, span, may_wait);
        worker->effort.read_seconds += seconds_now() - began;
        /* Another worker reads the next chunk while this one is searched. */
        step_in(worker);
        track->reading = reading;
        track->position = track->sequence.offset;
        step_out(worker);
    }
    trace_end();
    ask(worker, slot);
}

void job_collect(struct worker *worker, struct job job) {
    (void)job;
    struct slot *slot = queue_pop(&worker->searcher->run->submitted);
    step_out(worker);
    wait_for_answer(worker, slot);
}

void job_ask_for_rest(struct worker *worker, struct job job) {
    struct slot *slot = job.track->first;
    slot->stage = STAGE_BUSY;
    step_out(worker);
    ask(worker, slot);
}

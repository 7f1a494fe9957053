/* The way of an answer to the consumer: settled in order, prepared in any order, consumed in order. */
#include "search/pipeline.h"

#include "base/trace.h"

static bool is_whole(const struct slot *slot) {
    return slot->answer.to == slot->chunk.to;
}

void track_settle(struct run *run, struct track *track) {
    const struct search *search = run->search;
    for (struct slot *slot; (slot = track->unsettled) && slot->stage == STAGE_ANSWERED;) {
        const bool wanted = !track->dropping && !track->settled_last;
        const bool has_piece = wanted && slot->chunk.from < slot->chunk.to;
        slot->piece.size = 0;
        if (has_piece)
            seam_join(&track->seam, search->outputs, &slot->chunk, &slot->answer, slot->doubtful,
                      &slot->piece);
        slot->piece.terminator_added = slot->terminator_added && is_whole(slot);
        slot->piece.encoded_size = slot->encoded_size;
        if (!wanted)
            slot->answer.to = slot->chunk.to;
        slot->resume = track->seam.resume;

        /* The first piece in line would gain nothing by being prepared. */
        const bool to_prepare = has_piece && search->consumer.prepare && slot != track->first;
        slot->stage = to_prepare ? STAGE_BUSY : STAGE_READY;
        if (to_prepare)
            queue_push(&run->unprepared, slot);
        if (is_whole(slot)) {
            track->unsettled = slot->next;
            track->settled_last |= slot->last;
        }
    }
}

/* The buffers go round, so that there are only as many as were ever in use at once. */
static void borrow_buffer(struct searcher *searcher, struct buffer *buffer) {
    struct buffer *spares = &searcher->spare_buffers;
    if (spares->size == 0 || buffer->bytes)
        return;
    spares->size -= sizeof *buffer;
    memcpy(buffer, spares->bytes + spares->size, sizeof *buffer);
}

static void return_buffer(struct searcher *searcher, struct buffer *buffer) {
    if (!buffer->bytes)
        return;
    if (buffer_append(&searcher->spare_buffers, buffer, sizeof *buffer) != MANYGREP_OK)
        buffer_free(buffer);
    *buffer = (struct buffer){0};
}

void job_prepare(struct worker *worker, struct job job) {
    (void)job;
    struct run *run = worker->searcher->run;
    const struct consumer *consumer = &run->search->consumer;
    struct slot *slot = queue_pop(&run->unprepared);
    if (!slot->track->dropping) {
        borrow_buffer(worker->searcher, &slot->prepared);
        slot->piece.prepared = &slot->prepared;
        slot->piece.in_front = slot->track == track_in_front(run);

        step_out(worker);
        double began = seconds_now();
        trace_begin("prepare");
        consumer->prepare(consumer->context, slot->track->input, &slot->piece);
        trace_end();
        worker->effort.consume_seconds += seconds_now() - began;
        step_in(worker);

        slot->prepared_bytes = slot->prepared.capacity;
        run->prepared_bytes += slot->prepared_bytes;
    }
    slot->stage = STAGE_READY;
}

bool track_deliver(struct worker *worker, struct track *track, struct piece *piece, struct buffer *prepared,
                   bool in_front) {
    struct run *run = worker->searcher->run;
    const struct consumer *consumer = &run->search->consumer;
    if (run->stopping)
        return false;
    piece->in_front = in_front;
    piece->prepared = prepared;
    worker->effort.matches += piece->match_count;
    worker->effort.matched_lines += piece->matched_count;
    enum verdict verdict = consumer->consume(consumer->context, track->input, piece);
    prepared->size = 0;
    if (verdict == STOP_SEARCH) {
        run->stopper = track;
        run->stopping = true;
    }
    return verdict == GO_ON;
}

/* Without the lock. Returns whether the input goes on. */
static bool consume_slot(struct worker *worker, struct slot *slot, bool in_front) {
    struct track *track = slot->track;
    track->input->resume = slot->resume;
    if (slot->piece.size > 0 && !track_deliver(worker, track, &slot->piece, &slot->prepared, in_front))
        return false;
    if (!slot->last || !is_whole(slot))
        return true;
    track->input->ended = slot->failure.status == MANYGREP_OK;
    if (track->input->ended)
        return false;
    /* Nothing is settled after the last chunk, so the seam is this job's. */
    if (track->seam.line_open) {
        seam_end_line(&track->seam, worker->searcher->run->search, &slot->piece);
        if (!track_deliver(worker, track, &slot->piece, &slot->prepared, in_front))
            return false;
    }
    track->failure = slot->failure;
    return false;
}

/* The track's first slot has been consumed. */
static void retire_slot(struct searcher *searcher, struct track *track) {
    struct slot *slot = track->first;
    searcher->run->prepared_bytes -= slot->prepared_bytes;
    slot->prepared_bytes = slot->prepared.size = 0;
    return_buffer(searcher, &slot->prepared);
    if (!is_whole(slot) && !track->dropping) {
        searcher->effort.overflows += !slot->overflowed;
        slot->overflowed = true;
        chunk_skip_to(&slot->chunk, slot->answer.to);
        slot->stage = STAGE_REST;
        return;
    }
    track->first = slot->next;
    slot_release(slot);
    if (track->unsettled == slot) {
        track->unsettled = track->first;
        track_settle(searcher->run, track);
    }
}

void job_consume(struct worker *worker, struct job job) {
    struct run *run = worker->searcher->run;
    struct track *track = job.track;
    struct slot *slots[MOST_CONSUMED_AT_ONCE];
    unsigned count = 0;
    for (struct slot *slot = track->first; slot && slot->stage == STAGE_READY && count < COUNT_OF(slots);
         slot = slot->next)
        slots[count++] = slot;

    if (!track->dropping) {
        const bool in_front = track == track_in_front(run);
        bool goes_on = true;
        track->consuming = true;

        step_out(worker);
        double began = seconds_now();
        trace_begin("consume");
        for (unsigned i = 0; i < count && goes_on; i++)
            goes_on = consume_slot(worker, slots[i], in_front);
        trace_end();
        worker->effort.consume_seconds += seconds_now() - began;
        step_in(worker);

        track->consuming = false;
        track->dropping = !goes_on;
        track_count_backlog(run, track);
    }
    while (count-- > 0)
        retire_slot(worker->searcher, track);
}

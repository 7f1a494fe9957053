/* The way of an answer to the consumer. Answers come in any order, and each waits in its slot for its turn.
 * They are joined in order, which is so quick that it is done under the lock. Then they are prepared in any
 * order, and delivered in order. */
#include "search/schedule/jobs.h"
#include "search/schedule/tuning.h"

/* Returns whether the chunk is joined to its end. */
static bool join_slot(struct searcher *searcher, struct track *track, struct slot *slot) {
    struct run *run = searcher->run;
    struct step *step = &slot->step;
    slot->state = SLOT_READY;
    if (track->dropping || track->joined_last) {
        step->stage = STAGE_DONE;
        return true;
    }
    step_run(step, STAGE_PREPARE, &searcher->effort);
    /* The first piece in line would gain nothing by being prepared. */
    step->prepares = slot->part.piece.size > 0 && run->steps.search->consumer.prepare && slot != track->first;
    if (step->prepares) {
        slot->state = SLOT_BUSY;
        queue_push(&run->unprepared, slot);
    }
    track->joined_last = slot->part.ends_input;
    return step->is_answered_whole;
}

void track_join(struct searcher *searcher, struct track *track) {
    for (struct slot *slot; (slot = track->unjoined) && slot->state == SLOT_ANSWERED;)
        if (join_slot(searcher, track, slot))
            track->unjoined = slot->next;
}

/* Preparing. The buffers go round, so that there are only as many as were ever in use at once. */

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
    buffer->size = 0;
    if (buffer_append(&searcher->spare_buffers, buffer, sizeof *buffer) != MANYGREP_OK)
        buffer_free(buffer);
    *buffer = (struct buffer){0};
}

static void begin_prepare(struct searcher *searcher, struct job *job) {
    struct slot *slot = job->slot = queue_pop(&searcher->run->unprepared);
    slot->step.prepares = !slot->track->dropping;
    slot->part.in_front = slot->track == track_in_front(searcher->run);
    borrow_buffer(searcher, &slot->step.prepared);
}

static manygrep_status prepare(struct searcher *searcher, struct job *job, struct effort *effort) {
    (void)searcher;
    return step_run(&job->slot->step, STAGE_DELIVER, effort);
}

static const struct job_kind *end_prepare(struct searcher *searcher, struct job *job) {
    struct slot *slot = job->slot;
    slot->prepared_bytes = slot->step.prepared.capacity;
    searcher->run->prepared_bytes += slot->prepared_bytes;
    slot->state = SLOT_READY;
    return NULL;
}

const struct job_kind job_prepare = {begin_prepare, prepare, end_prepare};

/* Delivering. A chunk whose results did not fit is searched to its end here, when its turn has come. */

static void begin_deliver(struct searcher *searcher, struct job *job) {
    struct track *track = job->track;
    track->delivering = true;
    job->slot = track->first;
    for (struct slot *slot = track->first;
         slot && slot->state == SLOT_READY && job->count < MOST_DELIVERED_AT_ONCE; slot = slot->next) {
        slot->part.in_front = track == track_in_front(searcher->run);
        job->count++;
    }
}

/* The link after the job's last slot is not the job's to read. */
static manygrep_status deliver(struct searcher *searcher, struct job *job, struct effort *effort) {
    (void)searcher;
    struct slot *slot = job->slot;
    for (unsigned left = job->count; left > 0; slot = --left > 0 ? slot->next : NULL)
        TRY(step_run(&slot->step, STAGE_DONE, effort));
    return MANYGREP_OK;
}

static void retire_first(struct searcher *searcher, struct track *track) {
    struct slot *slot = track->first;
    engines_heed(&searcher->engines, &slot->step.matcher.gpu_failure);
    searcher->run->prepared_bytes -= slot->prepared_bytes;
    searcher->run->framed_bytes -= slot->framed_bytes;
    return_buffer(searcher, &slot->step.prepared);
    track->first = slot->next;
    if (track->unjoined == slot)
        track->unjoined = slot->next;
    slot_release(slot);
}

static const struct job_kind *end_deliver(struct searcher *searcher, struct job *job) {
    struct track *track = job->track;
    track->delivering = false;
    track->dropping = track->course.closed;
    track_count_backlog(searcher->run, track);
    for (unsigned i = 0; i < job->count; i++)
        retire_first(searcher, track);
    track_join(searcher, track);
    return NULL;
}

const struct job_kind job_deliver = {begin_deliver, deliver, end_deliver};

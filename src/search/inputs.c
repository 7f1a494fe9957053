/* The two ends of an input's way: from `next` into the queue, and out of it through `finish`. */
#include "search/pipeline.h"

#include <stdlib.h>
#include <unistd.h>

void track_add(struct searcher *searcher, struct track *track, struct input *input) {
    struct run *run = searcher->run;
    input->file_start = -1;
    track->input = input;
    track->number = run->listed_count++;
    track->next = NULL;
    track->descriptor = -1;
    track->start = -1;
    track->seam.resume = track->first_resume = input->resume;
    *(run->front ? &run->back->next : &run->front) = track;
    run->back = track;
    run->unfinished_count++;
    track->done = input->ended = input->kind == INPUT_NOTHING;
    if (track->done)
        return;
    *(run->unopened ? &run->last_unopened->next_listed : &run->unopened) = track;
    run->last_unopened = track;
    run->unopened_count++;
    searcher->inputs++;
}

static void free_tracks(struct track *track) {
    for (struct track *next; track; track = next) {
        next = track->next;
        buffer_free(&track->own_input.room);
        free(track);
    }
}

/* Tracks go round: freed by one worker and allocated by another, they would make both wait for the heap. */
static struct track *new_track(struct track **spares) {
    struct track *track = *spares;
    if (!track)
        return calloc(1, sizeof *track);
    *spares = track->next;
    const struct buffer room = {track->own_input.room.bytes, 0, track->own_input.room.capacity};
    *track = (struct track){.own_input.room = room};
    return track;
}

void job_list(struct worker *worker, struct job job) {
    (void)job;
    struct run *run = worker->searcher->run;
    const struct consumer *consumer = &run->search->consumer;
    struct track *tracks[INPUTS_AT_ONCE];
    unsigned count = 0;
    bool more = true;
    run->listing = true;
    if (!run->spare_tracks) {
        run->spare_tracks = run->finished;
        run->finished = NULL;
    }

    step_out(worker);
    while (more && count < INPUTS_AT_ONCE && !run->stopping) {
        struct track *track = new_track(&run->spare_tracks);
        if (!track)
            failure_keep(&worker->failure, FAIL_MEMORY());
        more = track && consumer->next(consumer->context, &track->own_input);
        if (more)
            tracks[count++] = track;
        else
            free_tracks(track);
    }
    step_in(worker);

    for (unsigned i = 0; i < count; i++)
        track_add(worker->searcher, tracks[i], &tracks[i]->own_input);
    run->listing = false;
    run->listed_all = !more;
}

void track_count_backlog(struct run *run, struct track *track) {
    run->backlog += track->input->backlog - track->backlog;
    track->backlog = track->input->backlog;
}

void track_close(struct track *track) {
    const struct input *input = track->input;
    source_close(track->sequence.source);
    track->sequence.source = NULL;
    buffer_free(&track->sequence.held);
    if (input->kind == INPUT_PATH && track->descriptor >= 0)
        close(track->descriptor);
    track->descriptor = -1;
}

/* Reads by position leave a descriptor where it was, but whoever shares it expects it to have moved. */
static void move_past_what_was_read(const struct track *track) {
    const struct input *input = track->input;
    if (input->kind != INPUT_DESCRIPTOR || !input->ended || track->start < 0)
        return;
    if (!track->sequence.source)
        lseek(track->descriptor, track->start + (int64_t)track->sequence.offset, SEEK_SET);
    else if (input->file_start < 0)
        lseek(track->descriptor, 0, SEEK_END);
}

void job_close(struct worker *worker, struct job job) {
    struct run *run = worker->searcher->run;
    struct track *track = job.track;
    struct track **link = &run->open;
    while (*link != track)
        link = &(*link)->next_listed;
    *link = track->next_listed;

    step_out(worker);
    move_past_what_was_read(track);
    track_close(track);
    step_in(worker);

    run->descriptors -= track->takes_room;
    track->done = true;
}

/* Without the lock. */
static void finish(struct run *run, struct track *track, bool abandoned) {
    const struct consumer *consumer = &run->search->consumer;
    track->input->failure = track->failure.status != MANYGREP_OK ? &track->failure : NULL;
    if (consumer->finish && consumer->finish(consumer->context, track->input, abandoned) == STOP_SEARCH)
        run->stopping = true;
}

/* The track of searcher_run_one is not the run's to keep. */
static void keep_for_reuse(struct run *run, struct track *track) {
    if (track->input != &track->own_input)
        return;
    track->next = run->finished;
    run->finished = track;
}

void job_finish(struct worker *worker, struct job job) {
    (void)job;
    struct run *run = worker->searcher->run;
    struct track *tracks[INPUTS_AT_ONCE];
    unsigned count = 0;
    /* They leave the queue now, but the next track is not in front for as long as `finishing` lasts. */
    for (; run->front && run->front->done && count < COUNT_OF(tracks); run->front = run->front->next)
        tracks[count++] = run->front;
    run->finishing = true;

    step_out(worker);
    double began = seconds_now();
    size_t backlog = 0;
    for (unsigned i = 0; i < count; i++) {
        backlog += tracks[i]->backlog;
        finish(run, tracks[i], run->stopping);
    }
    worker->effort.consume_seconds += seconds_now() - began;
    step_in(worker);

    for (unsigned i = 0; i < count; i++)
        keep_for_reuse(run, tracks[i]);
    run->finishing = false;
    run->backlog -= backlog;
    run->unfinished_count -= count;
}

void abandon_inputs(struct worker *worker) {
    struct run *run = worker->searcher->run;
    struct track *track = run->front;
    if (!track)
        return;
    run->front = NULL;

    step_out(worker);
    while (run->submitted.first) {
        struct lane *lane = queue_pop(&run->submitted)->lane;
        lane->engine->cancel(lane);
    }
    for (struct track *next; track; track = next) {
        next = track->next;
        for (struct slot *slot = track->first; slot; slot = slot->next) {
            buffer_free(&slot->prepared);
            slot_release(slot);
        }
        track_close(track);
        finish(run, track, track != run->stopper);
        keep_for_reuse(run, track);
    }
    step_in(worker);
}

void free_finished_tracks(struct run *run) {
    free_tracks(run->finished);
    free_tracks(run->spare_tracks);
}

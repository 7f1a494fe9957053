/* The jobs at the two ends of an input's way. Listing asks the consumer for inputs and lines them up. Closing
 * gives an input's descriptor back as soon as it is searched, and finishing tells the consumer, in the order
 * of the line. Each handles many inputs for one taking of the lock, since a tree may hold millions. */
#include "search/schedule/jobs.h"
#include "search/schedule/tuning.h"

#include <stdio.h>
#include <stdlib.h>

static const struct consumer *consumer_of(const struct searcher *searcher) {
    return &searcher->run->steps.search->consumer;
}

void track_line_up(struct searcher *searcher, struct track *track) {
    struct lineup *inputs = &searcher->run->inputs;
    struct track **behind = track->archive ? &track->archive->previous : &inputs->back;
    track->number = inputs->listed_count++;
    track->next = track->archive;
    track->previous = *behind;
    *(inputs->front == track->archive ? &inputs->front : &track->previous->next) = track;
    *behind = track;
    inputs->unfinished_count++;
    searcher->inputs += track->course.input->kind != INPUT_NOTHING;
}

void track_add(struct searcher *searcher, struct track *track, struct input *input) {
    struct openings *opening = &searcher->run->opening;
    course_begin(&track->course, input);
    track_line_up(searcher, track);
    track->done = input->ended = input->kind == INPUT_NOTHING;
    if (track->done)
        return;
    *(opening->unopened ? &opening->last_unopened->next_listed : &opening->unopened) = track;
    opening->last_unopened = track;
    opening->unopened_count++;
}

void track_free(struct track *track) {
    buffer_free(&track->own_input.room);
    free(track);
}

static void free_tracks(struct track *track) {
    for (struct track *next; track; track = next) {
        next = track->next;
        track_free(track);
    }
}

void free_finished_tracks(struct run *run) {
    free_tracks(run->inputs.finished);
    free_tracks(run->inputs.spares);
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

/* Keeps the job's tracks for the job of listing to reuse. That of searcher_run_one is not the run's to keep.
 */
static const struct job_kind *keep_tracks(struct searcher *searcher, struct job *job) {
    struct lineup *inputs = &searcher->run->inputs;
    for (struct track *track = job->track, *next; track; track = next) {
        next = track->next;
        if (track->archive) {
            track_free(track);
        } else if (track->course.input == &track->own_input) {
            track->next = inputs->finished;
            inputs->finished = track;
        }
    }
    return NULL;
}

/* Listing. */

static void begin_list(struct searcher *searcher, struct job *job) {
    struct lineup *inputs = &searcher->run->inputs;
    (void)job;
    inputs->listing = true;
    if (!inputs->spares) {
        inputs->spares = inputs->finished;
        inputs->finished = NULL;
    }
}

static manygrep_status list(struct searcher *searcher, struct job *job, struct effort *effort) {
    (void)effort;
    struct run *run = searcher->run;
    const struct consumer *consumer = consumer_of(searcher);
    for (struct track **end = &job->track; job->count < INPUTS_AT_ONCE && !run->steps.stopping;
         job->count++) {
        struct track *track = new_track(&run->inputs.spares);
        if (!track)
            return FAIL_MEMORY();
        job->listed_all = !consumer->next(consumer->context, &track->own_input);
        if (job->listed_all) {
            free_tracks(track);
            break;
        }
        *end = track;
        end = &track->next;
    }
    return MANYGREP_OK;
}

static const struct job_kind *end_list(struct searcher *searcher, struct job *job) {
    for (struct track *track = job->track, *next; track; track = next) {
        next = track->next;
        track_add(searcher, track, &track->own_input);
    }
    searcher->run->inputs.listing = false;
    searcher->run->inputs.listed_all = job->listed_all;
    return NULL;
}

const struct job_kind job_list = {begin_list, list, end_list};

/* Closing. */

static void begin_close(struct searcher *searcher, struct job *job) {
    struct track **link = &searcher->run->opening.open;
    while (*link != job->track)
        link = &(*link)->next_listed;
    *link = job->track->next_listed;
}

static manygrep_status close_reader(struct searcher *searcher, struct job *job, struct effort *effort) {
    (void)searcher;
    (void)effort;
    reader_close(&job->track->reader);
    course_end(&job->track->course);
    return MANYGREP_OK;
}

static const struct job_kind *end_close(struct searcher *searcher, struct job *job) {
    searcher->run->opening.descriptors -= job->track->counts_descriptor;
    searcher->run->opening.open_members -= job->track->archive != NULL;
    job->track->done = true;
    return NULL;
}

const struct job_kind job_close = {begin_close, close_reader, end_close};

/* Finishing. */

static void finish_track(struct searcher *searcher, struct track *track, bool abandoned) {
    const struct consumer *consumer = consumer_of(searcher);
    struct course *course = &track->course;
    course->input->failure = course->failure.status != MANYGREP_OK ? &course->failure : NULL;
    if (consumer->finish && consumer->finish(consumer->context, course->input, abandoned) == STOP_SEARCH)
        searcher->run->steps.stopping = true;
}

/* The tracks leave the line now, but the next is not in front for as long as `finishing` lasts. */
static void begin_finish(struct searcher *searcher, struct job *job) {
    struct lineup *inputs = &searcher->run->inputs;
    struct track **end = &job->track;
    for (*end = inputs->front; *end && (*end)->done && job->count < INPUTS_AT_ONCE; end = &(*end)->next)
        job->count++;
    inputs->front = *end;
    *end = NULL;
    inputs->finishing = true;
}

static manygrep_status finish(struct searcher *searcher, struct job *job, struct effort *effort) {
    const double began = effort_begin(effort, "finish");
    for (struct track *track = job->track; track; track = track->next)
        finish_track(searcher, track, searcher->run->steps.stopping);
    effort->consume_seconds += effort_end(effort, began);
    return MANYGREP_OK;
}

static const struct job_kind *end_finish(struct searcher *searcher, struct job *job) {
    struct run *run = searcher->run;
    for (const struct track *track = job->track; track; track = track->next)
        run->backlog -= track->backlog;
    run->inputs.finishing = false;
    run->inputs.unfinished_count -= job->count;
    return keep_tracks(searcher, job);
}

const struct job_kind job_finish = {begin_finish, finish, end_finish};

/* Abandoning: the search has stopped, and no other job runs. */

static void begin_abandon(struct searcher *searcher, struct job *job) {
    job->track = searcher->run->inputs.front;
    searcher->run->inputs.front = NULL;
}

static manygrep_status abandon(struct searcher *searcher, struct job *job, struct effort *effort) {
    (void)effort;
    struct run *run = searcher->run;
    while (run->submitted.first) {
        struct lane *lane = queue_pop(&run->submitted)->step.matcher.lane;
        lane->engine->cancel(lane);
    }
    for (struct track *track = job->track; track; track = track->next) {
        for (struct slot *slot = track->first; slot; slot = slot->next) {
            buffer_free(&slot->step.prepared);
            slot_release(slot);
        }
        reader_close(&track->reader);
        course_end(&track->course);
        member_drop(track->course.input);
        finish_track(searcher, track, track->course.input != run->steps.stopper);
    }
    return MANYGREP_OK;
}

const struct job_kind job_abandon = {begin_abandon, abandon, keep_tracks};

/* The notice that the GPU is lost, or cannot be used. Its cause no longer changes. */

static void begin_notice(struct searcher *searcher, struct job *job) {
    (void)job;
    searcher->engines.gpus.notice_due = false;
}

static manygrep_status notice(struct searcher *searcher, struct job *job, struct effort *effort) {
    (void)job;
    (void)effort;
    const struct consumer *consumer = consumer_of(searcher);
    const struct failure *failure = &searcher->engines.gpus.failure;
    char message[sizeof failure->message + 64];
    snprintf(message, sizeof message, "going on without the GPU: %s", failure->message);
    if (consumer->notice)
        consumer->notice(consumer->context, message);
    return MANYGREP_OK;
}

const struct job_kind job_notice = {begin_notice, notice, NULL};

/* Unpacking an archive. Its own track has no text. Once that has shown, jobs here take some members at a
 * time, and give each a track that goes before the archive's in the line. From there a member is an input
 * like any other, and may turn out to be an archive itself. The archive is finished last, with its own
 * faults. */
#include "search/schedule/jobs.h"
#include "search/schedule/tuning.h"

#include <stdlib.h>

static void begin_unpack(struct searcher *searcher, struct job *job) {
    (void)searcher;
    job->track->is_unpacking = true;
}

/* Appends a track to the list, unless the consumer does not want the member. */
static manygrep_status list_member(struct run *run, struct track *archive, const struct member_names *names,
                                   struct track ***end) {
    const struct consumer *consumer = &run->steps.search->consumer;
    struct track *track = calloc(1, sizeof *track);
    if (!track)
        return FAIL_MEMORY();
    struct input *input = &track->own_input;
    if (!consumer->member(consumer->context, archive->course.input, names, input)) {
        track_free(track);
        return MANYGREP_OK;
    }
    **end = track;
    *end = &track->next;
    track->archive = archive;
    course_begin(&track->course, input);
    TRY(reader_take_member(&archive->reader, input));
    /* Only what a pack can take waits among the unopened. The others may hold their archive up, and need no
     * descriptor, so they must not wait behind a file that lacks one. */
    return member_is_whole(input, &run->reading) ? MANYGREP_OK
                                                 : reader_open(&track->reader, input, &run->reading, NULL);
}

/* A pipe may stall before any member, and those that have come must not wait with it. */
static bool has_enough(const struct run *run, const struct job *job, double began) {
    return job->count == INPUTS_AT_ONCE || run->member_bytes >= MEMBERS_BUDGET ||
           job->track->reader.is_pipe || seconds_now() > began + UNPACKING_SECONDS || run->steps.stopping;
}

static manygrep_status unpack(struct searcher *searcher, struct job *job, struct effort *effort) {
    struct run *run = searcher->run;
    struct track *archive = job->track, **end = &job->members;
    const double began = effort_begin(effort, "unpack");
    manygrep_status status = MANYGREP_OK;
    do {
        const struct member_names names = reader_next_member(&archive->reader, &archive->course.failure);
        if (!names.own)
            break;
        status = list_member(run, archive, &names, &end);
        job->count++;
    } while (status == MANYGREP_OK && !has_enough(run, job, began));
    effort->read_seconds += effort_end(effort, began);
    return status;
}

static const struct job_kind *end_unpack(struct searcher *searcher, struct job *job) {
    struct openings *opening = &searcher->run->opening;
    struct track *whole = NULL, **end = &whole;
    job->track->is_unpacking = false;
    for (struct track *track = job->members, *next; track; track = next) {
        next = track->next;
        track_line_up(searcher, track);
        if (track->course.input->member) {
            *end = track;
            end = &track->next_listed;
        } else {
            start_reading(opening, track);
        }
    }
    hand_back(opening, whole);
    return NULL;
}

const struct job_kind job_unpack = {begin_unpack, unpack, end_unpack};

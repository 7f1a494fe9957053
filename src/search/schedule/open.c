/* Opening inputs. One job opens several in a row, and packs them into its slot for as long as they are small
 * files. It stops at the first that is not, and leaves that to the jobs of reading. Then it takes the pack
 * through all stages itself. */
#include "search/schedule/choice.h"
#include "search/schedule/jobs.h"
#include "search/schedule/pack.h"
#include "search/schedule/tuning.h"

/* The job's tracks are linked by `next_listed`. The first `done` of them have failed, are empty or are
 * packed. */
static struct track *first_undone(const struct job *job) {
    struct track *track = job->track;
    for (unsigned i = 0; i < job->opening.done; i++)
        track = track->next_listed;
    return track;
}

/* An exclusive input can only be the first of a job's tracks. A job on members may have no descriptor. */
static bool may_follow(const struct track *track, const struct track *next) {
    return !next->course.input->exclusive && (!track->archive || next->archive);
}

static void begin_open(struct searcher *searcher, struct job *job) {
    struct run *run = searcher->run;
    struct openings *opening = &run->opening;
    struct track *last = job->track = opening->unopened;
    for (job->count = 1;
         job->count < opening->at_once && last->next_listed && may_follow(last, last->next_listed);
         job->count++)
        last = last->next_listed;
    opening->unopened = last->next_listed;
    opening->unopened_count -= job->count;
    last->next_listed = NULL;
    job->track->packed.in_front = job->track == track_in_front(run);

    /* Waiting for a descriptor makes sense only if the search holds another, or may take one meanwhile. */
    job->opening.may_defer = opening->most_descriptors > 1;
    opening->descriptors++;
    opening->jobs++;
    slot_take(job->slot,
              opening->is_bundling ? SMALLER(slot_free_width(job->slot), job->slot->pool->share) : 1);
}

/* Returns whether the track needs no job of reading, and is not to be opened again later. */
static bool open_track(struct run *run, struct job *job, struct track *track) {
    struct reader *reader = &track->reader;
    const manygrep_status status =
        reader_open(reader, track->course.input, &run->reading, pack_end(job->slot));
    if (reader->is_leased || (reader->lacks_descriptor && job->opening.may_defer))
        return false;
    failure_keep(&track->course.failure, status);
    if (status != MANYGREP_OK)
        return true;
    if (reader->state == READER_OVER)
        return track->course.input->ended = true;
    return pack_add(job->slot, run, track);
}

static manygrep_status open_tracks(struct searcher *searcher, struct job *job, struct effort *effort) {
    struct run *run = searcher->run;
    TRY(pack_begin(job->slot, run));

    const double began = effort_begin(effort, "open");
    for (struct track *track = job->track; track && pack_has_room(job->slot) && !run->steps.stopping;
         track = track->next_listed) {
        job->opening.tried++;
        if (!open_track(run, job, track))
            break;
        job->opening.done++;
    }
    effort->read_seconds += job->opening.seconds = effort_end(effort, began);
    return MANYGREP_OK;
}

/* Returns the link after it. */
static struct track **insert_in_order(struct track **list, struct track *track) {
    while (*list && track_precedes(*list, track))
        list = &(*list)->next_listed;
    track->next_listed = *list;
    *list = track;
    return &track->next_listed;
}

/* One by one, because another job may have handed back tracks that belong between these. */
void hand_back(struct openings *opening, struct track *track) {
    struct track **place = &opening->unopened;
    for (struct track *next; track; track = next) {
        next = track->next_listed;
        place = insert_in_order(place, track);
        if (!*place)
            opening->last_unopened = track;
        opening->unopened_count++;
    }
}

void start_reading(struct openings *opening, struct track *track) {
    insert_in_order(&opening->open, track);
    /* A pipe is not read before its turn, so nothing may wait for its descriptor. */
    track->counts_descriptor = track->reader.holds_descriptor && !track->reader.is_pipe;
    opening->descriptors += track->counts_descriptor;
    opening->open_members += track->archive != NULL;
    opening->count++;
    const bool is_encoded = format_is_decoded(track->course.input->format);
    opening->bytes += track->reader.stored_size * (is_encoded ? DECODED_PER_BYTE : 1);
}

static manygrep_status search_pack(struct searcher *searcher, struct job *job, struct effort *effort) {
    struct slot *slot = job->slot;
    if (slot->bundle.batch) {
        const uint8_t *text = pack_end(slot);
        const double began = effort_begin(effort, "inflate");
        pack_inflate(slot, searcher->run, job->track, job->opening.done);
        effort->read_seconds += effort_end(effort, began);
        TRY(step_run(&slot->step, STAGE_COLLECT, effort));
        bundle_note_heads(&slot->bundle, text); /* while the GPU searches */
    }
    return slot->step.parts ? step_run(&slot->step, STAGE_DONE, effort) : MANYGREP_OK;
}

/* In a search that is stopping, the tracks stay as they are, to be abandoned. */
static const struct job_kind *end_pack(struct searcher *searcher, struct job *job) {
    struct run *run = searcher->run;
    struct track *next = job->track;
    for (unsigned i = 0; i < job->opening.done && !run->steps.stopping; i++) {
        struct track *track = next;
        next = track->next_listed;
        track_count_backlog(run, track);
        track->done = !(track->bundled && track->goes_alone);
        track->bundled = NULL;
        track->next_listed = NULL;
        if (!track->done)
            hand_back(&run->opening, track);
    }
    if (job->slot->step.parts) {
        engines_heed(&searcher->engines, &job->slot->step.matcher.gpu_failure);
        weigh_gpu(searcher);
    }
    slot_release(job->slot);
    return NULL;
}

static const struct job_kind job_search_pack = {NULL, search_pack, end_pack};

static const struct job_kind *end_open(struct searcher *searcher, struct job *job) {
    struct openings *opening = &searcher->run->opening;
    opening->descriptors--;
    opening->jobs--;
    opening->seconds = job->opening.seconds / LARGER(job->opening.done, 1);
    opening->is_bundling = job->slot->bundle.batch;
    opening->count += job->opening.done;
    opening->bytes += job->slot->step.filling.chunk.size + job->slot->bundle.expected;

    unsigned opened = job->opening.done;
    struct track *left = first_undone(job);
    if (job->opening.tried > job->opening.done && left->reader.lacks_descriptor) {
        opening->most_descriptors = LARGER(SMALLER(opening->descriptors, opening->most_descriptors - 1), 1);
    } else if (job->opening.tried > job->opening.done && left->reader.is_leased) {
        left->course.input->exclusive = true; /* so that no earlier input waits for the lease's holder too */
    } else if (job->opening.tried > job->opening.done) {
        struct track *track = left;
        left = track->next_listed;
        start_reading(opening, track);
        opened++;
    }
    hand_back(opening, left);
    /* Among large files, long rows would send the other workers far ahead of the front. */
    const unsigned most = opening->is_bundling ? MOST_BUNDLED : MOST_PACK_FILES;
    opening->at_once = SMALLER((opening->at_once + 3 * opened) / 2 + 1, most);
    return job->slot->step.parts || job->slot->bundle.batch ? &job_search_pack : end_pack(searcher, job);
}

const struct job_kind job_open = {begin_open, open_tracks, end_open};

/* A job is what a worker does between two looks at the schedule. It has three phases, and never touches the
 * lock itself. With the lock held, `begin` marks what the job will work on as its own. `work` does the slow
 * part without the lock. With the lock again, `end` hands the outcome in. */
#ifndef SCHEDULE_JOBS_H
#define SCHEDULE_JOBS_H

#include "search/schedule/state.h"

struct job {
    const struct job_kind *kind; /* NULL: there is nothing to do */
    struct track *track;         /* the one that it works on, or the first of several */
    struct slot *slot;           /* free until the job begins */

    /* For the phases to tell each other. */
    unsigned count; /* of the tracks or slots that it has taken */
    union {
        bool listed_all;
        struct track *members; /* that it has unpacked, linked by `next` */
        struct {
            unsigned tried, done; /* of its tracks */
            bool may_defer;       /* a track for which no descriptor is to be had */
            double seconds;
        } opening;
    };
};

struct job_kind {
    void (*begin)(struct searcher *searcher, struct job *job); /* may be NULL */

    /* A failure stops the search. `end` is called all the same. */
    manygrep_status (*work)(struct searcher *searcher, struct job *job, struct effort *effort);

    /* Returns what the same worker does next with the job, or NULL. May itself be NULL. */
    const struct job_kind *(*end)(struct searcher *searcher, struct job *job);
};

/* In the order in which an input meets them. */
extern const struct job_kind job_list;                          /* inputs.c */
extern const struct job_kind job_open;                          /* open.c */
extern const struct job_kind job_read, job_search, job_collect; /* read.c */
extern const struct job_kind job_prepare, job_deliver;          /* order.c */
extern const struct job_kind job_unpack;                        /* unpack.c */
extern const struct job_kind job_close, job_finish;             /* inputs.c */

/* Out of turn, both in inputs.c: telling the consumer that the GPU is lost, and ending the inputs of a search
 * that has stopped. */
extern const struct job_kind job_notice, job_abandon;

/* inputs.c: puts an input at the back of the line. */
void track_add(struct searcher *searcher, struct track *track, struct input *input);

/* inputs.c: gives a track its place in the line, which for a member is just before its archive. */
void track_line_up(struct searcher *searcher, struct track *track);
void track_free(struct track *track);

/* open.c: puts a track among the open ones, or a row that is linked by `next_listed` among the unopened. */
void start_reading(struct openings *opening, struct track *track);
void hand_back(struct openings *opening, struct track *track);

/* inputs.c: without the lock, when the run is over. */
void free_finished_tracks(struct run *run);

/* order.c: joins the track's answered chunks for as long as they come in order. */
void track_join(struct searcher *searcher, struct track *track);

/* dispatch.c: the slot for a track's next chunk, or NULL if that may not be read now. */
struct slot *slot_to_read_on(const struct searcher *searcher, const struct track *track);

/* dispatch.c: the most urgent job for a worker, where 0 is the caller. It changes nothing, so it also tells
 * whether another worker would find work. */
struct job next_job(const struct searcher *searcher, unsigned worker_index);

#endif

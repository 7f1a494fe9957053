/* The state of one search while it runs. The run lives on the stack of the thread that called the searcher,
 * and follows each input with a track. The searcher's lock guards both, but for what a job has marked as its
 * own. */
#ifndef SCHEDULE_RUN_H
#define SCHEDULE_RUN_H

#include "search/schedule/slots.h"

/* An input on its way from the consumer's `next` or `member` to its `finish`. */
struct track {
    uint64_t number;
    struct track *archive;     /* that it is a member of, or NULL */
    struct track *next;        /* in the order of the inputs */
    struct track *previous;    /* the same, unless it is the first */
    struct track *next_listed; /* among the unopened or the open tracks, or those that a job is opening */
    bool done;                 /* only `finish` is left */

    /* Reading. */
    struct reader reader;
    bool counts_descriptor; /* among the run's */
    bool is_unpacking;      /* a job is taking its members */

    /* Its chunks in flight. */
    struct slot *first, *last;
    struct slot *unframed; /* in a search by records: the first of them that is not framed */
    struct slot *unjoined; /* the first of them that is not joined to its end */
    bool joined_last;
    bool delivering;
    bool dropping;  /* the course is closed */
    size_t backlog; /* that it counts for in the run */

    struct course course; /* its input is `own_input`, or the one given to searcher_run_one */

    /* If it is a small file. */
    struct part packed;
    const struct bundled *bundled; /* while its pack is on its way */
    bool goes_alone;               /* a bundle has given it back */

    struct input own_input;
};

/* The inputs that are listed and not finished. */
struct lineup {
    struct track *front, *back;
    uint64_t listed_count;
    size_t unfinished_count;
    bool listing, listed_all, finishing;

    struct track *finished; /* these two are kept for reuse, and linked by `next` */
    struct track *spares;   /* the job of listing has them to itself */
};

/* What the jobs of opening keep. */
struct openings {
    struct track *unopened, *last_unopened;
    size_t unopened_count;
    struct track *open;    /* in order */
    unsigned open_members; /* among those */

    unsigned at_once; /* how many tracks the next job takes */
    unsigned jobs;    /* that are opening files now */
    double seconds;   /* that the last of them took for each file */
    bool is_bundling; /* whether it made a bundle */
    unsigned descriptors, most_descriptors;
    uint64_t count, bytes; /* of the files opened so far */
};

struct run {
    struct step_context steps; /* its `stopping` may be read and set without the lock; then no job starts */
    struct reader_options reading;
    struct failure failure;
    unsigned busy;         /* workers in a job */
    uint64_t bytes_before; /* that the CPU searched in earlier runs */

    struct lineup inputs;
    struct openings opening;

    struct slot_queue unsearched; /* read or framed by a worker that has gone on to another */
    struct slot_queue submitted;  /* to a GPU */
    struct slot_queue unprepared; /* joined, and worth preparing */
    size_t prepared_bytes;        /* that wait to be delivered */
    size_t framed_bytes;          /* in records that are too long for a lane */
    size_t backlog;               /* that the consumer holds for inputs that are not in front */
    atomic_size_t member_bytes;   /* of the members of archives that are held in memory */
};

/* Whether one track comes before another in the line. */
static inline bool track_precedes(const struct track *one, const struct track *other) {
    if (one->archive == other->archive)
        return one->number < other->number;
    if (one->course.input->depth > other->course.input->depth)
        return one->archive == other || track_precedes(one->archive, other);
    return other->archive != one && track_precedes(one, other->archive);
}

/* The track before which every input is finished, or NULL. */
static inline struct track *track_in_front(const struct run *run) {
    return run->inputs.finishing ? NULL : run->inputs.front;
}

/* After the consumer has had pieces of the track. */
static inline void track_count_backlog(struct run *run, struct track *track) {
    run->backlog += track->course.input->backlog - track->backlog;
    track->backlog = track->course.input->backlog;
}

#endif

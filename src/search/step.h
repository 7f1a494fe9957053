/* The step from a chunk to its result: the one way that every chunk takes, whoever has read it and whichever
 * engine searches it. Start reading at step_run, in step.c.
 *
 * The step never takes the searcher's lock, and knows of no thread. A caller with one chunk at hand runs it
 * to its end. The scheduler has many, so it stops each before a stage that has to wait, for a GPU or for an
 * earlier chunk, and goes on with it later, perhaps on another thread. */
#ifndef SEARCH_STEP_H
#define SEARCH_STEP_H

#include "search/confirming.h"
#include "search/matcher.h"
#include "search/record_step.h"
#include "search/sums.h"

enum stage {
    /* Only in a search by records. */
    STAGE_CUT,   /* the chunk's last whole record is found */
    STAGE_FRAME, /* it takes over the record that is open, and hands the next on. In order. */
    STAGE_VIEW,  /* its records become the text that is searched */

    STAGE_SUBMIT,  /* the chunk goes to an engine */
    STAGE_COLLECT, /* its answer is waited for, and what needs no order is done with it */
    STAGE_JOIN, /* the answer becomes a piece. In order: after the input's earlier chunks have been joined. */
    STAGE_PREPARE, /* the consumer does what needs no order, such as formatting */
    STAGE_DELIVER, /* the consumer gets the piece. In order too. */
    STAGE_DONE
};

/* What all steps of one search have in common. It lives as long as the search. */
struct step_context {
    const struct search *search;
    const manygrep_list *list;
    struct sums *sums; /* for OUTPUT_TALLIES; NULL where only one thread adds them */

    atomic_bool stopping;        /* nothing more is submitted or delivered */
    const struct input *stopper; /* whose piece the consumer has answered with STOP_SEARCH */
};

/* An input's pieces, as the stages that go in order know them. Starts as zeros but for what
 * `course_begin` sets, and lives until the input is finished. */
struct course {
    struct input *input;
    uint64_t first_resume;
    struct framer framer;   /* STAGE_FRAME's */
    struct seam seam;       /* STAGE_JOIN's */
    bool closed;            /* STAGE_DELIVER's: the input has ended, or the consumer wants no more of it */
    struct failure failure; /* why it could not be opened or read to its end */
};

static inline void course_begin(struct course *course, struct input *input) {
    input->file_start = -1;
    course->input = input;
    course->first_resume = input->resume;
    course->seam = (struct seam){.resume = input->resume};
    course->closed = false;
    course->failure.status = MANYGREP_OK;
}

static inline void course_end(struct course *course) {
    buffer_free(&course->framer.open);
}

/* What a chunk holds of one input. A pack has a part for each of its files, and any other chunk has one. */
struct part {
    struct course *course;
    bool in_front; /* as in a piece; the caller keeps it true to the facts before each stage that needs it */

    /* In a pack. */
    struct part *next;
    uint32_t start, end;   /* in the pack's text */
    bool terminator_added; /* as its last byte */

    /* From STAGE_JOIN on, for the present answer. */
    struct piece piece; /* of size 0 if the answer covers none of the part */
    uint64_t resume;    /* after that piece */
    bool ends_input;
};

/* One chunk on its way. One thread at a time has it. */
struct step {
    struct step_context *context;
    struct matcher matcher;
    struct filling filling; /* the chunk, as a reader has made it */
    struct part *parts;
    bool is_pack;
    bool prepares; /* whether STAGE_PREPARE is worth doing for the present answer */

    enum stage stage; /* the next */
    unsigned round;   /* how many answers were too short for the chunk */
    struct answer answer;
    bool is_answered_whole; /* if not, the step goes round again after STAGE_DELIVER, and the input's next
                               chunk cannot be joined until it is done */
    uint32_t covered;       /* bytes of the input that the answer is about */
    uint32_t results;       /* of the answer's capacity that it took */
    uint32_t doubtful;      /* see seam_choose_ahead */
    struct buffer prepared; /* the consumer's, from STAGE_PREPARE to STAGE_DELIVER */

    /* From STAGE_VIEW on, the filling's chunk is the part of the view, or of the whole lines, that the engine
     * is asked about. */
    struct record_step records;
    struct confirming confirming;
};

/* Makes a step ready for a new chunk. The caller then has a reader fill it. */
static inline void step_begin(struct step *step, struct step_context *context, struct part *parts,
                              bool is_pack) {
    step->context = context;
    step->parts = parts;
    step->is_pack = is_pack;
    step->prepares = false;
    step->stage = context->search->records && !is_pack ? STAGE_CUT : STAGE_SUBMIT;
    step->round = 0;
}

static inline void step_free(struct step *step) {
    buffer_free(&step->prepared);
    record_step_free(&step->records);
    confirming_free(&step->confirming);
}

/* Runs the stages until the next would be `until`. A failure, or a search that is stopping, makes the step
 * done early. */
manygrep_status step_run(struct step *step, enum stage until, struct effort *effort);

#endif

/* What a chunk goes through in a search by records, beside what it always does. Its records are projected
 * into a view, and the engine is asked about that, in as many parts as its lane needs. The answers are
 * gathered until they cover whole records, and are then turned from strings back into records.
 *
 * So a consumer gets pieces of the input as usual. Each holds whole records, and each record counts as one
 * line. */
#ifndef SEARCH_RECORD_STEP_H
#define SEARCH_RECORD_STEP_H

#include "search/framer.h"
#include "search/seam.h"

/* Starts as all zeros, and keeps its memory from one chunk to the next. */
struct record_step {
    struct framing framing;
    struct view view;
    struct tracer tracer;

    /* The records [first, end) of the view make the present piece. */
    uint32_t first, end;

    /* What the answers since `first` say. */
    struct seam seam;
    struct buffer strings; /* struct matched_string */
    struct buffer matches; /* manygrep_match */
    struct buffer tallies; /* struct tally, where they must wait for their turn */

    struct buffer matched; /* struct line */
    struct piece_records told;
};

/* Makes the view of a chunk that is framed. */
manygrep_status record_step_project(struct record_step *step, const struct search *search);

manygrep_status record_step_gather(struct record_step *step, unsigned outputs, const struct chunk *chunk,
                                   const struct answer *answer);

/* Whether the answers so far should become a piece. One has about `capacity` matches at most, unless they
 * are all in one record. One that must end may be empty. */
bool record_step_has_piece(struct record_step *step, size_t capacity, bool must_end);

/* Leads from the strings that matched, and from the matches, back to the input. */
manygrep_status record_step_map_back(struct record_step *step, const struct search *search);

/* In order, like seam_join. */
void record_step_join(struct record_step *step, const struct search *search, struct seam *seam,
                      struct filling *filling, struct piece *piece);

/* After a piece that left records over. Returns where in the view to go on. */
uint64_t record_step_go_on(struct record_step *step);

static inline bool record_step_is_whole(const struct record_step *step) {
    return step->end == step->view.record_count;
}

/* The input's bytes in the present piece. */
static inline uint32_t record_step_covered(const struct record_step *step) {
    const struct record *ends = step->view.records - 1;
    return ends[step->end].bytes - ends[step->first].bytes;
}

/* Frees all its memory, and leaves it usable. */
void record_step_free(struct record_step *step);

#endif

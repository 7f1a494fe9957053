/* The small parts of a step that step.c and asking.c both need. Nothing else includes this. */
#ifndef SEARCH_STEP_PARTS_H
#define SEARCH_STEP_PARTS_H

#include "search/step.h"

static inline bool owns_nothing(const struct chunk *chunk) {
    return chunk->from == chunk->to;
}

static inline const struct record_options *records_of(const struct step *step) {
    return step->context->search->records;
}

static inline bool has_view(const struct step *step) {
    return records_of(step) && records_have_view(records_of(step));
}

/* What the step's answer must tell. A mere count of lines could not be divided among the files of a pack, or
 * among records. Confirming needs one in order to name a line. */
static inline unsigned outputs_of(const struct step *step) {
    const struct search *search = step->context->search;
    const unsigned outputs = search->outputs | (search->confirms ? OUTPUT_COUNT : 0);
    return (outputs & OUTPUT_COUNT) && (step->is_pack || has_view(step)) ? outputs | OUTPUT_LINES : outputs;
}

static inline manygrep_status submit(struct step *step, struct effort *effort) {
    if (owns_nothing(&step->filling.chunk))
        return MANYGREP_OK;
    return matcher_submit(&step->matcher, &step->filling,
                          step->context->search->confirms ? OUTPUTS_TO_CONFIRM : outputs_of(step), effort);
}

/* Of the answer's capacity. */
static inline uint32_t results_taken(unsigned outputs, const struct answer *answer) {
    return LARGER(outputs & OUTPUT_ANY_RESULTS ? answer->result_count : 0,
                  outputs & OUTPUT_LINES ? answer->matched_count : 0);
}

static inline void add_tallies(const struct step_context *context, const struct tally *tallies, size_t count,
                               struct effort *effort) {
    if (context->sums)
        sums_add(context->sums, tallies, count);
    else
        tallies_add(context->list, tallies, count, context->search->tallies, NULL);
    for (size_t i = 0; i < count; i++)
        effort->matches += tallies[i].count;
}

#endif

/* How a step gets its answer in a search that has records. The engine is then asked about a view, or about
 * whole lines, or about a pack. Any of those may take it several answers, which may need confirming. step.c
 * calls these functions, and nothing else does. */
#ifndef SEARCH_ASKING_H
#define SEARCH_ASKING_H

#include "search/step.h"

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
    const struct chunk *chunk = &step->filling.chunk;
    if (chunk->from == chunk->to)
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

/* Sets the first chunk to ask about, once the records are framed. */
manygrep_status asking_begin(struct step *step, struct effort *effort);

/* STAGE_COLLECT. */
manygrep_status asking_collect(struct step *step, struct effort *effort);

/* Sets the chunk for the next round. */
void asking_go_on(struct step *step);

/* What the chunk is a part of. Only its text, size, offset and `is_view` are set. */
struct hits asking_whole_text(const struct step *step);

#endif

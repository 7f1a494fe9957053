/* Where a query's keys need confirming, an engine is asked for all their hits. This stage then makes its
 * answer into the one that the search has asked for, as if the engine had matched the entries themselves. */
#ifndef SEARCH_CONFIRMING_H
#define SEARCH_CONFIRMING_H

#include "engine/request.h"
#include "query/query.h"

/* Starts as all zeros, and holds the results of the last answer. */
struct confirming {
    struct buffer matches, tallies;
};

/* What to ask an engine for, in order to give these outputs. */
static inline unsigned outputs_to_confirm(unsigned outputs) {
    return OUTPUT_ALL | (outputs & OUTPUT_ANY_LINES ? OUTPUT_LINES : 0);
}

/* `lines` has the whole lines that the chunk lies in, and no hits. Tallies are then for the query's entries.
 */
manygrep_status confirm_answer(struct confirming *confirming, const struct query *query, unsigned outputs,
                               struct hits lines, const struct chunk *chunk, struct answer *answer);

static inline void confirming_free(struct confirming *confirming) {
    buffer_free(&confirming->matches);
    buffer_free(&confirming->tallies);
}

#endif

/* Where a query's keys need confirming, an engine is asked for all their hits. Its answers are gathered until
 * they cover whole lines. This stage then makes of them the one answer that the search has asked for, as if
 * the engine had matched the entries themselves. */
#ifndef SEARCH_CONFIRMING_H
#define SEARCH_CONFIRMING_H

#include "engine/request.h"
#include "query/confirm.h"

enum {
    OUTPUTS_TO_CONFIRM = OUTPUT_ALL | OUTPUT_COUNT /* what an engine is asked for */
};

/* Starts as all zeros, and holds the results of the last answer. */
struct confirming {
    struct buffer hits; /* manygrep_match */
    uint64_t first_nul; /* its offset, or UNLIMITED */
    struct confirmed confirmed;
    struct buffer lines, tallies;
};

static inline void confirming_begin(struct confirming *confirming) {
    confirming->hits.size = 0;
    confirming->first_nul = UNLIMITED;
}

manygrep_status confirming_gather(struct confirming *confirming, const struct chunk *chunk,
                                  const struct answer *answer);

/* Takes the last answer that was gathered, which has ended a line, and the first chunk. It makes them the
 * answer about all the whole lines, and a chunk that holds those. `text` has only its text, size, offset and
 * `is_view`. Tallies are then for the query's entries.
 *
 * After a failure in `confirming->confirmed` the answer ends before that line, and so may cover nothing. */
manygrep_status confirm_answer(struct confirming *confirming, const struct query *query, unsigned outputs,
                               struct hits text, uint64_t answered, struct chunk *chunk,
                               struct answer *answer);

void confirming_free(struct confirming *confirming);

#endif

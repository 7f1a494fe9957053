/* From answers to pieces. An engine knows one chunk, and the seam adds what came before it in the input. This
 * is the only work on an answer that must be done in order, so it takes a few steps, however many results
 * there are. */
#ifndef SEARCH_SEAM_H
#define SEARCH_SEAM_H

#include "search/search.h"

/* What the pieces so far mean for the next one. Starts as zeros, but for the input's `resume`. */
struct seam {
    uint64_t offset;
    uint64_t lines;
    uint64_t resume;
    bool line_open; /* only where the text is on the host, as that of an input's last chunk always is */
    bool line_matched;
};

/* The part of the choice of leftmost-longest matches that needs no order. No earlier match reaches
 * `safe_offset`, so from the first match past it that nothing overlaps, the choice is final. Returns
 * how many matches before that one are still in doubt. */
uint32_t seam_choose_ahead(struct answer *answer, uint64_t safe_offset);

/* Makes the next piece of an input from an answer, whose first `doubtful` matches are still to be chosen
 * from. It leaves `in_front`, `terminator_added` and `prepared` to the caller. */
void seam_join(struct seam *seam, unsigned outputs, const struct chunk *chunk, const struct answer *answer,
               uint32_t doubtful, struct piece *piece);

/* Makes a piece of one terminator, to end the open line of an input that broke off. */
void seam_end_line(struct seam *seam, const struct search *search, struct piece *piece);

#endif

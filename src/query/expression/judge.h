/* PCRE2 is the judge of every match. It is given one program, one line, and the starts in that line which a
 * filter could not rule out, and finds the first match among those. */
#ifndef EXPRESSION_JUDGE_H
#define EXPRESSION_JUDGE_H

#include "query/expression/program.h"
#include "record/map.h"

/* A line to be searched, without its terminator. */
struct subject {
    const uint8_t *bytes;
    uint32_t size;
    bool is_wide; /* UTF-8 counts, and it has bytes beyond ASCII */

    /* If some of them are invalid, and so match nothing: the stretches between those, of which some may be
     * empty. */
    const struct stretch *fragments;
    size_t fragment_count;
};

/* What one thread needs in order to search. */
struct judge;

manygrep_status judge_create(struct judge **judge);
void judge_free(struct judge *judge); /* takes NULL */

struct attempt {
    /* The starts to try, which may lie inside characters. Where those turn out to be costly, all later ones
     * are tried with them, and `last` becomes the end of the line. */
    uint32_t first, last;
    bool wants_longest; /* of the matches at the first start that has any, if the syntax says so */
    bool is_found;
    struct stretch match;
};

/* MANYGREP_ERROR_LIMIT means that PCRE2 has given up, and its message says why. */
manygrep_status judge_find(struct judge *judge, struct program *program, struct expression_text text,
                           const struct subject *subject, struct attempt *attempt);

#endif

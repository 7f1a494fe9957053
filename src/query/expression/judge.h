/* PCRE2 is the judge of every match. An expression is compiled to machine code when it is first needed, since
 * most of a long list never are. The library itself is loaded when the first expression is checked. */
#ifndef EXPRESSION_JUDGE_H
#define EXPRESSION_JUDGE_H

#include "query/expression/posix.h"
#include "record/map.h"

#include <stdatomic.h>

/* Before anything else here. */
manygrep_status judge_load(void);

/* Whether -P makes \w and its kin reach beyond ASCII. As in grep, that depends on the version of PCRE2. */
bool perl_has_wide_classes(void);

/* An expression as the judge knows it. Starts as all zeros. Any number of threads may search with it. */
struct program {
    _Atomic(struct codes *) codes[2][2]; /* by `is_wide` and `for_dfa` */
    uint32_t widest_choice;              /* these two as in translation_options */
    uint16_t part_count;
    bool has_wide_form : 1, has_back_references : 1, first_is_longest : 1;
    atomic_uchar retreats; /* how often backtracking has given up */
};

/* Fails with the cause if the expression is bad. It sets `pattern` to the narrow one, undivided. */
manygrep_status program_check(struct program *program, struct expression_text text, struct buffer *pattern,
                              uint32_t *stray_escape);
void program_free(struct program *program);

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

/* A program is an expression as PCRE2 runs it. It is compiled to machine code when it is first needed, since
 * most of a long list never are. The library itself is loaded only when a query has expressions. */
#ifndef EXPRESSION_PROGRAM_H
#define EXPRESSION_PROGRAM_H

#include "query/expression/posix.h"

#include <stdatomic.h>

/* Before anything else here, or in judge.h. */
manygrep_status load_pcre2(void);

/* Whether -P makes \w and its kin reach beyond ASCII. As in grep, that depends on the version of PCRE2. */
bool perl_has_wide_classes(void);

/* Starts as all zeros. Any number of threads may search with it. */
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

#endif

/* grep's basic and extended expressions, with GNU's additions, are translated into patterns for PCRE2. A
 * translation matches the same stretches of a line. Which of them it finds first is another matter, and
 * judge.c sees to it that the longest wins. An expression for -P passes through here too, to get its -w. */
#ifndef EXPRESSION_POSIX_H
#define EXPRESSION_POSIX_H

#include "query/expression/dialect.h"

/* What a translation asks the judge. A callout lets the match go on if the answer is yes. */
enum callout {
    CALLOUT_END = 1,           /* Will this end do? */
    CALLOUT_LETTER_BEFORE = 2, /* Is there an invalid byte before the subject that counts as a letter? */
    CALLOUT_LETTER_AFTER = 3,
    CALLOUT_SWEEP = 4 /* Are all starts to be tried at once? */
};

struct translation_options {
    bool is_wide; /* for lines with characters beyond ASCII; the other pattern is smaller and faster */
    bool for_dfa; /* PCRE2's other matcher, which keeps a state for each count of an X+ */

    /* A pattern that is too large is divided into several, which each have some branches of its widest
     * choice. `widest_choice` is as an earlier translation has given it. */
    unsigned part, part_count;
    size_t widest_choice;
};

/* What a translation has shown. */
struct translation {
    bool has_wide_form;       /* `is_wide` makes a difference */
    bool has_back_references; /* its pattern then ends with a callout */
    bool first_is_longest;    /* surely, among the matches that start at one place */
    uint32_t stray_escape;    /* the first letter after a \ that means only itself, or 0 */
    size_t widest_choice,
        branch_count; /* of those that are not repeated: where it starts, and how wide it is */
};

/* Sets `pattern`, which is for PCRE2_DOTALL and PCRE2_DOLLAR_ENDONLY, and has the dialect's case and -w in
 * it. An expression for -P only gets -w. `facts` may be NULL. */
manygrep_status translate_expression(struct expression_text text, struct translation_options options,
                                     struct buffer *pattern, struct translation *facts);

#endif

/* One line under trial. It is told the spots where a filter has passed, in order, and each becomes a window
 * of starts for PCRE2 to try. An expression's windows never overlap, so no start is tried twice, and a long
 * line costs no more than as many short ones.
 *
 * If it only matters whether the line matches, each window is tried at once. Otherwise they are kept, and the
 * matches are worked out at the end of the line. */
#ifndef EXPRESSION_LINE_H
#define EXPRESSION_LINE_H

#include "query/expression/expressions.h"

enum {
    MOST_WINNERS = 256
};

/* One thread's state. Starts as all zeros, and keeps its memory from one line to the next. */
struct line_trial {
    const struct query *query;
    enum wanted_matches wanted;
    struct judge *judge;
    uint64_t call_count;

    const uint8_t *bytes;
    uint32_t size;
    bool is_matched;
    struct failure failure; /* of PCRE2, on the first expression that it has given up on */
    uint32_t failed_entry, last_entry;

    /* Where lines match often, most are decided by a few expressions. A winner is one that matched when it
     * was last tried. This table has their entries from 1, and changes only between lines. */
    uint32_t winners[MOST_WINNERS];
    bool follows_match; /* the last line was decided by one */

    /* The line as PCRE2 gets it. It is made when that is first asked. */
    bool has_subject, knows_width;
    struct subject subject;
    struct buffer fragments;

    /* The expressions whose filters have passed. */
    struct buffer candidates, windows;
    struct buffer slots;  /* a hash table of them */
    struct buffer offers; /* a heap */
};

static inline bool is_winner(const struct line_trial *trial, uint32_t entry) {
    return trial->winners[entry % MOST_WINNERS] == entry + 1;
}

void line_trial_begin(struct line_trial *trial, const uint8_t *bytes, uint32_t size);

/* An expression's literal or run may start anywhere in [first, last]. An expression's spots come in the order
 * of `first`, but those that have come may come again. */
manygrep_status line_take_spot(struct line_trial *trial, uint32_t entry, uint32_t first, uint32_t last);

/* The same for a hit of a key that has a lead. That is tried first, since that is quicker, and often enough.
 */
manygrep_status line_take_hit(struct line_trial *trial, const struct owner *owner, uint32_t at);

/* Appends the matches, if they are wanted, with offsets from the line's start. MANYGREP_ERROR_LIMIT means
 * that the trial has its `failure`. */
manygrep_status line_trial_end(struct line_trial *trial, struct buffer *matches);

void line_trial_free(struct line_trial *trial);

#endif

/* Confirming makes matches of the hits of a query's keys. It takes whole lines, since a match may lie far
 * from its hit, and some have no hit at all. */
#ifndef QUERY_CONFIRM_H
#define QUERY_CONFIRM_H

#include "base/lines.h"
#include "query/query.h"

enum wanted_matches {
    WANTS_NO_MATCHES,   /* only which lines have one */
    WANTS_BEST_MATCHES, /* those of -o, perhaps with more that overlap them; of equal ones the best entry's */
    WANTS_ALL_MATCHES   /* those of every entry */
};

/* The whole lines [from, to) of a text, with all hits in them, by offset and then length. */
struct hits {
    const uint8_t *text;
    size_t size;
    uint64_t offset; /* of the text, as the hits count */
    size_t from, to;
    enum line_ends line_ends;
    bool is_view; /* so it spells NULs as record/characters.h says */
    const manygrep_match *each;
    size_t count;
    enum wanted_matches wanted;
};

/* Starts as all zeros, and keeps its memory from one use to the next. One thread at a time has it. */
struct confirmed {
    struct buffer matches;   /* manygrep_match, with entries, in the order of the hits */
    struct buffer line_ends; /* size_t: where the terminator of each line with a match is in the text */
    size_t to;               /* short of the hits' own if the line there could not be judged */
    struct failure failure;  /* why not, in words that follow "line 7" */
    struct expression_scratch *scratch;
};

manygrep_status query_confirm(const struct query *query, const struct hits *hits,
                              struct confirmed *confirmed);
void confirmed_free(struct confirmed *confirmed);

#endif

/* What an engine is asked about a chunk, and the results that it answers with. */
#ifndef ENGINE_REQUEST_H
#define ENGINE_REQUEST_H

#include "base/chunk.h"
#include "list/text.h"
#include "manygrep.h"

#define NOWHERE UINT32_MAX

enum output {
    OUTPUT_COUNT = 1,   /* how many lines there are and how many hold a match; the first NUL */
    OUTPUT_LINES = 2,   /* the same, and which lines those are */
    OUTPUT_ALL = 4,     /* every occurrence, by offset and then length */
    OUTPUT_LONGEST = 8, /* the longest occurrence at each start */
    OUTPUT_TALLIES = 16 /* occurrences per entry; goes with neither kind of matches */
};

enum {
    OUTPUT_ANY_LINES = OUTPUT_COUNT | OUTPUT_LINES,
    OUTPUT_ANY_MATCHES = OUTPUT_ALL | OUTPUT_LONGEST,
    OUTPUT_ANY_RESULTS = OUTPUT_ANY_MATCHES | OUTPUT_TALLIES
};

/* A line that holds a match. */
struct line {
    uint32_t end;   /* the position of its terminator, counted from `from` */
    uint32_t index; /* terminators between `from` and that one */
};

PORTABLE struct text chunk_text(const struct chunk *chunk) {
    struct text text = {chunk->bytes,
                        chunk->size,
                        {usual_terminator(chunk->line_ends), other_terminator(chunk->line_ends)},
                        chunk->line_ends != LINES_NONE};
    return text;
}

/* How often something occurred. The lowest subjects are the automaton's findings, each standing for its entry
 * and all the shorter ones that it starts with, so that nested entries cost one count. The entries follow. */
struct tally {
    uint32_t subject;
    uint32_t count;
};

/* An engine counts this many of the lowest subjects in an array, and returns a tally for each occurrence of
 * the others. More would cost memory in every lane. */
enum {
    COUNTED_SUBJECTS = MOST_FINDINGS
};

/* The results for the positions [from, to) of a chunk. The arrays belong to the lane until its next
 * request, and the caller may change them. */
struct answer {
    /* Past `from`, but short of the chunk's `to` if the results of the whole did not fit. The caller then
     * asks again from here. */
    uint32_t to;

    /* OUTPUT_ANY_LINES. A line is judged by the matches that start in this range alone. */
    uint32_t line_count;     /* terminators */
    uint32_t matched_count;  /* lines that they end and that hold a match */
    uint32_t first_nul;      /* counted from `from`, or NOWHERE */
    bool first_line_matched; /* the first of those lines is among the matched ones */
    bool open_line_matched;  /* a match starts after the last terminator */
    struct line *matched;    /* OUTPUT_LINES. matched[-1] is free for the caller's use. */

    manygrep_match *matches; /* OUTPUT_ANY_MATCHES, with offsets in the text */
    struct tally *tallies;   /* OUTPUT_TALLIES, in no order; a subject may come more than once */
    uint32_t result_count;   /* of the one or the other */
};

#endif

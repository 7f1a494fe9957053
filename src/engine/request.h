/* What an engine is asked about a chunk, and the results that it answers with. */
#ifndef ENGINE_REQUEST_H
#define ENGINE_REQUEST_H

#include "list/text.h"
#include "manygrep.h"

#define NOWHERE UINT32_MAX

enum {
    LOOK_BEHIND = 4 /* one character, or a BOM and the terminator before it */
};

/* Bytes that a chunk must see after the ones it owns: a match, and the character that follows it. */
PORTABLE size_t look_ahead(uint32_t longest_match) {
    return (size_t)longest_match + UTF8_LONGEST;
}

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

/* The terminators of lines. No match holds one. */
enum line_ends {
    LINES_NONE, /* a match may hold any byte; whole-line matching goes by LF */
    LINES_LF,
    LINES_NUL,
    LINES_LF_OR_NUL
};

/* The byte that ends a line which lacks a terminator. */
PORTABLE uint8_t usual_terminator(enum line_ends ends) {
    return ends == LINES_NUL ? '\0' : '\n';
}

/* The same again where there is only one. */
PORTABLE uint8_t other_terminator(enum line_ends ends) {
    return ends == LINES_LF_OR_NUL ? '\0' : usual_terminator(ends);
}

PORTABLE bool is_line_end(uint8_t byte, enum line_ends ends) {
    return byte == usual_terminator(ends) || byte == other_terminator(ends);
}

/* A chunk owns the matches that start in [from, to), which is not empty. It holds LOOK_BEHIND bytes before
 * them and the look-ahead after them, except where the text, or a line that `line_ends` ends, starts or
 * ends sooner. An engine reads nothing outside it. */
struct chunk {
    const uint8_t *bytes;
    uint32_t size; /* at most 1 GiB */
    uint32_t from, to;
    enum line_ends line_ends;
    uint64_t offset; /* of bytes[0] in the text */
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

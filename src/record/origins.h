/* The way back from a match in a view to the record's own bytes. A view keeps nothing for that. Instead a
 * record that holds a match is parsed again, and each of its strings that holds one is decoded and normalised
 * again, this time with a map. */
#ifndef RECORD_ORIGINS_H
#define RECORD_ORIGINS_H

#include "record/view.h"

/* How a string is written in its record. */
enum spelling_kind {
    SPELT_AS_LINE, /* it is the whole line, and no field */
    SPELT_AS_JSON_STRING,
    SPELT_AS_BARE_JSON, /* a number, true, false or null */
    SPELT_AS_SEQUENCE
};

/* Where a match lies. Stretches count from the start of the framed text. */
struct origin {
    enum spelling_kind spelling;
    struct stretch value; /* the whole string, without any quotes */
    struct stretch id;    /* of a sequence */
    uint32_t position;    /* in the decoded string */
    uint32_t line;        /* lines before the match in the framed text */
    size_t field_start;   /* of the field's name among the tracer's `fields` */
    size_t field_size;
};

/* A string of a view that holds a match. */
struct matched_string {
    uint64_t end; /* the position of its NUL */
    uint32_t index;
};

/* Starts as all zeros, and keeps its memory from one use to the next. */
struct tracer {
    struct buffer origins; /* struct origin, one for each match */
    struct buffer fields;

    struct buffer walked, decoded, normalized;
    struct map decoding, normalizing;
};

/* Matches in a view, in order, with the strings that hold them. */
struct view_matches {
    manygrep_match *matches;
    size_t count;
    const struct matched_string *strings;
};

/* Changes each match from its place in the view to its place in the framed text, and sets the origins. */
manygrep_status trace_matches(struct tracer *tracer, const struct record_options *options, struct framed text,
                              const struct view *view, struct view_matches found);

void tracer_free(struct tracer *tracer);

/* Appends the characters that a match stands for, given its bytes in the record. */
manygrep_status decode_match(enum spelling_kind spelling, const uint8_t *bytes, size_t size,
                             struct buffer *out);

#endif

/* The engines tell which lines hold a match. Selection is what grep makes of that: it takes those lines or
 * the others, counts them up to a limit, stops showing text once an input turns out binary, and knows when no
 * more of an input is needed.
 *
 * A consumer keeps a `struct selection` for each input and hands it the pieces in order. The text that may be
 * shown comes back through a callback, where selection_runs.h finds the lines in it. */
#ifndef SEARCH_SELECTION_H
#define SEARCH_SELECTION_H

#include "search/search.h"

/* What a NUL does to an input whose lines end with LF. */
enum binary_files {
    BINARY_WITHHELD, /* it ends a line, and no text is shown from there on */
    BINARY_AS_TEXT,  /* nothing */
    BINARY_SKIPPED   /* the input ends before it */
};

/* The answer of one who has been given text to show. */
enum showing {
    SHOWN,
    SHOWN_OWING_CONTEXT, /* it needs more text, even if no more lines may be selected */
    NOT_SHOWN            /* it has failed, and the input is given up */
};

struct selection_options {
    bool invert; /* the lines without a match are selected */
    uint8_t terminator;
    enum binary_files binary_files;
    uint64_t max_count; /* of an input's selected lines, or UNLIMITED */
    bool one_enough;    /* all that matters is whether an input has a selected line */

    /* Shows up to `quota` selected lines of `text`, which is a piece or its part before a NUL. NULL where
     * lines are only counted. */
    enum showing (*show)(void *context, struct input *input, const struct piece *text, uint64_t quota);
    void *context;
};

static inline enum line_ends line_ends_for(uint8_t terminator, enum binary_files binary_files) {
    if (terminator == '\0')
        return LINES_NUL;
    return binary_files == BINARY_AS_TEXT ? LINES_LF : LINES_LF_OR_NUL;
}

/* These two are what the search must be asked for. */
enum line_ends selection_line_ends(const struct selection_options *options);
unsigned selection_outputs(const struct selection_options *options);

/* Whether a NUL changes more than where lines end. */
bool selection_heeds_nul(const struct selection_options *options);

/* Whether none of an input is wanted, since it is binary from its start. It may then have had no piece. */
bool selection_skips_whole(const struct selection_options *options, const struct input *input);

/* Whether this piece by itself tells that not all of it will be shown. For any thread, and in any order. */
bool selection_sees_binary(const struct selection_options *options, const struct input *input,
                           const struct piece *piece);

/* What has been selected of one input. Starts as all zeros. */
struct selection {
    uint64_t count;
    uint64_t end;  /* the offset after the line that reached `max_count`, unless one is enough */
    bool binary;   /* a NUL that matters has been met */
    bool withheld; /* a line was selected after it, and so not shown */
    bool done;     /* no more of the input is needed */
};

/* Takes the input's next piece. The verdict is SKIP_INPUT once the selection is done. */
enum verdict selection_take(struct selection *selection, const struct selection_options *options,
                            struct input *input, const struct piece *piece);

static inline uint32_t selected_count(const struct piece *piece, bool invert) {
    return invert ? piece->line_count - piece->matched_count : piece->matched_count;
}

#endif

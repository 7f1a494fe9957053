/* A reader cuts chunks anywhere, but a search by records needs whole ones. So each chunk hands the bytes
 * after its last whole record on to the next, which puts them before its own.
 *
 *     lane    | room for the view ...     | handed on | whole records ...       | to hand on | slack |
 *                                                     '---- the chunk as it was read --------'
 *
 * Finding the last whole record needs no order. Handing on does, but is only a short copy. */
#ifndef SEARCH_FRAMER_H
#define SEARCH_FRAMER_H

#include "input/reader.h"
#include "record/view.h"

/* What an input's chunks have handed on. Starts as all zeros. */
struct framer {
    struct buffer open; /* the start of a record that has not ended */
    uint64_t offset;    /* of that start in the input */
    bool is_over;
};

/* One chunk's part in this. Starts as all zeros, and keeps its memory from one chunk to the next. */
struct framing {
    struct view_room lane;
    const uint8_t *owned; /* the chunk's bytes, in the lane */
    size_t owned_size, whole_size;

    /* From framing_take_turn on. */
    struct framed text;
    uint64_t offset;       /* of that in the input */
    struct view_room room; /* what it leaves of the lane */
    bool is_too_long;      /* the record after it is */
    struct buffer joined;  /* holds the text, if the lane cannot */
};

/* The most that a chunk should own, so that a lane for `span` bytes has room for the open record, and any
 * view. */
static inline size_t framing_span(const struct record_options *options, size_t span) {
    return span > 2 * HEAD_SIZE ? (records_have_view(options) ? span / 2 : span) - span / 32 : span;
}

/* Moves a lane's space to where a chunk is best read, if that may own `span` bytes. The lane has room for
 * `most_span`, and `size` bytes in all. */
void framing_begin(struct framing *framing, struct space *space, size_t size, size_t most_span, size_t span);

/* After the chunk is filled. */
void framing_cut(struct framing *framing, const struct record_options *options,
                 const struct filling *filling);

/* For an input's chunks in order. It may make the filling the last, and give it a failure. */
void framing_take_turn(struct framing *framing, struct framer *framer, const struct record_options *options,
                       struct filling *filling);

#endif

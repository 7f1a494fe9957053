/* Before a table's separator is known, its rows are split on trial. A shape is what one separator makes of
 * one row, and a sample is what it makes of the next hundred. */
#ifndef LOAD_SHAPE_H
#define LOAD_SHAPE_H

#include "load/cells.h"
#include "load/load.h"

#define REFUSE_TABLE(...) FAIL(MANYGREP_ERROR_DATA, __VA_ARGS__)

/* The separators that are guessed. On a tie the first wins: a tab is seldom part of a cell. A | often is, so
 * it needs a header that shows it. */
#define USUAL_SEPARATORS "\t,;"
#define GUESSED_SEPARATORS USUAL_SEPARATORS "|"

struct shape {
    struct row_cursor start, next;
    size_t width;
    size_t filled;       /* cells that are not blank */
    size_t filled_width; /* up to the last of those */
    size_t tight;        /* of those, the ones that follow a separator with no space between */
    size_t named;        /* cells that hold a wanted name */
    size_t column;       /* the first of those */
    bool commented;
};

/* Letter case and white space at the edges do not matter. */
bool names_are_equal(struct cell one, struct cell other);

/* Whether the cell at a place in its row, from 0, holds the name. */
bool has_name(struct cell cell, size_t place, const char *name);

/* `wanted` may be NULL. A row with a fault in its quotes has no cells, and is one line long. */
struct shape shape_of(struct row_cursor row, uint32_t separator, const struct columns *wanted);

/* The split that shows a wanted name, or else the one with the most cells. It tries the row's own separator,
 * or the `guesses` if it has none. A comment is read without its #. */
struct shape best_shape(struct row_cursor row, const char *guesses, const struct columns *wanted);

/* Comments and blank rows are left out. */
struct sample {
    uint32_t separator;
    size_t rows;
    size_t split; /* rows with several cells */
    size_t width; /* of the first of those */
    size_t even;  /* rows of that width */
    size_t tight; /* as in a shape, summed */
};

enum {
    SAMPLE_ROWS = 100
};

struct sample sample_rows(struct row_cursor cursor, uint32_t separator, size_t most_rows);

static inline bool splits_most(const struct sample *sample) {
    return 2 * sample->split > sample->rows;
}

static inline bool splits_evenly(const struct sample *sample) {
    return sample->rows > 0 && sample->even == sample->rows;
}

#endif

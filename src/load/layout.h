/* A table does not say how it is written. Its layout is what must be found out before its rows can be read:
 * the separator, the header if there is one, and which columns are meant. */
#ifndef LOAD_LAYOUT_H
#define LOAD_LAYOUT_H

#include "load/shape.h"

struct layout {
    struct row_cursor rows;        /* at the first line below the header */
    struct row_cursor header;      /* at its first name; `at` is NULL if there is no header */
    struct row_cursor zeek_fields; /* the same for a #fields line, even if columns go by number */
    size_t width;                  /* the cells of the header, or else of the first rows */
    size_t named_width;            /* the header's cells, without the blank ones at its end */
    bool is_declared;              /* the separator was not guessed */

    /* Doubts. */
    bool looks_wider;    /* the header has one cell, but one separator would split all of the first rows */
    bool looks_piped;    /* | would split the first rows better */
    bool header_is_late; /* the lines above it could be a table */
};

/* Columns that are given by name mean that the table has a header. `bytes` is not NULL. */
manygrep_status layout_find(const uint8_t *bytes, size_t size, const struct load_options *options,
                            struct layout *layout);

/* The places of columns in a table, from 0, in rising order and each once. */
struct places {
    size_t each[MOST_ENTRY_COLUMNS];
    size_t count;
};

/* Finds those of the `count` wanted columns that the table has, and fails if it has none. Names need a
 * header. It sets their members of `found`. */
manygrep_status layout_find_columns(const struct layout *layout, const struct column *wanted, size_t count,
                                    struct places *places, bool *found);

#endif

/* A table does not say how it is written. Its layout is what must be found out before its rows can be read:
 * the separator, the header if there is one, and which columns are meant. */
#ifndef LOAD_LAYOUT_H
#define LOAD_LAYOUT_H

#include "load/cells.h"
#include "load/load.h"

#define REFUSE_TABLE(...) FAIL(MANYGREP_ERROR_DATA, __VA_ARGS__)

struct layout {
    struct cursor rows;   /* at the first line below the header */
    struct cursor header; /* at its first name; `at` is NULL if there is no header */
    size_t width;         /* the cells of the header, or else of the first rows */
    size_t named_width;   /* the header's cells, without the blank ones at its end */
    bool looks_wider;     /* the header has one cell, but one separator would split all of the first rows */
    size_t entry_column;  /* from 0 */
};

/* A column that is given by name means that the table has a header. `bytes` is not NULL. */
manygrep_status layout_find(const uint8_t *bytes, size_t size, struct column entries, struct layout *layout);

/* The place of a column, from 0. A name needs a header. */
manygrep_status layout_find_column(const struct layout *layout, struct column column, size_t *index);

#endif

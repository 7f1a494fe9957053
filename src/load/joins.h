/* Tables that were joined with cat are one file, but a table has one layout. If the next is written alike,
 * only its header must be skipped. If it is not, its entries would be lost. This part tells where another
 * begins. */
#ifndef LOAD_JOINS_H
#define LOAD_JOINS_H

#include "load/layout.h"

enum join {
    JOIN_NONE,
    JOIN_ALIKE,           /* the line repeats the header or the sep= line */
    JOIN_UNLIKE,          /* a table that is written otherwise begins here */
    JOIN_MAYBE_HEADER,    /* the row could be data, or another header */
    JOIN_MAYBE_SEPARATOR, /* the row could be one cell, or have another separator */
};

/* What is asked about the rows of one table. */
struct joins {
    const struct layout *layout;
    const struct columns *wanted;
    uint64_t
        name_sizes[33]; /* by the low bits of a name's first byte: a bit for each size, to rule cells out */
};

void joins_start(struct joins *joins, const struct layout *layout, const struct columns *wanted);

/* For any line among the rows, before it is read: it may be a sep= line or a #fields line. */
enum join join_by_directive(const struct joins *joins, const struct row_cursor *line);

/* For a row that the table's separator has split into `width` cells, or 0 at a fault. `entry` is the cell in
 * the first column of entries. */
enum join join_by_row(const struct joins *joins, const struct row_cursor *row, size_t width,
                      struct cell entry);

#endif

/* Where columns are given by name, the table has a header: the row that holds such a name. It may lie below a
 * title or comments, and a row of data may happen to hold the name too. This part tells them apart. */
#ifndef LOAD_HEADER_H
#define LOAD_HEADER_H

#include "load/shape.h"

struct header {
    struct shape shape;
    bool is_late; /* what was taken for a title above it could be a table */
};

/* Looks from `start` on. `table` is where line 1 begins. */
manygrep_status header_find(const uint8_t *table, struct row_cursor start, const struct load_options *options,
                            struct header *header);

/* Fails with a message that lists the names which the header does have. */
manygrep_status refuse_missing(const struct row_cursor *header, const struct column *wanted, size_t count);

#endif

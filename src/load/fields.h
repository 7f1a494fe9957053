/* How a table that has been read becomes part of the fields, which load.h then lets the fronts visit. */
#ifndef LOAD_FIELDS_H
#define LOAD_FIELDS_H

#include "load/layout.h"

/* Keeps the table whose entries start at `first_entry` and whose places are the last ones added. On success
 * it has taken `bytes`. */
manygrep_status fields_keep_table(struct fields *fields, struct buffer *bytes, const struct layout *layout,
                                  size_t first_entry, const struct load_options *options);

/* Keeps the line of each entry from the first that has none up to `count`, if the options say so. */
manygrep_status fields_keep_line(struct fields *fields, const struct load_options *options, size_t count,
                                 uint64_t line);

#endif

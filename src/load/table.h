/* This part turns a CSV or TSV table in memory into entries. It knows no file and prints nothing. */
#ifndef LOAD_TABLE_H
#define LOAD_TABLE_H

#include "load/layout.h"

/* Where an entry stands in its table. */
struct cell_place {
    uint64_t row : 48; /* the offset of its start */
    uint64_t column : 15;
    uint64_t is_long : 1; /* as fields_are_long tells it */
};

/* Each of the first three gains one item for each entry. */
struct table_output {
    struct draft *entries;
    struct draft *replacements; /* used only if that column is given */
    struct buffer *places;      /* struct cell_place, or NULL if they are not wanted */
    bool *has_column;           /* set for each of the `entry_columns` that the table has */
};

/* What a user may want to hear. */
struct table_notes {
    struct split_notes entries;
    uint64_t lines[NUMBER_OF_WARNING_KINDS]; /* for warnings about rows: the first such line, from 1, or 0 */
};

/* `bytes` is not NULL. A failure's message names the line and the cure. */
manygrep_status table_read(const uint8_t *bytes, size_t size, const struct load_options *options,
                           const struct table_output *output, struct layout *layout,
                           struct table_notes *notes);

#endif

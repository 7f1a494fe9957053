/* This part turns a CSV or TSV table in memory into entries. It knows no file and prints nothing. */
#ifndef LOAD_TABLE_H
#define LOAD_TABLE_H

#include "load/layout.h"

struct table_options {
    struct column entries;
    struct column replacements; /* may be none; has a name only if `entries` has one */
    bool trim;
};

/* Each of these gains one item for each entry. */
struct table_output {
    struct draft *entries;
    struct draft *replacements; /* used only if that column is given */
    struct buffer *rows;        /* a pointer to the start of its row, or NULL if they are not wanted */
};

/* What a user may want to hear. Each is the first such line, from 1, or 0 for none. */
struct table_notes {
    struct split_notes entries;
    uint64_t broken_line;  /* an entry with a line break */
    uint64_t short_line;   /* a row that ends before the column of the entries */
    uint64_t wide_line;    /* without a header: more cells than the first rows have */
    uint64_t unsplit_line; /* the first row, if the layout `looks_wider` */
    uint64_t comment_line; /* a comment that could be a row */
    uint64_t joined_line;  /* a row whose quotes span lines that could be rows */
};

/* `bytes` is not NULL. A failure's message names the line and the cure. */
manygrep_status table_read(const uint8_t *bytes, size_t size, const struct table_options *options,
                           const struct table_output *output, struct layout *layout,
                           struct table_notes *notes);

#endif

/* What a table says about its entries: their other cells for --json, and their replacements. */
#ifndef CLI_FIELDS_H
#define CLI_FIELDS_H

#include "cli/table.h"

/* Starts as all zeros. Rows stay as they were read, and are split again only for a match. */
struct fields {
    struct buffer tables;      /* struct kept_table, in the order of the list */
    struct buffer rows;        /* for each entry of those, a pointer to its row */
    struct draft replacements; /* one for each entry, under --replace-column */
};

/* Keeps the table whose entries start at `first_entry` and whose rows are the last ones added. It takes
 * `bytes`, also on failure. */
manygrep_status fields_keep_table(struct fields *fields, struct buffer *bytes, const struct layout *layout,
                                  size_t first_entry, bool trim);

/* Puts a JSON object, which is empty for an entry that is from no table. */
void put_fields(struct buffer *out, const struct fields *fields, size_t entry);

const uint8_t *fields_replacement(const struct fields *fields, size_t entry, size_t *size);

void fields_free(struct fields *fields);

#endif

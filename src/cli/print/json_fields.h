/* Under --json, a match of an entry from a table comes with the other cells of the entry's row, as an object.
 * Its keys are made once for each table, from the names in the header. */
#ifndef CLI_PRINT_JSON_FIELDS_H
#define CLI_PRINT_JSON_FIELDS_H

#include "load/load.h"

/* Starts as all zeros. */
struct json_keys {
    struct draft keys;    /* escaped: those of a table's columns, then those of their exact bytes */
    struct buffer tables; /* struct table_keys */
};

/* Makes the keys of the first table that has none yet. `garbled_column` is the first one, from 1, whose name
 * is not UTF-8 and so cannot be kept as it is, or 0. */
manygrep_status json_keys_add_table(struct json_keys *keys, const struct fields *fields,
                                    size_t *garbled_column);

void json_keys_free(struct json_keys *keys);

/* Puts the object, which is empty for an entry that is from no table. */
void put_json_fields(struct buffer *out, const struct json_keys *keys, const struct fields *fields,
                     size_t entry);

#endif

/* Under --json, a match of an entry from a table comes with the other cells of the entry's row, as an object.
 * Its keys are made once for each table, from the names in the header. */
#ifndef CLI_PRINT_JSON_FIELDS_H
#define CLI_PRINT_JSON_FIELDS_H

#include "load/load.h"

/* Starts as all zeros. */
struct json_keys {
    struct buffer tables; /* for each table, a struct draft of its escaped keys; empty without a header */
};

/* Makes the keys of the first table that has none yet. */
manygrep_status json_keys_add_table(struct json_keys *keys, const struct fields *fields);

void json_keys_free(struct json_keys *keys);

/* Puts the object, which is empty for an entry that is from no table. */
void put_json_fields(struct buffer *out, const struct json_keys *keys, const struct fields *fields,
                     size_t entry);

#endif

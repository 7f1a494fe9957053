/* The fronts give a row's cells by key. A column's key is its name. A column with no name goes by its number,
 * and one whose name is taken has its number added, so that no key occurs twice. */
#include "load/load.h"

#include <search.h>
#include <stdio.h>
#include <stdlib.h>

/* A name may hold any bytes. */
struct key {
    size_t size;
    uint8_t bytes[];
};

static int compare_keys(const void *left, const void *right) {
    const struct key *one = left, *other = right;
    if (one->size != other->size)
        return one->size < other->size ? -1 : 1;
    return memcmp(one->bytes, other->bytes, one->size);
}

/* Takes a key, unless it is taken already. */
static manygrep_status claim(struct column_keys *keys, const struct buffer *name, bool *is_claimed) {
    struct key *key = malloc(sizeof *key + name->size);
    if (!key)
        return FAIL_MEMORY();
    key->size = name->size;
    memcpy(key->bytes, name->bytes, name->size);
    struct key **found = (struct key **)tsearch(key, &keys->taken, compare_keys);
    *is_claimed = found && *found == key;
    if (!*is_claimed)
        free(key);
    return found ? MANYGREP_OK : FAIL_MEMORY();
}

manygrep_status column_keys_choose(struct column_keys *keys, size_t column, struct buffer *name) {
    for (bool is_claimed = false;;) {
        if (name->size > 0)
            TRY(claim(keys, name, &is_claimed));
        if (is_claimed)
            return MANYGREP_OK;
        char number[sizeof "_18446744073709551615"];
        snprintf(number, sizeof number, "%s%zu", name->size > 0 ? "_" : "", column + 1);
        TRY(buffer_append(name, number, strlen(number)));
    }
}

void column_keys_free(struct column_keys *keys) {
    tdestroy(keys->taken, free);
    keys->taken = NULL;
}

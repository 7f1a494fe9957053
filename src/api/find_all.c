/* All matches of a text as one array, with a scanner that lasts for the call. */
#include "api/arguments.h"

#include <stdlib.h>

/* A text up to this size is not worth finding out how many cores there are. */
#define ONE_THREAD_TEXT (256 * KIB)

struct collection {
    manygrep_match *matches;
    size_t count, capacity;
};

/* Stops the scan only where memory runs out. */
static int collect(void *context, const manygrep_match *matches, size_t count) {
    struct collection *all = context;
    if (count > all->capacity - all->count) {
        const size_t capacity = LARGER(all->count + count, 2 * all->capacity);
        manygrep_match *grown = reallocarray(all->matches, capacity, sizeof *grown);
        if (!grown)
            return 1;
        all->matches = grown;
        all->capacity = capacity;
    }
    memcpy(all->matches + all->count, matches, count * sizeof *matches);
    all->count += count;
    return 0;
}

manygrep_status manygrep_find_all(const manygrep_list *list, const void *text, size_t size,
                                  manygrep_kind kind, manygrep_match **matches, size_t *count) {
    if (matches)
        *matches = NULL;
    if (count)
        *count = 0;
    REQUIRE(matches);
    REQUIRE(count);
    const manygrep_scanner_options options = {.struct_size = sizeof options,
                                              .threads = size <= ONE_THREAD_TEXT ? 1 : 0};
    manygrep_scanner *scanner;
    TRY(manygrep_scanner_create(list, &options, &scanner));
    struct collection all = {0};
    const manygrep_status status = manygrep_scan(scanner, text, size, kind, collect, &all);
    manygrep_scanner_free(scanner);
    if (status != MANYGREP_OK) {
        free(all.matches);
        return status == MANYGREP_STOPPED ? FAIL_MEMORY() : status;
    }
    *matches = all.matches;
    *count = all.count;
    return MANYGREP_OK;
}

void manygrep_matches_free(manygrep_match *matches) {
    free(matches);
}

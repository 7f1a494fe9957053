/* --include, --exclude and their kin decide which files and directories the walk leaves out. */
#ifndef CLI_FLAGS_FILTERS_H
#define CLI_FLAGS_FILTERS_H

#include "base/memory.h"

#include <limits.h>

enum filter_kind {
    INCLUDE_FILES,
    EXCLUDE_FILES,
    EXCLUDE_DIRECTORIES
};

/* The filters for files, or those for directories. */
struct filter_set {
    struct buffer filters; /* struct filter, in the order given */

    /* The index. */
    size_t *buckets; /* the last filter of each, from 1, or 0 */
    size_t bucket_count;
    bool has_clue_of_size[NAME_MAX + 1];
    size_t longest_clue;
};

/* Starts as all zeros. */
struct filters {
    struct filter_set files, directories;
};

manygrep_status filters_add(struct filters *filters, enum filter_kind kind, const char *glob, size_t length);

/* Adds each line of a file, or of standard input for "-", as EXCLUDE_FILES. */
manygrep_status filters_add_file(struct filters *filters, const char *path);

/* Follows the last filter that is added. */
manygrep_status filters_index(struct filters *filters);

/* What the filters say of a name, from the least welcome to the most. */
enum wish {
    EXCLUDED,
    NOT_INCLUDED, /* no glob fits it, and the first is an --include */
    WANTED
};

enum wish filters_wish(const struct filters *filters, const char *name, bool directory, bool operand);

/* The `excluded` of a walk, with a struct filters as its context. */
bool filters_exclude(const void *context, const char *name, bool directory, bool operand);

/* The same, but it does not leave a file out merely because no --include fits it. That may be an archive. */
bool filters_exclude_by_glob(const void *context, const char *name, bool directory, bool operand);

void filters_free(struct filters *filters);

#endif

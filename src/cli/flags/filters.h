/* --include, --exclude and their kin decide which files and directories the walk leaves out. */
#ifndef CLI_FLAGS_FILTERS_H
#define CLI_FLAGS_FILTERS_H

#include "base/memory.h"

enum filter_kind {
    INCLUDE_FILES,
    EXCLUDE_FILES,
    EXCLUDE_DIRECTORIES
};

/* Starts as all zeros. */
struct filters {
    struct buffer files, directories; /* struct filter, in the order given */
};

manygrep_status filters_add(struct filters *filters, enum filter_kind kind, const char *glob, size_t length);

/* Adds each line of a file, or of standard input for "-", as EXCLUDE_FILES. */
manygrep_status filters_add_file(struct filters *filters, const char *path);

/* The `excluded` of a walk, with a struct filters as its context. */
bool filters_exclude(const void *context, const char *name, bool directory, bool operand);

void filters_free(struct filters *filters);

#endif

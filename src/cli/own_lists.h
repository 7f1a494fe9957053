/* A list often lies in the tree that is searched. This part knows the list files by device and inode, so that
 * they are recognised under any path. */
#ifndef CLI_OWN_LISTS_H
#define CLI_OWN_LISTS_H

#include "input/walk.h"

/* Starts as all zeros. Both are trees for tsearch. */
struct own_lists {
    void *identities;
    void *names; /* the last parts of their paths */
};

/* "-" is standard input. `path` must outlive the lists. What is no regular file is passed over. */
manygrep_status own_lists_add(struct own_lists *lists, const char *path);

bool own_lists_hold_path(const struct own_lists *lists, const char *path);

/* The `skipped` of a walk, with a struct own_lists as its context. */
bool own_lists_hold(const void *context, const struct nested_file *file);

void own_lists_free(struct own_lists *lists);

#endif

/* A folder of lists stands for every file under it, in the order of their names. */
#ifndef LOAD_FOLDERS_H
#define LOAD_FOLDERS_H

#include "base/memory.h"

/* Fills an empty buffer with a `char *` for each file. There is at least one. Free it after a failure too. */
manygrep_status find_list_files(const char *folder, struct buffer *paths);

void list_files_free(struct buffer *paths);

#endif

/* --lists-in=DIR stands for a -f for each file under DIR. */
#ifndef CLI_LIST_FOLDERS_H
#define CLI_LIST_FOLDERS_H

#include "cli/options.h"

/* Puts the files of each folder in its place among the parts, sorted by their paths. Whatever would make the
 * list shorter than the folder is a failure. */
manygrep_status expand_list_folders(struct options *options);

#endif

/* From -e and -f to a list. */
#ifndef CLI_LIST_FILES_H
#define CLI_LIST_FILES_H

#include "cli/fields.h"
#include "cli/options.h"

/* Warns, once for each cause, of what is probably not meant. A failure's message names the file. Free the
 * fields after a failure too. */
manygrep_status load_list(const struct options *options, manygrep_list **list, struct fields *fields);

#endif

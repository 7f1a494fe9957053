/* The command's list is made of what its -e and -f give, in their order. src/load does the work. */
#ifndef CLI_LISTS_H
#define CLI_LISTS_H

#include "cli/options.h"
#include "cli/print/json_fields.h"
#include "load/loading.h"

/* Prints the warnings. A failure's message names the file. Free both results after a failure too. */
manygrep_status load_list(const struct options *options, struct loaded_list *loaded, struct json_keys *keys);

#endif

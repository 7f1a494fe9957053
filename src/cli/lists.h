/* The command's list is made of what its -e and -f give, in their order. src/load reads the files, and this
 * part puts what it has to say about them into messages. */
#ifndef CLI_LISTS_H
#define CLI_LISTS_H

#include "cli/options.h"
#include "cli/print/json_fields.h"

/* The list, with all that may be printed about its entries. Starts as all zeros. */
struct loaded_list {
    struct query query;
    struct fields fields;
    struct json_keys keys;
};

/* Prints the warnings. A failure's message names the file. Free the result after a failure too. */
manygrep_status load_list(const struct options *options, struct loaded_list *loaded);

void loaded_list_free(struct loaded_list *loaded);

#endif

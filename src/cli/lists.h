/* The command's list is made of what its -e and -f give, in their order. src/load reads the files, and this
 * part puts what it has to say about them into messages. */
#ifndef CLI_LISTS_H
#define CLI_LISTS_H

#include "cli/options.h"
#include "cli/print/json_fields.h"

/* A file of the list. */
struct list_name {
    const char *name;
    size_t first_entry;
};

/* The list, with all that may be printed about its entries. Starts as all zeros. */
struct loaded_list {
    struct query query;
    struct fields fields;
    struct json_keys keys;
    struct buffer names; /* struct list_name, in the order of the list */
};

/* Prints the warnings. A failure's message names the file. Free the result after a failure too. */
manygrep_status load_list(const struct options *options, struct loaded_list *loaded);

/* The last file that starts at or before an entry, or NULL. */
const struct list_name *list_of_entry(const struct loaded_list *loaded, size_t entry);

/* An expression for a message, after its file and line if it has those. */
struct entry_name {
    char text[256];
};

struct entry_name entry_name(const struct loaded_list *loaded, size_t entry);

void loaded_list_free(struct loaded_list *loaded);

#endif

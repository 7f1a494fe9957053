/* A loading leads from a recipe and some files to a query that can be searched for. The command and the
 * library both make their lists in this way: begin, add each file or entry in turn, and end.
 *
 * It prints nothing. Each warning goes to a listener as soon as it is known, since the next file may be a
 * pipe that takes its time. Messages call the choices by the command's flags. */
#ifndef LOAD_LOADING_H
#define LOAD_LOADING_H

#include "load/recipe.h"

/* A file of the list. */
struct list_name {
    char *name; /* or NULL */
    size_t first_entry;
};

/* The list, with all that may be told about its entries. Starts as all zeros. */
struct loaded_list {
    struct query query;
    struct fields fields;
    struct buffer names; /* struct list_name, in the order of the list */
};

/* A warning in words. It is valid during the listener's call only. */
struct remark {
    const char *code;  /* of its kind; the library's callers rely on these */
    const char *file;  /* or NULL */
    uint64_t line;     /* of that, or 0 */
    const char *place; /* what a message starts with: the file, or an entry and its place; or NULL */
    const char *text;
};

struct listener {
    void (*hear)(void *context, const struct remark *remark);
    void *context;
};

struct loading {
    /* The caller sets these, and leaves the others zero. */
    const struct recipe *recipe; /* settled; it must outlive the list */
    struct loaded_list *loaded;  /* to be freed after a failure too */
    struct listener listener;
    bool keeps_rows;    /* of tables, for fields_visit_row */
    bool keeps_sources; /* for next_source; tables need `keeps_rows` too */

    struct loader loader;
    struct {
        const char *file;
        uint64_t line;
    } first_rule; /* adblock rules get one warning for all files, which names this one */
};

/* One file: `bytes` unless they are NULL, or else `path`, or else `descriptor`. */
struct list_input {
    const char *name; /* for messages and sources; may be NULL */
    const void *bytes;
    size_t size;
    const char *path;
    int descriptor;
    bool must_decode; /* a format that is not decoded is a failure, not a warning */
};

void loading_begin(struct loading *loading);

/* A failure's message names the file. Single entries are added to `loader`, with load_entry. */
manygrep_status loading_add(struct loading *loading, const struct list_input *input);

/* Builds the query, unless `adding` has failed, and frees the loading either way. Of `uses`, only those
 * members count that no recipe has: the sample, `measures_costs` and `follows_shared_keys`. */
manygrep_status loading_end(struct loading *loading, manygrep_status adding, struct query_options uses);

/* The last file that starts at or before an entry, or NULL. */
const struct list_name *list_of_entry(const struct loaded_list *loaded, size_t entry);

/* An expression for a message, after its file and line if it has those. */
struct entry_name {
    char text[256];
};

struct entry_name entry_name(const struct loaded_list *loaded, size_t entry);

/* A line of a file that holds an entry. Starts as all zeros but for `entry`, the first of equal ones. */
struct entry_source {
    uint32_t entry; /* as which it stands there */
    const struct list_name *list;
    uint64_t line;
};

/* Moves on to the first or next source. False if there is none. */
bool next_source(const struct loaded_list *loaded, struct entry_source *source);

void loaded_list_free(struct loaded_list *loaded);

#endif

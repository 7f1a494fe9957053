/* A listing is all that the library knows of one list. The caller's handle is the list of the query's
 * entries, and the listing is attached to that. It never changes. */
#ifndef API_LISTING_H
#define API_LISTING_H

#include "load/loading.h"

struct listing {
    struct attachment attachment;
    struct recipe recipe;
    struct loaded_list loaded;
    struct buffer strings; /* copies of those that the recipe points to */
    bool keeps_sources;
    const char *specialty; /* the name of an option that makes the list other than plain, or NULL */
    size_t broken_entry;   /* the first with an LF among those that are from no file, or SIZE_MAX */
};

/* Checks the caller's options, which may be NULL, copies them to `known`, and makes a listing with their
 * recipe.
 */
manygrep_status listing_create(const manygrep_recipe *options, bool reads_files, manygrep_recipe *known,
                               struct listing **listing);

/* Once its query is built. Yields the handle. */
manygrep_list *listing_attach(struct listing *listing);

const struct listing *listing_of(const manygrep_list *list);

/* With its lists. Takes NULL. */
void listing_free(struct listing *listing);

/* Each of these refuses a list by the name of its option. `call` is what cannot be done with it. */
manygrep_status require_plain(const struct listing *listing, const char *call);
manygrep_status require_no_records(const struct listing *listing);
manygrep_status require_overlap(const struct listing *listing, const char *call);

/* For a search by lines, if the list has a `broken_entry`. The entries of files have had their warning. */
void warn_of_line_break(const struct listing *listing, manygrep_warning_callback *callback, void *context);

/* Passes on a piece's matches with entries in place of keys. Under `overlap`, each entry that has the key
 * gets a match. Returns what the callback does. */
int pass_on_matches(const struct listing *listing, const manygrep_match *matches, size_t count, bool overlap,
                    manygrep_callback *callback, void *context);

#endif

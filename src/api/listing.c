/* The way from a handle to its listing, and what a listing allows. recipe.c makes one. */
#include "api/listing.h"

#include "api/wording.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    MATCHES_AT_ONCE = 256 /* to a callback, where they must be copied */
};

/* The listing owns the list, and not the other way round. */
static void stay(struct attachment *attachment) {
    (void)attachment;
}

manygrep_list *listing_attach(struct listing *listing) {
    manygrep_list *list = listing->loaded.query.entries;
    listing->attachment = (struct attachment){list->attachments, stay};
    list->attachments = &listing->attachment;
    return list;
}

const struct listing *listing_of(const manygrep_list *list) {
    pthread_mutex_t *lock = (pthread_mutex_t *)&list->lock;
    pthread_mutex_lock(lock);
    const struct attachment *attachment = list->attachments;
    pthread_mutex_unlock(lock);
    while (attachment->release != stay)
        attachment = attachment->next;
    return (const struct listing *)attachment;
}

void listing_free(struct listing *listing) {
    if (!listing)
        return;
    loaded_list_free(&listing->loaded);
    recipe_free(&listing->recipe);
    buffer_free(&listing->strings);
    free(listing);
}

manygrep_status require_plain(const struct listing *listing, const char *call) {
    if (listing->specialty)
        return REFUSE("%s cannot be used with %s: it takes only fixed strings in plain text", call,
                      listing->specialty);
    return MANYGREP_OK;
}

manygrep_status require_no_records(const struct listing *listing) {
    if (listing->recipe.records.kind != RECORDS_LINES)
        return REFUSE(
            "a column cannot be used with `records` or `fields`: each of its rows is a field already");
    return MANYGREP_OK;
}

manygrep_status require_overlap(const struct listing *listing, const char *call) {
    if (listing->recipe.syntax != SYNTAX_FIXED)
        return REFUSE("%s cannot be used with `syntax`: expressions have only leftmost-longest matches",
                      call);
    return MANYGREP_OK;
}

void warn_of_line_break(const struct listing *listing, manygrep_warning_callback *callback, void *context) {
    if (listing->broken_entry == SIZE_MAX)
        return;
    char text[200];
    snprintf(text, sizeof text,
             "entry %zu has a line break, which a search line by line can match only under -z, in a --field, "
             "or with --normalize=space",
             listing->broken_entry);
    pass_on_warning(callback, context, &(struct remark){"line-break", .text = text});
}

int pass_on_matches(const struct listing *listing, const manygrep_match *matches, size_t count, bool overlap,
                    manygrep_callback *callback, void *context) {
    const struct query *query = &listing->loaded.query;
    if (!query->first_keys)
        return count > 0 && callback(context, matches, count) != 0;
    manygrep_match batch[MATCHES_AT_ONCE];
    size_t size = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t key = matches[i].entry;
        do {
            if (size == MATCHES_AT_ONCE && callback(context, batch, size) != 0)
                return 1;
            size %= MATCHES_AT_ONCE;
            batch[size++] =
                (manygrep_match){matches[i].offset, matches[i].length, (uint32_t)query_entry(query, key)};
        } while (overlap && query_next_owner(query, &key));
    }
    return size > 0 && callback(context, batch, size) != 0;
}

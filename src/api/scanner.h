/* A scanner: a searcher, and the one way in which the library's calls run it. */
#ifndef API_SCANNER_H
#define API_SCANNER_H

#include "api/listing.h"
#include "search/searcher.h"

#include <stdatomic.h>

struct manygrep_scanner {
    const manygrep_list *list;
    const struct listing *listing;
    struct searcher *searcher;
    bool decode;
    manygrep_progress_callback *progress;
    void *progress_context;
    unsigned forks;   /* fork_count when the scanner was made */
    atomic_bool busy; /* a call is under way */
};

/* What one call wants from a text. */
struct task {
    unsigned outputs;  /* enum output */
    uint64_t *tallies; /* OUTPUT_TALLIES */
    uint64_t *lines;   /* OUTPUT_COUNT: added to */

    manygrep_callback *callback;                                  /* OUTPUT_ALL and OUTPUT_LONGEST */
    void (*take_piece)(void *context, const struct piece *piece); /* in its place, on any thread, in order */
    void *context;

    /* For a text that is made up: turns an offset in it into one that means something to the caller. */
    uint64_t (*callers_offset)(const void *context, uint64_t offset);
};

static inline unsigned outputs_for(manygrep_kind kind) {
    return kind == MANYGREP_ALL ? OUTPUT_ALL : OUTPUT_LONGEST;
}

/* For rows that are joined into one text: what follows each, and whether a match may hold that. */
static inline uint8_t row_terminator(const struct listing *listing) {
    const struct record_options *records = &listing->recipe.records;
    return records_have_view(records) ? '\0' : usual_terminator(records->line_ends);
}

static inline bool may_cross_lines(const manygrep_scanner *scanner) {
    return !scanner->listing->specialty && scanner->list->tables.rules.holds_terminator;
}

/* Checks that the kind is known, and that the list has matches of it. */
manygrep_status check_kind_for(const manygrep_scanner *scanner, manygrep_kind kind);

/* Sets what the list needs of any search. `records` counts if that needs them, or if `wants_records`. */
void fit_to_list(struct search *search, const struct listing *listing, const struct record_options *records,
                 bool wants_records);

/* Takes the scanner for one call. Fails for NULL, for one in use, and for one from before a fork. */
manygrep_status scanner_enter(manygrep_scanner *scanner);
void scanner_leave(manygrep_scanner *scanner);

/* Between those two. Unless the list is plain, the input is rows with a row_terminator after each. */
manygrep_status scanner_search(manygrep_scanner *scanner, const struct task *task, struct input *input);

/* All three in a row. */
manygrep_status scanner_run(manygrep_scanner *scanner, const struct task *task, struct input *input);

#endif

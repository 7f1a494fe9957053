/* A scanner: a searcher, and the one way in which the library's calls run it. */
#ifndef API_SCANNER_H
#define API_SCANNER_H

#include "search/searcher.h"

#include <stdatomic.h>

struct manygrep_scanner {
    const manygrep_list *list;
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

/* Takes the scanner for one call. Fails for NULL, for one in use, and for one from before a fork. */
manygrep_status scanner_enter(manygrep_scanner *scanner);
void scanner_leave(manygrep_scanner *scanner);

/* Between those two. */
manygrep_status scanner_search(manygrep_scanner *scanner, const struct task *task, struct input *input);

/* All three in a row. */
manygrep_status scanner_run(manygrep_scanner *scanner, const struct task *task, struct input *input);

#endif

/* The tests of the public API need lists that the oracle knows too, and callbacks that keep what they get.
 * Both are here. */
#ifndef TESTS_API_TRIAL_H
#define TESTS_API_TRIAL_H

#include "support/check.h"
#include "support/sample.h"

/* A random list and a text for it, with what must be found there. */
struct riddle {
    struct sample sample;
    manygrep_list *list;
    struct oracle *oracle;
    struct buffer text;
    struct expected expected; /* under LINES_NONE */
};

/* The text has at least `size` bytes. Successive rounds go through the options. */
void riddle_make(struct riddle *riddle, unsigned round, size_t size);
void riddle_free(struct riddle *riddle);

/* From C strings: LIST_OF(flags, "one", "two"). */
#define LIST_OF(flags, ...) list_of_strings(flags, (const char *const[]){__VA_ARGS__, NULL})
manygrep_list *list_of_strings(uint32_t flags, const char *const *entries);

/* On the engine of the running case, with three threads. */
manygrep_scanner *scanner_for(const manygrep_list *list, size_t chunk_size);

/* The context of keep_matches. Starts as all zeros, but for `thread`. */
struct kept {
    pthread_t thread; /* on which every call must come */
    size_t stop_at;   /* the call that stops the scan; 0: none */
    size_t calls;
    struct buffer matches;
};

manygrep_callback keep_matches;

void check_matches(const manygrep_match *actual, size_t count, const manygrep_match *expected,
                   size_t expected_count);
void check_kind_of_matches(const manygrep_match *actual, size_t count, const struct expected *expected,
                           manygrep_kind kind);

/* Both leave `kept` empty. The second takes the matches written out, as "offset+length:entry ...". */
void check_kept(struct kept *kept, const struct expected *expected, manygrep_kind kind);
void check_kept_are(struct kept *kept, const char *expected);

/* Each tally is `times` the entry's occurrences. */
void check_tallies(const uint64_t *tallies, const struct riddle *riddle, uint64_t times);

#endif

/* One search through searcher.h, checked piece by piece against what the oracle expects. */
#ifndef TESTS_TRIAL_H
#define TESTS_TRIAL_H

#include "search/searcher.h"
#include "support/oracle.h"

/* A list as both sides know it. The entries stay the caller's. */
struct contest {
    const struct string *entries;
    size_t count;
    struct list_options options;
    manygrep_list *list;
    struct oracle *oracle;

    struct searcher_options sizes;
    struct searcher *searcher;
};

/* Every valid set of enum output. The first LINELESS_OUTPUT_SETS go with LINES_NONE too. */
enum {
    LINELESS_OUTPUT_SETS = 3,
    OUTPUT_SETS = 11
};
extern const unsigned output_sets[OUTPUT_SETS];

void contest_open(struct contest *contest, const struct string *entries, size_t count,
                  const struct list_options *options);

/* Makes the searcher for the trials that follow, on the engine of the running case. 0 is the default. */
void contest_use_sizes(struct contest *contest, size_t chunk_size, size_t capacity);

void contest_close(struct contest *contest);

void run_trial(const struct contest *contest, struct string text, enum line_ends line_ends, unsigned outputs,
               const struct expected *expected);

/* A trial for each set of outputs that goes with `line_ends`. */
void run_all_trials(const struct contest *contest, struct string text, enum line_ends line_ends,
                    const struct expected *expected);

#endif

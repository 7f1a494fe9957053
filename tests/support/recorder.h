/* A consumer for tests of the searcher. It keeps all that it is given about many inputs, and checks the
 * promises of searcher.h on the way. */
#ifndef TESTS_RECORDER_H
#define TESTS_RECORDER_H

#include "support/trial.h"

#include <stdatomic.h>

/* One input: what is given to the searcher, and what came of it. */
struct recording {
    struct input given;
    struct buffer text; /* what the searcher should find in it; the recorder's to free */
    char path[200];

    struct buffer bytes, matches, matched_ends; /* of all pieces, joined */
    uint64_t lines, matched_count, first_nul;
    atomic_size_t size_seen;
    atomic_bool consuming, finished;

    struct input at_finish;
    bool abandoned;
    struct failure failure;
};

struct recorder {
    struct contest contest;
    struct search search;
    struct recording *records;
    size_t count, listed;
    atomic_size_t finished_count, idle_count, notice_count, prepared_count;
    pthread_t caller;

    /* Each may be NULL. `on_piece` comes after the piece is recorded. */
    enum verdict (*on_piece)(struct recorder *recorder, struct input *input, const struct piece *piece);
    enum verdict (*on_finish)(struct recorder *recorder, struct input *input);
    void (*on_idle)(struct recorder *recorder);
};

/* Makes a searcher for a few short entries that overlap: "ab", "abc", "bca", "cc" and "needle". The search
 * is for lines and leftmost-longest matches, and decodes. */
void recorder_open(struct recorder *recorder, size_t input_count, struct searcher_options options);
void recorder_close(struct recorder *recorder);

/* Options with the engine of the running case, and random threads and sizes that are mostly tiny. */
struct searcher_options random_sizes(void);

/* Adds random lines, dense with matches, to a record's text. The last need not be ended. */
void write_lines(struct recording *record, size_t size);

/* These make an input of the record's text. Files are removed by recorder_close. */
void give_memory(struct recording *record);
void give_generated(struct recording *record);
void give_file(struct recording *record);
void give_gzip_file(struct recording *record);
void give_new_path(struct recording *record); /* where there is nothing yet */

/* Returns the end to write to. The other is closed by recorder_close. */
int give_pipe(struct recording *record);

void write_all(int descriptor, const void *bytes, size_t size);

/* Forgets any earlier run. */
manygrep_status recorder_run(struct recorder *recorder);

/* The pieces were those of the record's text, by the oracle. */
void check_pieces(const struct recorder *recorder, const struct recording *record);

/* The same for every input, each of which ended well; and the tallies, if they were asked for. */
void check_all_searched(const struct recorder *recorder);

struct search_statistics recorder_statistics(const struct recorder *recorder);

void sleep_milliseconds(unsigned count);

/* Fails after a time that only a hang explains. */
#define WAIT_UNTIL(condition)                                                                                \
    for (unsigned waited = 0; !(condition); sleep_milliseconds(1))                                           \
    CHECK_THAT(++waited < 60000, "waited in vain for %s", #condition)

#endif

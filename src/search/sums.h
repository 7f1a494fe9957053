/* The tallies of one search, added up from many threads. */
#ifndef SEARCH_SUMS_H
#define SEARCH_SUMS_H

#include "engine/tallies.h"

#include <stdatomic.h>

enum {
    MOST_SHEETS = 16
};

/* One thread at a time adds to a sheet. The first adds to the caller's own array. */
struct sheet {
    pthread_mutex_t lock;
    uint64_t *tallies, *pending;
};

struct sums {
    const manygrep_list *list;
    atomic_size_t results; /* added so far */
    unsigned sheet_count;
    struct sheet sheets[MOST_SHEETS];
};

void sums_begin(struct sums *sums, const manygrep_list *list, uint64_t *tallies);

/* From any thread. It cannot fail: without memory it is only slower. */
void sums_add(struct sums *sums, const struct tally *results, size_t count);

/* Completes the caller's array. */
void sums_end(struct sums *sums);

#endif

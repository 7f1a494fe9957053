/* A list is built in steps, each of which puts some of the entries into a table. They communicate through
 * a byte for each entry, its place: a step picks the subset of entries that are in some place, inserts
 * them, and moves them to another. This header declares the steps and their common tools, for src/list
 * alone. */
#ifndef LIST_BUILDERS_BUILD_H
#define LIST_BUILDERS_BUILD_H

#include "list/list.h"

#include <stdatomic.h>

enum {
    /* Entries for a thread to take at a time. A smaller list is built by one thread. */
    BUILD_GRAIN = 8192,
    /* Inserts whose memory is fetched together, to overlap the cache misses. */
    INSERTS_AT_ONCE = 32,
    /* From this length on, a filter gains nothing from an entry being longer. */
    LONG_ENOUGH = LONGEST_SNIPPET + WIDEST_STRIDE - 1
};

/* Where an entry is in the build. */
enum place {
    PLACE_OPEN,      /* in no table yet */
    PLACE_NEEDY,     /* in no table yet, and better off in the automaton */
    PLACE_DONE,      /* in the automaton, or a leaf of a ladder */
    PLACE_BRANCHING, /* has its prefix in common with another on the rung being built */
    PLACE_END        /* belongs in `ends` */
};

struct build {
    manygrep_list *list;
    struct tables *tables;
    unsigned threads;
    uint8_t *places; /* enum place, for each entry */
};

/* Indices of entries, rising. NULL `items` stands for all from 0 to `count`. */
struct subset {
    uint32_t *items;
    size_t count;
};

static inline uint32_t subset_entry(const struct subset *subset, size_t index) {
    return subset->items ? subset->items[index] : (uint32_t)index;
}

static inline void lower_to(atomic_uint *least, unsigned value) {
    for (unsigned known = *least; value < known && !atomic_compare_exchange_weak(least, &known, value);) {
    }
}

static inline void raise_to(atomic_uint *most, unsigned value) {
    for (unsigned known = *most; value > known && !atomic_compare_exchange_weak(most, &known, value);) {
    }
}

/* The bytes of text that an entry can take: `ſ` matches `s`, and no character grows more. */
static inline uint32_t longest_match(const struct rules *rules, uint32_t length) {
    return rules->fold == FOLD_UTF8 ? 2 * length : length;
}

/* The entries of `from` (NULL: all) that are in `place`, with a length in [shortest, limit). */
manygrep_status pick_entries(const struct build *build, const struct subset *from, enum place place,
                             uint32_t shortest, uint32_t limit, struct subset *subset);
void subset_free(struct subset *subset);

/* Hands the list memory from block_allocate to own. If that fails or the memory is NULL, it is gone. */
manygrep_status list_keep(manygrep_list *list, void *memory, size_t size);

/* The rules, and the entries folded by them. */
manygrep_status build_rules(struct build *build, const struct list_options *options);

/* Takes the entries that need it, as far as they fit. */
manygrep_status build_automaton(struct build *build);

/* Sorts all open entries into bands, and builds each one's filter and ladder. */
manygrep_status build_bands(struct build *build);

/* `band->filter` has its snippet length and stride already. */
manygrep_status build_filter(struct build *build, const struct subset *members, struct band *band);

/* The size of the filter for that many snippets. */
size_t filter_words_for(double snippets);

/* The largest filter that fits a large GPU's shared memory, and stays in a core's second-level cache. */
#define SMALL_FILTER_WORDS (32 * KIB)

manygrep_status build_ladder(struct build *build, const struct subset *members, uint32_t shortest,
                             struct band *band);

/* Puts the entries in `place` into `ends`, and marks those that repeat an earlier one. */
manygrep_status build_ends(struct build *build, enum place place);

#endif

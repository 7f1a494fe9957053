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
    /* Starts are classed by how many sampled entries have them: 1, 2, 4 and so on, in this many classes. */
    COMMONNESSES = 15,
    /* No filter tells much from so few bytes. */
    LONGEST_SHORT = 3,
    /* Bands cope with a few short entries or runs, which are then not worth an automaton. */
    FEW_NEEDY = 32,
    /* But a single run without an anchor is too many if it is longer than this. */
    VERY_LONG_RUN = 256,
    /* From this length on, a filter gains nothing from an entry being longer. */
    LONG_ENOUGH = LONGEST_SNIPPET + WIDEST_STRIDE - 1
};

/* Where an entry is in the build. Each has a bit, so that several can be picked together. */
enum place {
    /* In no table yet: */
    PLACE_OPEN = 1,
    PLACE_RUN = 2,      /* it starts with a run */
    PLACE_ANCHORED = 4, /* that makes it one for an anchored band */
    PLACE_CROWDED = 8,  /* it would, but all its windows are common */
    PLACE_NEEDY = 16,   /* it is better off in the automaton */
    PLACE_JOINING = 32, /* it may follow those there */

    PLACE_BRANCHING = 64, /* has its prefix in common with another on the rung being built */
    PLACE_END = 128,      /* belongs in `ends` */
    PLACE_DONE = 0        /* in the automaton or an anchored band, a leaf of a ladder, or a repeat */
};

/* Indices of entries, rising. NULL `items` stands for all from 0 to `count`. */
struct subset {
    uint32_t *items;
    size_t count;
};

struct byte_counts {
    uint32_t counts[256];
    uint32_t total;
};

struct list_sample {
    struct byte_counts all;

    /* The bits that a byte tells in the entries of about each length. Addresses among host names tell less.
     */
    double entropies[LONG_ENOUGH + 1];

    /* If the text were made of entries: the share of its positions at which so many bytes are the start of
     * about 2^i of `start_count` other entries. */
    float shares[LONGEST_SNIPPET + 1][COMMONNESSES];
    uint32_t start_count;
};

struct build {
    manygrep_list *list;
    struct tables *tables;
    unsigned threads;
    uint8_t *places; /* enum place, for each entry */
    struct list_sample sample;
    struct subset runs;            /* the entries that start with one */
    uint32_t *run_lengths, *leads; /* for each entry, but only set for those */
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

/* The entries of `from` (NULL: all) that are in one of `places`, with a length in [shortest, limit). */
manygrep_status pick_entries(const struct build *build, const struct subset *from, unsigned places,
                             uint32_t shortest, uint32_t limit, struct subset *subset);
void subset_free(struct subset *subset);

/* Hands the list memory from block_allocate to own. If that fails or the memory is NULL, it is gone. */
manygrep_status list_keep(manygrep_list *list, void *memory, size_t size);

/* The rules, and the entries folded by them. */
manygrep_status build_rules(struct build *build, const struct list_options *options);

manygrep_status sample_entries(struct build *build);

/* The share of a text's positions at which the snippet of one of `count` entries stands, where a longer
 * snippet would not. */
double chance_of_snippet(const struct list_sample *sample, double count, uint32_t shortest,
                         uint32_t snippet_length);

/* The length of the run that some bytes start with, or 0. It reads up to eight bytes past them. */
uint32_t run_length(const uint8_t *bytes, uint32_t length);

/* Gives anchored bands and the automaton the entries that need them, as far as they fit. */
manygrep_status choose_methods(struct build *build);

/* Past this an automaton's moves miss every cache, and a filter does better even on dense lists. */
#define MOST_MOVE_BYTES (96 * MIB)

/* Builds none if it would be too large. */
manygrep_status build_automaton(struct build *build, const struct subset *members);

/* Takes those of the entries in PLACE_RUN that need an anchor and have one. */
manygrep_status build_anchored_bands(struct build *build);

/* An anchor is as long as the snippets that the filter takes from it. */
static inline uint32_t window_length(const struct filter *filter) {
    return filter->snippet_length + filter->stride - 1;
}

/* Sets the members' leads, or moves them to PLACE_CROWDED. Only the filter's shape counts. */
manygrep_status choose_anchors(struct build *build, const struct subset *members,
                               const struct filter *filter);

/* Sorts all open entries into bands, and builds each one's tables. */
manygrep_status build_bands(struct build *build);

/* For these two, `band->filter` has its snippet length and stride already. Links come first. */
manygrep_status build_links(struct build *build, const struct subset *members, struct band *band);
manygrep_status build_filter(struct build *build, const struct subset *members, struct band *band);

/* The size of the filter for that many snippets. */
size_t filter_words_for(double snippets);

/* The largest filter that fits a large GPU's shared memory, and stays in a core's second-level cache. */
#define SMALL_FILTER_WORDS (32 * KIB)

/* The largest that mostly stays in a large GPU's second-level cache. */
#define LARGE_FILTER_WORDS (8 * MIB)

manygrep_status build_ladder(struct build *build, const struct subset *members, uint32_t shortest,
                             struct band *band);

/* Puts the entries in `place` into `ends`, and marks those that repeat an earlier one. */
manygrep_status build_ends(struct build *build, enum place place);

/* Moves those of the entries in `place` that repeat an earlier one to PLACE_DONE, and marks them. */
manygrep_status drop_repeats(struct build *build, enum place place);

/* The size of a hash table for that many items. */
uint32_t slots_for(size_t count);

#endif

/* The engine is compiled once, and the search of a block once for each instruction set. This header has
 * the state that passes between them, by how long it lives: a lane as long as the engine, a scan for one
 * request, and a block for a few thousand positions of it. */
#ifndef CPU_SCAN_H
#define CPU_SCAN_H

#include "cpu/derived.h"
#include "cpu/tuning.h"
#include "engine/engine.h"

#define UNROLLED _Pragma("GCC unroll 16")

enum {
    CACHE_LINE = 64,
    BLOCK_WORDS = BLOCK_SIZE / 64
};

/* What the stages of a block hand each other. Bitmaps have a bit for each of its positions. */
struct scratch {
    _Alignas(CACHE_LINE) uint8_t copy[BLOCK_SIZE + BLOCK_OVERRUN + CACHE_LINE];
    uint64_t terminators[BLOCK_WORDS];
    uint64_t starts[BLOCK_WORDS]; /* a match may start here, for all that is quick to see */
    uint64_t forced[BLOCK_WORDS]; /* folding changes a length ahead, so no filter can judge this one */
    uint64_t stretches[BLOCK_WORDS + 2 * CACHE_LINE / sizeof(uint64_t)]; /* see cpu/simd/sparse.h */
    uint64_t bands[MOST_BANDS][BLOCK_WORDS]; /* in the end, the positions that each leaves in doubt */
    uint64_t candidates[BLOCK_WORDS];        /* of all bands and the automaton */
    uint64_t hits[BLOCK_WORDS];
    uint16_t positions[BLOCK_SIZE];
    uint32_t findings[BLOCK_SIZE]; /* of those positions */
};

struct teddy_choice {
    uint32_t depth; /* tests in use; past the last, the Bloom filters are */
    uint32_t bytes, false_count, rounds;
};

/* What a lane has learnt about its text. It chooses between methods, and never changes an answer. */
struct method_choices {
    struct teddy_choice teddies[MOST_BANDS], anchor_teddies[MOST_ANCHORED_BANDS];
    uint64_t filtered_bytes;
    uint32_t fully_probed_blocks[MOST_BANDS];   /* to go before sparse probing is tried again */
    uint32_t singly_climbed_blocks[MOST_BANDS]; /* to go before candidates climb together again */
    uint32_t fully_walked_blocks;               /* to go before lines are left early again */
};

/* A match that is not among the results yet. */
struct found {
    uint32_t start, length, entry;
};

struct cpu_lane {
    struct lane base;
    struct answer answer;
    struct buffer lines, matches, tallies;
    struct buffer found;         /* the matches that start in the block, in no order */
    struct buffer anchored;      /* those of anchored bands that may start after it */
    struct buffer moves, folded; /* of the automaton's walk */
    uint32_t *counters;          /* of the lowest tally subjects; all 0 between requests */
    struct method_choices choices;
    struct scratch scratch; /* last, because it starts uninitialised */
};

/* One request in progress. */
struct scan {
    struct cpu_lane *lane;
    const struct tables *tables;
    struct derived_tables *derived;
    const struct chunk *chunk;
    struct text text;
    unsigned outputs;
    size_t capacity, counter_count;
    manygrep_status status;

    /* The parts of the list that it uses: see list/density.h. */
    bool uses_automaton;
    uint32_t first_band;

    uint32_t anchored_to; /* the first position that has not been taken as an anchor */

    uint32_t walked_from, walked_to; /* the positions whose moves the lane holds */
    bool walk_is_empty;              /* they are all 0, and not stored */
    bool uneven;                     /* folding changed a length there */

    uint32_t start;     /* the position under test */
    size_t first_match; /* the index of its first match */
    bool hit;
};

/* The positions of a chunk that are searched together. */
struct block {
    uint32_t from, count;
    uint32_t words; /* in its bitmaps */
    const uint8_t
        *bytes; /* from `from` on: 64 for each word, and BLOCK_OVERRUN. Folded, once it is filtered */
    bool has_forced;
};

static inline bool wants_only_lines(const struct scan *scan) {
    return !(scan->outputs & OUTPUT_ANY_RESULTS);
}

/* Makes room for so many more matches, and for one that is written but not kept. A scan that has failed stays
 * so. */
static inline manygrep_status reserve_found(const struct scan *scan, struct buffer *buffer, size_t more) {
    const size_t size = (more + 1) * sizeof(struct found);
    if (scan->status != MANYGREP_OK || size <= buffer->capacity - buffer->size)
        return scan->status;
    return buffer_reserve(buffer, size);
}

/* Matches and tallies never come together. */
static inline size_t result_count(const struct cpu_lane *lane) {
    return lane->matches.size / sizeof(manygrep_match) + lane->tallies.size / sizeof(struct tally);
}

struct instruction_set {
    const char *name;

    /* Adds the results of at most BLOCK_SIZE positions, from the answer's `to` on, to the lane's answer. It
     * moves that `to` on, but not as far as this one if the results reach the capacity. */
    manygrep_status (*search_block)(struct scan *scan, uint32_t to);
};

extern const struct instruction_set portable_set, avx2_set, avx512_set;

#endif

/* A random number here is a function of a seed, a purpose and an index, so that any thread can make any
 * item. */
#ifndef BENCH_GENERATOR_RANDOM_H
#define BENCH_GENERATOR_RANDOM_H

#include "base/portable.h"

/* The values enter the seeds: reordering them changes every workload. */
enum purpose {
    FOR_WORDS,
    FOR_INDICATOR,
    FOR_ADDRESS,
    FOR_LOG_LINE,
    FOR_INDICATOR_HITS,
    FOR_MIXED_HITS,
    FOR_URL,
    FOR_URL_LINE,
    FOR_URL_HITS,
    FOR_READ,
    FOR_READ_ID,
    FOR_ID_HITS,
    FOR_GENOME,
    FOR_GENOME_HITS,
    FOR_PASSAGE,
    FOR_TREE,
    FOR_TYPESETTING,
    FOR_DOCUMENT,
    FOR_QUESTION,
    FOR_ANSWER,
    FOR_RARE_HITS,
    FOR_LEAKS,
    FOR_GENOME_LINE,
    FOR_NAME,
    FOR_RANGE,
    FOR_EVENT,
    FOR_NAME_HITS,
    FOR_RANGE_HITS,
    FOR_FEED_ROW,
    FOR_EXPRESSION,
    FOR_HOST_NAME,
    FOR_EXPRESSION_HITS,
    FOR_SAMPLE,
    FOR_PRIVATE_ADDRESS,
    FOR_FLOW,
    FOR_HASH,
    FOR_CODE,
    FOR_SCAN,
    FOR_HASH_HITS,
    FOR_CODE_HITS,
    FOR_SIGNATURE,
    FOR_PADDING,
    FOR_BLOCK,
    FOR_SIGNATURE_HITS
};

/* SplitMix64. */
struct random {
    uint64_t state;
};

static inline uint64_t scramble(uint64_t value) {
    value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
    value = (value ^ value >> 27) * 0x94d049bb133111eb;
    return value ^ value >> 31;
}

static inline uint64_t random_next(struct random *random) {
    return scramble(random->state += 0x9e3779b97f4a7c15);
}

static inline struct random random_for(uint64_t seed, enum purpose purpose, uint64_t index) {
    return (struct random){scramble(scramble(scramble(seed) + purpose + 1) + index)};
}

static inline uint32_t random_below(struct random *random, uint32_t limit) {
    return (uint32_t)((random_next(random) >> 32) * limit >> 32);
}

/* The number at place `index` when those below `count` are put in a random order. So no two places have the
 * same one. Each step of a round is a one-to-one map of the numbers of so many bits, and the rounds are
 * repeated until the result is in range. */
static inline uint32_t shuffled(uint64_t seed, enum purpose purpose, uint32_t count, uint32_t index) {
    unsigned bits = 2;
    while ((uint64_t)1 << bits < count)
        bits++;
    uint64_t value = index;
    do {
        struct random keys = random_for(seed, purpose, 0);
        for (int round = 0; round < 4; round++) {
            const uint64_t key = random_next(&keys);
            value = (value * (key | 1) + (key >> 32)) & (((uint64_t)1 << bits) - 1);
            value ^= value >> bits / 2;
        }
    } while (value >= count);
    return (uint32_t)value;
}

/* Hits are planted one to each stretch of `period` items, at a random place in it. So their
 * number is known without making the text. */
static inline uint64_t planted_in_stretch(uint64_t seed, enum purpose purpose, uint32_t period,
                                          uint64_t stretch) {
    struct random random = random_for(seed, purpose, stretch);
    return stretch * period + random_below(&random, period);
}

static inline bool is_planted(uint64_t seed, enum purpose purpose, uint32_t period, uint64_t item) {
    return planted_in_stretch(seed, purpose, period, item / period) == item;
}

static inline uint64_t planted_before(uint64_t seed, enum purpose purpose, uint32_t period, uint64_t item) {
    return item / period + (planted_in_stretch(seed, purpose, period, item / period) < item);
}

#endif

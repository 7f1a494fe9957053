/* The figures are rough. They only have to tell a good literal from a bad one. */
#include "query/expression/chances.h"

#include "base/ascii.h"
#include "list/entries.h"

#include <math.h>

#define SHARED_COST 1e-2 /* of a literal that all expressions have: it is in every line */
#define PASS_COST 3e-3   /* of seeking the runs of a class */

/* Beside a sample, the other signs have this weight, since the sample may not be like all of the text. */
#define GUESS_WEIGHT 0.2

enum {
    COUNTS_PER_SAMPLED_BYTE = 16,
    GRAM = 4,
    FEWEST_TELLING = 100 /* expressions; what fewer have in common says little */
};

/* An engine is slower with short keys, whether they are found or not. */
static const double shortness_costs[] = {1, 8e-3, 4e-3, 3e-4, 2e-5, 5e-6, 1e-6};

/* After a byte that it goes well with. That makes each more likely than it is alone. */
static double chance_of_byte(uint8_t byte, bool is_folded) {
    static const uint8_t letters[26] = {14, 5,  9, 9, 18, 6,  6,  8, 13, 2, 3, 10, 7,
                                        13, 13, 8, 2, 13, 13, 15, 8, 4,  4, 3, 5,  2};
    if (byte >= 0x80)
        return utf8_is_continuation(byte) ? 0.1 : 0.5;
    const uint8_t letter = (byte | 0x20) - 'a';
    if (letter < COUNT_OF(letters))
        return letters[letter] * (ascii_is_upper(byte) && !is_folded ? 0.003 : 0.01);
    if (ascii_is_digit(byte))
        return byte <= '2' ? 0.1 : 0.05;
    return byte == ' ' ? 0.25 : byte && strchr(".,:/-_\"=();", byte) ? 0.06 : 0.02;
}

manygrep_status census_create(struct census *census, size_t expression_count) {
    *census = (struct census){.size = (uint32_t)SMALLER(256 * (expression_count + 16), 4 * MIB),
                              .expression_count = expression_count};
    for (unsigned byte = 0; byte < 256; byte++)
        for (unsigned folded = 0; folded < 2; folded++)
            census->byte_chances[folded][byte] = (float)chance_of_byte((uint8_t)byte, folded);
    census->counts = block_allocate(census->size * sizeof *census->counts);
    return census->counts ? MANYGREP_OK : FAIL_MEMORY();
}

static const uint8_t sampled_lengths[] = {1, 2, 3, 4, 6, 8, 16};

static size_t sampled_size(const struct census *census) {
    return census->sample_size * COUNTS_PER_SAMPLED_BYTE * sizeof *census->sampled;
}

/* Case does not count. */
PORTABLE uint16_t *sampled_count(const struct census *census, const uint8_t *bytes, size_t length) {
    uint64_t words[2] = {0};
    memcpy(words, bytes, length);
    const uint64_t hash = hash_mix(hash_mix(length, fold_ascii(words[0])), fold_ascii(words[1]));
    return &census
                ->sampled[scale_to((uint32_t)hash, (uint32_t)census->sample_size * COUNTS_PER_SAMPLED_BYTE)];
}

manygrep_status census_take_sample(struct census *census, const uint8_t *sample, size_t size) {
    census->sample_size = size;
    if (!(census->sampled = block_allocate(sampled_size(census))))
        return FAIL_MEMORY();
#pragma GCC unroll 8
    for (size_t i = 0; i < COUNT_OF(sampled_lengths); i++) {
        for (size_t at = 0; at + sampled_lengths[i] <= size; at++) {
            uint16_t *count = sampled_count(census, sample + at, sampled_lengths[i]);
            *count += *count < UINT16_MAX;
        }
    }
    return MANYGREP_OK;
}

/* A literal is at most as common as its rarest part. One occurrence may be a collision of hashes. */
static double sampled_chance(const struct census *census, const struct literal *literal) {
    size_t part = 0;
    for (size_t i = 0; i < COUNT_OF(sampled_lengths) && sampled_lengths[i] <= literal->length; i++)
        part = sampled_lengths[i];
    unsigned least = UINT16_MAX;
    for (size_t at = 0; at + part <= literal->length && least > 1; at++)
        least = SMALLER(least, *sampled_count(census, literal->bytes + at, part));
    return (least - (least > 0)) / (double)census->sample_size;
}

void census_free(struct census *census) {
    block_free(census->sampled, sampled_size(census));
    block_free((void *)census->counts, census->size * sizeof *census->counts);
}

static atomic_uint *count_of(const struct census *census, uint32_t gram) {
    return &census->counts[scale_to((uint32_t)multiply_and_fold(gram | 0x20202020, 0x9e3779b97f4a7c15ULL),
                                    census->size)];
}

/* The one ASCII character of a node, in either case, or 0. */
static uint8_t only_character(const struct node *node) {
    const uint64_t low = node->characters.ascii[0], high = node->characters.ascii[1];
    const uint32_t either = (uint32_t)(high | high >> 32);
    if (node->kind != NODE_CHARACTER || count_bits(low) + count_bits(either) != 1)
        return 0;
    return (uint8_t)(low ? lowest_bit(low) : 64 + lowest_bit(either));
}

void census_add(struct census *census, const struct tree *tree) {
    uint32_t gram = 0;
    for (uint32_t index = 1; index < tree->nodes.size / sizeof(struct node); index++) {
        const uint8_t byte = only_character(tree_node(tree, index));
        gram = byte ? gram >> 8 | (uint32_t)byte << 24 : 0;
        if (gram & 0xff)
            atomic_fetch_add_explicit(count_of(census, gram), 1, memory_order_relaxed);
    }
}

/* That a few have something in common says little, so the cost goes with the square of their share. */
static double shared_cost(const struct census *census, const struct literal *literal) {
    const double all = (double)LARGER(census->expression_count, FEWEST_TELLING);
    double share = literal->length < GRAM ? 0 : 1;
    for (size_t at = 0; at + GRAM <= literal->length && SHARED_COST * share * share > KEY_COST / 10; at++) {
        uint32_t gram;
        memcpy(&gram, literal->bytes + at, sizeof gram);
        const unsigned count = atomic_load_explicit(count_of(census, gram), memory_order_relaxed);
        share = SMALLER(share, (count - (count > 0)) / all);
    }
    return SHARED_COST * share * share;
}

double cost_of_literals(const struct census *census, const struct literal_store *store, struct literals set,
                        double enough) {
    const float *chances = census->byte_chances[store->folding != NULL];
    size_t shortest = LONGEST_LITERAL;
    for (uint32_t i = 0; i < set.count; i++)
        shortest = SMALLER(shortest, literal_at(store, set, i)->length);
    const double weight = census->sampled ? GUESS_WEIGHT : 1;
    double cost = set.count * KEY_COST +
                  (shortest < COUNT_OF(shortness_costs) ? weight * shortness_costs[shortest] : 0);
    for (uint32_t i = 0; i < set.count && cost < enough; i++) {
        const struct literal *literal = literal_at(store, set, i);
        double chance = 0.4; /* the first byte has none before it */
        for (size_t at = 0; at < literal->length && chance > KEY_COST / 1000; at++)
            chance *= chances[literal->bytes[at]];
        cost += weight * (chance + shared_cost(census, literal)) +
                (census->sampled ? sampled_chance(census, literal) : 0);
    }
    return cost;
}

double cost_of_run(const struct census *census, const struct characters *set, uint32_t length) {
    double own = 0, all = 0;
    for (uint8_t byte = ' '; byte < 0x7f; byte++) {
        const double chance = census->byte_chances[false][byte] * (byte == ' ' ? 2 : 1);
        all += chance;
        own += has_ascii(set, byte) ? chance : 0;
    }
    return PASS_COST + pow(own / all, 0.6 * length) / LARGER(length / 4.0, 1);
}

/* The byte-shuffle filter is the sharper, the fewer different values a bucket has for a test. So this file
 * sorts the entries, and deals like ones into the same bucket. It then estimates how much text would pass
 * each possible test, and picks the tests one by one, each the one that leaves the fewest positions. */
#include "cpu/teddy.h"

#include "base/processor.h"

#include <stdlib.h>

enum {
    BUCKETS = 8,
    /* A bucket tells nothing past the end of its shortest entry. From here on that matters little. */
    AMPLE_LENGTH = 8,
    /* Low halves tell less, so they need sparse buckets, and long entries to take more tests from. */
    MOST_FOR_LOW_HALVES = 2 * BUCKETS,
    SHORTEST_FOR_LOW_HALVES = 6,
    /* With more, the buckets would hold every letter. */
    MOST_FOR_BYTES = 16 * BUCKETS,
    /* A test of pairs costs more, which pays from here on, if the entries are long enough for several. */
    FEWEST_FOR_PAIRS = 5 * BUCKETS,
    SHORTEST_FOR_PAIRS = 3,
    /* So many first bytes of an entry may be tested. */
    OFFSETS = 32,
    MOST_PLACES = 2 * OFFSETS
};

/* Any function will do that gives no two of 64 numbers the same seven bits. */
static uint8_t scrambled(uint8_t byte) {
    const uint32_t low = byte & 63;
    return (37 * low + 2 * low * low) & 127;
}

struct member {
    const uint8_t *bytes;
    uint32_t length;
};

struct deal {
    struct member members[MOST_NAMED_MEMBERS];
    uint32_t count;
    uint32_t starts[BUCKETS + 1]; /* of each bucket's members */
    bool by_pairs;
};

/* Where a test looks. For one byte, the two are equal. */
struct place {
    uint32_t offset, partner;
};

static uint32_t place_count(const struct deal *deal) {
    return deal->by_pairs ? MOST_PLACES : OFFSETS;
}

/* A pair is of neighbours, or near the start also of bytes that are two or three apart. */
static struct place place_at(const struct deal *deal, uint32_t index) {
    if (index < OFFSETS)
        return (struct place){index, index + deal->by_pairs};
    const uint32_t offset = (index - OFFSETS) / 2;
    return (struct place){offset, offset + 2 + index % 2};
}

static bool reaches(const struct member *member, struct place place) {
    return place.partner < member->length;
}

static uint8_t value_at(const struct member *member, struct place place) {
    const uint8_t byte = member->bytes[place.offset];
    return place.partner == place.offset ? byte : (byte & 127) ^ scrambled(member->bytes[place.partner]);
}

/* Takes each entry from its anchor on, if it has one. */
static void take_band(const struct entries *entries, const struct band *band, struct deal *deal) {
    deal->count = band->count;
    for (uint32_t i = 0; i < band->count; i++) {
        const uint32_t entry = band->members[i], lead = band->links ? band->links[i + 1].lead : 0;
        deal->members[i] =
            (struct member){entry_bytes(entries, entry) + lead, span_length(entries->spans[entry]) - lead};
    }
}

static int compare_members(const void *first, const void *second) {
    const struct member *one = first;
    const struct member *other = second;
    int order = (int)SMALLER(one->length, AMPLE_LENGTH) - (int)SMALLER(other->length, AMPLE_LENGTH);
    return order ? order : memcmp(one->bytes, other->bytes, SMALLER(one->length, AMPLE_LENGTH));
}

/* Like goes with like. A bucket is cut short rather than mix an entry of a byte or two with longer ones. */
static void deal_members(struct deal *deal) {
    qsort(deal->members, deal->count, sizeof *deal->members, compare_members);
    for (uint32_t bucket = 0; bucket < BUCKETS; bucket++) {
        uint32_t start = deal->starts[bucket];
        uint32_t end = start + (uint32_t)divide_up(deal->count - start, BUCKETS - bucket);
        while (end > start && bucket + 1 < BUCKETS && deal->members[start].length <= 2 &&
               deal->members[end - 1].length > deal->members[start].length)
            end--;
        deal->starts[bucket + 1] = end;
    }
}

/* The fraction of positions that each bucket passes at each place, if the text has the entries' values. */
static void estimate_fractions(const struct deal *deal, float fractions[MOST_PLACES][BUCKETS]) {
    uint32_t counts[256] = {0};
    uint32_t total = 1;
    for (const struct member *member = deal->members; member < deal->members + deal->count; member++)
        for (uint32_t at = 0; at < OFFSETS && reaches(member, place_at(deal, at)); at++, total++)
            counts[value_at(member, place_at(deal, at))]++;
    for (uint32_t index = 0; index < place_count(deal); index++) {
        const struct place place = place_at(deal, index);
        uint8_t seen[256] = {0};
        for (uint32_t bucket = 0; bucket < BUCKETS; bucket++) {
            uint32_t passing = 0;
            for (uint32_t i = deal->starts[bucket]; i < deal->starts[bucket + 1] && passing < total; i++) {
                if (!reaches(&deal->members[i], place)) {
                    passing = total;
                    break;
                }
                const uint8_t value = value_at(&deal->members[i], place);
                passing += seen[value] >> bucket & 1 ? 0 : LARGER(counts[value], 1);
                seen[value] |= 1 << bucket;
            }
            fractions[index][bucket] = (float)SMALLER(passing, total) / (float)total;
        }
    }
}

static void fill_test(const struct deal *deal, struct place place, struct teddy_test *test) {
    uint8_t open = 0; /* the buckets that take any value */
    for (uint32_t bucket = 0; bucket < BUCKETS; bucket++) {
        for (uint32_t i = deal->starts[bucket]; i < deal->starts[bucket + 1]; i++) {
            if (!reaches(&deal->members[i], place)) {
                open |= 1 << bucket;
                continue;
            }
            const uint8_t value = value_at(&deal->members[i], place);
            byte_table_add(&test->by_halves, value, 1 << bucket);
            test->by_seven_bits[value & 127] |= 1 << bucket;
        }
    }
    for (uint32_t half = 0; half < 16; half++)
        byte_table_add(&test->by_halves, half * 0x11, open);
    for (uint32_t bits = 0; bits < COUNT_OF(test->by_seven_bits); bits++)
        test->by_seven_bits[bits] |= open;
    test->offset = place.offset;
    test->partner = place.partner;
}

/* Each next test is the one that leaves the fewest positions. */
static void choose_tests(const struct deal *deal, struct teddy *teddy) {
    float fractions[MOST_PLACES][BUCKETS];
    estimate_fractions(deal, fractions);
    float left[BUCKETS] = {1, 1, 1, 1, 1, 1, 1, 1};
    uint64_t useful = 0;
    for (uint32_t index = 0; index < place_count(deal); index++)
        for (uint32_t bucket = 0; bucket < BUCKETS; bucket++)
            useful |= (uint64_t)(fractions[index][bucket] > 0 && fractions[index][bucket] < 1) << index;
    while (useful && teddy->test_count < TEDDY_DEEPEST) {
        uint32_t best = lowest_bit(useful);
        float least = BUCKETS;
        for (uint64_t bits = useful; bits; bits &= bits - 1) {
            float sum = 0;
            for (uint32_t bucket = 0; bucket < BUCKETS; bucket++)
                sum += left[bucket] * fractions[lowest_bit(bits)][bucket];
            if (sum < least) {
                least = sum;
                best = lowest_bit(bits);
            }
        }
        for (uint32_t bucket = 0; bucket < BUCKETS; bucket++)
            left[bucket] *= fractions[best][bucket];
        useful &= ~((uint64_t)1 << best);
        fill_test(deal, place_at(deal, best), &teddy->tests[teddy->test_count++]);
    }
}

/* A Bloom filter with the widest stride is about as quick as tests of pairs. */
static bool suits_pairs(const struct band *band) {
    return processor_level() == LEVEL_AVX512 && band->count >= FEWEST_FOR_PAIRS &&
           band->rungs[0].length >= SHORTEST_FOR_PAIRS && band->filter.stride < WIDEST_STRIDE;
}

void teddy_build(const struct entries *entries, const struct band *band, struct teddy *teddy) {
    struct deal deal = {.by_pairs = suits_pairs(band)};
    if (band->rungs[0].length == 0 || band->count > (deal.by_pairs ? MOST_NAMED_MEMBERS : MOST_FOR_BYTES))
        return;
    take_band(entries, band, &deal);
    deal_members(&deal);
    choose_tests(&deal, teddy);
    if (deal.by_pairs) {
        teddy->kind = TEDDY_BY_PAIRS;
        for (size_t byte = 0; byte < COUNT_OF(teddy->scrambling); byte++)
            teddy->scrambling[byte] = scrambled((uint8_t)byte);
    } else if (deal.count <= MOST_FOR_LOW_HALVES && deal.members[0].length >= SHORTEST_FOR_LOW_HALVES) {
        teddy->kind = TEDDY_BY_LOW_HALVES;
    } else {
        teddy->kind = TEDDY_BY_BYTES;
    }
}

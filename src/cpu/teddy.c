/* The byte-shuffle filter is the sharper, the fewer different bytes a bucket has at an offset. So this
 * file sorts the entries, and deals like ones into the same bucket. It then estimates how much text would
 * pass at each offset, and picks the offsets one by one, each the one that leaves the fewest positions. */
#include "cpu/teddy.h"

#include <stdlib.h>

enum {
    BUCKETS = 8,
    /* A bucket tells nothing past the end of its shortest entry. From here on that matters little. */
    AMPLE_LENGTH = 8,
    /* Low halves tell less, so they need sparse buckets, and long entries to take more tests from. */
    MOST_FOR_LOW_HALVES = 2 * BUCKETS,
    SHORTEST_FOR_LOW_HALVES = 6
};

struct member {
    const uint8_t *bytes;
    uint32_t length;
};

struct deal {
    struct member members[MOST_NAMED_MEMBERS];
    uint32_t count;
    uint32_t starts[BUCKETS + 1]; /* of each bucket's members */
};

/* Takes a band's entries if they fit, each from its anchor on if it has one. */
static bool take_band(const struct entries *entries, const struct band *band, struct deal *deal) {
    if (band->rungs[0].length == 0 || band->count > MOST_NAMED_MEMBERS - deal->count)
        return false;
    for (uint32_t i = 0; i < band->count; i++) {
        const uint32_t entry = band->members[i], lead = band->links ? band->links[i + 1].lead : 0;
        deal->members[deal->count++] =
            (struct member){entry_bytes(entries, entry) + lead, span_length(entries->spans[entry]) - lead};
    }
    return true;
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

/* The fraction of positions that each bucket passes at each offset, if the text has the entries' bytes. */
static void estimate_fractions(const struct deal *deal, float fractions[TEDDY_REACH][BUCKETS]) {
    uint32_t counts[256] = {0};
    uint32_t total = 1;
    for (const struct member *member = deal->members; member < deal->members + deal->count; member++)
        for (uint32_t at = 0; at < SMALLER(member->length, TEDDY_REACH); at++, total++)
            counts[member->bytes[at]]++;
    for (uint32_t offset = 0; offset < TEDDY_REACH; offset++) {
        uint8_t seen[256] = {0};
        for (uint32_t bucket = 0; bucket < BUCKETS; bucket++) {
            uint32_t passing = 0;
            for (uint32_t i = deal->starts[bucket]; i < deal->starts[bucket + 1] && passing < total; i++) {
                if (offset >= deal->members[i].length) {
                    passing = total;
                    break;
                }
                uint8_t byte = deal->members[i].bytes[offset];
                passing += seen[byte] >> bucket & 1 ? 0 : counts[byte];
                seen[byte] |= 1 << bucket;
            }
            fractions[offset][bucket] = (float)passing / (float)total;
        }
    }
}

static void fill_test(const struct deal *deal, uint32_t offset, struct teddy_test *test) {
    uint8_t open = 0; /* the buckets that take any byte */
    for (uint32_t bucket = 0; bucket < BUCKETS; bucket++) {
        for (uint32_t i = deal->starts[bucket]; i < deal->starts[bucket + 1]; i++) {
            if (offset >= deal->members[i].length) {
                open |= 1 << bucket;
                continue;
            }
            uint8_t byte = deal->members[i].bytes[offset];
            byte_table_add(&test->by_halves, byte, 1 << bucket);
            test->by_seven_bits[byte & 127] |= 1 << bucket;
        }
    }
    for (uint32_t half = 0; half < 16; half++)
        byte_table_add(&test->by_halves, half * 0x11, open);
    for (uint32_t bits = 0; bits < COUNT_OF(test->by_seven_bits); bits++)
        test->by_seven_bits[bits] |= open;
    test->offset = offset;
}

/* Each next offset is the one that leaves the fewest positions. */
static void choose_tests(const struct deal *deal, struct teddy *teddy) {
    float fractions[TEDDY_REACH][BUCKETS];
    estimate_fractions(deal, fractions);
    float left[BUCKETS] = {1, 1, 1, 1, 1, 1, 1, 1};
    uint32_t useful = 0;
    for (uint32_t offset = 0; offset < TEDDY_REACH; offset++)
        for (uint32_t bucket = 0; bucket < BUCKETS; bucket++)
            useful |= (uint32_t)(fractions[offset][bucket] > 0 && fractions[offset][bucket] < 1) << offset;
    while (useful && teddy->test_count < TEDDY_DEEPEST) {
        uint32_t best = lowest_bit(useful);
        float least = BUCKETS;
        for (uint32_t bits = useful; bits; bits &= bits - 1) {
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
        useful &= ~(1U << best);
        fill_test(deal, best, &teddy->tests[teddy->test_count++]);
    }
}

void teddy_build(const struct entries *entries, const struct band *bands, uint32_t count,
                 struct teddy *teddy) {
    struct deal deal = {0};
    for (uint32_t band = 0; band < count; band++)
        teddy->bands |= (uint32_t)take_band(entries, &bands[band], &deal) << band;
    if (!teddy->bands)
        return;
    teddy->stride = bands[lowest_bit(teddy->bands)].filter.stride;
    deal_members(&deal);
    choose_tests(&deal, teddy);
    teddy->low_halves_suffice =
        deal.count <= MOST_FOR_LOW_HALVES && deal.members[0].length >= SHORTEST_FOR_LOW_HALVES;
}

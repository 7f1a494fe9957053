/* A list is built before any text is seen, so its builders guess that the text is written in the alphabet
 * of the list. This file counts the bytes of some entries for them. */
#include "list/builders/build.h"

#include <math.h>

/* Bytes of real text depend on their neighbours, and tell about this much of what their counts suggest. */
#define ENTROPY_FRACTION 0.85

enum {
    SAMPLED_ENTRIES = 2048,
    SAMPLED_BYTES = 64,
    FEWEST_SAMPLED_BYTES = 256, /* that say something about an alphabet */
    LIKE_LENGTHS = 4,
    FIRST_LEAD_BYTE = 0xc0 /* of UTF-8. Such a byte tells next to nothing. */
};

static void add_counts(struct byte_counts *sum, const struct byte_counts *more) {
    for (size_t byte = 0; byte < COUNT_OF(sum->counts); byte++)
        sum->counts[byte] += more->counts[byte];
    sum->total += more->total;
}

static double bits_per_byte(const struct byte_counts *sample) {
    double telling = 0;
    for (size_t byte = 0; byte < FIRST_LEAD_BYTE; byte++)
        telling += sample->counts[byte];
    double bits = 0;
    for (size_t byte = 0; byte < FIRST_LEAD_BYTE; byte++)
        if (sample->counts[byte])
            bits += (double)sample->counts[byte] / sample->total * log2(telling / sample->counts[byte]);
    return ENTROPY_FRACTION * LARGER(bits, 1.0);
}

void sample_entries(const struct entries *entries, struct list_sample *sample) {
    struct byte_counts by_length[LONG_ENOUGH + 1] = {0};
    for (size_t entry = 0; entry < entries->count; entry += divide_up(entries->count, SAMPLED_ENTRIES)) {
        const uint32_t length = SMALLER(span_length(entries->spans[entry]), SAMPLED_BYTES);
        struct byte_counts *counts = &by_length[SMALLER(length, LONG_ENOUGH)];
        for (uint32_t at = 0; at < length; at++)
            counts->counts[entry_bytes(entries, entry)[at]]++;
        counts->total += length;
    }
    sample->all = (struct byte_counts){0};
    for (size_t length = 0; length <= LONG_ENOUGH; length++)
        add_counts(&sample->all, &by_length[length]);
    const double overall = bits_per_byte(&sample->all);
    for (size_t length = 0; length <= LONG_ENOUGH; length++) {
        struct byte_counts like = {0};
        for (size_t other = length; other < SMALLER(length + LIKE_LENGTHS, LONG_ENOUGH + 1); other++)
            add_counts(&like, &by_length[other]);
        sample->entropies[length] = like.total >= FEWEST_SAMPLED_BYTES ? bits_per_byte(&like) : overall;
    }
}

/* A list is built before any text is seen, so its builders guess that the text is much like the list. This
 * file takes two samples for them. One counts bytes, which is enough for hashes and other random strings. In
 * a language, some sequences are far more common than their bytes suggest. So the other sample looks for the
 * starts of some entries inside other entries. */
#include "list/builders/build.h"

#include "list/filter.h"

#include <math.h>

/* Bytes of real text depend on their neighbours, and tell about this much of what their counts suggest. */
#define ENTROPY_FRACTION 0.85

/* More entries than were sampled have more starts, but ever rarer ones: their share grows with this power. */
#define GROWTH_FRACTION 0.2

enum {
    SAMPLED_ENTRIES = 2048,
    SAMPLED_BYTES = 64,
    FEWEST_SAMPLED_BYTES = 256, /* that say something about an alphabet */
    LIKE_LENGTHS = 4,
    ENTRIES_PER_START = 16,
    FEWEST_STARTS = 256,
    MOST_STARTS = 1 << (COMMONNESSES - 1),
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

static void count_bytes(const struct entries *entries, struct list_sample *sample) {
    struct byte_counts by_length[LONG_ENOUGH + 1] = {0};
    for (size_t entry = 0; entry < entries->count; entry += divide_up(entries->count, SAMPLED_ENTRIES)) {
        const uint8_t *bytes = entry_bytes(entries, entry);
        const uint32_t length = span_length(entries->spans[entry]);
        struct byte_counts *counts = &by_length[SMALLER(length, LONG_ENOUGH)];
        /* An entry is not known by its run. */
        const uint32_t first = length > 0 ? run_length(bytes, length) % length : 0;
        for (uint32_t at = first; at < SMALLER(length, first + SAMPLED_BYTES); at++, counts->total++)
            counts->counts[bytes[at]]++;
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

struct start {
    uint32_t hash, count;
};

/* The item with a snippet's hash, or else an empty one, which is given that hash. */
static struct start *find_start(struct start *starts, uint32_t size, const uint8_t *bytes, uint32_t length) {
    const struct filter filter = {.snippet_length = length};
    const uint32_t hash = filter_hash(bytes, filter_snippet_words(&filter), filter_last_scale(&filter));
    uint32_t index = scale_to(hash, size);
    while (starts[index].count > 0 && starts[index].hash != hash)
        index = index + 1 == size ? 0 : index + 1;
    starts[index].hash = hash;
    return &starts[index];
}

/* Every `step`th entry gives its start. The text is some of the entries halfway between those. */
static void count_starts(const struct entries *entries, size_t step, uint32_t length, struct start *starts,
                         uint32_t size, float shares[COMMONNESSES]) {
    memset(starts, 0, size * sizeof *starts);
    for (size_t entry = 0; entry < entries->count; entry += step)
        if (span_length(entries->spans[entry]) >= length)
            find_start(starts, size, entry_bytes(entries, entry), length)->count++;
    uint32_t positions = 0;
    for (size_t entry = step / 2; entry < entries->count; entry += ENTRIES_PER_START * step) {
        const uint32_t room = SMALLER(span_length(entries->spans[entry]), SAMPLED_BYTES);
        for (uint32_t at = 0; at + length <= room; at++) {
            const uint32_t count = find_start(starts, size, entry_bytes(entries, entry) + at, length)->count;
            if (count > 0)
                shares[31 - __builtin_clz(count)]++;
        }
        positions += room + 1;
    }
    for (size_t i = 0; i < COMMONNESSES; i++)
        shares[i] /= (float)positions;
}

manygrep_status sample_entries(const struct entries *entries, struct list_sample *sample) {
    count_bytes(entries, sample);
    if (entries->count < 2 * FEWEST_STARTS || entries->shortest >= LONG_ENOUGH)
        return MANYGREP_OK;
    const size_t step =
        divide_up(entries->count, SMALLER(entries->count / ENTRIES_PER_START + FEWEST_STARTS, MOST_STARTS));
    sample->start_count = (uint32_t)divide_up(entries->count, step);
    const uint32_t size = 3 * sample->start_count;
    struct start *starts = block_allocate(size * sizeof *starts);
    if (!starts)
        return FAIL_MEMORY();
    for (uint32_t length = LARGER(entries->shortest, WIDEST_STRIDE) + 1 - WIDEST_STRIDE;
         length <= LONGEST_SNIPPET; length++)
        count_starts(entries, step, length, starts, size, sample->shares[length]);
    block_free(starts, size * sizeof *starts);
    return MANYGREP_OK;
}

double chance_of_snippet(const struct list_sample *sample, double count, uint32_t shortest,
                         uint32_t snippet_length) {
    const double scale = count / LARGER(sample->start_count, 1);
    double in_language = 0;
    for (uint32_t i = 0; i < COMMONNESSES; i++)
        in_language += (sample->shares[snippet_length][i] - sample->shares[LONGEST_SNIPPET][i]) *
                       SMALLER(scale * (1U << i), 1.0);
    return LARGER(in_language, 0.0) * pow(LARGER(scale, 1.0), GROWTH_FRACTION) +
           count * exp2(-sample->entropies[shortest] * snippet_length);
}

/* The entries that the automaton has not taken are split into bands by length. Each band costs a pass over
 * the text, but a short entry shortens the snippets of its whole band, so that more positions pass the
 * filter. A model of both costs finds the cheapest split, on the guess that the text is written in the
 * alphabet of the list. Each band then gets its filter and its ladder. */
#include "list/builders/build.h"

#include "base/threads.h"

#include <math.h>
#include <stdatomic.h>

/* Relative times, each about a picosecond on a large GPU. A CPU's are in much the same proportions. */
#define PASS_COST 0.3        /* for each byte of a pass */
#define SMALL_PROBE_COST 0.7 /* of a filter in shared memory */
#define LARGE_PROBE_COST 7.0 /* of one in the second-level cache */
#define HUGE_PROBE_COST 20.0 /* of one in main memory */
#define CLIMB_COST 30.0      /* for each position that passes */

#define LARGE_FILTER_WORDS (4 * MIB)

/* Bytes of real text depend on their neighbours, and tell about this much of what their counts suggest. */
#define ENTROPY_FRACTION 0.85

enum {
    SAMPLED_ENTRIES = 1024,
    SAMPLED_BYTES = 64,
    FEWEST_SAMPLED_BYTES = 256, /* that say something about an alphabet */
    LIKE_LENGTHS = 4
};

struct lengths {
    const struct build *build;
    atomic_size_t counts[LONG_ENOUGH + 1]; /* the last one takes all longer entries too */
    atomic_uint shortest_long;
};

static void count_lengths(void *context, size_t from, size_t to) {
    struct lengths *lengths = context;
    size_t counts[LONG_ENOUGH + 1] = {0};
    unsigned shortest_long = UINT32_MAX;
    for (size_t entry = from; entry < to; entry++) {
        if (lengths->build->places[entry] != PLACE_OPEN)
            continue;
        uint32_t length = span_length(lengths->build->tables->entries.spans[entry]);
        counts[SMALLER(length, LONG_ENOUGH)]++;
        shortest_long = length >= LONG_ENOUGH ? SMALLER(shortest_long, length) : shortest_long;
    }
    for (size_t length = 0; length <= LONG_ENOUGH; length++)
        lengths->counts[length] += counts[length];
    lower_to(&lengths->shortest_long, shortest_long);
}

/* The lead byte of a UTF-8 character tells next to nothing, so those are only counted in `total`. */
struct sample {
    uint32_t counts[0xc0];
    uint32_t total;
};

static void add_sample(struct sample *sum, const struct sample *more) {
    for (size_t byte = 0; byte < COUNT_OF(sum->counts); byte++)
        sum->counts[byte] += more->counts[byte];
    sum->total += more->total;
}

static double bits_per_byte(const struct sample *sample) {
    double telling = 0;
    for (size_t byte = 0; byte < COUNT_OF(sample->counts); byte++)
        telling += sample->counts[byte];
    double bits = 0;
    for (size_t byte = 0; byte < COUNT_OF(sample->counts); byte++)
        if (sample->counts[byte])
            bits += (double)sample->counts[byte] / sample->total * log2(telling / sample->counts[byte]);
    return ENTROPY_FRACTION * LARGER(bits, 1.0);
}

/* How much a byte tells in the entries of about each length. Addresses among host names tell less. */
static void estimate_entropies(const struct entries *entries, double entropies[LONG_ENOUGH + 1]) {
    struct sample samples[LONG_ENOUGH + 1] = {0};
    for (size_t entry = 0; entry < entries->count; entry += divide_up(entries->count, SAMPLED_ENTRIES)) {
        uint32_t length = SMALLER(span_length(entries->spans[entry]), SAMPLED_BYTES);
        struct sample *sample = &samples[SMALLER(length, LONG_ENOUGH)];
        const uint8_t *bytes = entry_bytes(entries, entry);
        for (uint32_t at = 0; at < length; at++)
            if (bytes[at] < COUNT_OF(sample->counts))
                sample->counts[bytes[at]]++;
        sample->total += length;
    }
    struct sample all = {0};
    for (size_t length = 0; length <= LONG_ENOUGH; length++)
        add_sample(&all, &samples[length]);
    double overall = bits_per_byte(&all);
    for (size_t length = 0; length <= LONG_ENOUGH; length++) {
        struct sample like = {0};
        for (size_t other = length; other < SMALLER(length + LIKE_LENGTHS, LONG_ENOUGH + 1); other++)
            add_sample(&like, &samples[other]);
        entropies[length] = like.total >= FEWEST_SAMPLED_BYTES ? bits_per_byte(&like) : overall;
    }
}

/* A way to make a band's filter, and what a byte of text then costs. */
struct filter_shape {
    double cost;
    uint32_t snippet_length, stride;
};

static struct filter_shape cheapest_shape(double count, uint32_t shortest, double entropy) {
    struct filter_shape best = {INFINITY, 0, 1};
    for (uint32_t stride = 1; stride <= SMALLER(LARGER(shortest, 1), WIDEST_STRIDE); stride *= 2) {
        uint32_t snippet_length = SMALLER(shortest + 1 - stride, LONGEST_SNIPPET);
        double snippets = count * stride;
        size_t words = filter_words_for(snippets);
        double probe = words <= SMALL_FILTER_WORDS   ? SMALL_PROBE_COST
                       : words <= LARGE_FILTER_WORDS ? LARGE_PROBE_COST
                                                     : HUGE_PROBE_COST;
        /* Words are unevenly full, as if each had one snippet more. */
        double fill = 1 - exp(-3 * (snippets / (double)words + 0.75) / 32);
        double passing = fill * fill * fill + snippets * exp2(-entropy * snippet_length);
        double cost = PASS_COST + probe / stride + CLIMB_COST * SMALLER(passing, 1.0);
        if (cost < best.cost)
            best = (struct filter_shape){cost, snippet_length, stride};
    }
    return best;
}

/* The best way to cover all lengths from some length on, with at most some number of bands. */
struct choice {
    double cost;
    struct filter_shape first;
    uint32_t next; /* where the second band starts; past LONG_ENOUGH if there is none */
};

static void choose(const struct lengths *lengths, const double entropies[LONG_ENOUGH + 1],
                   struct choice choices[LONG_ENOUGH + 1][MOST_BANDS]) {
    for (uint32_t shortest = LONG_ENOUGH + 1; shortest-- > 0;) {
        for (size_t more = 0; more < MOST_BANDS; more++)
            choices[shortest][more].cost = INFINITY;
        double count = 0;
        for (uint32_t next = shortest + 1; next <= LONG_ENOUGH + 1 && lengths->counts[shortest] > 0; next++) {
            count += (double)lengths->counts[next - 1];
            bool last = next > LONG_ENOUGH;
            if (!last && lengths->counts[next] == 0)
                continue;
            struct filter_shape shape = cheapest_shape(count, shortest, entropies[shortest]);
            for (size_t more = !last; more < MOST_BANDS; more++) {
                double cost = shape.cost + (last ? 0 : choices[next][more - 1].cost);
                if (cost < choices[shortest][more].cost)
                    choices[shortest][more] = (struct choice){cost, shape, next};
            }
        }
    }
}

static manygrep_status build_band(struct build *build, uint32_t shortest, uint32_t limit,
                                  struct filter_shape shape) {
    struct subset members;
    TRY(pick_entries(build, NULL, PLACE_OPEN, shortest, limit, &members));
    struct band *band = &build->tables->bands[build->tables->band_count++];
    band->count = (uint32_t)members.count;
    band->filter.snippet_length = shape.snippet_length;
    band->filter.stride = shape.stride;
    manygrep_status status = build_filter(build, &members, band);
    if (status == MANYGREP_OK)
        status = build_ladder(build, &members, shortest, band);
    subset_free(&members);
    return status;
}

manygrep_status build_bands(struct build *build) {
    struct lengths lengths = {.build = build, .shortest_long = UINT32_MAX};
    parallel_for(build->threads, build->list->count, (size_t)8 * BUILD_GRAIN, count_lengths, &lengths);
    struct choice choices[LONG_ENOUGH + 1][MOST_BANDS];
    double entropies[LONG_ENOUGH + 1];
    estimate_entropies(&build->tables->entries, entropies);
    choose(&lengths, entropies, choices);
    uint32_t shortest = 0;
    while (shortest <= LONG_ENOUGH && lengths.counts[shortest] == 0)
        shortest++;
    for (size_t more = MOST_BANDS - 1; shortest <= LONG_ENOUGH; more--) {
        const struct choice *choice = &choices[shortest][more];
        TRY(build_band(build, shortest == LONG_ENOUGH ? lengths.shortest_long : shortest,
                       choice->next > LONG_ENOUGH ? UINT32_MAX : choice->next, choice->first));
        shortest = choice->next;
    }
    return MANYGREP_OK;
}

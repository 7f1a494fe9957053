/* A band's filter should be large enough to let little pass by chance, and small enough to stay in fast
 * memory. This file chooses its size and sets its bits, with atomic operations where several threads do
 * it. How many different snippets the entries have shows only afterwards, so a filter that turns out
 * mostly empty is made once more, smaller. A filter that stays large gets a gate. */
#include "list/builders/build.h"

#include "base/threads.h"
#include "list/filter.h"

#include <math.h>

/* Bits for each snippet, before the size is rounded up to a power of two. A small filter can afford to let
 * almost nothing pass by chance. One that would just outgrow a faster memory is squeezed into it. */
#define AMPLE_BITS 64
#define LARGE_BITS 12
#define SQUEEZED_SMALL_BITS 8
#define SQUEEZED_LARGE_BITS 6

#define MOST_GATE_STRETCHES 16
#define FEWEST_WORDS 256
#define MOST_WORDS (256 * MIB)

size_t filter_words_for(double snippets) {
    const bool small = snippets * SQUEEZED_SMALL_BITS <= 32 * SMALL_FILTER_WORDS;
    const bool large = snippets * SQUEEZED_LARGE_BITS <= 32 * LARGE_FILTER_WORDS;
    const double bits = snippets * (small ? AMPLE_BITS : LARGE_BITS);
    size_t words = FEWEST_WORDS;
    while (32 * (double)words < bits && words < (small   ? SMALL_FILTER_WORDS
                                                 : large ? LARGE_FILTER_WORDS
                                                         : MOST_WORDS))
        words *= 2;
    return words;
}

struct filling {
    const struct entries *entries;
    const struct subset *members;
    const struct band *band;
    uint32_t *words;
    unsigned threads;
};

/* Where a member's snippets begin. */
static const uint8_t *first_snippet(const struct filling *filling, size_t member) {
    const uint32_t lead = filling->band->links ? filling->band->links[member + 1].lead : 0;
    return entry_bytes(filling->entries, subset_entry(filling->members, member)) + lead;
}

static void fill(void *context, size_t from, size_t to) {
    const struct filling *filling = context;
    const struct filter filter = filling->band->filter;
    uint32_t snippet_words = filter_snippet_words(&filter);
    uint32_t last_scale = filter_last_scale(&filter);
    while (from < to) {
        uint32_t hashes[INSERTS_AT_ONCE];
        size_t count = 0;
        for (; from < to && count < INSERTS_AT_ONCE; from++) {
            const uint8_t *bytes = first_snippet(filling, from);
            for (uint32_t offset = 0; offset < filter.stride; offset++, count++) {
                hashes[count] = filter_hash(bytes + offset, snippet_words, last_scale);
                __builtin_prefetch(&filling->words[hashes[count] >> filter.shift]);
            }
        }
        for (size_t i = 0; i < count; i++) {
            uint32_t *word = &filling->words[hashes[i] >> filter.shift];
            const uint32_t bits = filter_bits(hashes[i]);
            if (filling->threads == 1)
                *word |= bits;
            else if (bits & ~__atomic_load_n(word, __ATOMIC_RELAXED))
                __atomic_fetch_or(word, bits, __ATOMIC_RELAXED);
        }
    }
}

/* The number of different snippets, judged by the bits set in the first words. */
static double estimate_snippets(const uint32_t *words, size_t count) {
    size_t sampled = SMALLER(count, SMALL_FILTER_WORDS);
    size_t set = 0;
    for (size_t i = 0; i < sampled; i++)
        set += count_bits(words[i]);
    return -32.0 / 4 * (double)count * log(1 - (double)set / (32 * (double)sampled + 1));
}

static manygrep_status build_words(struct build *build, const struct subset *members, struct band *band) {
    struct filter *filter = &band->filter;
    struct filling filling = {&build->tables->entries, members, band, NULL, 1};
    size_t count = filter_words_for((double)members->count * filter->stride);
    /* Entries that share their prefixes have few snippets, which a second, smaller filter then holds. */
    for (bool first = true;; first = false) {
        filter->shift = 32 - lowest_bit(count);
        filter->words = filling.words = block_allocate(count * sizeof(uint32_t));
        if (!filling.words)
            return FAIL_MEMORY();
        /* Threads that share a small filter would only fight over its cache lines. */
        filling.threads = count > SMALL_FILTER_WORDS || !first ? build->threads : 1;
        parallel_for(filling.threads, members->count, BUILD_GRAIN, fill, &filling);
        size_t enough = filter_words_for(estimate_snippets(filling.words, count));
        if (!first || enough > count / 4)
            return list_keep(build->list, filling.words, count * sizeof(uint32_t));
        block_free(filling.words, count * sizeof(uint32_t));
        count = enough;
    }
}

/* Threads would fight over the cache lines of one gate, so each stretch of the members fills its own. */
static size_t gate_stretch(const struct subset *members) {
    return LARGER((size_t)4 * BUILD_GRAIN, divide_up(members->count, MOST_GATE_STRETCHES));
}

static void fill_gate(void *context, size_t from, size_t to) {
    const struct filling filling = *(const struct filling *)context;
    const struct filter filter = filling.band->filter;
    const uint32_t last_word = 4 * (filter_snippet_words(&filter) - 1),
                   last_scale = filter_last_scale(&filter);
    uint32_t *gate = filling.words + from / gate_stretch(filling.members) * GATE_WORDS;
    for (; from < to; from++) {
        const uint8_t *bytes = first_snippet(&filling, from);
        for (uint32_t word = 0; word <= last_word; word += 4) {
            for (uint32_t at = word; at < word + filter.stride; at++) {
                const uint32_t bit =
                    gate_bit((uint32_t)load_word(bytes + at), word < last_word ? 1 : last_scale);
                gate[bit / 32] |= 1U << bit % 32;
            }
        }
    }
}

static manygrep_status build_gate(struct build *build, const struct subset *members, struct band *band) {
    uint32_t *gate = block_allocate(GATE_WORDS * sizeof *gate);
    TRY(list_keep(build->list, gate, GATE_WORDS * sizeof *gate));
    const size_t count = divide_up(members->count, gate_stretch(members)) * GATE_WORDS;
    struct filling filling = {&build->tables->entries, members, band, block_allocate(count * sizeof *gate),
                              build->threads};
    if (!filling.words)
        return FAIL_MEMORY();
    parallel_for(filling.threads, members->count, gate_stretch(members), fill_gate, &filling);
    for (size_t i = 0; i < count; i++)
        gate[i % GATE_WORDS] |= filling.words[i];
    block_free(filling.words, count * sizeof *gate);
    band->filter.gate = gate;
    return MANYGREP_OK;
}

manygrep_status build_filter(struct build *build, const struct subset *members, struct band *band) {
    TRY(build_words(build, members, band));
    return filter_word_count(&band->filter) > SMALL_FILTER_WORDS ? build_gate(build, members, band)
                                                                 : MANYGREP_OK;
}

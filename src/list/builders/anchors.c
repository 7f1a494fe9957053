/* An entry that starts with a run is found by its anchor: a rare window of its bytes after the run. How rare
 * a window is in the text is judged by the band's own entries. The snippets of some of them are counted in an
 * array of bytes, by their hashes, and each entry compares the counts at a few places.
 *
 * An entry is compared with the text wherever its window stands. That is too often where entries are made of
 * the same few pieces, as the rules of tables are. Such entries are called crowded, and get no anchor. */
#include "list/builders/build.h"

#include "base/threads.h"
#include "list/entries.h"
#include "list/filter.h"

enum {
    /* More tell rare windows apart better, but their counts then miss the cache. */
    MOST_COUNTED_SNIPPETS = 1 << 19,
    TRIED_PLACES = 12,
    /* If the list, taken as a text, would need a comparison in fewer bytes than the first, the entries whose
     * windows it holds more often than the second are crowded. */
    BYTES_PER_COMPARISON = 4,
    MOST_OCCURRENCES = 8,
    /* In any case, so are more entries than this with one anchor. */
    MOST_SHARING = 100
};

struct anchoring {
    struct build *build;
    const struct subset *members;
    struct filter filter;

    uint8_t *counts;
    uint32_t count_size;
    uint32_t thinning; /* one entry in so many is counted */

    uint8_t *occurrences; /* of each member's window among the counted ones, apart from one */
};

static uint8_t *count_of(const struct anchoring *anchoring, const uint8_t *snippet) {
    const struct filter *filter = &anchoring->filter;
    return &anchoring->counts[scale_to(
        filter_hash(snippet, filter_snippet_words(filter), filter_last_scale(filter)),
        anchoring->count_size)];
}

/* The first snippet of an entry that holds more than its run. */
static uint32_t first_telling(const struct anchoring *anchoring, uint32_t entry) {
    const uint32_t snippet_length = anchoring->filter.snippet_length;
    return LARGER(anchoring->build->run_lengths[entry] + 1, snippet_length) - snippet_length;
}

static size_t telling_snippets(const struct anchoring *anchoring) {
    size_t total = 0;
    for (size_t i = 0; i < anchoring->members->count; i++) {
        const uint32_t entry = subset_entry(anchoring->members, i);
        total += span_length(anchoring->build->tables->entries.spans[entry]) + 1 -
                 anchoring->filter.snippet_length - first_telling(anchoring, entry);
    }
    return total;
}

static void count_snippets(const struct anchoring *anchoring) {
    const struct entries *entries = &anchoring->build->tables->entries;
    const struct subset *members = anchoring->members;
    for (size_t first = 0; first < members->count; first += anchoring->thinning) {
        /* Its place among the others varies, lest a list in a regular order show only one kind. */
        const size_t i = first + scale_to((uint32_t)hash_mix(0, first), anchoring->thinning);
        const uint32_t entry = subset_entry(members, SMALLER(i, members->count - 1));
        const uint32_t last = span_length(entries->spans[entry]) - anchoring->filter.snippet_length;
        for (uint32_t at = first_telling(anchoring, entry); at <= last; at++) {
            uint8_t *count = count_of(anchoring, entry_bytes(entries, entry) + at);
            *count += *count < UINT8_MAX;
        }
    }
}

/* A window passes the filter as often as its most common snippet, and stands in the text at most as often as
 * its rarest. */
struct commonness {
    uint32_t most, least;
};

static struct commonness commonness_of(const struct anchoring *anchoring, const uint8_t *window) {
    struct commonness commonness = {0, UINT8_MAX};
    for (uint32_t offset = 0; offset < anchoring->filter.stride; offset++) {
        const uint32_t count = *count_of(anchoring, window + offset);
        commonness = (struct commonness){LARGER(commonness.most, count), SMALLER(commonness.least, count)};
    }
    return commonness;
}

static bool holds_run(const struct filter *filter, const uint8_t *window) {
    for (uint32_t offset = 0; offset < filter->stride; offset++)
        if (run_length(window + offset, filter->snippet_length) == filter->snippet_length)
            return true;
    return false;
}

/* Tries places from the last, which has the least of the run, until a window is as rare as can be. An entry
 * with no good place at all is taken from its start. */
static void choose_lead(const struct anchoring *anchoring, size_t member) {
    const struct tables *tables = anchoring->build->tables;
    const uint32_t entry = subset_entry(anchoring->members, member);
    const uint8_t *bytes = entry_bytes(&tables->entries, entry);
    const uint32_t last = span_length(tables->entries.spans[entry]) - window_length(&anchoring->filter);
    const uint32_t first = SMALLER(first_telling(anchoring, entry), last);
    const uint32_t steps = SMALLER(last - first, TRIED_PLACES - 1);
    struct commonness best = {UINT32_MAX, UINT8_MAX};
    for (uint32_t step = 0; step <= steps && best.most > 1; step++) {
        uint32_t lead = last - (last - first) * step / LARGER(steps, 1);
        /* Case is folded a character at a time, so a window must start with one. */
        while (tables->rules.fold == FOLD_UTF8 && lead <= last && utf8_is_continuation(bytes[lead]))
            lead++;
        if (lead > last)
            continue;
        const struct commonness commonness = commonness_of(anchoring, bytes + lead);
        if (commonness.most < best.most && !holds_run(&anchoring->filter, bytes + lead)) {
            best = commonness;
            anchoring->build->leads[entry] = lead;
        }
    }
    anchoring->occurrences[member] = (uint8_t)(best.least - (best.least > 0));
}

static void choose_leads(void *context, size_t from, size_t to) {
    for (; from < to; from++)
        choose_lead(context, from);
}

static uint8_t *sharing_of(const struct anchoring *anchoring, uint32_t entry) {
    const struct entries *entries = &anchoring->build->tables->entries;
    const uint64_t hash =
        hash_bytes(entries->seed, entry_bytes(entries, entry) + anchoring->build->leads[entry],
                   window_length(&anchoring->filter));
    return &anchoring->counts[scale_to((uint32_t)(hash >> 32), anchoring->count_size)];
}

/* It uses `counts` anew, for how many entries have each anchor. */
static void mark_crowded(const struct anchoring *anchoring) {
    const struct subset *members = anchoring->members;
    memset(anchoring->counts, 0, anchoring->count_size);
    uint64_t comparisons = 0;
    for (size_t i = 0; i < members->count; i++) {
        uint8_t *sharing = sharing_of(anchoring, subset_entry(members, i));
        *sharing += *sharing < UINT8_MAX;
        comparisons += anchoring->occurrences[i];
    }
    const bool is_costly =
        comparisons * anchoring->thinning * BYTES_PER_COMPARISON > anchoring->build->tables->entries.size;
    for (size_t i = 0; i < members->count; i++) {
        const uint32_t entry = subset_entry(members, i);
        /* A count or two may be hashes that collide. */
        if ((is_costly && anchoring->occurrences[i] > 2 + MOST_OCCURRENCES / anchoring->thinning) ||
            *sharing_of(anchoring, entry) > MOST_SHARING)
            anchoring->build->places[entry] = PLACE_CROWDED;
    }
}

manygrep_status choose_anchors(struct build *build, const struct subset *members,
                               const struct filter *filter) {
    struct anchoring anchoring = {.build = build, .members = members, .filter = *filter};
    const size_t total = telling_snippets(&anchoring);
    anchoring.thinning = (uint32_t)SMALLER(divide_up(total, MOST_COUNTED_SNIPPETS), members->count);
    anchoring.count_size = (uint32_t)(4 * SMALLER(total, MOST_COUNTED_SNIPPETS) + members->count / 8);
    const size_t size = anchoring.count_size + members->count;
    if (!(anchoring.counts = block_allocate(size)))
        return FAIL_MEMORY();
    anchoring.occurrences = anchoring.counts + anchoring.count_size;
    count_snippets(&anchoring);
    parallel_for(build->threads, members->count, BUILD_GRAIN, choose_leads, &anchoring);
    mark_crowded(&anchoring);
    block_free(anchoring.counts, size);
    return MANYGREP_OK;
}

/* An entry that starts with a run is found by its anchor: the rarest window of its bytes after the run.
 * This file chooses each anchor, and builds the table that list/anchors.h reads.
 *
 * How rare a window is in the text is judged by the band's own entries. The snippets of some of them are
 * counted in an array of bytes, by their hashes, and each entry compares the counts at a few places. */
#include "list/builders/build.h"

#include "base/threads.h"
#include "list/anchors.h"
#include "list/filter.h"

enum {
    /* More tell rare windows apart better, but their counts then miss the cache. */
    MOST_COUNTED_SNIPPETS = 1 << 19,
    TRIED_PLACES = 12
};

struct anchoring {
    const struct tables *tables;
    const struct subset *members;
    const struct band *band;
    struct link *links;
    uint64_t *slots;
    uint8_t *counts;
    uint32_t count_size;
    atomic_uint longest_lead;
};

static uint8_t *count_of(const struct anchoring *anchoring, const uint8_t *snippet) {
    const struct filter *filter = &anchoring->band->filter;
    return &anchoring->counts[scale_to(
        filter_hash(snippet, filter_snippet_words(filter), filter_last_scale(filter)),
        anchoring->count_size)];
}

/* The first snippet of an entry that holds more than its run. */
static uint32_t first_telling(const struct filter *filter, const uint8_t *bytes, uint32_t length) {
    return LARGER(run_length(bytes, length) + 1, filter->snippet_length) - filter->snippet_length;
}

static manygrep_status count_snippets(struct anchoring *anchoring) {
    const struct entries *entries = &anchoring->tables->entries;
    const struct subset *members = anchoring->members;
    const struct filter *filter = &anchoring->band->filter;
    size_t total = 0;
    for (size_t i = 0; i < members->count; i++)
        total += span_length(entries->spans[subset_entry(members, i)]);
    anchoring->count_size = 2 * (uint32_t)SMALLER(total, MOST_COUNTED_SNIPPETS);
    if (!(anchoring->counts = block_allocate(anchoring->count_size)))
        return FAIL_MEMORY();
    for (size_t i = 0; i < members->count; i += divide_up(total, MOST_COUNTED_SNIPPETS)) {
        const uint8_t *bytes = entry_bytes(entries, subset_entry(members, i));
        const uint32_t length = span_length(entries->spans[subset_entry(members, i)]);
        for (uint32_t at = first_telling(filter, bytes, length); at + filter->snippet_length <= length;
             at++) {
            uint8_t *count = count_of(anchoring, bytes + at);
            *count += *count < UINT8_MAX;
        }
    }
    return MANYGREP_OK;
}

/* A window counts as often as its snippets do. One that is a later run is taken for the most common. */
static uint32_t window_count(const struct anchoring *anchoring, const uint8_t *window) {
    const struct filter *filter = &anchoring->band->filter;
    uint32_t sum = 0;
    for (const uint8_t *snippet = window; snippet < window + filter->stride; snippet++)
        sum += run_length(snippet, filter->snippet_length) == filter->snippet_length
                   ? WIDEST_STRIDE * (UINT8_MAX + 1)
                   : *count_of(anchoring, snippet);
    return sum;
}

/* Of equally rare windows it takes the last, which has the least of the run. */
static uint32_t choose_lead(const struct anchoring *anchoring, uint32_t entry) {
    const struct entries *entries = &anchoring->tables->entries;
    const uint8_t *bytes = entry_bytes(entries, entry);
    const uint32_t length = span_length(entries->spans[entry]);
    const uint32_t last = length - anchoring->band->rungs[0].length;
    const uint32_t first = SMALLER(first_telling(&anchoring->band->filter, bytes, length), last);
    const uint32_t steps = SMALLER(last - first, TRIED_PLACES - 1);
    uint32_t best = 0, least = UINT32_MAX;
    for (uint32_t step = 0; step <= steps; step++) {
        uint32_t lead = first + (last - first) * step / LARGER(steps, 1);
        /* Case is folded a character at a time, so a window must start with one. */
        while (anchoring->tables->rules.fold == FOLD_UTF8 && lead <= last &&
               utf8_is_continuation(bytes[lead]))
            lead++;
        if (lead > last)
            break;
        const uint32_t count = window_count(anchoring, bytes + lead);
        if (count <= least) {
            least = count;
            best = lead;
        }
    }
    return best;
}

/* Puts a link at the head of its window's chain. */
static void insert_link(const struct anchoring *anchoring, uint32_t number, uint64_t hash) {
    const struct slots *slots = &anchoring->band->rungs[0].slots;
    for (uint32_t index = slot_home(slots, hash);; index = slot_after(slots, index)) {
        uint64_t slot = __atomic_load_n(&anchoring->slots[index], __ATOMIC_RELAXED);
        while (slot == 0 || slot_has_fingerprint(slot, hash)) {
            anchoring->links[number].next = slot_payload(slot);
            if (__atomic_compare_exchange_n(&anchoring->slots[index], &slot, slot_make(hash, number), false,
                                            __ATOMIC_RELAXED, __ATOMIC_RELAXED))
                return;
        }
    }
}

static void anchor_entries(void *context, size_t from, size_t to) {
    struct anchoring *anchoring = context;
    const struct entries *entries = &anchoring->tables->entries;
    uint32_t longest_lead = 0;
    for (size_t i = from; i < to; i++) {
        const uint32_t entry = subset_entry(anchoring->members, i);
        const uint32_t lead = choose_lead(anchoring, entry);
        anchoring->links[i + 1] = (struct link){entry, lead, NO_LINK};
        insert_link(
            anchoring, (uint32_t)i + 1,
            hash_bytes(entries->seed, entry_bytes(entries, entry) + lead, anchoring->band->rungs[0].length));
        longest_lead = LARGER(longest_lead, lead);
    }
    raise_to(&anchoring->longest_lead, longest_lead);
}

manygrep_status build_anchors(struct build *build, const struct subset *members, struct band *band) {
    struct anchoring anchoring = {.tables = build->tables, .members = members, .band = band};
    struct rung *windows = &band->rungs[band->rung_count++];
    windows->length = band->filter.snippet_length + band->filter.stride - 1;
    windows->slots.count = slots_for(members->count);
    const size_t slots_size = windows->slots.count * sizeof *anchoring.slots;
    windows->slots.items = anchoring.slots = block_allocate(slots_size);
    TRY(list_keep(build->list, anchoring.slots, slots_size));
    const size_t links_size = (members->count + 1) * sizeof *anchoring.links;
    band->links = anchoring.links = block_allocate(links_size);
    TRY(list_keep(build->list, anchoring.links, links_size));
    TRY(count_snippets(&anchoring));
    parallel_for(build->threads, members->count, BUILD_GRAIN, anchor_entries, &anchoring);
    block_free(anchoring.counts, anchoring.count_size);
    band->reach = longest_match(&build->tables->rules, anchoring.longest_lead);
    return MANYGREP_OK;
}

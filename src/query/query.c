/* Where entries and keys differ, a query is two lists. That of the entries is built only to find the equal
 * ones. An entry's keys follow each other, so a key's entry is found by its number. */
#include "query/query.h"

#include "query/expansion.h"
#include "query/expression/expressions.h"
#include "query/hosts.h"

#include <stdio.h>
#include <stdlib.h>

manygrep_status passages_end(struct passages *passages) {
    const uint64_t end = passages->bytes.size;
    TRY(buffer_reserve(&passages->bytes, 1));
    return buffer_append(&passages->ends, &end, sizeof end);
}

void passages_free(struct passages *passages) {
    buffer_free(&passages->bytes);
    buffer_free(&passages->ends);
}

static bool holds_nul(const struct draft *draft) {
    return draft->bytes.size > 0 && memchr(draft->bytes.bytes, '\0', draft->bytes.size);
}

static bool needs_keys(const struct draft *draft, const struct query_options *options) {
    return options->syntax != SYNTAX_FIXED || options->normalizes || options->hosts ||
           options->kmer_length > 0 || options->both_strands || (options->form && holds_nul(draft));
}

struct named_passages {
    const struct query *query;
    const struct passages *passages;
};

/* By name, and then by passage. */
static int compare_contents(const struct named_passages *all, uint32_t one, uint32_t other) {
    size_t sizes[4];
    const uint8_t *texts[] = {list_entry(all->query->entries, one, &sizes[0]),
                              list_entry(all->query->entries, other, &sizes[1]),
                              passage_of(all->query, all->passages, one, &sizes[2]),
                              passage_of(all->query, all->passages, other, &sizes[3])};
    int order = 0;
    for (size_t i = 0; i < COUNT_OF(texts) && order == 0; i += 2)
        order = sizes[i] != sizes[i + 1] ? (sizes[i] > sizes[i + 1]) - (sizes[i] < sizes[i + 1])
                                         : memcmp(texts[i], texts[i + 1], sizes[i]);
    return order;
}

static int compare_namesakes(const void *first, const void *second, void *all) {
    const uint32_t one = *(const uint32_t *)first, other = *(const uint32_t *)second;
    const int order = compare_contents(all, one, other);
    return order ? order : (one > other) - (one < other);
}

/* A name that comes again is a repetition only if it has stood for the same passage before. */
static manygrep_status tell_namesakes_apart(struct query *query, const struct passages *passages) {
    manygrep_list *entries = query->entries;
    struct named_passages all = {query, passages};
    uint32_t *namesakes = block_allocate(entries->count * sizeof *namesakes);
    if (!namesakes)
        return FAIL_MEMORY();
    size_t count = 0;
    for (uint32_t entry = 0; entry < entries->count; entry++)
        if (entries->repeated[entry] && compare_contents(&all, entry, entries->first_equal[entry]) != 0)
            namesakes[count++] = entry;
    qsort_r(namesakes, count, sizeof *namesakes, compare_namesakes, &all);
    for (size_t i = 0, first = 0; i < count; i++) {
        first = compare_contents(&all, namesakes[first], namesakes[i]) == 0 ? first : i;
        entries->repeated[namesakes[i]] = first != i;
        entries->first_equal[namesakes[i]] = namesakes[first];
    }
    block_free(namesakes, entries->count * sizeof *namesakes);
    return MANYGREP_OK;
}

/* Chains the equal keys, with one of each entry that has them. */
static manygrep_status chain_owners(struct query *query) {
    const manygrep_list *keys = query->keys;
    const size_t size = keys->count * sizeof(uint32_t);
    uint32_t *last_owners = block_allocate(size); /* for the first of equal keys; 0 while it is alone */
    query->next_owners = last_owners ? block_allocate(size) : NULL;
    for (uint32_t key = 0, entry = 0; query->next_owners && key < keys->count; key++) {
        if (!keys->repeated[key])
            continue;
        while (query->first_keys[entry + 1] <= key)
            entry++;
        const uint32_t first = keys->first_equal[key];
        const uint32_t last = LARGER(last_owners[first], first);
        if (last < query->first_keys[entry])
            query->next_owners[last] = last_owners[first] = key;
    }
    block_free(last_owners, size);
    return query->next_owners ? MANYGREP_OK : FAIL_MEMORY();
}

/* Going backwards, each repetition is put just after the first of its kind. */
static manygrep_status chain_equals(struct query *query) {
    manygrep_list *entries = query->entries;
    if (!(query->next_equals = block_allocate(entries->count * sizeof *query->next_equals)))
        return FAIL_MEMORY();
    list_find_first_equals(entries);
    for (uint32_t entry = (uint32_t)entries->count; entry-- > 0;) {
        if (!entries->repeated[entry])
            continue;
        uint32_t *after_first = &query->next_equals[entries->first_equal[entry]];
        query->next_equals[entry] = *after_first;
        *after_first = entry;
    }
    return MANYGREP_OK;
}

static void free_first_keys(struct query *query) {
    if (query->first_keys)
        block_free(query->first_keys, (query->entries->count + 1) * sizeof *query->first_keys);
    query->first_keys = NULL;
}

static manygrep_status build_keys(struct query *query, const struct passages *passages,
                                  const struct query_options *options) {
    struct list_options matching = options->matching;
    matching.entries_overlap = true;
    matching.notes_equals = options->follows_shared_keys || options->hosts;
    matching.knows_words = matching.for_hosts = options->hosts;
    matching.words_end_at_spaces = options->ngram_words > 0;
    matching.whole_words = (matching.whole_words || matching.words_end_at_spaces) && !options->hosts;
    struct draft keys = {0};
    const manygrep_status status = expand_entries(query, passages, options, &keys);
    if (status != MANYGREP_OK) {
        draft_free(&keys);
        return status;
    }
    TRY(list_build(&keys, &matching, &query->keys));
    if (!options->hosts)
        return options->follows_shared_keys ? chain_owners(query) : MANYGREP_OK;
    TRY(hosts_link_keys(query));
    free_first_keys(query);
    return MANYGREP_OK;
}

manygrep_status query_build(struct draft *draft, const struct passages *passages,
                            const struct query_options *options, struct query *query) {
    *query = (struct query){.both_strands = options->both_strands,
                            .has_passages = passages->ends.size > 0,
                            .bad_entry = SIZE_MAX};
    const bool has_own_keys = query->has_passages || needs_keys(draft, options);
    struct list_options matching = options->matching;
    matching.whole_lines |= has_own_keys;
    matching.ignore_case &= options->syntax == SYNTAX_FIXED; /* \w and \W are not equal */
    matching.notes_equals = query->has_passages || options->follows_equal_entries;
    TRY(list_build(draft, &matching, &query->entries));
    if (query->has_passages)
        TRY(tell_namesakes_apart(query, passages));
    if (options->hosts)
        TRY(hosts_classify(query, matching.threads));
    if (options->syntax != SYNTAX_FIXED)
        TRY(expressions_build(query, options));
    else if (has_own_keys)
        TRY(build_keys(query, passages, options));
    else
        query->keys = query->entries;
    return options->follows_equal_entries ? chain_equals(query) : MANYGREP_OK;
}

void query_free(struct query *query) {
    free_first_keys(query);
    hosts_free(query);
    expressions_free(query);
    if (query->next_equals)
        block_free(query->next_equals, query->entries->count * sizeof *query->next_equals);
    if (query->next_owners)
        block_free(query->next_owners, query->keys->count * sizeof *query->next_owners);
    if (query->keys != query->entries)
        list_free(query->keys);
    list_free(query->entries);
}

size_t query_find_entry(const struct query *query, uint32_t key) {
    size_t entry = 0;
    for (size_t limit = query->entries->count; entry + 1 < limit;) {
        const size_t middle = (entry + limit) / 2;
        *(query->first_keys[middle] <= key ? &entry : &limit) = middle;
    }
    return entry;
}

struct quote query_quote(const struct query *query, size_t entry) {
    struct quote quote;
    size_t length;
    const uint8_t *bytes = list_entry(query->entries, entry, &length);
    size_t shown = SMALLER(length, sizeof quote.text - sizeof "\"...\"");
    while (shown < length && shown > 0 && utf8_is_continuation(bytes[shown]))
        shown--;
    snprintf(quote.text, sizeof quote.text, "\"%.*s%s\"", (int)shown, (const char *)bytes,
             shown < length ? "..." : "");
    return quote;
}

bool query_is_reversed(const struct query *query, uint32_t key) {
    const uint32_t *first = &query->first_keys[query_entry(query, key)];
    return key - first[0] >= (first[1] - first[0]) / 2;
}

void query_tally(const struct query *query, const uint64_t *of_keys, uint64_t *of_entries) {
    for (uint32_t key = 0; key < query->keys->count; key++) {
        uint32_t owner = key;
        for (bool has_owner = of_keys[key] > 0; has_owner; has_owner = query_next_owner(query, &owner))
            of_entries[query_entry(query, owner)] += of_keys[key];
    }
}

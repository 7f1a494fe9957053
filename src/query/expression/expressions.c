/* Expressions are prepared on all threads, in sections, and in two passes. The first checks each and takes
 * the census. The second chooses the filters. What the sections have collected is then put together in order.
 */
#include "query/expression/expressions.h"

#include "base/threads.h"

#include <stdlib.h>

enum {
    SECTION_ENTRIES = 64
};

/* That a thing points to an expression. */
struct ownership {
    uint32_t thing;
    struct owner owner;
};

struct keyless {
    uint32_t entry;
    struct run_class class; /* with a `shortest` of 0 if it has no filter */
};

struct section {
    struct failure *failure; /* the first, or NULL */
    size_t failed_entry;
    struct stray_escapes strays;
    struct draft keys;
    struct buffer key_owners; /* struct owner, one for each key */
    struct buffer leads;      /* struct reach; the owners count from this section's first */
    struct buffer keyless;    /* struct keyless */
};

struct building {
    struct query *query;
    struct section *sections;
    size_t section_count;
    struct census census;
    bool chooses;           /* the second pass */
    atomic_bool folds_keys; /* some expression ignores case */
    atomic_bool lacks_memory;
    atomic_size_t first_failed; /* section; later ones need not be looked at */
};

/* One thread's memory. */
struct workbench {
    struct buffer pattern;
    struct tree tree;
    struct filter_maker maker;
};

static manygrep_status parse(const struct dialect *dialect, struct workbench *bench) {
    const bool is_perl = dialect->syntax == SYNTAX_PERL, utf8 = dialect->matching.utf8;
    const struct reading_mode mode = {utf8, is_perl && dialect->matching.ignore_case,
                                      .has_wide_classes = utf8 && (!is_perl || perl_has_wide_classes())};
    return tree_parse(&bench->tree, bench->pattern.bytes, bench->pattern.size, mode);
}

static manygrep_status check_entry(struct building *building, struct section *section, uint32_t entry,
                                   struct workbench *bench) {
    struct expressions *expressions = building->query->expressions;
    uint32_t stray = 0;
    TRY(program_check(&expressions->each[entry].program, text_of_expression(building->query, entry),
                      &bench->pattern, &stray));
    if (stray && section->strays.count++ == 0)
        section->strays = (struct stray_escapes){1, entry, (char)stray};
    TRY(parse(&expressions->dialect, bench));
    if (bench->tree.root && bench->tree.ignores_case && !building->folds_keys)
        building->folds_keys = true;
    census_add(&building->census, &bench->tree);
    return MANYGREP_OK;
}

/* Sets `*number` as in struct owner. Equal leads in a row, from `first` on, become one. */
static manygrep_status add_lead(struct buffer *leads, size_t first, const struct reach *lead,
                                const struct reach *whole, uint32_t *number) {
    *number = 0;
    if (memcmp(lead, whole, sizeof *lead) == 0)
        return MANYGREP_OK;
    if (leads->size == first || memcmp(lead, leads->bytes + leads->size - sizeof *lead, sizeof *lead) != 0)
        TRY(buffer_append(leads, lead, sizeof *lead));
    *number = (uint32_t)(leads->size / sizeof *lead);
    return MANYGREP_OK;
}

static manygrep_status add_keys(struct section *section, uint32_t entry, const struct filter_maker *maker,
                                const struct expression_filter *filter) {
    const size_t first = section->leads.size;
    for (uint32_t i = 0, index = 0; i < filter->lead_count; i++) {
        const struct lead *lead = (const struct lead *)maker->leads.bytes + filter->first_lead + i;
        struct owner owner = {.entry = entry};
        TRY(add_lead(&section->leads, first, &lead->before, &filter->before, &owner.lead));
        for (const uint32_t end = index + lead->literal_count; index < end; index++) {
            const struct literal *literal = literal_at(&maker->store, filter->literals, index);
            owner.cases = literal->cases;
            TRY(draft_add(&section->keys, literal->bytes, literal->length));
            TRY(buffer_append(&section->key_owners, &owner, sizeof owner));
        }
    }
    return MANYGREP_OK;
}

static manygrep_status filter_entry(struct building *building, struct section *section, uint32_t entry,
                                    struct workbench *bench) {
    const struct expression_text text = text_of_expression(building->query, entry);
    struct expression *expression = &building->query->expressions->each[entry];
    TRY(translate_expression(text, (struct translation_options){0}, &bench->pattern, NULL));
    TRY(parse(text.dialect, bench));
    struct expression_filter filter = {0};
    if (bench->tree.root)
        TRY(filter_choose(&bench->maker, &bench->tree, &filter));
    expression->before = filter.before;
    expression->run_length = filter.run_length;
    expression->behind = filter.behind;
    expression->is_anchored = text.dialect->matching.whole_lines ||
                              (bench->tree.root && tree_is_anchored(&bench->tree, bench->tree.root));
    if (filter.run_length > 0 || !is_filter(&filter))
        TRY(buffer_append(&section->keyless, &(struct keyless){entry, {filter.run_bytes, filter.run_length}},
                          sizeof(struct keyless)));
    return add_keys(section, entry, &bench->maker, &filter);
}

static void note_failure(struct building *building, size_t index, size_t entry, manygrep_status status) {
    struct section *section = &building->sections[index];
    if (status == MANYGREP_ERROR_MEMORY || !(section->failure = calloc(1, sizeof *section->failure))) {
        building->lacks_memory = true;
        return;
    }
    failure_keep(section->failure, status);
    section->failed_entry = entry;
    for (size_t known = building->first_failed;
         index < known && !atomic_compare_exchange_weak(&building->first_failed, &known, index);)
        continue;
}

static void prepare_sections(void *context, size_t from, size_t to) {
    struct building *building = context;
    const manygrep_list *entries = building->query->entries;
    const struct dialect *dialect = &building->query->expressions->dialect;
    struct workbench bench = {.maker = {&building->census,
                                        .store = {dialect->matching.utf8,
                                                  .folding = building->folds_keys ? dialect->folding : NULL},
                                        .keeps_head = dialect->matching.whole_lines}};
    for (size_t entry = from * SECTION_ENTRIES; entry < SMALLER(to * SECTION_ENTRIES, entries->count);
         entry++) {
        const size_t index = entry / SECTION_ENTRIES;
        if (entries->repeated[entry] || index >= building->first_failed || building->lacks_memory)
            continue;
        const manygrep_status status = (building->chooses ? filter_entry : check_entry)(
            building, &building->sections[index], (uint32_t)entry, &bench);
        if (status != MANYGREP_OK)
            note_failure(building, index, entry, status);
    }
    buffer_free(&bench.pattern);
    buffer_free(&bench.tree.nodes);
    filter_maker_free(&bench.maker);
}

static manygrep_status run_pass(struct building *building, unsigned threads) {
    parallel_for(threads, building->section_count, 1 + building->section_count / 1024, prepare_sections,
                 building);
    if (building->lacks_memory)
        return FAIL_MEMORY();
    if (building->first_failed == SIZE_MAX)
        return MANYGREP_OK;
    const struct section *section = &building->sections[building->first_failed];
    building->query->bad_entry = section->failed_entry;
    return failure_raise(section->failure);
}

/* Sorts by counting. */
static manygrep_status make_owners(struct owners *owners, size_t thing_count, const struct buffer *pairs) {
    const struct ownership *each = (const struct ownership *)pairs->bytes;
    *owners = (struct owners){.thing_count = thing_count, .count = pairs->size / sizeof *each};
    owners->firsts = block_allocate((thing_count + 2) * sizeof *owners->firsts);
    owners->each = block_allocate(owners->count * sizeof *owners->each);
    if (!owners->firsts || !owners->each)
        return FAIL_MEMORY();
    for (size_t i = 0; i < owners->count; i++)
        owners->firsts[each[i].thing + 2]++;
    for (size_t thing = 0; thing < thing_count; thing++)
        owners->firsts[thing + 2] += owners->firsts[thing + 1];
    for (size_t i = 0; i < owners->count; i++)
        owners->each[owners->firsts[each[i].thing + 1]++] = each[i].owner;
    return MANYGREP_OK;
}

static void free_owners(const struct owners *owners) {
    block_free(owners->firsts, (owners->thing_count + 2) * sizeof *owners->firsts);
    block_free(owners->each, owners->count * sizeof *owners->each);
}

static manygrep_status collect_keys(const struct building *building, struct draft *keys,
                                    struct buffer *pairs) {
    struct buffer *leads = &building->query->expressions->leads;
    for (const struct section *section = building->sections;
         section < building->sections + building->section_count; section++) {
        for (size_t i = 0, length; i < draft_count(&section->keys); i++) {
            struct ownership pair = {(uint32_t)draft_count(keys),
                                     ((const struct owner *)section->key_owners.bytes)[i]};
            pair.owner.lead += pair.owner.lead ? (uint32_t)(leads->size / sizeof(struct reach)) : 0;
            const uint8_t *bytes = draft_entry(&section->keys, i, &length);
            TRY(draft_add(keys, bytes, length));
            TRY(buffer_append(pairs, &pair, sizeof pair));
        }
        TRY(buffer_append(leads, section->leads.bytes, section->leads.size));
    }
    return MANYGREP_OK;
}

static manygrep_status build_keys(const struct building *building, struct draft *keys, struct buffer *pairs) {
    struct query *query = building->query;
    const struct list_options *matching = &query->expressions->dialect.matching;
    TRY(collect_keys(building, keys, pairs));
    TRY(list_build(keys,
                   &(struct list_options){.utf8 = matching->utf8,
                                          .ignore_case = building->folds_keys,
                                          .notes_equals = true,
                                          .threads = matching->threads},
                   &query->keys));
    struct ownership *each = (struct ownership *)pairs->bytes;
    for (size_t key = 0; key < pairs->size / sizeof *each; key++)
        if (query->keys->repeated[key])
            each[key].thing = query->keys->first_equal[key];
    return make_owners(&query->expressions->of_keys, query->keys->count, pairs);
}

static manygrep_status add_keyless(struct expressions *expressions, const struct keyless *keyless,
                                   struct buffer *pairs) {
    TRY(buffer_append(&expressions->keyless, &keyless->entry, sizeof keyless->entry));
    if (keyless->class.shortest == 0)
        return buffer_append(&expressions->unfiltered, &keyless->entry, sizeof keyless->entry);
    struct run_class *classes = (struct run_class *)expressions->classes.bytes;
    const size_t count = expressions->classes.size / sizeof *classes;
    struct ownership pair = {0, {.entry = keyless->entry}};
    while (pair.thing < count &&
           memcmp(&classes[pair.thing].bytes, &keyless->class.bytes, sizeof classes->bytes) != 0)
        pair.thing++;
    if (pair.thing < count)
        classes[pair.thing].shortest = SMALLER(classes[pair.thing].shortest, keyless->class.shortest);
    else
        TRY(buffer_append(&expressions->classes, &keyless->class, sizeof *classes));
    return buffer_append(pairs, &pair, sizeof pair);
}

static manygrep_status collect_the_rest(const struct building *building, struct buffer *pairs) {
    struct expressions *expressions = building->query->expressions;
    struct stray_escapes *strays = &building->query->strays;
    pairs->size = 0;
    for (const struct section *section = building->sections;
         section < building->sections + building->section_count; section++) {
        const size_t count = strays->count + section->strays.count;
        *strays = strays->count > 0 ? *strays : section->strays;
        strays->count = count;
        for (size_t i = 0; i < section->keyless.size / sizeof(struct keyless); i++)
            TRY(add_keyless(expressions, (const struct keyless *)section->keyless.bytes + i, pairs));
    }
    return make_owners(&expressions->of_classes, expressions->classes.size / sizeof(struct run_class), pairs);
}

static manygrep_status build(struct building *building, const struct query_options *options,
                             struct draft *keys, struct buffer *pairs) {
    if (!building->sections)
        return FAIL_MEMORY();
    TRY(census_create(&building->census, building->query->entries->count));
    if (options->sample_size > 0)
        TRY(census_take_sample(&building->census, options->sample, options->sample_size));
    TRY(run_pass(building, options->matching.threads));
    building->chooses = true;
    TRY(run_pass(building, options->matching.threads));
    TRY(build_keys(building, keys, pairs));
    return collect_the_rest(building, pairs);
}

manygrep_status expressions_build(struct query *query, const struct query_options *options) {
    const size_t count = query->entries->count;
    if (load_pcre2() != MANYGREP_OK)
        return FAIL(MANYGREP_ERROR_DATA, "-E, -G and -P cannot be used: %s", failure_message());
    struct expressions *expressions = query->expressions = calloc(1, sizeof *expressions);
    if (!expressions || !(expressions->each = block_allocate(count * sizeof *expressions->each)) ||
        (options->measures_costs &&
         !(expressions->nanoseconds = block_allocate(count * sizeof *expressions->nanoseconds))))
        return FAIL_MEMORY();
    TRY(dialect_create(&expressions->dialect, options));

    struct building building = {query, .section_count = divide_up(count, SECTION_ENTRIES),
                                .folds_keys = options->matching.ignore_case, .first_failed = SIZE_MAX};
    struct draft keys = {0};
    struct buffer pairs = {0};
    building.sections = calloc(building.section_count + 1, sizeof *building.sections);
    const manygrep_status status = build(&building, options, &keys, &pairs);
    for (size_t i = 0; building.sections && i < building.section_count; i++) {
        free(building.sections[i].failure);
        draft_free(&building.sections[i].keys);
        buffer_free(&building.sections[i].key_owners);
        buffer_free(&building.sections[i].leads);
        buffer_free(&building.sections[i].keyless);
    }
    free(building.sections);
    census_free(&building.census);
    draft_free(&keys);
    buffer_free(&pairs);
    return status;
}

void expressions_free(struct query *query) {
    struct expressions *expressions = query->expressions;
    if (!expressions)
        return;
    const size_t count = query->entries->count;
    for (size_t entry = 0; expressions->each && entry < count; entry++)
        program_free(&expressions->each[entry].program);
    block_free(expressions->each, count * sizeof *expressions->each);
    block_free((void *)expressions->nanoseconds, count * sizeof *expressions->nanoseconds);
    free_owners(&expressions->of_keys);
    free_owners(&expressions->of_classes);
    buffer_free(&expressions->leads);
    buffer_free(&expressions->classes);
    buffer_free(&expressions->unfiltered);
    buffer_free(&expressions->keyless);
    dialect_free(&expressions->dialect);
    free(expressions);
}

const uint32_t *query_keyless_expressions(const struct query *query, size_t *count) {
    *count = query->expressions->keyless.size / sizeof(uint32_t);
    return (const uint32_t *)query->expressions->keyless.bytes;
}

double query_expression_seconds(const struct query *query, size_t entry) {
    return 1e-9 * (double)query->expressions->nanoseconds[entry];
}

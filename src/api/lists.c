/* The library makes a list from an array, from a column, or from list files. All fill a loading, as the
 * command does, and end alike. */
#include "api/arguments.h"
#include "api/forks.h"
#include "api/list_files.h"
#include "api/listing.h"
#include "api/wording.h"

/* A list while it is made. */
struct making {
    manygrep_recipe options;
    struct listing *listing;
    struct loading loading;
};

static void hear(void *context, const struct remark *remark) {
    const manygrep_recipe *options = context;
    pass_on_warning(options->on_warning, options->warning_context, remark);
}

/* What every way to make a list starts with. */
static manygrep_status begin_list(const manygrep_recipe *options, bool reads_files, struct making *making,
                                  manygrep_list **list) {
    REQUIRE(list);
    *list = NULL;
    TRY(reworded(listing_create(options, reads_files, &making->options, &making->listing)));
    struct listing *listing = making->listing;
    making->loading = (struct loading){.recipe = &listing->recipe,
                                       .loaded = &listing->loaded,
                                       .listener = {hear, &making->options},
                                       .keeps_rows = listing->keeps_sources,
                                       .keeps_sources = listing->keeps_sources};
    loading_begin(&making->loading);
    return MANYGREP_OK;
}

static manygrep_status begin_with_options(const manygrep_list_options *options, struct making *making,
                                          manygrep_list **list) {
    REQUIRE(list);
    *list = NULL;
    manygrep_list_options known;
    TRY(import_options(&known, sizeof known, options, SIZE_THROUGH(manygrep_list_options, word_chars)));
    const manygrep_recipe recipe = {sizeof recipe, known.flags, known.threads,
                                    .word_chars = known.word_chars};
    return begin_list(&recipe, false, making, list);
}

/* Builds the list if `adding` went well, and frees all else either way. */
static manygrep_status end_list(manygrep_status adding, struct making *making, manygrep_list **list) {
    const struct query *query = &making->listing->loaded.query;
    manygrep_status status =
        loading_end(&making->loading, adding, (struct query_options){.follows_shared_keys = true});
    if (status == MANYGREP_OK)
        status = keep_across_forks(query->entries);
    if (status == MANYGREP_OK && query->keys != query->entries)
        status = keep_across_forks(query->keys);
    if (status == MANYGREP_OK)
        *list = listing_attach(making->listing);
    else
        listing_free(making->listing);
    return reworded(status);
}

/* In an expression of Perl's, a line break may be only layout. */
static manygrep_status add_entry(struct making *making, size_t index, const void *bytes, size_t size) {
    struct loader *loader = &making->loading.loader;
    struct listing *listing = making->listing;
    const size_t entry = draft_count(&loader->draft);
    TRY(size > 0 ? load_entry(loader, bytes, size) : fail_empty(index));
    if (listing->broken_entry == SIZE_MAX && !loader->options.matches_line_breaks &&
        listing->recipe.syntax != SYNTAX_PERL && memchr(bytes, '\n', size))
        listing->broken_entry = entry;
    return MANYGREP_OK;
}

static manygrep_status add_array(struct making *making, const char *const *entries, const size_t *lengths,
                                 size_t count) {
    TRY(draft_check_limits(count, 0));
    REQUIRE_ARRAY(entries, count, sizeof *entries);
    for (size_t i = 0; i < count; i++) {
        if (!entries[i])
            return FAIL(MANYGREP_ERROR_ARGUMENT, "entry %zu is NULL", i);
        TRY(add_entry(making, i, entries[i], lengths ? lengths[i] : strlen(entries[i])));
    }
    return MANYGREP_OK;
}

manygrep_status manygrep_list_create(const char *const *entries, const size_t *lengths, size_t count,
                                     const manygrep_list_options *options, manygrep_list **list) {
    struct making making;
    TRY(begin_with_options(options, &making, list));
    return end_list(add_array(&making, entries, lengths, count), &making, list);
}

static manygrep_status add_column(struct making *making, const manygrep_column *column) {
    TRY(check_column(column));
    for (size_t row = 0; row < column->rows; row++) {
        const size_t start = column_offset(column, row);
        const size_t length = column_offset(column, row + 1) - start;
        TRY(add_entry(making, row, length > 0 ? (const char *)column->bytes + start : "", length));
    }
    return MANYGREP_OK;
}

manygrep_status manygrep_list_from_column(const manygrep_column *column, const manygrep_list_options *options,
                                          manygrep_list **list) {
    struct making making;
    TRY(begin_with_options(options, &making, list));
    return end_list(add_column(&making, column), &making, list);
}

static manygrep_status add_contents(struct loading *loading, const void *contents, size_t size) {
    REQUIRE_ARRAY(contents, size, 1);
    const manygrep_input input = {sizeof input, MANYGREP_INPUT_MEMORY, .bytes = contents, .size = size};
    return add_list_files(loading, &input, 1);
}

manygrep_status manygrep_list_parse(const void *contents, size_t size, const manygrep_list_options *options,
                                    manygrep_list **list) {
    struct making making;
    TRY(begin_with_options(options, &making, list));
    return end_list(add_contents(&making.loading, contents, size), &making, list);
}

static manygrep_status add_all(struct making *making, const manygrep_input *inputs, size_t count) {
    const manygrep_recipe *recipe = &making->options;
    size_t entry_count = 0;
    while (recipe->entries && recipe->entries[entry_count])
        entry_count++;
    TRY(add_array(making, recipe->entries, NULL, entry_count));
    if (recipe->entry_rows)
        TRY(add_column(making, recipe->entry_rows));
    if (making->listing->specialty) /* a plain list has searches that are not by lines */
        warn_of_line_break(making->listing, recipe->on_warning, recipe->warning_context);
    return add_list_files(&making->loading, inputs, count);
}

manygrep_status manygrep_list_load(const manygrep_input *inputs, size_t count, const manygrep_recipe *recipe,
                                   manygrep_list **list) {
    struct making making;
    TRY(begin_list(recipe, count > 0, &making, list));
    return end_list(add_all(&making, inputs, count), &making, list);
}

void manygrep_list_free(manygrep_list *list) {
    if (list)
        listing_free((struct listing *)listing_of(list));
}

size_t manygrep_list_size(const manygrep_list *list) {
    return list ? list->count : 0;
}

const char *manygrep_list_entry(const manygrep_list *list, size_t index, size_t *length) {
    size_t found = 0;
    const uint8_t *bytes = index < manygrep_list_size(list) ? list_entry(list, index, &found) : NULL;
    if (length)
        *length = found;
    return (const char *)bytes;
}

static size_t memory_of(const manygrep_list *list) {
    size_t sum = sizeof *list + list->spelled.bytes.size + list->spelled.spans.size;
    if (list->folded.bytes.bytes)
        sum += list->spelled.bytes.size + list->spelled.spans.size;
    const struct allocation *allocations = (const struct allocation *)list->allocations.bytes;
    for (size_t i = 0; i < list->allocations.size / sizeof *allocations; i++)
        sum += allocations[i].size;
    return sum;
}

size_t manygrep_list_memory(const manygrep_list *list) {
    if (!list)
        return 0;
    const manygrep_list *keys = listing_of(list)->loaded.query.keys;
    return memory_of(list) + (keys != list ? memory_of(keys) : 0);
}

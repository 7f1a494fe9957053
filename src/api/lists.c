/* The library makes a list from an array, from a column, or from the contents of a list file, which src/load
 * reads as it does for the command. All three fill a draft, and end alike. */
#include "api/arguments.h"
#include "api/forks.h"
#include "list/list.h"
#include "load/load.h"

enum {
    LIST_FLAGS = MANYGREP_IGNORE_CASE | MANYGREP_WHOLE_WORDS | MANYGREP_WHOLE_LINES | MANYGREP_UTF8 |
                 MANYGREP_STRICT | MANYGREP_TRIM
};

/* What every way to make a list starts with. */
static manygrep_status begin_list(const manygrep_list_options *given, manygrep_list_options *options,
                                  manygrep_list **list) {
    REQUIRE(list);
    *list = NULL;
    TRY(import_options(options, sizeof *options, given, SIZE_THROUGH(manygrep_list_options, word_chars)));
    TRY(check_flags(options->flags, LIST_FLAGS));
    if (options->word_chars && *options->word_chars && !(options->flags & MANYGREP_WHOLE_WORDS))
        return FAIL(MANYGREP_ERROR_ARGUMENT, "`word_chars` needs MANYGREP_WHOLE_WORDS");
    return MANYGREP_OK;
}

/* Builds the list if `drafting` went well, and frees the draft either way. */
static manygrep_status end_list(manygrep_status drafting, struct draft *draft,
                                const manygrep_list_options *options, manygrep_list **list) {
    if (drafting != MANYGREP_OK) {
        draft_free(draft);
        return drafting;
    }
    const struct list_options building = {.utf8 = options->flags & MANYGREP_UTF8,
                                          .ignore_case = options->flags & MANYGREP_IGNORE_CASE,
                                          .whole_words = options->flags & MANYGREP_WHOLE_WORDS,
                                          .whole_lines = options->flags & MANYGREP_WHOLE_LINES,
                                          .strict_lines = options->flags & MANYGREP_STRICT,
                                          .word_chars = options->word_chars,
                                          .threads = options->threads};
    TRY(list_build(draft, &building, list));
    const manygrep_status status = keep_across_forks(*list);
    if (status != MANYGREP_OK) {
        list_free(*list);
        *list = NULL;
    }
    return status;
}

static manygrep_status fail_empty(size_t index) {
    return FAIL(MANYGREP_ERROR_ARGUMENT, "entry %zu is empty, and would match everywhere", index);
}

static manygrep_status draft_array(struct draft *draft, const char *const *entries, const size_t *lengths,
                                   size_t count) {
    TRY(draft_check_limits(count, 0));
    REQUIRE_ARRAY(entries, count, sizeof *entries);
    for (size_t i = 0; i < count; i++) {
        if (!entries[i])
            return FAIL(MANYGREP_ERROR_ARGUMENT, "entry %zu is NULL", i);
        const size_t length = lengths ? lengths[i] : strlen(entries[i]);
        TRY(length ? draft_add(draft, entries[i], length) : fail_empty(i));
    }
    return MANYGREP_OK;
}

manygrep_status manygrep_list_create(const char *const *entries, const size_t *lengths, size_t count,
                                     const manygrep_list_options *options, manygrep_list **list) {
    manygrep_list_options known;
    TRY(begin_list(options, &known, list));
    struct draft draft = {0};
    return end_list(draft_array(&draft, entries, lengths, count), &draft, &known, list);
}

static manygrep_status draft_column(struct draft *draft, const manygrep_column *column) {
    TRY(check_column(column));
    for (size_t row = 0; row < column->rows; row++) {
        const size_t start = column_offset(column, row);
        const size_t length = column_offset(column, row + 1) - start;
        TRY(length ? draft_add(draft, (const uint8_t *)column->bytes + start, length) : fail_empty(row));
    }
    return MANYGREP_OK;
}

manygrep_status manygrep_list_from_column(const manygrep_column *column, const manygrep_list_options *options,
                                          manygrep_list **list) {
    manygrep_list_options known;
    TRY(begin_list(options, &known, list));
    struct draft draft = {0};
    return end_list(draft_column(&draft, column), &draft, &known, list);
}

/* The loader keeps empty lines where the command has a use for them. The library has none. */
static manygrep_status drop_empty_entries(struct draft *draft, bool strict) {
    uint64_t *spans = (uint64_t *)draft->spans.bytes;
    size_t kept = 0;
    for (size_t i = 0, count = draft_count(draft); i < count; i++) {
        if (span_length(spans[i]) > 0)
            spans[kept++] = spans[i];
        else if (strict)
            return fail_empty(i);
    }
    draft->spans.size = kept * sizeof *spans;
    return MANYGREP_OK;
}

/* The library has no way to warn, so it refuses a format that is not decoded, whatever else is wrong. */
static manygrep_status load_contents(struct loader *loader, const void *contents, size_t size) {
    const struct load_options *options = &loader->options;
    REQUIRE_ARRAY(contents, size, 1);
    if (size == 0)
        return MANYGREP_OK;
    const manygrep_status status = load_memory(loader, contents, size);
    TRY(check_format(loader->format, "MANYGREP_STRICT"));
    TRY(status);
    return options->strict || options->whole_lines ? drop_empty_entries(&loader->draft, options->strict)
                                                   : MANYGREP_OK;
}

manygrep_status manygrep_list_parse(const void *contents, size_t size, const manygrep_list_options *options,
                                    manygrep_list **list) {
    manygrep_list_options known;
    TRY(begin_list(options, &known, list));
    struct loader loader = {.options = {.strict = known.flags & MANYGREP_STRICT,
                                        .trim = known.flags & MANYGREP_TRIM,
                                        .whole_lines = known.flags & MANYGREP_WHOLE_LINES,
                                        .threads = known.threads}};
    return end_list(load_contents(&loader, contents, size), &loader.draft, &known, list);
}

void manygrep_list_free(manygrep_list *list) {
    list_free(list);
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

size_t manygrep_list_memory(const manygrep_list *list) {
    if (!list)
        return 0;
    size_t sum = sizeof *list + list->spelled.bytes.size + list->spelled.spans.size;
    if (list->folded.bytes.bytes)
        sum += list->spelled.bytes.size + list->spelled.spans.size;
    const struct allocation *allocations = (const struct allocation *)list->allocations.bytes;
    for (size_t i = 0; i < list->allocations.size / sizeof *allocations; i++)
        sum += allocations[i].size;
    return sum;
}

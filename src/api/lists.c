/* Lists from arrays, columns and list files, and what can be asked of one. */
#include "api/arguments.h"
#include "api/forks.h"
#include "input/source.h"
#include "list/list.h"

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
    if (count > MOST_ENTRIES)
        return FAIL(MANYGREP_ERROR_LIMIT, "the list has more than %zu entries; split it", MOST_ENTRIES);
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

static manygrep_status decode_contents(struct draft *draft, const uint8_t *contents, size_t size,
                                       const struct split_options *splitting) {
    struct draft_arrival arrival = {draft, 0, splitting};
    struct source *source;
    TRY(source_open_memory(contents, size, &source));
    manygrep_status status =
        source_read_checked(source, &draft->bytes, MOST_LIST_BYTES, draft_check_arrival, &arrival);
    if (status == MANYGREP_OK)
        status = check_format(source_format(source), "MANYGREP_STRICT");
    source_close(source);
    return status;
}

/* The splitter keeps empty lines where the command has a use for them. The library has none. */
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

static manygrep_status draft_contents(struct draft *draft, const void *contents, size_t size,
                                      const manygrep_list_options *options) {
    REQUIRE_ARRAY(contents, size, 1);
    if (size == 0)
        return MANYGREP_OK;
    if (size > MOST_LIST_BYTES)
        return FAIL(MANYGREP_ERROR_LIMIT, "the list is larger than %zu GiB; split it", MOST_LIST_BYTES / GIB);
    const struct split_options splitting = {.strict = options->flags & MANYGREP_STRICT,
                                            .keep_blank = options->flags & MANYGREP_WHOLE_LINES,
                                            .trim = options->flags & MANYGREP_TRIM,
                                            .threads = options->threads};
    const bool as_it_is = splitting.strict || format_detect(contents, size) == FORMAT_PLAIN;
    TRY(as_it_is ? buffer_append(&draft->bytes, contents, size)
                 : decode_contents(draft, contents, size, &splitting));
    struct split_notes notes;
    TRY(draft_split(draft, 0, &splitting, &notes));
    return splitting.strict || splitting.keep_blank ? drop_empty_entries(draft, splitting.strict)
                                                    : MANYGREP_OK;
}

manygrep_status manygrep_list_parse(const void *contents, size_t size, const manygrep_list_options *options,
                                    manygrep_list **list) {
    manygrep_list_options known;
    TRY(begin_list(options, &known, list));
    struct draft draft = {0};
    return end_list(draft_contents(&draft, contents, size, &known), &draft, &known, list);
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
    const struct block *blocks = (const struct block *)list->blocks.bytes;
    for (size_t i = 0; i < list->blocks.size / sizeof *blocks; i++)
        sum += blocks[i].size;
    return sum;
}

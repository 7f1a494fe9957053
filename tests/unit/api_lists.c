/* Making lists through the public API, and what it refuses. */
#include "support/api_trial.h"
#include "support/input_trial.h"

#include <stdlib.h>

/* `expected` is the entries, each followed by a bar. Frees the list. */
static void check_entries(manygrep_list *list, const char *expected, size_t expected_size) {
    struct buffer joined = {0};
    for (size_t i = 0; i < manygrep_list_size(list); i++) {
        size_t length;
        const char *entry = manygrep_list_entry(list, i, &length);
        put_bytes(&joined, entry, length);
        PUT_LITERAL(&joined, "|");
    }
    CHECK_BYTES(joined.bytes, joined.size, expected, expected_size);
    buffer_free(&joined);
    manygrep_list_free(list);
}

#define CHECK_ENTRIES(list, literal) check_entries(list, literal, sizeof(literal) - 1)

static manygrep_status parse(const void *contents, size_t size, uint32_t flags, manygrep_list **list) {
    const manygrep_list_options options = {.struct_size = sizeof options, .flags = flags};
    return manygrep_list_parse(contents, size, &options, list);
}

static manygrep_list *parsed(const char *contents, uint32_t flags) {
    manygrep_list *list;
    CHECK_OK(parse(contents, strlen(contents), flags, &list));
    return list;
}

TEST(entries_are_copied_with_any_bytes) {
    char first[] = "A\0b";
    const char *entries[] = {first, "\n", "a\0B"};
    const manygrep_list_options options = {.struct_size = sizeof options, .flags = MANYGREP_IGNORE_CASE};
    manygrep_list *list;
    CHECK_OK(manygrep_list_create(entries, (size_t[]){3, 1, 3}, 3, &options, &list));
    first[0] = 'x';
    manygrep_match *matches;
    size_t count;
    CHECK_OK(manygrep_find_all(list, "a\0b\n", 4, MANYGREP_ALL, &matches, &count));
    check_matches(matches, count, (manygrep_match[]){{0, 3, 0}, {3, 1, 1}}, 2);
    manygrep_matches_free(matches);
    CHECK_ENTRIES(list, "A\0b|\n|a\0B|");
}

TEST(an_index_past_the_end_has_no_entry) {
    manygrep_list *list = LIST_OF(0, "one");
    size_t length = 9;
    CHECK(!manygrep_list_entry(list, 1, &length) && length == 0);
    CHECK(!manygrep_list_entry(NULL, 0, &length));
    CHECK_EQUAL(manygrep_list_size(NULL), 0);
    manygrep_list_free(list);
}

TEST(a_slice_of_a_column_makes_a_list) {
    manygrep_column column = {
        .bytes = "skiponetwo", .size = 10, .offsets32 = (int32_t[]){4, 7, 10}, .rows = 2};
    manygrep_list *list;
    CHECK_OK(manygrep_list_from_column(&column, NULL, &list));
    CHECK_ENTRIES(list, "one|two|");
    column.offsets32 = NULL;
    column.offsets64 = (int64_t[]){0, 4, 7};
    CHECK_OK(manygrep_list_from_column(&column, NULL, &list));
    CHECK_ENTRIES(list, "skip|one|");
}

TEST(a_list_file_is_cleaned_as_its_flags_say) {
    const char *contents = "\xef\xbb\xbf"
                           "one\r\n \n two\rthree";
    CHECK_ENTRIES(parsed(contents, 0), "one| two|three|");
    CHECK_ENTRIES(parsed(contents, MANYGREP_TRIM), "one|two|three|");
    CHECK_ENTRIES(parsed("\u3000one\u00a0\r\ntwo\x1a", MANYGREP_TRIM), "one|two|");
    CHECK_ENTRIES(parsed(contents, MANYGREP_STRICT), "\xef\xbb\xbfone\r| | two\rthree|");
    CHECK_ENTRIES(parsed("a\n\n \nb\n", 0), "a|b|");
    CHECK_ENTRIES(parsed("a\n\n \nb\n", MANYGREP_WHOLE_LINES), "a| |b|");
    CHECK_ENTRIES(parsed("a\n\n \nb\n", MANYGREP_WHOLE_LINES | MANYGREP_TRIM), "a|b|");
    CHECK_ENTRIES(parsed("", 0), "");
}

TEST(a_list_file_is_decoded) {
    const uint8_t utf16[] = "\xff\xfe"
                            "a\0\r\0\n\0\xe9\0";
    struct buffer encodings[3] = {0};
    put_bytes(&encodings[0], utf16, sizeof utf16 - 1);
    put_gzip(&encodings[1], utf16, sizeof utf16 - 1);
    put_zstd(&encodings[2], (const uint8_t *)"a\né", 4, (struct zstd_style){0});
    for (size_t i = 0; i < COUNT_OF(encodings); i++) {
        manygrep_list *list;
        CHECK_OK(parse(encodings[i].bytes, encodings[i].size, 0, &list));
        CHECK_ENTRIES(list, "a|é|");
        if (i > 0) {
            CHECK_STATUS(parse(encodings[i].bytes, encodings[i].size - 2, 0, &list), MANYGREP_ERROR_DATA);
            CHECK(!list);
        }
        buffer_free(&encodings[i]);
    }
}

TEST(a_list_file_that_cannot_be_decoded_is_refused) {
    const char zip[] = "PK\x03\x04 and so on";
    manygrep_list *list;
    CHECK_STATUS(parse(zip, sizeof zip - 1, 0, &list), MANYGREP_ERROR_DATA);
    CHECK_CONTAINS(manygrep_last_error(), "zip");
    CHECK_OK(parse(zip, sizeof zip - 1, MANYGREP_STRICT, &list));
    CHECK_EQUAL(manygrep_list_size(list), 1);
    manygrep_list_free(list);
}

static void check_second_is_empty(manygrep_status status) {
    CHECK_STATUS(status, MANYGREP_ERROR_ARGUMENT);
    CHECK_CONTAINS(manygrep_last_error(), "entry 1 is empty");
}

TEST(an_empty_entry_is_refused_by_its_index) {
    const manygrep_column column = {.bytes = "a", .size = 1, .offsets32 = (int32_t[]){0, 1, 1}, .rows = 2};
    manygrep_list *list;
    check_second_is_empty(manygrep_list_create((const char *[]){"a", ""}, NULL, 2, NULL, &list));
    check_second_is_empty(manygrep_list_from_column(&column, NULL, &list));
    check_second_is_empty(parse("a\n\nb", 4, MANYGREP_STRICT, &list));
}

TEST(sizes_past_the_limits_are_refused_unread) {
    const char *entries[] = {"a"};
    manygrep_list *list;
    CHECK_STATUS(manygrep_list_create(entries, (size_t[]){16 * MIB + 1}, 1, NULL, &list),
                 MANYGREP_ERROR_LIMIT);
    CHECK_STATUS(manygrep_list_create(entries, (size_t[]){SIZE_MAX}, 1, NULL, &list), MANYGREP_ERROR_LIMIT);
    CHECK_STATUS(manygrep_list_create(entries, NULL, SIZE_MAX, NULL, &list), MANYGREP_ERROR_LIMIT);
    CHECK_STATUS(manygrep_list_parse("a", 65 * GIB, NULL, &list), MANYGREP_ERROR_LIMIT);
}

TEST(memory_covers_the_entries_and_stays_near_them) {
    enum {
        COUNT = 100 * 1000,
        LENGTH = 20
    };
    struct buffer contents = {0};
    for (size_t i = 0; i < (size_t)COUNT * (LENGTH + 1); i++)
        put_number(&contents, i % (LENGTH + 1) == LENGTH ? '\n' : random_between('a', 'z'), 1);
    manygrep_list *list;
    CHECK_OK(parse(contents.bytes, contents.size, 0, &list));
    CHECK_EQUAL(manygrep_list_size(list), COUNT);
    CHECK(manygrep_list_memory(list) > (size_t)COUNT * (LENGTH + 8));
    CHECK(manygrep_list_memory(list) < (size_t)COUNT * (LENGTH + 64) + 4 * MIB);
    manygrep_list_free(list);
    buffer_free(&contents);
}

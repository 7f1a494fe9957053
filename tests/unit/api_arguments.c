/* Wrong arguments get a status and a message, and sized structs work across versions. */
#include "support/api_trial.h"

#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#define CHECK_REFUSED(call, words)                                                                           \
    (CHECK_STATUS(call, MANYGREP_ERROR_ARGUMENT), CHECK_CONTAINS(manygrep_last_error(), words))

static int no_rows(void *context, const uint64_t *rows, const manygrep_match *matches, size_t count) {
    (void)context, (void)rows, (void)matches;
    check_fail(__FILE__, __LINE__, "%zu matches came from a column that has none", count);
}

TEST(both_forms_of_the_version_agree) {
    char text[32];
    snprintf(text, sizeof text, "%d.%d.%d", MANYGREP_VERSION_NUMBER / 10000,
             MANYGREP_VERSION_NUMBER / 100 % 100, MANYGREP_VERSION_NUMBER % 100);
    CHECK(strcmp(text, manygrep_version()) == 0);
}

TEST(every_status_has_words_of_its_own) {
    for (manygrep_status one = MANYGREP_OK; one <= MANYGREP_ERROR_GPU; one++)
        for (manygrep_status other = one + 1; other <= MANYGREP_ERROR_GPU + 1; other++)
            CHECK(strcmp(manygrep_status_text(one), manygrep_status_text(other)) != 0);
}

TEST(null_is_refused_by_name_in_making_things) {
    manygrep_list *list = LIST_OF(0, "a");
    manygrep_list *made = list;
    CHECK_REFUSED(manygrep_list_create(NULL, NULL, 1, NULL, &made), "`entries`");
    CHECK(!made);
    CHECK_REFUSED(manygrep_list_create((const char *[]){NULL}, NULL, 1, NULL, &made), "entry 0 is NULL");
    CHECK_REFUSED(manygrep_list_create(NULL, NULL, 0, NULL, NULL), "`list`");
    CHECK_REFUSED(manygrep_list_from_column(NULL, NULL, &made), "`column`");
    CHECK_REFUSED(manygrep_list_parse(NULL, 1, NULL, &made), "`contents`");
    manygrep_scanner *scanner;
    CHECK_REFUSED(manygrep_scanner_create(NULL, NULL, &scanner), "`list`");
    CHECK_REFUSED(manygrep_scanner_create(list, NULL, NULL), "`scanner`");
    manygrep_match *matches = &(manygrep_match){0};
    size_t count = 1;
    CHECK_REFUSED(manygrep_find_all(NULL, "a", 1, MANYGREP_ALL, &matches, &count), "`list`");
    CHECK(!matches && count == 0);
    CHECK_REFUSED(manygrep_find_all(list, NULL, 1, MANYGREP_ALL, &matches, &count), "`text`");
    CHECK_REFUSED(manygrep_find_all(list, "a", 1, MANYGREP_ALL, NULL, &count), "`matches`");
    CHECK_REFUSED(manygrep_find_all(list, "a", 1, MANYGREP_ALL, &matches, NULL), "`count`");
    manygrep_matches_free(NULL);
    manygrep_scanner_free(NULL);
    manygrep_list_free(NULL);
    manygrep_list_free(list);
}

TEST(word_chars_are_refused_without_whole_words) {
    manygrep_list_options options = {.struct_size = sizeof options, .word_chars = "."};
    manygrep_list *list;
    CHECK_REFUSED(manygrep_list_create((const char *[]){"a"}, NULL, 1, &options, &list), "WHOLE_WORDS");
    CHECK_REFUSED(manygrep_list_from_column(&(manygrep_column){0}, &options, &list), "WHOLE_WORDS");
    CHECK_REFUSED(manygrep_list_parse("a", 1, &options, &list), "WHOLE_WORDS");
    options.word_chars = "";
    CHECK_OK(manygrep_list_parse("a", 1, &options, &list));
    manygrep_list_free(list);
}

TEST(null_is_refused_by_name_in_searching) {
    manygrep_list *list = LIST_OF(0, "a");
    manygrep_scanner *scanner = scanner_for(list, 0);
    const manygrep_column column = {0};
    manygrep_stream *stream;
    uint64_t number;
    CHECK_REFUSED(manygrep_scan(NULL, "a", 1, MANYGREP_ALL, keep_matches, NULL), "`scanner`");
    CHECK_REFUSED(manygrep_scan(scanner, "a", 1, MANYGREP_ALL, NULL, NULL), "`callback`");
    CHECK_REFUSED(manygrep_scan_fd(NULL, 0, MANYGREP_ALL, keep_matches, NULL), "`scanner`");
    CHECK_REFUSED(manygrep_scan_fd(scanner, 0, MANYGREP_ALL, NULL, NULL), "`callback`");
    CHECK_REFUSED(manygrep_scan_column(NULL, &column, MANYGREP_ALL, no_rows, NULL), "`scanner`");
    CHECK_REFUSED(manygrep_scan_column(scanner, NULL, MANYGREP_ALL, no_rows, NULL), "`column`");
    CHECK_REFUSED(manygrep_scan_column(scanner, &column, MANYGREP_ALL, NULL, NULL), "`callback`");
    const char *text = NULL;
    uint8_t found;
    CHECK_REFUSED(manygrep_contains(NULL, NULL, NULL, 0, NULL), "`scanner`");
    CHECK_REFUSED(manygrep_contains(scanner, NULL, &(size_t){0}, 1, &found), "`texts`");
    CHECK_REFUSED(manygrep_contains(scanner, &text, &(size_t){1}, 1, &found), "`texts`");
    CHECK_REFUSED(manygrep_contains(scanner, &text, NULL, 1, &found), "`lengths`");
    CHECK_REFUSED(manygrep_contains(scanner, &text, &(size_t){0}, 1, NULL), "`found`");
    CHECK_OK(manygrep_contains(scanner, NULL, NULL, 0, NULL));
    CHECK_REFUSED(manygrep_tally(NULL, "a", 1, &number), "`scanner`");
    CHECK_REFUSED(manygrep_tally(scanner, "a", 1, NULL), "`tallies`");
    CHECK_REFUSED(manygrep_tally_fd(NULL, 0, &number), "`scanner`");
    CHECK_REFUSED(manygrep_tally_fd(scanner, 0, NULL), "`tallies`");
    CHECK_REFUSED(manygrep_count_lines(NULL, "a", 1, &number), "`scanner`");
    CHECK_REFUSED(manygrep_count_lines(scanner, "a", 1, NULL), "`count`");
    CHECK_REFUSED(manygrep_count_lines_fd(scanner, 0, NULL), "`count`");
    CHECK_REFUSED(manygrep_scanner_statistics(scanner, NULL), "`statistics`");
    CHECK_REFUSED(manygrep_stream_begin(NULL, MANYGREP_ALL, keep_matches, NULL, &stream), "`scanner`");
    CHECK_REFUSED(manygrep_stream_begin(scanner, MANYGREP_ALL, NULL, NULL, &stream), "`callback`");
    CHECK_REFUSED(manygrep_stream_begin(scanner, MANYGREP_ALL, keep_matches, NULL, NULL), "`stream`");
    CHECK_REFUSED(manygrep_stream_feed(NULL, "a", 1), "`stream`");
    CHECK_REFUSED(manygrep_stream_end(NULL), "`stream`");
    CHECK_REFUSED(manygrep_scan(scanner, "a", SIZE_MAX, MANYGREP_ALL, keep_matches, NULL),
                  "cannot have a size");
    CHECK_REFUSED(manygrep_scan(scanner, "a", 1, (manygrep_kind)2, keep_matches, NULL), "kind");
    manygrep_scanner_free(scanner);
    manygrep_list_free(list);
}

TEST(device_arguments_are_checked_before_any_gpu_is_asked) {
    manygrep_list *list = LIST_OF(0, "a");
    manygrep_match matches[2];
    uint64_t count;
    CHECK_REFUSED(manygrep_device_count(NULL), "`count`");
    CHECK_REFUSED(manygrep_device_describe(0, NULL), "`description`");
    CHECK_REFUSED(manygrep_device_prepare(NULL, 0), "`list`");
    CHECK_REFUSED(manygrep_device_prepare(list, -2), "-2");
    CHECK_REFUSED(manygrep_device_find(list, NULL, 1, matches, 1, &count, NULL), "`text`");
    CHECK_REFUSED(manygrep_device_find(list, "a", 1, NULL, 1, &count, NULL), "`matches`");
    CHECK_REFUSED(manygrep_device_find(list, "a", 1, matches, SIZE_MAX / 16, &count, NULL), "`matches`");
    CHECK_REFUSED(manygrep_device_find(list, "a", 1, (void *)&matches->entry, 1, &count, NULL), "aligned");
    CHECK_REFUSED(manygrep_device_find(list, "a", 1, matches, 1, NULL, NULL), "`count`");
    CHECK_REFUSED(manygrep_device_tally(list, "a", 1, NULL, NULL), "`tallies`");
    CHECK_REFUSED(manygrep_device_find_sorted(list, "a", 1, (manygrep_kind)2, matches, 1, &count, NULL),
                  "kind");
    manygrep_list_free(list);
}

TEST(a_column_with_wrong_offsets_is_refused) {
    manygrep_list *list = LIST_OF(0, "a");
    manygrep_scanner *scanner = scanner_for(list, 0);
    const struct {
        manygrep_column column;
        const char *words;
    } cases[] = {
        {{"aaaa", 4, (int32_t[]){0, 3, 2}, NULL, 2}, "offset 2 of the column is 2"},
        {{"aaaa", 4, (int32_t[]){-1, 3}, NULL, 1}, "offset 0 of the column is -1"},
        {{"aaaa", 4, NULL, (int64_t[]){0, 5}, 1}, "offset 1 of the column is 5"},
        {{"aaaa", 4, NULL, NULL, 1}, "exactly one"},
        {{"aaaa", 4, (int32_t[]){0, 1}, (int64_t[]){0, 1}, 1}, "exactly one"},
        {{"aaaa", 4, (int32_t[]){0, 1}, NULL, SIZE_MAX}, "rows"},
        {{NULL, 4, (int32_t[]){0, 1}, NULL, 1}, "is NULL"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        CHECK_REFUSED(manygrep_scan_column(scanner, &cases[i].column, MANYGREP_ALL, no_rows, NULL),
                      cases[i].words);
    const manygrep_column empty_rows = {.offsets32 = (int32_t[]){0, 0, 0}, .rows = 2};
    CHECK_OK(manygrep_scan_column(scanner, &empty_rows, MANYGREP_ALL, no_rows, NULL));
    CHECK_OK(manygrep_scan_column(scanner, &(manygrep_column){0}, MANYGREP_ALL, no_rows, NULL));
    manygrep_scanner_free(scanner);
    manygrep_list_free(list);
}

TEST(streams_and_text_on_a_gpu_refuse_a_list_that_is_not_plain) {
    manygrep_list *list = LIST_OF(MANYGREP_HOSTS, "bad.example");
    manygrep_scanner *scanner;
    manygrep_stream *stream;
    uint64_t number;
    CHECK_OK(manygrep_scanner_create(list, NULL, &scanner));
    CHECK_REFUSED(manygrep_stream_begin(scanner, MANYGREP_ALL, keep_matches, NULL, &stream),
                  "a stream cannot be used with MANYGREP_HOSTS");
    CHECK_REFUSED(manygrep_device_prepare(list, -1), "GPU cannot be used with MANYGREP_HOSTS");
    CHECK_REFUSED(manygrep_device_find(list, "a", 1, NULL, 0, &number, NULL), "MANYGREP_HOSTS");
    CHECK_REFUSED(manygrep_device_tally(list, "a", 1, &number, NULL), "MANYGREP_HOSTS");
    manygrep_scanner_free(scanner);
    manygrep_list_free(list);
}

TEST(unknown_options_are_refused) {
    manygrep_list *list;
    CHECK_REFUSED(manygrep_list_parse("a", 1, &(manygrep_list_options){0}, &list), "`struct_size` is 0");
    const manygrep_list_options flagged = {.struct_size = sizeof flagged, .flags = 1 << 20 | MANYGREP_UTF8};
    CHECK_REFUSED(manygrep_list_parse("a", 1, &flagged, &list), "flags 0x100000");
    list = LIST_OF(0, "a");
    const size_t size = sizeof(manygrep_scanner_options);
    const struct {
        manygrep_scanner_options options;
        const char *words;
    } cases[] = {
        {{.struct_size = size - 8}, "`struct_size`"},
        {{.struct_size = SIZE_MAX}, "`struct_size`"},
        {{.struct_size = size, .flags = 2}, "flags 0x2"},
        {{.struct_size = size, .engine = (manygrep_engine)3}, "engine 3"},
        {{.struct_size = size, .device_count = 1}, "devices` is NULL"},
        {{.struct_size = size, .device_count = 1, .devices = (int[]){-1}}, "-1"},
    };
    manygrep_scanner *scanner;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        CHECK_REFUSED(manygrep_scanner_create(list, &cases[i].options, &scanner), cases[i].words);
    const manygrep_scanner_options many = {.struct_size = size, .device_count = 17, .devices = (int[17]){0}};
    CHECK_STATUS(manygrep_scanner_create(list, &many, &scanner), MANYGREP_ERROR_LIMIT);
    manygrep_list_free(list);
}

TEST(a_newer_callers_structs_serve_while_their_tails_are_zero) {
    struct {
        manygrep_list_options known;
        uint64_t newer;
    } options = {.known = {.struct_size = sizeof options, .flags = MANYGREP_TRIM}, .newer = 1ULL << 56};
    manygrep_list *list;
    CHECK_REFUSED(manygrep_list_parse(" a", 2, &options.known, &list), "byte 31");
    options.newer = 0;
    CHECK_OK(manygrep_list_parse(" a", 2, &options.known, &list));
    size_t length;
    CHECK(manygrep_list_entry(list, 0, &length) && length == 1);

    manygrep_scanner *scanner = scanner_for(list, 0);
    struct {
        manygrep_statistics known;
        uint64_t newer, beyond;
    } statistics = {.known.struct_size = sizeof statistics.known + 8, .newer = 1, .beyond = 1};
    CHECK_OK(manygrep_scanner_statistics(scanner, &statistics.known));
    CHECK_EQUAL(statistics.known.struct_size, sizeof statistics.known + 8);
    CHECK(statistics.newer == 0 && statistics.beyond == 1);
    manygrep_scanner_free(scanner);
    manygrep_list_free(list);
}

static void *fail_otherwise(void *unused) {
    CHECK_REFUSED(manygrep_device_count(NULL), "`count`");
    return unused;
}

TEST(each_thread_has_its_own_last_error) {
    CHECK_STATUS(manygrep_stream_end(NULL), MANYGREP_ERROR_ARGUMENT);
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, fail_otherwise, NULL) == 0 && pthread_join(thread, NULL) == 0);
    CHECK_CONTAINS(manygrep_last_error(), "`stream`");
}

TEST(matches_that_outgrow_memory_are_an_error) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    SKIP("a sanitizer cannot live under a limit on address space");
#endif
    static char text[16 * MIB];
    memset(text, 'a', sizeof text);
    manygrep_list *list = LIST_OF(0, "a", "aa");
    FILE *statm = fopen("/proc/self/statm", "r");
    size_t pages;
    CHECK(statm && fscanf(statm, "%zu", &pages) == 1 && fclose(statm) == 0);
    struct rlimit usual;
    CHECK(getrlimit(RLIMIT_AS, &usual) == 0);
    const struct rlimit tight = {pages * (size_t)getpagesize() + 64 * MIB, usual.rlim_max};
    CHECK(setrlimit(RLIMIT_AS, &tight) == 0);
    manygrep_match *matches;
    size_t count;
    CHECK_STATUS(manygrep_find_all(list, text, sizeof text, MANYGREP_ALL, &matches, &count),
                 MANYGREP_ERROR_MEMORY);
    CHECK(setrlimit(RLIMIT_AS, &usual) == 0);
    CHECK(!matches && count == 0);
    CHECK_CONTAINS(manygrep_last_error(), "memory");
    manygrep_list_free(list);
}

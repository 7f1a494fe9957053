/* A user's program, written against release 0.1. It calls every function of that release, and compares each
 * answer with one that was worked out by hand. Later releases must run it as it is. */
#define _POSIX_C_SOURCE 200809L
#include <manygrep.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define EXPECT(fact) expect(fact, #fact, __LINE__)
#define SUCCEEDS(call) EXPECT((call) == MANYGREP_OK)

static const char text[] = "ushers\nno\nshe\n";
static const char all[] = "1+3=1 2+2=0 2+4=2 10+3=1 11+2=0 ";
static const char longest[] = "1+3=1 10+3=1 ";

/* The matches so far, each as "offset+length=entry ". */
static char found[256];

static void expect(int holds, const char *fact, int line) {
    if (holds)
        return;
    fprintf(stderr, "line %d: %s (found: %s; error: %s)\n", line, fact, found, manygrep_last_error());
    exit(1);
}

static int note(void *context, const manygrep_match *matches, size_t count) {
    for (size_t i = 0; i < count; i++)
        snprintf(found + strlen(found), sizeof found - strlen(found), "%d+%d=%d ", (int)matches[i].offset,
                 (int)matches[i].length, (int)matches[i].entry);
    return context != NULL;
}

static int note_rows(void *context, const uint64_t *rows, const manygrep_match *matches, size_t count) {
    for (size_t i = 0; i < count; i++) {
        snprintf(found + strlen(found), sizeof found - strlen(found), "%d:", (int)rows[i]);
        note(context, &matches[i], 1);
    }
    return 0;
}

static int note_progress(void *context, uint64_t offset) {
    *(uint64_t *)context = offset;
    return 0;
}

static int found_just(const char *expected) {
    if (strcmp(found, expected) != 0)
        return 0;
    found[0] = '\0';
    return 1;
}

static int finds(const manygrep_list *list, const char *where, manygrep_kind kind, const char *expected) {
    manygrep_match *matches;
    size_t count;
    SUCCEEDS(manygrep_find_all(list, where, strlen(where), kind, &matches, &count));
    note(NULL, matches, count);
    manygrep_matches_free(matches);
    return found_just(expected);
}

/* Descriptor 0, made to hold these bytes. */
static int input_with(const char *bytes, size_t size) {
    int ends[2];
    EXPECT(pipe(ends) == 0 && write(ends[1], bytes, size) == (ssize_t)size && dup2(ends[0], 0) == 0);
    close(ends[0]);
    close(ends[1]);
    return 0;
}

static int parsed_finds(const char *contents, uint32_t flags, const char *word_chars, const char *where,
                        const char *expected) {
    manygrep_list_options options = {sizeof options, flags, 1, word_chars};
    manygrep_list *list;
    SUCCEEDS(manygrep_list_parse(contents, strlen(contents), &options, &list));
    int right = finds(list, where, MANYGREP_ALL, expected);
    manygrep_list_free(list);
    return right;
}

static void use_list_options(void) {
    EXPECT(parsed_finds("a\r\n\r\nb\r\n", 0, NULL, "b a", "0+1=1 2+1=0 "));
    EXPECT(parsed_finds("a\r\n", MANYGREP_STRICT, NULL, "a a\r", "2+2=0 "));
    EXPECT(parsed_finds(" a\t\n", MANYGREP_TRIM, NULL, "bab", "1+1=0 "));
    EXPECT(parsed_finds("aé", MANYGREP_IGNORE_CASE, NULL, "AÉ Aé", "4+3=0 "));
    EXPECT(parsed_finds("aé", MANYGREP_IGNORE_CASE | MANYGREP_UTF8, NULL, "AÉ Aé", "0+3=0 4+3=0 "));
    EXPECT(parsed_finds("a", MANYGREP_WHOLE_WORDS, NULL, "ab a-b a", "3+1=0 7+1=0 "));
    EXPECT(parsed_finds("a", MANYGREP_WHOLE_WORDS, "-", "ab a-b a", "7+1=0 "));
    EXPECT(parsed_finds("a", MANYGREP_WHOLE_LINES, NULL, "a b\na\r\n", "4+1=0 "));
}

static void use_lists(const manygrep_list *list) {
    size_t length;
    const char *entry = manygrep_list_entry(list, 2, &length);
    EXPECT(length == 4 && memcmp(entry, "hers", 4) == 0);
    EXPECT(manygrep_list_size(list) == 3 && manygrep_list_memory(list) >= 9);
    EXPECT(finds(list, text, MANYGREP_ALL, all));
    EXPECT(finds(list, text, MANYGREP_LEFTMOST_LONGEST, longest));

    const int64_t offsets[] = {0, 2, 5, 9};
    manygrep_column column = {"heshehers", 9, NULL, offsets, 3};
    manygrep_list *other;
    SUCCEEDS(manygrep_list_from_column(&column, NULL, &other));
    EXPECT(finds(other, text, MANYGREP_ALL, all));
    manygrep_list_free(other);

    const char *empty = "";
    EXPECT(manygrep_list_create(&empty, NULL, 1, NULL, &other) == MANYGREP_ERROR_ARGUMENT && !other);
    EXPECT(*manygrep_last_error() && *manygrep_status_text(MANYGREP_ERROR_ARGUMENT));
}

static void use_scanner(manygrep_scanner *scanner) {
    size_t size = strlen(text);
    SUCCEEDS(manygrep_scan(scanner, text, size, MANYGREP_ALL, note, NULL));
    EXPECT(found_just(all));
    SUCCEEDS(manygrep_scan_fd(scanner, input_with(text, size), MANYGREP_LEFTMOST_LONGEST, note, NULL));
    EXPECT(found_just(longest));
    SUCCEEDS(manygrep_scan_fd(scanner, input_with("\xff\xfe.\0h\0e\0", 8), MANYGREP_ALL, note, NULL));
    EXPECT(found_just("1+2=0 "));
    EXPECT(manygrep_scan(scanner, "he", 2, MANYGREP_ALL, note, found) == MANYGREP_STOPPED);
    EXPECT(found_just("0+2=0 "));

    const int32_t offsets[] = {0, 2, 6, 9};
    manygrep_column column = {"ushers.he", 9, offsets, NULL, 3};
    SUCCEEDS(manygrep_scan_column(scanner, &column, MANYGREP_ALL, note_rows, NULL));
    EXPECT(found_just("1:0+2=0 1:0+4=2 2:1+2=0 "));

    uint64_t tallies[3] = {0}, lines, lines_of_pipe;
    SUCCEEDS(manygrep_tally(scanner, text, size, tallies));
    SUCCEEDS(manygrep_tally_fd(scanner, input_with(text, size), tallies));
    EXPECT(tallies[0] == 4 && tallies[1] == 4 && tallies[2] == 2);
    SUCCEEDS(manygrep_count_lines(scanner, text, size, &lines));
    SUCCEEDS(manygrep_count_lines_fd(scanner, input_with(text, size), &lines_of_pipe));
    EXPECT(lines == 2 && lines_of_pipe == 2);
    EXPECT(manygrep_count_lines_fd(scanner, input_with("\x1f\x8b\x08\0", 4), &lines) == MANYGREP_ERROR_DATA);

    manygrep_stream *stream;
    SUCCEEDS(manygrep_stream_begin(scanner, MANYGREP_ALL, note, NULL, &stream));
    SUCCEEDS(manygrep_stream_feed(stream, text, 3));
    SUCCEEDS(manygrep_stream_feed(stream, text + 3, size - 3));
    SUCCEEDS(manygrep_stream_end(stream));
    EXPECT(found_just(all));
}

static void use_scanner_options(const manygrep_list *list) {
    uint64_t reached = 0;
    manygrep_scanner_options options = {
        sizeof options, MANYGREP_NO_DECODING, MANYGREP_ENGINE_CPU, 2, 0, NULL, 4096, note_progress, &reached};
    manygrep_scanner *scanner;
    SUCCEEDS(manygrep_scanner_create(list, &options, &scanner));
    SUCCEEDS(manygrep_scan_fd(scanner, input_with("\xff\xfehe\n", 5), MANYGREP_ALL, note, NULL));
    EXPECT(found_just("2+2=0 ") && reached == 5);

    struct {
        manygrep_statistics statistics;
        uint64_t neighbour;
    } room = {.statistics.struct_size = sizeof room.statistics, .neighbour = 7};
    SUCCEEDS(manygrep_scanner_statistics(scanner, &room.statistics));
    EXPECT(room.statistics.cpu_bytes == 5 && room.statistics.gpu_bytes == 0 && room.neighbour == 7);
    manygrep_scanner_free(scanner);
}

/* Without a GPU each of these fails, and says that none is usable. */
static void ask_for_a_gpu(const manygrep_list *list) {
    int count;
    manygrep_device_description description = {.struct_size = sizeof description};
    if (manygrep_device_count(&count) == MANYGREP_OK) {
        SUCCEEDS(manygrep_device_describe(0, &description));
        EXPECT(count > 0 && description.memory > 0 && *description.name);
        return;
    }
    uint64_t numbers[3];
    EXPECT(count == 0 && manygrep_device_describe(0, &description) == MANYGREP_ERROR_NO_GPU);
    EXPECT(manygrep_device_prepare(list, 0) == MANYGREP_ERROR_NO_GPU);
    EXPECT(manygrep_device_find(list, text, 1, NULL, 0, numbers, NULL) == MANYGREP_ERROR_NO_GPU);
    EXPECT(manygrep_device_tally(list, text, 1, numbers, NULL) == MANYGREP_ERROR_NO_GPU);
    EXPECT(manygrep_device_find_sorted(list, text, 1, MANYGREP_ALL, NULL, 0, numbers, NULL) ==
           MANYGREP_ERROR_NO_GPU);
}

int main(void) {
    const char *entries[] = {"he", "she", "hers"};
    manygrep_list *list;
    manygrep_scanner *scanner;
    EXPECT(strspn(manygrep_version(), "0123456789.") >= 5);
    SUCCEEDS(manygrep_list_create(entries, NULL, 3, NULL, &list));
    SUCCEEDS(manygrep_scanner_create(list, NULL, &scanner));
    use_lists(list);
    use_list_options();
    use_scanner(scanner);
    use_scanner_options(list);
    ask_for_a_gpu(list);
    manygrep_scanner_free(scanner);
    manygrep_list_free(list);
    puts("all is as in 0.1");
    return 0;
}

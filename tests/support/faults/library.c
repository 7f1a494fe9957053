/* `library ENGINE STEP LIST TEXT`: one use of the library, for its calls to fail in. It prints the results
 * and exits with 0, or with 2 after a message. A leak aborts, and so does a scanner that a fault has spoilt.
 */
#include "calls.h"
#include "manygrep.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    LARGEST_FILE = 1 << 17,
    MOST_ENTRIES = 1000,
    MOST_ROWS = 10000,
    FEED_SIZE = 5000,
    CHUNK = 16000
};

struct file {
    char bytes[LARGEST_FILE];
    size_t size;
    int descriptor;
};

static struct file entries, text;
static int32_t row_starts[MOST_ROWS + 1];
static manygrep_list *list;
static manygrep_scanner *scanner;

static void require(int condition, const char *complaint) {
    if (!condition) {
        fprintf(stderr, "library: %s\n", complaint);
        abort();
    }
}

static void load(struct file *file, const char *path) {
    file->descriptor = open(path, O_RDONLY);
    const ssize_t size = pread(file->descriptor, file->bytes, LARGEST_FILE, 0);
    require(size > 0 && size < LARGEST_FILE, "cannot load a file");
    file->size = (size_t)size;
}

static void print_match(uint64_t offset, uint32_t entry) {
    size_t length;
    const char *bytes = manygrep_list_entry(list, entry, &length);
    printf("%" PRIu64 ":%.*s\n", offset, (int)length, bytes);
}

static int print_matches(void *context, const manygrep_match *matches, size_t count) {
    (void)context;
    for (size_t i = 0; i < count; i++)
        print_match(matches[i].offset, matches[i].entry);
    return 0;
}

static int print_rows(void *context, const uint64_t *rows, const manygrep_match *matches, size_t count) {
    (void)context;
    for (size_t i = 0; i < count; i++)
        print_match((uint64_t)row_starts[rows[i]] + matches[i].offset, matches[i].entry);
    return 0;
}

static manygrep_status find_all(void) {
    manygrep_match *matches;
    size_t count;
    manygrep_status status = manygrep_find_all(list, text.bytes, text.size, MANYGREP_ALL, &matches, &count);
    print_matches(NULL, matches, count);
    manygrep_matches_free(matches);
    return status;
}

/* It feeds on after a failure: the end must tell of that all the same. */
static manygrep_status stream(void) {
    manygrep_stream *fed;
    manygrep_status status = manygrep_stream_begin(scanner, MANYGREP_ALL, print_matches, NULL, &fed);
    if (status != MANYGREP_OK)
        return status;
    for (size_t at = 0; at < text.size; at += FEED_SIZE)
        manygrep_stream_feed(fed, text.bytes + at, text.size - at < FEED_SIZE ? text.size - at : FEED_SIZE);
    return manygrep_stream_end(fed);
}

static manygrep_column text_as_column(void) {
    manygrep_column lines = {.bytes = text.bytes, .size = text.size, .offsets32 = row_starts};
    for (size_t at = 0; at < text.size && lines.rows < MOST_ROWS; at++)
        if (text.bytes[at] == '\n')
            row_starts[++lines.rows] = (int32_t)at + 1;
    return lines;
}

static manygrep_status column(void) {
    const manygrep_column lines = text_as_column();
    return manygrep_scan_column(scanner, &lines, MANYGREP_ALL, print_rows, NULL);
}

static manygrep_status contains(void) {
    static const char *lines[MOST_ROWS];
    static size_t lengths[MOST_ROWS];
    static uint8_t found[MOST_ROWS];
    size_t count = 0;
    for (const char *line = text.bytes; line < text.bytes + text.size && count < MOST_ROWS; count++) {
        lines[count] = line;
        lengths[count] = strcspn(line, "\n");
        line += lengths[count] + 1;
    }
    const manygrep_status status = manygrep_contains(scanner, lines, lengths, count, found);
    for (size_t i = 0; status == MANYGREP_OK && i < count; i++)
        if (found[i])
            printf("%.*s\n", (int)lengths[i], lines[i]);
    return status;
}

static manygrep_status tally(void) {
    static uint64_t tallies[MOST_ENTRIES];
    require(manygrep_list_size(list) <= MOST_ENTRIES, "too many entries");
    manygrep_status status = manygrep_tally(scanner, text.bytes, text.size, tallies);
    for (uint32_t entry = 0; status == MANYGREP_OK && entry < manygrep_list_size(list); entry++)
        if (tallies[entry] > 0)
            print_match(tallies[entry], entry);
    return status;
}

static int read_text(void *context, void *bytes, size_t capacity, size_t *size) {
    const ssize_t got = read(((struct file *)context)->descriptor, bytes, capacity);
    *size = (size_t)got;
    return got < 0;
}

static int check_source(void *context, const manygrep_source *source) {
    (void)context;
    require(source->cell_count == 1 && source->cells[0].name.size == strlen("mask"),
            "a source lacks its row");
    return 0;
}

static int print_finding(void *status, const manygrep_finding *finding) {
    *(manygrep_status *)status = manygrep_list_sources(list, finding->match.entry, check_source, NULL);
    if (*(manygrep_status *)status != MANYGREP_OK)
        return 1;
    print_match(finding->match.offset, finding->match.entry);
    return 0;
}

static int print_text(void *context, uint64_t index, const void *bytes, size_t size) {
    (void)context;
    (void)index;
    return fwrite(bytes, 1, size, stdout) != size;
}

static manygrep_status load_table(const char *step, const char *path) {
    const bool finds = strcmp(step, "table_findings") == 0;
    const manygrep_input input = {sizeof input,
                                  finds ? MANYGREP_INPUT_CALLBACK : MANYGREP_INPUT_PATH,
                                  .path = path,
                                  .read = read_text,
                                  .read_context = &entries,
                                  .name = "table"};
    const manygrep_recipe recipe = {.struct_size = sizeof recipe,
                                    .flags = MANYGREP_KEEP_SOURCES | (finds ? MANYGREP_HOSTS : 0),
                                    .kmers = strcmp(step, "table_tallies") == 0 ? 7 : 0,
                                    .fields =
                                        (const char *[]){strcmp(step, "table_json") == 0 ? "a" : NULL, NULL},
                                    .columns = (const char *[]){"entry", NULL},
                                    .replacement_column = "mask"};
    return manygrep_list_load(&input, 1, &recipe, &list);
}

static manygrep_status use_table(const char *step) {
    const manygrep_input input = {sizeof input, MANYGREP_INPUT_CALLBACK, .read = read_text,
                                  .read_context = &text};
    manygrep_status of_sources = MANYGREP_OK;
    manygrep_search_options options = {sizeof options, .context = &of_sources, .on_text = print_text};
    const manygrep_column lines = text_as_column();
    if (strcmp(step, "table_tallies") == 0)
        return tally();
    if (strcmp(step, "table_column") == 0)
        return manygrep_replace_column(scanner, &lines, &options);
    if (strcmp(step, "table_findings") == 0)
        options = (manygrep_search_options){sizeof options, MANYGREP_RECURSIVE, .context = &of_sources,
                                            .on_finding = print_finding};
    const manygrep_status status = manygrep_search(scanner, &input, 1, &options);
    return of_sources != MANYGREP_OK ? of_sources : status;
}

static bool takes_table(const char *step) {
    return strncmp(step, "table_", strlen("table_")) == 0;
}

static manygrep_status take_step(const char *name) {
    if (takes_table(name))
        return use_table(name);
    if (strcmp(name, "find_all") == 0)
        return find_all();
    if (strcmp(name, "stream") == 0)
        return stream();
    if (strcmp(name, "column") == 0)
        return column();
    if (strcmp(name, "contains") == 0)
        return contains();
    if (strcmp(name, "tally") == 0)
        return tally();
    if (strcmp(name, "scan_fd") == 0)
        return manygrep_scan_fd(scanner, text.descriptor, MANYGREP_ALL, print_matches, NULL);
    require(strcmp(name, "scan") == 0, "no such step");
    return manygrep_scan(scanner, text.bytes, text.size, MANYGREP_LEFTMOST_LONGEST, print_matches, NULL);
}

/* Only a GPU may stay broken, and it must say so. */
static void search_again(manygrep_engine engine) {
    static char lines[LARGEST_FILE / 2];
    size_t length;
    const char *entry = manygrep_list_entry(list, 0, &length);
    memset(lines, '\n', sizeof lines);
    memcpy(lines, entry, length);
    memcpy(lines + sizeof lines - length, entry, length);
    uint64_t count;
    faults_end();
    manygrep_status status = manygrep_count_lines(scanner, lines, sizeof lines, &count);
    require(status == MANYGREP_OK ? count == 2 : engine == MANYGREP_ENGINE_GPU, "the scanner is spoilt");
}

static manygrep_engine engine_named(const char *name) {
    if (strcmp(name, "auto") == 0)
        return MANYGREP_ENGINE_AUTO;
    return strcmp(name, "cpu") == 0 ? MANYGREP_ENGINE_CPU : MANYGREP_ENGINE_GPU;
}

int main(int count, char **words) {
    require(count == 5, "usage: library ENGINE STEP LIST TEXT");
    load(&entries, words[3]);
    load(&text, words[4]);
    const manygrep_scanner_options options = {
        .struct_size = sizeof options, .engine = engine_named(words[1]), .threads = 3, .chunk_size = CHUNK};
    manygrep_status status = takes_table(words[2])
                                 ? load_table(words[2], words[3])
                                 : manygrep_list_parse(entries.bytes, entries.size, NULL, &list);
    if (status == MANYGREP_OK)
        status = manygrep_scanner_create(list, &options, &scanner);
    if (status == MANYGREP_OK)
        status = take_step(words[2]);
    if (status != MANYGREP_OK)
        fprintf(stderr, "manygrep: %s\n", manygrep_last_error());
    if (status != MANYGREP_OK && scanner && strcmp(words[2], "table_json") != 0 &&
        strcmp(words[2], "table_tallies") != 0)
        search_again(options.engine);
    manygrep_scanner_free(scanner);
    manygrep_list_free(list);
    close(entries.descriptor);
    close(text.descriptor);
    require(faults_blocks_held() == 0, "a block from the heap has leaked");
    return status == MANYGREP_OK ? 0 : 2;
}

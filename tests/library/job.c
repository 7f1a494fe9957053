/* `job KEY=VALUE...`: one job through the library, printed as support/python/jobs.py expects. The keys are
 * the members of a recipe and of a search's options. It exits with 2 after a message. */
#include <manygrep.h>

#include <fcntl.h>
#include <inttypes.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_VALUES = 10000,
    READ_SIZE = 777
};

static char **words;
static manygrep_list *list;
static _Thread_local int is_caller;
static uint32_t calls, stop_at; /* of the callbacks for results */

/* All that a key has, and then NULL. */
static const char **values(const char *key, const char **found) {
    size_t count = 0;
    for (char **word = words; *word && count < MOST_VALUES - 1; word++)
        if (strncmp(*word, key, strlen(key)) == 0 && (*word)[strlen(key)] == '=')
            found[count++] = *word + strlen(key) + 1;
    found[count] = NULL;
    return found;
}

static const char *value(const char *key) {
    static const char *found[MOST_VALUES];
    return values(key, found)[0];
}

static uint32_t number(const char *key) {
    const char *text = value(key);
    return text ? (uint32_t)strtoul(text, NULL, 10) : 0;
}

static int is(const char *key, const char *wanted) {
    const char *text = value(key);
    return text && strcmp(text, wanted) == 0;
}

static int read_some(void *file, void *bytes, size_t capacity, size_t *size) {
    *size = fread(bytes, 1, capacity < READ_SIZE ? capacity : READ_SIZE, file);
    return ferror(file) || !is_caller;
}

/* The files stay open, and their contents in memory, until the program ends. */
static size_t open_inputs(const char *key, manygrep_input_kind kind, manygrep_input *inputs) {
    static const char *paths[MOST_VALUES];
    size_t count = 0;
    for (values(key, paths); paths[count]; count++) {
        manygrep_input *input = &inputs[count];
        *input = (manygrep_input){sizeof *input, kind, .path = paths[count], .read = read_some,
                                  .name = paths[count]};
        if (kind == MANYGREP_INPUT_DESCRIPTOR)
            input->descriptor = open(input->path, O_RDONLY);
        else if (kind != MANYGREP_INPUT_PATH)
            input->read_context = fopen(input->path, "rb");
        if (kind == MANYGREP_INPUT_MEMORY) {
            void *bytes = malloc(1 << 24);
            input->size = fread(bytes, 1, 1 << 24, input->read_context);
            input->bytes = bytes;
        }
    }
    return count;
}

/* What a callback for results returns. */
static int answer(int has_failed) {
    return ++calls == stop_at || has_failed || !is_caller;
}

static void put(manygrep_bytes bytes, const char *after) {
    fwrite(bytes.bytes ? bytes.bytes : "", 1, bytes.size, stdout);
    fputs(after, stdout);
}

static void put_entry(size_t index, const char *after) {
    manygrep_bytes entry;
    entry.bytes = manygrep_list_entry(list, index, &entry.size);
    put(entry, after);
}

static int print_record(void *context, const manygrep_record *record) {
    (void)context;
    printf("%s:%" PRIu64 ":%" PRIu64 ":", record->name, record->line, record->offset);
    put(record->text, "");
    return answer(0);
}

static int print_source(void *context, const manygrep_source *source) {
    (void)context;
    printf("|%s:%" PRIu64, source->name, source->line);
    for (size_t i = 0; i < source->cell_count; i++) {
        putchar(',');
        put(source->cells[i].name, "=");
        put(source->cells[i].value, "");
    }
    return 0;
}

static int print_finding(void *keeps_sources, const manygrep_finding *finding) {
    printf("%s|%" PRIu64 "|%" PRIu64 "|%" PRIu32 "|", finding->record->name, finding->line,
           finding->match.offset, finding->match.length);
    put_entry(finding->match.entry, "|");
    put(finding->text, "|");
    put(finding->field, "|");
    printf("%" PRIu64 "|", finding->position);
    put(finding->id, finding->strand == 0 ? "|" : finding->strand > 0 ? "|+" : "|-");
    if (keeps_sources && manygrep_list_sources(list, finding->match.entry, print_source, NULL) != MANYGREP_OK)
        return 1;
    return answer(puts("") < 0);
}

static int print_outcome(void *context, const manygrep_outcome *outcome) {
    (void)context;
    return answer(printf("%s:%" PRIu64 "\n", outcome->name, outcome->count) < 0);
}

static int print_text(void *context, uint64_t index, const void *bytes, size_t size) {
    (void)context;
    (void)index;
    return answer(fwrite(bytes, 1, size, stdout) != size);
}

static void print_warning(void *context, const manygrep_warning *warning) {
    (void)context;
    fprintf(stderr, "%s at %" PRIu64 ": %s\n", warning->code, warning->line, warning->message);
}

static manygrep_status search(manygrep_scanner *scanner) {
    static manygrep_input texts[MOST_VALUES];
    const size_t entries = manygrep_list_size(list);
    uint64_t count = 0, *tallies = calloc(entries + 1, sizeof *tallies);
    const manygrep_search_options options = {
        .struct_size = sizeof options,
        .flags = number("search_flags"),
        .max_count = number("max_count"),
        .encoding = value("encoding"),
        .count = is("wanted", "count") ? &count : NULL,
        .tallies = is("wanted", "tallies") ? tallies : NULL,
        .context = number("flags") & MANYGREP_KEEP_SOURCES ? list : NULL,
        .on_record = is("wanted", "records") ? print_record : NULL,
        .on_finding = is("wanted", "findings") ? print_finding : NULL,
        .on_text = is("wanted", "text") ? print_text : NULL,
        .on_outcome = is("wanted", "outcomes") || number("outcomes") ? print_outcome : NULL,
        .on_warning = number("warnings") ? print_warning : NULL,
        .replacement = value("replacement")};
    const manygrep_status status =
        manygrep_search(scanner, texts, open_inputs("text", number("kind"), texts), &options);
    if (options.count)
        printf("%" PRIu64 "\n", count);
    for (size_t entry = 0; entry < entries; entry++) {
        if (tallies[entry] > 0) {
            printf("%" PRIu64 "\t", tallies[entry]);
            put_entry(entry, "\n");
        }
    }
    free(tallies);
    return status;
}

int main(int count, char **arguments) {
    static manygrep_input lists[MOST_VALUES];
    static const char *entries[MOST_VALUES], *fields[MOST_VALUES], *columns[MOST_VALUES];
    (void)count;
    words = arguments;
    is_caller = 1;
    stop_at = number("stop_at");
    if (value("locale") && !setlocale(LC_ALL, value("locale")))
        return 3;
    const manygrep_recipe recipe = {.struct_size = sizeof recipe,
                                    .flags = number("flags"),
                                    .entries = value("entries") ? values("entries", entries) : NULL,
                                    .syntax = number("syntax"),
                                    .normalize = number("normalize"),
                                    .ngrams = number("ngrams"),
                                    .kmers = number("kmers"),
                                    .records = number("records"),
                                    .format = number("format"),
                                    .fields = values("fields", fields),
                                    .columns = values("columns", columns),
                                    .replacement_column = value("replacement_column"),
                                    .separator = value("separator"),
                                    .on_warning = number("warnings") ? print_warning : NULL};
    const manygrep_scanner_options scanning = {.struct_size = sizeof scanning,
                                               .engine = number("engine"),
                                               .threads = 3,
                                               .chunk_size = number("chunk_size")};
    manygrep_scanner *scanner = NULL;
    manygrep_status status =
        manygrep_list_load(lists, open_inputs("list", number("list_kind"), lists), &recipe, &list);
    if (status == MANYGREP_OK)
        status = manygrep_scanner_create(list, &scanning, &scanner);
    if (status == MANYGREP_OK)
        status = search(scanner);
    if (status == MANYGREP_STOPPED) {
        fprintf(stderr, "stopped after %" PRIu32 " calls\n", calls);
        puts("again");
        status = search(scanner);
    }
    if (status != MANYGREP_OK)
        fprintf(stderr, "error %d: %s\n", status, manygrep_last_error());
    manygrep_scanner_free(scanner);
    manygrep_list_free(list);
    return status == MANYGREP_OK ? 0 : 2;
}

/* Reading list files as they come, straight into a draft. */
#include "cli/list_files.h"

#include "base/threads.h"
#include "cli/messages.h"
#include "input/source.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

/* What one thread reads at a time. A file of less is not worth any thread. */
#define READ_SIZE (4 * MIB)

/* What is read of a file before its limits are first checked. Each check waits for all threads. */
#define FIRST_PORTION (256 * MIB)

struct loader {
    const struct options *options;
    struct draft draft;
    struct fields *fields;
    bool told_padded, told_invalid;
};

struct parallel_read {
    int descriptor;
    uint64_t position;
    uint8_t *bytes;
    atomic_bool failed;
};

static void read_range(void *context, size_t from, size_t to) {
    struct parallel_read *reading = context;
    size_t size = 0;
    if (read_fully_at(reading->descriptor, reading->position + from, reading->bytes + from, to - from,
                      &size) != MANYGREP_OK ||
        size < to - from)
        reading->failed = true;
}

/* Appends the first `size` bytes of a file, or fewer if it fails or has shrunk: reading on from there in the
 * ordinary way then gets what there is, or the error. */
static manygrep_status read_in_parallel(const struct options *options, int descriptor, size_t size,
                                        struct buffer *bytes, struct draft_arrival *arrival) {
    if (size > MOST_LIST_BYTES - SMALLER(bytes->size, MOST_LIST_BYTES))
        return FAIL(MANYGREP_ERROR_LIMIT, "the list is larger than the limit of %zu GiB",
                    MOST_LIST_BYTES / GIB);
    for (size_t done = 0; done < size;) {
        if (arrival && done > 0)
            TRY(draft_check_arrival(arrival));
        size_t portion = SMALLER(size - done, LARGER(done, FIRST_PORTION));
        /* With room for the read that finds the end, so that the buffer need not grow by half for it. */
        TRY(buffer_reserve(bytes, portion + READ_SIZE));
        struct parallel_read reading = {
            .descriptor = descriptor, .position = done, .bytes = bytes->bytes + bytes->size};
        parallel_for(options->searching.threads, portion, READ_SIZE, read_range, &reading);
        if (reading.failed)
            break;
        bytes->size += portion;
        done += portion;
    }
    return MANYGREP_OK;
}

static bool starts_plain(int descriptor) {
    uint8_t head[16];
    size_t size = 0;
    return read_fully_at(descriptor, 0, head, sizeof head, &size) == MANYGREP_OK &&
           format_detect(head, size) == FORMAT_PLAIN;
}

/* `arrival` is NULL for a table, whose lines are not entries. */
static manygrep_status read_contents(const struct options *options, int descriptor, bool decode,
                                     struct buffer *bytes, struct draft_arrival *arrival,
                                     enum format *format) {
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return FAIL_ERRNO(errno);
    if (S_ISDIR(status.st_mode))
        return FAIL(MANYGREP_ERROR_IO, "%s; -f takes a file with one entry a line", strerror(EISDIR));
    bool large = descriptor != STDIN_FILENO && S_ISREG(status.st_mode) && (size_t)status.st_size > READ_SIZE;
    atomic_int spare_threads = 0;
    struct source_options reading = {.decode = decode, .position = -1, .spare_threads = &spare_threads};
    if (large && (!decode || starts_plain(descriptor))) {
        size_t start = bytes->size;
        TRY(read_in_parallel(options, descriptor, (size_t)status.st_size, bytes, arrival));
        reading.decode = false;
        reading.position = (int64_t)(bytes->size - start);
    } else if (large) {
        spare_threads = (int)(options->searching.threads ? options->searching.threads : usable_cores()) - 1;
    }
    struct source *source;
    TRY(source_open(descriptor, &reading, &source));
    manygrep_status result =
        source_read_checked(source, bytes, MOST_LIST_BYTES, arrival ? draft_check_arrival : NULL, arrival);
    *format = result == MANYGREP_OK && reading.decode ? source_format(source) : FORMAT_PLAIN;
    source_close(source);
    return result;
}

static void warn_about_file(struct loader *loader, const char *name, enum format format,
                            const struct split_notes *notes) {
    const struct options *options = loader->options;
    if (format != FORMAT_PLAIN && !format_is_decoded(format)) {
        complain("%s: warning: " NOT_DECODED, name, format_name(format));
        return;
    }
    if (notes->first_padded_line > 0 && !options->trim && !loader->told_padded) {
        loader->told_padded = true;
        complain("%s: warning: line %" PRIu64
                 " starts or ends with a blank, which must match too; --trim strips such blanks",
                 name, notes->first_padded_line);
    }
    if (notes->first_invalid_line > 0 && options->matching.utf8 && !loader->told_invalid) {
        loader->told_invalid = true;
        complain("%s: warning: line %" PRIu64 " is not valid UTF-8, and matches only the same bytes; iconv "
                 "converts a list from another encoding",
                 name, notes->first_invalid_line);
    }
}

/* Whether a name ends with .csv or .tsv, perhaps before the ending of a compressor. */
static bool is_named_as_table(const char *name) {
    static const char *const endings[] = {".csv", ".tsv", ".csv.gz", ".tsv.gz", ".csv.zst", ".tsv.zst"};
    size_t length = strlen(name);
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (length >= strlen(endings[i]) && strcasecmp(name + length - strlen(endings[i]), endings[i]) == 0)
            return true;
    return false;
}

static manygrep_status add_lines(struct loader *loader, int descriptor, const char *name) {
    const struct options *options = loader->options;
    struct split_options splitting = {
        .strict = options->strict,
        .keep_blank = options->matching.whole_lines,
        .trim = options->trim,
        .threads = options->searching.threads,
    };
    size_t start = loader->draft.bytes.size;
    enum format format = FORMAT_PLAIN;
    struct split_notes notes = {0};
    struct draft_arrival arrival = {&loader->draft, start, &splitting};
    TRY(read_contents(options, descriptor, !options->strict, &loader->draft.bytes, &arrival, &format));
    TRY(draft_split(&loader->draft, start, &splitting, &notes));
    if (options->strict)
        return MANYGREP_OK;
    if (is_named_as_table(name))
        complain("%s: warning: each whole line is taken as one entry; to search for a column of a table, add "
                 "--list-column=NAME",
                 name);
    warn_about_file(loader, name, format, &notes);
    return MANYGREP_OK;
}

static void warn_about_line(const char *name, uint64_t line, const char *words) {
    if (line > 0)
        complain("%s: warning: line %" PRIu64 " %s", name, line, words);
}

static void warn_about_table(struct loader *loader, const char *name, const struct table_notes *notes) {
    warn_about_file(loader, name, FORMAT_PLAIN, &notes->entries);
    if (loader->options->terminator == '\n')
        warn_about_line(name, notes->broken_line,
                        "has an entry with a line break, which can match only under -z");
    warn_about_line(name, notes->short_line, "ends before the column of the entries; such rows are skipped");
    warn_about_line(name, notes->wide_line,
                    "has more cells than the first rows; a cell that holds the separator needs quotes");
    warn_about_line(name, notes->unsplit_line,
                    "and those after it are taken whole, since the header has one column");
    warn_about_line(name, notes->comment_line,
                    "is skipped as a comment; if it is a row, put its first cell in quotes");
}

/* Entries are copied out of the table, so that the engines carry none of its other columns. */
static manygrep_status add_rows(struct loader *loader, int descriptor, const char *name,
                                struct buffer *bytes) {
    const struct options *options = loader->options;
    struct fields *fields = loader->fields;
    const struct table_options reading = {options->list_column, options->replace_column, options->trim};
    const struct table_output output = {&loader->draft, &fields->replacements,
                                        options->json ? &fields->rows : NULL};
    size_t first_entry = draft_count(&loader->draft);
    enum format format = FORMAT_PLAIN;
    TRY(read_contents(options, descriptor, true, bytes, NULL, &format));
    if (format != FORMAT_PLAIN && !format_is_decoded(format))
        return FAIL(MANYGREP_ERROR_DATA, "%s data is not a table; unpack it, or save it as CSV",
                    format_name(format));
    struct layout layout;
    struct table_notes notes;
    TRY(table_read(bytes->bytes, bytes->size, &reading, &output, &layout, &notes));
    warn_about_table(loader, name, &notes);
    return options->json ? fields_keep_table(fields, bytes, &layout, first_entry, options->trim)
                         : MANYGREP_OK;
}

static manygrep_status add_contents(struct loader *loader, int descriptor, const char *name) {
    if (!column_is_given(loader->options->list_column))
        return add_lines(loader, descriptor, name);
    struct buffer table = {0};
    manygrep_status status = add_rows(loader, descriptor, name, &table);
    buffer_free(&table);
    return status;
}

static const char *file_name(const char *path) {
    return strcmp(path, "-") == 0 ? STANDARD_INPUT_NAME : path;
}

static manygrep_status add_file(struct loader *loader, const char *path) {
    bool named = strcmp(path, "-") != 0;
    int descriptor = named ? open(path, O_RDONLY | O_NOCTTY | O_CLOEXEC) : STDIN_FILENO;
    manygrep_status status =
        descriptor < 0 ? FAIL_ERRNO(errno) : add_contents(loader, descriptor, file_name(path));
    if (named && descriptor >= 0)
        close(descriptor);
    return status == MANYGREP_OK ? status : FAIL(status, "%.280s: %s", file_name(path), failure_message());
}

/* The value of -e is taken as it is: a newline separates entries, and ends none. */
static manygrep_status add_entries(struct draft *draft, const char *text) {
    for (;;) {
        size_t length = strcspn(text, "\n");
        TRY(draft_add(draft, text, length));
        if (text[length] == '\0')
            return MANYGREP_OK;
        text += length + 1;
    }
}

manygrep_status load_list(const struct options *options, manygrep_list **list, struct fields *fields) {
    struct loader loader = {.options = options, .fields = fields};
    manygrep_status status = MANYGREP_OK;
    for (size_t i = 0; i < options->part_count && status == MANYGREP_OK; i++) {
        const struct list_part *part = &options->parts[i];
        status = part->is_file ? add_file(&loader, part->text) : add_entries(&loader.draft, part->text);
    }
    if (status != MANYGREP_OK) {
        draft_free(&loader.draft);
        return status;
    }
    if (draft_count(&loader.draft) == 0 && !options->strict)
        complain("%s: warning: the list is empty or has only blank lines, so no entry can match",
                 file_name(options->parts[0].text));
    return list_build(&loader.draft, &options->matching, list);
}

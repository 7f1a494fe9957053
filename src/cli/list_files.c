/* Reading list files as they come, straight into a draft. */
#include "cli/list_files.h"

#include "base/threads.h"
#include "cli/messages.h"
#include "input/source.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

/* What one thread reads at a time. A file of less is not worth any thread. */
#define READ_SIZE (4 * MIB)

struct loader {
    const struct options *options;
    struct draft draft;
    bool told_padded, told_invalid;
};

struct parallel_read {
    int descriptor;
    uint8_t *bytes;
    atomic_bool failed;
};

static void read_range(void *context, size_t from, size_t to) {
    struct parallel_read *reading = context;
    size_t size = 0;
    if (read_fully_at(reading->descriptor, from, reading->bytes + from, to - from, &size) != MANYGREP_OK ||
        size < to - from)
        reading->failed = true;
}

/* Appends the first `size` bytes of a file, or none if it fails or has shrunk: reading on from there in the
 * ordinary way then gets what there is, or the error. */
static manygrep_status read_in_parallel(struct loader *loader, int descriptor, size_t size) {
    struct buffer *bytes = &loader->draft.bytes;
    if (size > MOST_LIST_BYTES - SMALLER(bytes->size, MOST_LIST_BYTES))
        return FAIL(MANYGREP_ERROR_LIMIT, "the list is larger than the limit of %zu GiB",
                    MOST_LIST_BYTES / GIB);
    /* With room for the read that finds the end, so that the buffer need not grow by half for it. */
    TRY(buffer_reserve(bytes, size + READ_SIZE));
    struct parallel_read reading = {.descriptor = descriptor, .bytes = bytes->bytes + bytes->size};
    parallel_for(loader->options->searching.threads, size, READ_SIZE, read_range, &reading);
    if (!reading.failed)
        bytes->size += size;
    return MANYGREP_OK;
}

static bool starts_plain(int descriptor) {
    uint8_t head[16];
    size_t size = 0;
    return read_fully_at(descriptor, 0, head, sizeof head, &size) == MANYGREP_OK &&
           format_detect(head, size) == FORMAT_PLAIN;
}

static manygrep_status read_contents(struct loader *loader, int descriptor, enum format *format) {
    const struct options *options = loader->options;
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return FAIL_ERRNO(errno);
    if (S_ISDIR(status.st_mode))
        return FAIL(MANYGREP_ERROR_IO, "%s; -f takes a file with one entry a line", strerror(EISDIR));
    bool large = descriptor != STDIN_FILENO && S_ISREG(status.st_mode) && (size_t)status.st_size > READ_SIZE;
    atomic_int spare_threads = 0;
    struct source_options reading = {
        .decode = !options->strict, .position = -1, .spare_threads = &spare_threads};
    if (large && (options->strict || starts_plain(descriptor))) {
        size_t start = loader->draft.bytes.size;
        TRY(read_in_parallel(loader, descriptor, (size_t)status.st_size));
        reading.decode = false;
        reading.position = (int64_t)(loader->draft.bytes.size - start);
    } else if (large) {
        spare_threads = (int)(options->searching.threads ? options->searching.threads : usable_cores()) - 1;
    }
    struct source *source;
    TRY(source_open(descriptor, &reading, &source));
    manygrep_status result = source_read_all(source, &loader->draft.bytes, MOST_LIST_BYTES);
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

static manygrep_status add_contents(struct loader *loader, int descriptor, const char *name) {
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
    TRY(read_contents(loader, descriptor, &format));
    TRY(draft_split(&loader->draft, start, &splitting, &notes));
    if (!options->strict)
        warn_about_file(loader, name, format, &notes);
    return MANYGREP_OK;
}

static const char *file_name(const char *path) {
    return strcmp(path, "-") == 0 ? "(standard input)" : path;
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

manygrep_status load_list(const struct options *options, manygrep_list **list) {
    struct loader loader = {.options = options};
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

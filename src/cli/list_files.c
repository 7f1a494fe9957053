/* Adding each -e and -f to a draft, with warnings of what is probably not meant. */
#include "cli/list_files.h"

#include "base/threads.h"
#include "cli/list_contents.h"
#include "cli/messages.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <unistd.h>

/* What one thread looks through for a NUL at a time. Less is not worth a thread. */
#define NUL_STRETCH (16 * MIB)

struct loader {
    const struct options *options;
    struct draft draft;
    struct fields *fields;
    bool told_nul, told_padded, told_invalid;
};

struct nul_search {
    const uint8_t *bytes;
    atomic_bool found;
};

static void seek_nul(void *context, size_t from, size_t to) {
    struct nul_search *search = context;
    if (memchr(search->bytes + from, '\0', to - from))
        search->found = true;
}

/* Looks at `contents` from `start` on, and returns whether there is a NUL. */
static bool warn_about_nul(struct loader *loader, const char *name, const struct buffer *contents,
                           size_t start) {
    const size_t size = contents->size - start;
    if (size == 0)
        return false;
    struct nul_search search = {.bytes = contents->bytes + start};
    parallel_for(loader->options->searching.threads, size, NUL_STRETCH, seek_nul, &search);
    if (search.found && !loader->told_nul) {
        loader->told_nul = true;
        complain("%s: warning: line %" PRIu64 " holds a NUL, which ends no entry and must match too; convert "
                 "UTF-16 without a BOM with iconv -f UTF-16LE -t UTF-8 (or UTF-16BE), and the output of find "
                 "-print0 with tr '\\0' '\\n'",
                 name, line_number_at(search.bytes, memchr(search.bytes, '\0', size)));
    }
    return search.found;
}

static void warn_about_entries(struct loader *loader, const char *name, const struct split_notes *notes) {
    const struct options *options = loader->options;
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
    TRY(read_list_contents(options->searching.threads, descriptor, !options->strict, &loader->draft.bytes,
                           &arrival, &format));
    TRY(draft_split(&loader->draft, start, &splitting, &notes));
    if (options->strict)
        return MANYGREP_OK;
    if (name_has_ending(name, ".csv") || name_has_ending(name, ".tsv"))
        complain("%s: warning: each whole line is taken as one entry; to search for a column of a table, add "
                 "--list-column=NAME",
                 name);
    if (format_is_unsupported(format))
        warn_not_decoded(name, format);
    else if (!warn_about_nul(loader, name, &loader->draft.bytes, start))
        warn_about_entries(loader, name, &notes);
    return MANYGREP_OK;
}

static void warn_about_line(const char *name, uint64_t line, const char *words) {
    if (line > 0)
        complain("%s: warning: line %" PRIu64 " %s", name, line, words);
}

static void warn_about_table(struct loader *loader, const char *name, const struct table_notes *notes) {
    warn_about_entries(loader, name, &notes->entries);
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
    warn_about_line(
        name, notes->joined_line,
        "opens a quote that closes on a later line, so those lines are one row; if they are several, "
        "put quotes around each cell that has one, and write it as \"\"");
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
    TRY(read_list_contents(options->searching.threads, descriptor, true, bytes, NULL, &format));
    if (format_is_unsupported(format))
        return FAIL(MANYGREP_ERROR_DATA, "%s data is not read as a table; %s, or save it as CSV",
                    format_name(format), format_remedy(format));
    if (!options->strict)
        warn_about_nul(loader, name, bytes, 0);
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

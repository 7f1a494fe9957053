/* The way of one file through a loader: its contents are read, its lines or rows become entries, and what was
 * noted meanwhile becomes warnings. */
#include "load/load.h"

#include "base/lines.h"
#include "base/threads.h"
#include "list/tables.h"
#include "load/contents.h"
#include "load/feed.h"
#include "load/fields.h"
#include "load/records.h"
#include "load/table.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <unistd.h>

/* What one thread looks through for a NUL at a time. Less is not worth a thread. */
#define NUL_STRETCH (16 * MIB)

static void warn(struct loader *loader, enum warning_kind kind, uint64_t line) {
    loader->warnings[loader->warning_count++] = (struct warning){.kind = kind, .line = line};
    loader->warned[kind] = true;
}

/* Takes a line as the notes give it: 0 means that there is nothing to warn about. */
static void warn_about_line(struct loader *loader, enum warning_kind kind, uint64_t line) {
    if (line > 0)
        warn(loader, kind, line);
}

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
static bool warn_about_nul(struct loader *loader, const struct buffer *contents, size_t start) {
    const size_t size = contents->size - start;
    if (size == 0)
        return false;
    struct nul_search search = {.bytes = contents->bytes + start};
    parallel_for(loader->options.threads, size, NUL_STRETCH, seek_nul, &search);
    if (search.found && !loader->warned[WARNING_NUL])
        warn(loader, WARNING_NUL, line_number_at(search.bytes, memchr(search.bytes, '\0', size)));
    return search.found;
}

static void warn_about_edge(struct loader *loader, enum warning_kind kind, struct edge_note note) {
    if (note.line == 0 || loader->options.strict)
        return;
    warn(loader, kind, note.line);
    loader->warnings[loader->warning_count - 1].character = note.character;
}

static void warn_about_entries(struct loader *loader, const struct split_notes *notes) {
    const bool keeps_padding = !loader->options.trim && !loader->options.ignores_padding;
    if (keeps_padding && !loader->warned[WARNING_PADDED_ENTRY])
        warn_about_line(loader, WARNING_PADDED_ENTRY, notes->first_padded_line);
    if (keeps_padding && !loader->warned[WARNING_INVISIBLE_SPACE])
        warn_about_edge(loader, WARNING_INVISIBLE_SPACE, notes->space);
    warn_about_edge(loader, WARNING_INVISIBLE_MARK, notes->mark);
    if (loader->options.utf8 && !loader->warned[WARNING_INVALID_UTF8])
        warn_about_line(loader, WARNING_INVALID_UTF8, notes->first_invalid_line);
}

/* Old systems end a file with Ctrl-Z or fill its last block with them, and an editor may then add a line end.
 */
static void drop_end_mark(struct buffer *contents, size_t start) {
    size_t end = contents->size;
    while (end > start && is_line_break(contents->bytes[end - 1]))
        end--;
    while (end > start && contents->bytes[end - 1] == DOS_END_MARK)
        contents->size = --end;
}

manygrep_status require_decoded(const struct loader *loader) {
    if (format_is_unsupported(loader->format))
        return FAIL(MANYGREP_ERROR_DATA, "%s data is not read as a list; %s first",
                    format_name(loader->format), format_remedy(loader->format));
    return MANYGREP_OK;
}

/* The entries of a plain list stay where they are read to, so its contents go straight into the draft. */
static manygrep_status read_file(struct loader *loader, const struct list_file *file, struct buffer *bytes,
                                 struct draft_arrival *arrival) {
    struct packing packing;
    TRY(read_contents(file, bytes, arrival, &packing));
    loader->format = packing.format;
    if (packing.lacks_closing_block)
        warn(loader, WARNING_NO_CLOSING_BLOCK, 0);
    return MANYGREP_OK;
}

/* For the entries from `first` on, which lie in a file's contents. Those of a table have `places` there. */
static manygrep_status keep_lines(struct loader *loader, size_t first, const uint8_t *contents,
                                  const struct cell_place *places) {
    const struct draft *draft = &loader->draft;
    const uint8_t *counted = contents;
    uint64_t line = 1;
    for (size_t entry = first; loader->options.keep_lines && entry < draft_count(draft); entry++) {
        const uint8_t *at =
            places ? contents + places[entry - first].row
                   : draft->bytes.bytes + span_start(((const uint64_t *)draft->spans.bytes)[entry]);
        line += loader->options.strict && !places
                    ? count_terminators(counted, (size_t)(at - counted), LINES_LF)
                    : line_number_at(counted, at) - 1;
        counted = at;
        TRY(fields_keep_line(&loader->fields, &loader->options, entry + 1, line));
    }
    return MANYGREP_OK;
}

/* Looks at the draft's bytes from `start` on. */
static void warn_about_feed(struct loader *loader, size_t start) {
    const struct buffer *bytes = &loader->draft.bytes;
    if (!loader->warned[WARNING_LOOKS_LIKE_FEED] && !loader->options.are_expressions && bytes->size > start &&
        looks_like_feed(bytes->bytes + start, bytes->size - start))
        warn(loader, WARNING_LOOKS_LIKE_FEED, 0);
}

static manygrep_status add_lines(struct loader *loader, const struct list_file *file) {
    const struct load_options *options = &loader->options;
    const struct split_options splitting = {.strict = options->strict,
                                            .keep_blank = options->whole_lines,
                                            .trim = options->trim,
                                            .threads = options->threads};
    const size_t start = loader->draft.bytes.size;
    struct draft_arrival arrival = {&loader->draft, start, &splitting};
    struct split_notes notes;
    const size_t first_entry = draft_count(&loader->draft);
    TRY(read_file(loader, file, &loader->draft.bytes, &arrival));
    if (!options->strict)
        drop_end_mark(&loader->draft.bytes, start);
    TRY(draft_split(&loader->draft, start, &splitting, &notes));
    TRY(keep_lines(loader, first_entry, loader->draft.bytes.bytes + start, NULL));
    if (options->strict)
        return MANYGREP_OK;
    if (format_is_unsupported(loader->format)) {
        warn(loader, WARNING_NOT_DECODED, 0);
    } else if (!warn_about_nul(loader, &loader->draft.bytes, start)) {
        warn_about_entries(loader, &notes);
        warn_about_feed(loader, start);
    }
    return MANYGREP_OK;
}

static void warn_about_table(struct loader *loader, const struct table_notes *notes) {
    warn_about_entries(loader, &notes->entries);
    for (enum warning_kind kind = 0; kind < NUMBER_OF_WARNING_KINDS; kind++)
        if (kind == WARNING_LINE_BREAK ? !loader->options.matches_line_breaks
                                       : kind != WARNING_SKIPPED_RULE || !loader->warned[kind])
            warn_about_line(loader, kind, notes->lines[kind]);
}

/* A file is read with room to spare, which thousands of small tables must not all keep. */
static manygrep_status shrink_if_small(struct buffer *table) {
    if (table->size >= table->capacity / 2)
        return MANYGREP_OK;
    struct buffer small = {0};
    TRY(buffer_reserve(&small, table->size));
    small.size = table->size;
    memcpy(small.bytes, table->bytes, table->size);
    buffer_free(table);
    *table = small;
    return MANYGREP_OK;
}

/* Entries are copied out of a table, so that the engines carry none of its other columns. */
static manygrep_status add_rows(struct loader *loader, const struct list_file *file, struct buffer *table) {
    const struct load_options *options = &loader->options;
    struct fields *fields = &loader->fields;
    const struct table_output output = {&loader->draft, &fields->replacements,
                                        options->keep_rows ? &fields->rows : NULL, loader->has_column};
    const size_t first_entry = draft_count(&loader->draft), first_byte = loader->draft.bytes.size;
    const size_t first_place = fields->rows.size;
    TRY(read_file(loader, file, table, NULL));
    if (format_is_unsupported(loader->format))
        return REFUSE_TABLE("%s data is not read as a table; %s, or save it as CSV",
                            format_name(loader->format), format_remedy(loader->format));
    if (!options->strict) {
        drop_end_mark(table, 0);
        warn_about_nul(loader, table, 0);
    }
    if (options->keep_rows)
        TRY(shrink_if_small(table));
    struct layout layout;
    struct table_notes notes;
    TRY(table_read(table->bytes, table->size, options, &output, &layout, &notes));
    warn_about_table(loader, &notes);
    if (options->format == LIST_FEED)
        feed_restore_entries(&loader->draft, first_entry);
    else if (!options->strict)
        warn_about_feed(loader, first_byte);
    if (fields->rows.size > first_place)
        TRY(keep_lines(loader, first_entry, table->bytes,
                       (const struct cell_place *)(fields->rows.bytes + first_place)));
    return options->keep_rows ? fields_keep_table(fields, table, &layout, first_entry, options) : MANYGREP_OK;
}

static manygrep_status add_feed(struct loader *loader, const struct list_file *file) {
    struct draft *draft = &loader->draft;
    const size_t start = draft->bytes.size, first_entry = draft_count(draft);
    TRY(read_file(
        loader, file, &draft->bytes,
        &(struct draft_arrival){draft, start, &(struct split_options){.threads = loader->options.threads}}));
    TRY(require_decoded(loader));
    drop_end_mark(&draft->bytes, start);
    struct table_notes notes = {0};
    const bool has_nul = warn_about_nul(loader, &draft->bytes, start);
    TRY(feed_split(draft, start, &notes, &loader->skipped_rules));
    if (has_nul)
        notes.entries = (struct split_notes){0};
    warn_about_table(loader, &notes);
    return keep_lines(loader, first_entry, draft->bytes.bytes + start, NULL);
}

static manygrep_status add_records(struct loader *loader, const struct list_file *file,
                                   struct buffer *contents) {
    TRY(read_file(loader, file, contents, NULL));
    TRY(require_decoded(loader));
    drop_end_mark(contents, 0);
    struct table_notes notes = {0};
    TRY(load_records(loader, contents, &notes));
    warn_about_table(loader, &notes);
    return MANYGREP_OK;
}

/* A list whose name shows a format is still read as the options say. */
static void warn_about_name(struct loader *loader, const char *path) {
    static const struct {
        const char *ending;
        enum warning_kind kind;
    } endings[] = {{".csv", WARNING_NAMED_AS_TABLE},   {".tsv", WARNING_NAMED_AS_TABLE},
                   {".jsonl", WARNING_NAMED_AS_JSONL}, {".ndjson", WARNING_NAMED_AS_JSONL},
                   {".fa", WARNING_NAMED_AS_FASTA},    {".fasta", WARNING_NAMED_AS_FASTA},
                   {".fna", WARNING_NAMED_AS_FASTA},   {".faa", WARNING_NAMED_AS_FASTA},
                   {".ffn", WARNING_NAMED_AS_FASTA},   {".fas", WARNING_NAMED_AS_FASTA}};
    const struct load_options *options = &loader->options;
    for (size_t i = 0; i < COUNT_OF(endings) && !options->strict &&
                       (options->format == LIST_LINES || options->format == LIST_FEED);
         i++)
        if (name_has_ending(path, endings[i].ending) &&
            (endings[i].kind != WARNING_NAMED_AS_TABLE || options->entry_columns.count == 0))
            warn(loader, endings[i].kind, 0);
}

static void forget_last_file(struct loader *loader) {
    loader->format = FORMAT_PLAIN;
    loader->warning_count = 0;
}

static manygrep_status add_file(struct loader *loader, struct list_file file) {
    const enum list_format format = loader->options.format;
    const bool is_table = loads_tables(format, &loader->options.entry_columns);
    forget_last_file(loader);
    file.decode = is_table || !loader->options.strict;
    file.threads = loader->options.threads;
    struct buffer contents = {0};
    const manygrep_status status = is_table               ? add_rows(loader, &file, &contents)
                                   : format == LIST_LINES ? add_lines(loader, &file)
                                   : format == LIST_FEED  ? add_feed(loader, &file)
                                                          : add_records(loader, &file, &contents);
    if (file.path && (status == MANYGREP_OK || is_table))
        warn_about_name(loader, file.path);
    buffer_free(&contents);
    return status;
}

manygrep_status load_path(struct loader *loader, const char *path) {
    const int descriptor = open(path, O_RDONLY | O_NOCTTY | O_CLOEXEC);
    if (descriptor < 0) {
        forget_last_file(loader);
        return FAIL_ERRNO(errno);
    }
    const manygrep_status status =
        add_file(loader, (struct list_file){.descriptor = descriptor, .path = path});
    close(descriptor);
    return status;
}

manygrep_status load_descriptor(struct loader *loader, int descriptor) {
    return add_file(loader, (struct list_file){.descriptor = descriptor});
}

manygrep_status load_entry(struct loader *loader, const void *bytes, size_t size) {
    TRY(draft_add(&loader->draft, bytes, size));
    TRY(fields_keep_line(&loader->fields, &loader->options, draft_count(&loader->draft), 0));
    if (loader->options.format != LIST_FASTA)
        return MANYGREP_OK;
    TRY(buffer_append(&loader->passages.bytes, bytes, size));
    return passages_end(&loader->passages);
}

manygrep_status load_memory(struct loader *loader, const void *bytes, size_t size, const char *name) {
    return add_file(loader, (struct list_file){.bytes = bytes, .size = size, .path = name});
}

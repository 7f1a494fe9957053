/* Both formats are read one record at a time, straight into the draft. */
#include "load/records.h"

#include "base/lines.h"
#include "load/fields.h"
#include "record/json.h"
#include "record/sequences.h"
#include "record/vector.h"

#include <inttypes.h>

#define REFUSE_LINE(number, cause) FAIL(MANYGREP_ERROR_DATA, "line %" PRIu64 " %s", number, cause)

static manygrep_status keep_line(struct loader *loader, uint64_t line) {
    return fields_keep_line(&loader->fields, &loader->options, draft_count(&loader->draft), line);
}

struct json_loading {
    struct loader *loader;
    struct table_notes *notes;
    uint64_t line;
    struct buffer walked, decoded;
    manygrep_status status; /* of a visit */
};

static void note(struct json_loading *state, enum warning_kind kind, bool holds) {
    if (holds && state->notes->lines[kind] == 0)
        state->notes->lines[kind] = state->line;
}

/* What would make an entry miss without a visible cause. */
static void examine_entry(struct json_loading *state, const uint8_t *bytes, size_t size) {
    struct split_notes *notes = &state->notes->entries;
    struct edge_note *edge = note_first_edge(notes, bytes, size);
    if (edge)
        edge->line = state->line;
    if (notes->first_invalid_line == 0 && !utf8_is_valid(bytes, size))
        notes->first_invalid_line = state->line;
    note(state, WARNING_LINE_BREAK, memchr(bytes, '\n', size));
}

static manygrep_status add_string(struct json_loading *state, const struct json_value *value) {
    const struct load_options *options = &state->loader->options;
    TRY(buffer_reserve(&state->decoded, value->size + VECTOR_SLACK));
    const uint8_t *bytes = state->decoded.bytes, *core = bytes;
    size_t size = (size_t)(json_decode(value->bytes, value->size, state->decoded.bytes, NULL) - bytes),
           core_size = size;
    strip_white_space(&core, &core_size);
    if (core_size == 0 && !options->whole_lines)
        return MANYGREP_OK;
    if (options->trim) {
        bytes = core;
        size = core_size;
    }
    const bool is_padded = core_size > 0 && (bytes[0] <= ' ' || bytes[size - 1] <= ' ') && core_size < size;
    if (is_padded && state->notes->entries.first_padded_line == 0)
        state->notes->entries.first_padded_line = state->line;
    examine_entry(state, bytes, size);
    return draft_add(&state->loader->draft, bytes, size);
}

static void visit_value(void *context, const struct json_value *value) {
    struct json_loading *state = context;
    note(state, WARNING_NOT_A_STRING, !value->is_string && value->bytes[0] != 'n');
    if (value->is_string && state->status == MANYGREP_OK)
        state->status = add_string(state, value);
}

static struct paths paths_of(const struct columns *columns) {
    struct paths paths = {.count = columns->count};
    for (size_t i = 0; i < columns->count; i++)
        paths.each[i] = column_text(columns->each[i]);
    return paths;
}

static manygrep_status walk_lines(struct json_loading *state, const uint8_t *at, const uint8_t *end) {
    const struct paths all = paths_of(&state->loader->options.entry_columns), *paths = &all;
    struct json_walk walk = {.paths = paths, .visit = visit_value, .context = state};
    const uint8_t *first = NULL;
    size_t first_size = 0;
    for (size_t size; at < end; at += size) {
        state->line++;
        at = after_bom(at);
        size = first_terminator(at, (size_t)(end - at), LINES_LF) + 1;
        if (json_is_blank(at))
            continue;
        TRY(buffer_reserve(&state->walked, size + VECTOR_SLACK));
        walk.out = state->walked.bytes;
        if (!json_walk(&walk, at))
            return REFUSE_LINE(state->line, json_describe_fault(at, size).text);
        TRY(state->status);
        TRY(keep_line(state->loader, state->line));
        first_size = first ? first_size : size;
        first = first ? first : at;
    }
    for (size_t i = 0; i < paths->count; i++)
        state->loader->has_column[i] |= walk.found >> i & 1;
    if (first && !walk.found)
        return FAIL(MANYGREP_ERROR_DATA, "no record has the key \"%.100s\" (the first has: %s)",
                    paths->each[0], json_describe_paths(first, first_size).text);
    return MANYGREP_OK;
}

static manygrep_status load_json(struct loader *loader, const struct buffer *contents,
                                 struct table_notes *notes) {
    struct json_loading state = {.loader = loader, .notes = notes};
    const manygrep_status status = walk_lines(&state, contents->bytes, contents->bytes + contents->size);
    buffer_free(&state.walked);
    buffer_free(&state.decoded);
    return status;
}

/* `line` is that of the header. The blanks at the end of a line go with its break, and those at its start are
 * padding, as in a plain list. */
static manygrep_status add_sequence(struct loader *loader, const struct sequence_record *record,
                                    uint64_t line, struct split_notes *notes) {
    struct buffer *bytes = &loader->passages.bytes;
    TRY(draft_add(&loader->draft, record->name, id_size(record)));
    TRY(draft_check_limits(0, bytes->size + record->body_size));
    TRY(buffer_reserve(bytes, record->body_size));
    for (const uint8_t *at = record->body, *end = at + record->body_size, *next; at < end; at = next) {
        const uint8_t *stop = memchr(at, '\n', (size_t)(end - at));
        next = stop ? stop + 1 : end;
        line++;
        while (loader->options.trim && at < next && (*at == ' ' || *at == '\t'))
            at++;
        uint8_t *copy = bytes->bytes + bytes->size;
        const size_t size = (size_t)(unwrap_sequence(at, (size_t)(next - at), copy, NULL) - copy);
        if (size > 0 && (*copy == ' ' || *copy == '\t') && notes->first_padded_line == 0)
            notes->first_padded_line = line;
        bytes->size += size;
    }
    return passages_end(&loader->passages);
}

static manygrep_status load_fasta(struct loader *loader, const struct buffer *contents,
                                  struct split_notes *notes) {
    const uint8_t *end = contents->bytes + contents->size;
    uint64_t line = 1;
    for (const uint8_t *at = contents->bytes; at < end;) {
        struct sequence_record record = {.end = skip_blank_line(at), .line_count = 1};
        if (!record.end) {
            const char *fault = fasta_parse(at, end, &record);
            TRY(fault ? REFUSE_LINE(line, fault) : add_sequence(loader, &record, line, notes));
        }
        TRY(keep_line(loader, line));
        at = record.end;
        line += record.line_count;
    }
    return MANYGREP_OK;
}

manygrep_status load_records(struct loader *loader, struct buffer *contents, struct table_notes *notes) {
    TRY(buffer_reserve(contents, 1 + VECTOR_SLACK));
    contents->size = end_last_line(contents->bytes, contents->size, LINES_LF);
    return loader->options.format == LIST_JSONL ? load_json(loader, contents, notes)
                                                : load_fasta(loader, contents, &notes->entries);
}

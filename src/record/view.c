/* A view is made in two passes. The first parses the records, and decodes their strings. The second, if there
 * is a normal form, goes over all those strings at once. */
#include "record/view.h"

#include "record/characters.h"
#include "record/sequences.h"
#include "record/vector.h"

const char *const sequence_field_names[NUMBER_OF_SEQUENCE_FIELDS] = {"id", "name", "seq"};

const char RECORD_TOO_LONG[] = "starts a record that is longer than the limit of 1 GiB";

struct stretch line_contents(const uint8_t *line, uint32_t size) {
    const uint32_t from = utf8_starts_with_bom(line, size) ? UTF8_BOM_SIZE : 0;
    return (struct stretch){from, size - 1 - (size - 1 > from && line[size - 2] == '\r')};
}

/* The first pass. */
struct projecting {
    const struct record_options *options;
    struct view *view;
    const uint8_t *at, *end;
    uint8_t *out;
    bool has_inner_nul; /* perhaps */
    struct record sums;
};

/* Ends a string that has been written from `out` to `end` with its NULs as they are. */
static inline void end_string(struct projecting *state, uint8_t *end) {
    const size_t nuls =
        state->has_inner_nul ? count_terminators(state->out, (size_t)(end - state->out), LINES_NUL) : 0;
    state->out = end + nuls + 1;
    end[nuls] = '\0';
    for (uint8_t *to = end + nuls; to > end;) {
        if (*--end)
            *--to = *end;
        else
            store_inner_nul(to -= 2);
    }
    state->sums.strings++;
}

static inline void add_string(struct projecting *state, const uint8_t *bytes, size_t size) {
    end_string(state, mempcpy(state->out, bytes, size));
}

/* Each of the next three takes one record or gap, and returns its end, or NULL if it is broken. */

static inline const uint8_t *take_line(struct projecting *state) {
    const enum line_ends ends = state->options->line_ends;
    const uint8_t *end = find_either(state->at, usual_terminator(ends), other_terminator(ends)) + 1;
    const struct stretch contents = line_contents(state->at, (uint32_t)(end - state->at));
    add_string(state, state->at + contents.from, contents.to - contents.from);
    state->sums.lines++;
    return end;
}

static inline const uint8_t *take_json(struct projecting *state) {
    const uint8_t *line = after_bom(state->at);
    struct json_walk walk = {.paths = &state->options->paths, .out = state->out};
    const bool is_sound = json_walk(&walk, line);
    state->sums.is_gap = !is_sound && json_is_blank(line);
    if (!is_sound && !state->sums.is_gap) {
        state->view->has_faults = true;
        state->sums.is_faulty = true;
        return take_line(state);
    }
    state->view->found_paths |= walk.found;
    state->out = walk.out;
    state->sums.strings += walk.value_count;
    state->sums.lines++;
    return walk.stop + 1;
}

static inline const uint8_t *take_sequence(struct projecting *state) {
    const bool is_fastq = state->options->kind == RECORDS_FASTQ;
    const unsigned fields = state->options->sequence_fields;
    struct sequence_record record = {.end = skip_blank_line(state->at), .line_count = 1};
    state->sums.is_gap = record.end != NULL;
    if (!record.end) {
        if ((state->view->broken = (is_fastq ? fastq_parse : fasta_parse)(state->at, state->end, &record)))
            return NULL;
        if (fields & 1 << FIELD_ID)
            add_string(state, record.name, id_size(&record));
        if (fields & 1 << FIELD_NAME)
            add_string(state, record.name, record.name_size);
        if ((fields & 1 << FIELD_SEQ) && is_fastq)
            add_string(state, record.body, record.body_size);
        else if (fields & 1 << FIELD_SEQ)
            end_string(state, unwrap_sequence(record.body, record.body_size, state->out, NULL));
    }
    state->sums.lines += record.line_count;
    return record.end;
}

static manygrep_status take_records(struct projecting *state) {
    const enum record_kind kind = state->options->kind;
    struct view *view = state->view;
    struct buffer *table = &view->table;
    TRY(buffer_append(table, &state->sums, sizeof state->sums));
    while (state->at < state->end) {
        uint8_t *out = state->out;
        const uint8_t *end = kind == RECORDS_LINES   ? take_line(state)
                             : kind == RECORDS_JSONL ? take_json(state)
                                                     : take_sequence(state);
        if (end && (size_t)(end - state->at) > LONGEST_RECORD + 1)
            view->broken = RECORD_TOO_LONG;
        if (!end || view->broken) {
            state->out = out;
            break;
        }
        state->sums.bytes += (uint32_t)(end - state->at);
        state->at = end;
        if (table->capacity - table->size < sizeof state->sums)
            TRY(buffer_reserve(table, sizeof state->sums));
        memcpy(table->bytes + table->size, &state->sums, sizeof state->sums);
        table->size += sizeof state->sums;
        view->has_gaps |= state->sums.is_gap;
        state->sums.is_gap = state->sums.is_faulty = false;
    }
    view->records = (const struct record *)table->bytes + 1;
    view->record_count = (uint32_t)(table->size / sizeof state->sums - 1);
    return MANYGREP_OK;
}

static manygrep_status find_room(struct view_room room, struct buffer *spare, size_t size, uint8_t **bytes) {
    if (size > room.size)
        TRY(buffer_reserve(spare, size));
    *bytes = size > room.size ? spare->bytes : room.bytes;
    return MANYGREP_OK;
}

static manygrep_status decode(struct view *view, const struct record_options *options, struct framed text,
                              struct view_room room) {
    view->has_nul = memchr(text.bytes, '\0', text.size);
    struct projecting state = {options, view, text.bytes, text.bytes + text.size,
                               .has_inner_nul =
                                   view->has_nul && other_terminator(options->line_ends) != '\0'};
    const bool has_id_twice =
        (options->sequence_fields & 1 << FIELD_ID) && (options->sequence_fields & 1 << FIELD_NAME);
    TRY(find_room(room, &view->decoded,
                  ((size_t)text.size << state.has_inner_nul << has_id_twice) + VECTOR_SLACK, &state.out));
    view->bytes = state.out;
    TRY(take_records(&state));
    view->size = (size_t)(state.out - view->bytes);
    return MANYGREP_OK;
}

manygrep_status view_project(struct view *view, const struct record_options *options, struct framed text,
                             struct view_room room) {
    *view = (struct view){.table = view->table, .decoded = view->decoded, .normalized = view->normalized};
    view->table.size = 0;
    TRY(decode(view, options, text, options->normal_parts ? (struct view_room){0} : room));
    if (options->normal_parts) {
        uint8_t *out;
        TRY(find_room(room, &view->normalized, normal_room(options->form, view->size), &out));
        TRY(normalize_view(options->form, view->bytes, view->size, out, &view->size));
        view->bytes = out;
    }
    if (view->bytes != room.bytes && view->size < room.size)
        view->bytes = memcpy(room.bytes, view->bytes, view->size);
    return MANYGREP_OK;
}

void view_free(struct view *view) {
    buffer_free(&view->table);
    buffer_free(&view->decoded);
    buffer_free(&view->normalized);
}

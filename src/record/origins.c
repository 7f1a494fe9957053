/* A record's strings are met again in the order of the view, so their numbers tell which hold matches. */
#include "record/origins.h"

#include "record/characters.h"
#include "record/sequences.h"
#include "record/vector.h"

/* One call's state. `left` shrinks from the front. */
struct tracing {
    struct tracer *tracer;
    const struct record_options *options;
    struct framed text;
    const struct view *view;
    struct view_matches left;
    uint32_t next_string;
    uint64_t traced_end;  /* in the view: just after the last string that held a match */
    struct origin origin; /* as far as it holds for the present string */
    uint32_t record_start, lines_before;
    manygrep_status status; /* of a visit */
};

static uint8_t *decode(enum spelling_kind spelling, const uint8_t *bytes, size_t size, uint8_t *out,
                       struct map *map) {
    if (spelling == SPELT_AS_JSON_STRING)
        return json_decode(bytes, size, out, map);
    return spelling == SPELT_AS_SEQUENCE ? unwrap_sequence(bytes, size, out, map) : mempcpy(out, bytes, size);
}

manygrep_status decode_match(enum spelling_kind spelling, const uint8_t *bytes, size_t size,
                             struct buffer *out) {
    TRY(buffer_reserve(out, size + VECTOR_SLACK));
    out->size = (size_t)(decode(spelling, bytes, size, out->bytes + out->size, NULL) - out->bytes);
    return MANYGREP_OK;
}

static struct stretch stretch_of(const struct tracing *state, const uint8_t *bytes, size_t size) {
    const uint32_t from = (uint32_t)(bytes - state->text.bytes);
    return (struct stretch){from, from + (uint32_t)size};
}

static manygrep_status make_maps(struct tracing *state) {
    struct tracer *tracer = state->tracer;
    const struct stretch value = state->origin.value;
    tracer->decoded.size = tracer->decoding.edits.size = tracer->normalizing.edits.size = 0;
    TRY(buffer_reserve(&tracer->decoded, value.to - value.from + VECTOR_SLACK));
    uint8_t *decoded = tracer->decoded.bytes;
    const size_t size = tracer->decoded.size =
        (size_t)(decode(state->origin.spelling, state->text.bytes + value.from, value.to - value.from,
                        decoded, &tracer->decoding) -
                 decoded);
    if (state->options->normal_parts || memchr(decoded, '\0', size))
        TRY(normalize_string(state->options->form, decoded, size, &tracer->normalized, &tracer->normalizing));
    return tracer->decoding.lacks_memory || tracer->normalizing.lacks_memory ? FAIL_MEMORY() : MANYGREP_OK;
}

/* Whether the next string holds a match that is left. A string that only an empty entry has matched does not.
 */
static bool pass_string(struct tracing *state) {
    struct view_matches *left = &state->left;
    if (left->count == 0 || left->strings->index != state->next_string++)
        return false;
    return left->matches->offset < (left->strings++)->end;
}

/* The character that a position lies inside, or else the empty stretch there. */
static struct stretch character_around(const struct buffer *text, uint32_t position) {
    for (uint32_t start = position, code; start > 0 && position - start < 3 && start < text->size &&
                                          utf8_is_continuation(text->bytes[start]);) {
        start--;
        const uint32_t end = start + utf8_decode(text->bytes + start, text->size - start, &code);
        if (end > position)
            return (struct stretch){start, end};
    }
    return (struct stretch){position, position};
}

/* A key may hold part of a character. In JSON the match takes all of it, whether it is escaped or not, so
 * that a replacement leaves valid UTF-8. */
static struct stretch decoded_stretch(const struct tracing *state, struct stretch in_view) {
    const struct tracer *tracer = state->tracer;
    const struct stretch decoded = map_back(&tracer->normalizing, in_view);
    if (state->origin.spelling != SPELT_AS_JSON_STRING)
        return decoded;
    return (struct stretch){character_around(&tracer->decoded, decoded.from).from,
                            character_around(&tracer->decoded, decoded.to).to};
}

/* For a string that has just been passed, and whose origin is set. */
static manygrep_status trace_string(struct tracing *state) {
    struct tracer *tracer = state->tracer;
    struct view_matches *left = &state->left;
    const uint64_t from_here = state->traced_end;
    const uint64_t start = from_here + after_last_terminator(state->view->bytes + from_here,
                                                             left->matches->offset - from_here, LINES_NUL);
    state->traced_end = left->strings[-1].end + 1;
    struct origin origin = state->origin;
    uint32_t counted = state->record_start;
    origin.line = state->lines_before;
    TRY(make_maps(state));
    for (; left->count > 0 && left->matches->offset < left->strings[-1].end; left->count--) {
        manygrep_match *match = left->matches++;
        const uint32_t from = (uint32_t)(match->offset - start);
        const struct stretch decoded = decoded_stretch(state, (struct stretch){from, from + match->length});
        const struct stretch spelt = map_back(&tracer->decoding, decoded);
        match->offset = origin.value.from + spelt.from;
        match->length = spelt.to - spelt.from;
        origin.position = decoded.from;
        if (origin.spelling == SPELT_AS_SEQUENCE) {
            origin.line +=
                (uint32_t)count_terminators(state->text.bytes + counted, match->offset - counted, LINES_LF);
            counted = (uint32_t)match->offset;
        }
        TRY(buffer_append(&tracer->origins, &origin, sizeof origin));
    }
    return MANYGREP_OK;
}

/* Takes the name that has been appended from `start` on, but keeps no second copy of the last one. */
static void take_field_name(struct tracing *state, size_t start) {
    struct buffer *fields = &state->tracer->fields;
    struct origin *origin = &state->origin;
    const size_t size = fields->size - start;
    if (size > 0 && size == origin->field_size &&
        memcmp(fields->bytes + origin->field_start, fields->bytes + start, size) == 0)
        fields->size = start;
    else
        origin->field_start = start;
    origin->field_size = size;
}

static manygrep_status trace_value(struct tracing *state, const struct json_value *value) {
    const size_t start = state->tracer->fields.size;
    TRY(json_path(value, &state->tracer->fields));
    take_field_name(state, start);
    state->origin.spelling = value->is_string ? SPELT_AS_JSON_STRING : SPELT_AS_BARE_JSON;
    state->origin.value = stretch_of(state, value->bytes, value->size);
    return trace_string(state);
}

static void visit_value(void *context, const struct json_value *value) {
    struct tracing *state = context;
    if (state->status == MANYGREP_OK && pass_string(state))
        state->status = trace_value(state, value);
}

/* Each of these takes one record. */

static manygrep_status trace_json(struct tracing *state, const uint8_t *bytes, uint32_t size) {
    TRY(buffer_reserve(&state->tracer->walked, size + VECTOR_SLACK));
    struct json_walk walk = {&state->options->paths, state->tracer->walked.bytes, .visit = visit_value,
                             .context = state};
    json_walk(&walk, after_bom(bytes));
    return state->status;
}

static manygrep_status trace_line(struct tracing *state, const uint8_t *bytes, uint32_t size) {
    const struct stretch contents = line_contents(bytes, size);
    state->origin.spelling = SPELT_AS_LINE;
    state->origin.value = stretch_of(state, bytes + contents.from, contents.to - contents.from);
    return pass_string(state) ? trace_string(state) : MANYGREP_OK;
}

static manygrep_status trace_sequence(struct tracing *state, const uint8_t *bytes, uint32_t size) {
    struct sequence_record record;
    if (state->options->kind == RECORDS_FASTQ)
        fastq_parse(bytes, bytes + size, &record);
    else
        fasta_recall(bytes, bytes + size, &record);
    const struct stretch values[] = {[FIELD_ID] = stretch_of(state, record.name, id_size(&record)),
                                     [FIELD_NAME] = stretch_of(state, record.name, record.name_size),
                                     [FIELD_SEQ] = stretch_of(state, record.body, record.body_size)};
    state->origin.spelling = SPELT_AS_SEQUENCE;
    state->origin.id = values[FIELD_ID];
    for (unsigned field = 0; field < NUMBER_OF_SEQUENCE_FIELDS; field++) {
        if (!(state->options->sequence_fields >> field & 1) || !pass_string(state))
            continue;
        const size_t start = state->tracer->fields.size;
        TRY(buffer_append(&state->tracer->fields, sequence_field_names[field],
                          strlen(sequence_field_names[field])));
        take_field_name(state, start);
        state->origin.value = values[field];
        TRY(trace_string(state));
    }
    return MANYGREP_OK;
}

manygrep_status trace_matches(struct tracer *tracer, const struct record_options *options, struct framed text,
                              const struct view *view, struct view_matches found) {
    struct tracing state = {tracer, options, text, view, .left = found};
    tracer->origins.size = tracer->fields.size = 0;
    for (const struct record *record = view->records; state.left.count > 0; record++) {
        record = view_record_of(view, record, state.left.strings->index);
        state.next_string = record[-1].strings;
        state.record_start = record[-1].bytes;
        state.lines_before = record[-1].lines;
        const uint8_t *bytes = text.bytes + state.record_start;
        const uint32_t size = record->bytes - state.record_start;
        if (is_sequence_kind(options->kind))
            TRY(trace_sequence(&state, bytes, size));
        else if (options->kind == RECORDS_JSONL && !record->is_faulty)
            TRY(trace_json(&state, bytes, size));
        else
            TRY(trace_line(&state, bytes, size));
    }
    return MANYGREP_OK;
}

void tracer_free(struct tracer *tracer) {
    buffer_free(&tracer->origins);
    buffer_free(&tracer->fields);
    buffer_free(&tracer->walked);
    buffer_free(&tracer->decoded);
    buffer_free(&tracer->normalized);
    buffer_free(&tracer->decoding.edits);
    buffer_free(&tracer->normalizing.edits);
    *tracer = (struct tracer){0};
}

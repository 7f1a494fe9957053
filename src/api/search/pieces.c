/* Each piece goes through the selection, and what that lets through goes to the callbacks. A callback that
 * stops the search gives MANYGREP_STOPPED here, which travels as a failure does. */
#include "api/search/state.h"
#include "search/selection_runs.h"

/* One piece on its way to the callbacks. */
struct telling {
    struct inquiry *inquiry;
    const struct input *input;
    const struct piece *piece;
};

static manygrep_status heed(int answer) {
    return answer != 0 ? MANYGREP_STOPPED : MANYGREP_OK;
}

static manygrep_bytes bytes_at(const uint8_t *bytes, size_t size) {
    return (manygrep_bytes){size > 0 ? (const char *)bytes : "", size};
}

/* The piece's line or record with this index, which holds the byte at `position` in the piece. */
static manygrep_record record_at(const struct telling *telling, uint32_t index, size_t position) {
    const struct piece *piece = telling->piece;
    const struct visit *visit = telling->input->state;
    const struct record *ends = piece->records ? piece->records->each - 1 : NULL;
    const struct framed text =
        record_round(piece, piece->bytes + position, selection_line_ends(&telling->inquiry->selecting));
    return (manygrep_record){.struct_size = sizeof(manygrep_record),
                             .input = visit->index,
                             .name = visit->name,
                             .line =
                                 piece->lines_before + 1 + (ends ? ends[index].lines - ends[0].lines : index),
                             .offset = piece->offset + (uint64_t)(text.bytes - piece->bytes),
                             .text = bytes_at(text.bytes, text.size)};
}

static manygrep_status add_origin(const struct telling *telling, const manygrep_match *match,
                                  manygrep_finding *finding) {
    const struct piece *piece = telling->piece;
    const struct piece_records *records = piece->records;
    const struct origin *origin = origin_of(piece, match);
    struct buffer *decoded = &telling->inquiry->scratch;
    decoded->size = 0;
    TRY(decode_match(origin->spelling, (const uint8_t *)finding->text.bytes, match->length, decoded));
    finding->text = bytes_at(decoded->bytes, decoded->size);
    finding->line = match_line(piece, match);
    finding->position = origin->position;
    if (origin->spelling != SPELT_AS_LINE)
        finding->field = bytes_at(origin->field_size ? records->field_names + origin->field_start : NULL,
                                  origin->field_size);
    if (origin->spelling == SPELT_AS_SEQUENCE)
        finding->id = bytes_at(records->text + origin->id.from, origin->id.to - origin->id.from);
    return MANYGREP_OK;
}

static manygrep_status tell_finding(const struct telling *telling, const manygrep_record *record,
                                    const manygrep_match *match) {
    const manygrep_search_options *options = &telling->inquiry->options;
    const struct listing *listing = telling->inquiry->scanner->listing;
    const struct query *query = &listing->loaded.query;
    manygrep_finding finding = {
        .struct_size = sizeof finding,
        .record = record,
        .match = *match,
        .line = record->line,
        .text = {record->text.bytes + (match->offset - record->offset), match->length}};
    if (listing->recipe.records.kind != RECORDS_LINES)
        TRY(add_origin(telling, match, &finding));
    uint32_t key = match->entry;
    do {
        finding.match.entry = (uint32_t)query_entry(query, key);
        finding.strand = !query->both_strands ? 0 : query_is_reversed(query, key) ? -1 : 1;
        TRY(heed(options->on_finding(options->context, &finding)));
    } while ((options->flags & MANYGREP_OVERLAP) && query_next_owner(query, &key));
    return MANYGREP_OK;
}

/* Tells the matches ahead that lie in a record. */
static manygrep_status tell_findings(const struct telling *telling, const manygrep_record *record,
                                     struct matches_ahead *ahead) {
    const manygrep_match *match = ahead->next;
    for (size_t left = pass_matches(ahead, record->offset + record->text.size); left > 0; left--)
        TRY(tell_finding(telling, record, match++));
    return MANYGREP_OK;
}

/* A line is told by the piece in which it ends, and a match by the one in which it starts. */
static manygrep_status tell_matched(const struct telling *telling, struct matches_ahead ahead,
                                    uint64_t quota) {
    const manygrep_search_options *options = &telling->inquiry->options;
    const struct piece *piece = telling->piece;
    for (uint32_t i = 0; i < SMALLER(piece->matched_count, quota); i++) {
        const manygrep_record record = record_at(telling, piece->matched[i].index, piece->matched[i].end);
        if (options->on_finding)
            TRY(tell_findings(telling, &record, &ahead));
        if (options->on_record)
            TRY(heed(options->on_record(options->context, &record)));
    }
    if (!options->on_finding || ahead.count == 0)
        return MANYGREP_OK;
    const manygrep_record open = record_at(telling, piece->line_count, ahead.next->offset - piece->offset);
    return tell_findings(telling, &open, &ahead);
}

static manygrep_status tell_unmatched(const struct telling *telling, uint64_t quota) {
    const manygrep_search_options *options = &telling->inquiry->options;
    const struct piece *piece = telling->piece;
    size_t position = 0;
    for (uint32_t index = 0, passed = 0; index < piece->line_count && index - passed < quota; index++) {
        if (passed < piece->matched_count && piece->matched[passed].index == index) {
            position = piece->matched[passed++].end + 1;
            continue;
        }
        const manygrep_record record = record_at(telling, index, position);
        TRY(heed(options->on_record(options->context, &record)));
        position = record.offset + record.text.size - piece->offset;
    }
    return MANYGREP_OK;
}

/* Without the terminator that a last line may have been given. */
static uint64_t end_of_text(const struct input *input, const struct piece *piece) {
    const uint64_t end = piece->offset + piece->size - piece->terminator_added;
    return input->kind == INPUT_MEMORY ? SMALLER(end, input->size) : end;
}

/* A stretch that is replaced may have begun in an earlier piece, and may end in a later one. */
static manygrep_status tell_text(const struct telling *telling, struct matches_ahead ahead) {
    struct inquiry *inquiry = telling->inquiry;
    const struct piece *piece = telling->piece;
    struct visit *visit = telling->input->state;
    struct buffer *text = &inquiry->text;
    const uint64_t end = end_of_text(telling->input, piece);
    text->size = 0;
    ahead.replaced_end = LARGER(visit->replaced_end, piece->offset);
    extend_replaced(&ahead);
    uint64_t at = ahead.replaced_end;
    for (const manygrep_match *match; (match = take_stretch(&ahead, end)); at = ahead.replaced_end) {
        struct change change = replacement_of(&inquiry->replacements, match);
        if (piece->records)
            TRY(replacement_in_record(&inquiry->replacements, piece, &ahead, match, &inquiry->scratch,
                                      &change));
        TRY(buffer_append(text, piece->bytes + (at - piece->offset), change.offset - at));
        TRY(buffer_append(text, change.bytes, change.size));
    }
    visit->replaced_end = at;
    const manygrep_search_options *options = &inquiry->options;
    if (text->size > 0)
        TRY(heed(options->on_text(options->context, visit->index, text->bytes, text->size)));
    return heed(at < end && options->on_text(options->context, visit->index,
                                             piece->bytes + (at - piece->offset), end - at));
}

static manygrep_status tell_all(const struct telling *telling, uint64_t quota) {
    const manygrep_search_options *options = &telling->inquiry->options;
    const struct piece *piece = telling->piece;
    if (options->flags & MANYGREP_INVERT)
        return tell_unmatched(telling, quota);
    struct matches_ahead ahead = {.next = piece->matches, .count = piece->match_count};
    if (options->max_count > 0 && piece->matched_count >= quota)
        ahead.count = pass_matches(&(struct matches_ahead){ahead.next, .count = ahead.count},
                                   piece->offset + piece->matched[quota - 1].end);
    if (options->on_matches)
        TRY(heed(pass_on_matches(telling->inquiry->scanner->listing, ahead.next, ahead.count,
                                 options->flags & MANYGREP_OVERLAP, options->on_matches, options->context)));
    if (options->on_record || options->on_finding)
        TRY(tell_matched(telling, ahead, quota));
    return options->on_text ? tell_text(telling, ahead) : MANYGREP_OK;
}

enum showing tell_results(void *context, struct input *input, const struct piece *piece, uint64_t quota) {
    struct inquiry *inquiry = context;
    const manygrep_status status = tell_all(&(struct telling){inquiry, input, piece}, quota);
    if (status == MANYGREP_STOPPED)
        inquiry->stopped = true;
    else
        failure_keep(&((struct visit *)input->state)->failure, status);
    return status == MANYGREP_OK ? SHOWN : NOT_SHOWN;
}

enum verdict take_next_piece(void *context, struct input *input, const struct piece *piece) {
    struct inquiry *inquiry = context;
    const manygrep_scanner *scanner = inquiry->scanner;
    struct visit *visit = input->state;
    if (format_hides_text(input->format))
        return SKIP_INPUT;
    if (!visit->started)
        visit->meets_cr = cautions_meet_cr(&inquiry->cautions, piece);
    visit->started = true;
    if (inquiry->audit.options)
        failure_keep(&visit->failure, audit_take(&inquiry->audit, &visit->audit, piece, &visit->selection,
                                                 &inquiry->selecting));
    if (inquiry->selects && !visit->selection.done)
        selection_take(&visit->selection, &inquiry->selecting, input, piece);
    else if (!inquiry->selects && inquiry->selecting.show)
        tell_results(inquiry, input, piece, UNLIMITED);
    if (scanner->progress && !inquiry->stopped &&
        scanner->progress(scanner->progress_context, piece->offset + piece->size) != 0)
        inquiry->stopped = true;
    if (inquiry->in_order && inquiry->stopped)
        return STOP_SEARCH;
    const bool is_done = visit->selection.done && audit_lets_stop(&inquiry->audit);
    return is_done || visit->failure.status != MANYGREP_OK ? SKIP_INPUT : GO_ON;
}

/* To an engine the view is an ordinary text whose lines end with NUL, so its parts are joined by an ordinary
 * seam. */
#include "search/record_step.h"

#include "record/sequences.h"

static void forget_answers(struct record_step *step, uint64_t offset, uint64_t strings) {
    step->seam = (struct seam){.offset = offset, .lines = strings};
    step->strings.size = step->matches.size = step->tallies.size = 0;
}

manygrep_status record_step_project(struct record_step *step, const struct search *search) {

    step->first = step->end = 0;
    forget_answers(step, 0, 0);
    return view_project(&step->view, search->records, step->framing.text, step->framing.room);
}

manygrep_status record_step_gather(struct record_step *step, unsigned outputs, const struct chunk *chunk,
                                   const struct answer *answer) {
    struct piece part;
    seam_join(&step->seam, outputs, chunk, answer, answer->result_count, &part);
    TRY(buffer_reserve(&step->strings, part.matched_count * sizeof(struct matched_string)));
    struct matched_string *strings = (struct matched_string *)(step->strings.bytes + step->strings.size);
    for (uint32_t i = 0; i < part.matched_count; i++)
        strings[i] = (struct matched_string){part.offset + part.matched[i].end,
                                             (uint32_t)part.lines_before + part.matched[i].index};
    step->strings.size += part.matched_count * sizeof *strings;
    return buffer_append(&step->matches, part.matches, part.match_count * sizeof *part.matches);
}

/* Leaves the answers about the first `count` strings of the view, and the seam just after those. */
static void go_back_to(struct record_step *step, uint32_t count) {
    size_t offset = after_last_terminator(step->view.bytes, step->seam.offset, LINES_NUL);
    for (; step->seam.lines > count; step->seam.lines--)
        offset = after_last_terminator(step->view.bytes, offset - 1, LINES_NUL);
    step->seam.offset = offset;
    const struct matched_string *strings = (const struct matched_string *)step->strings.bytes;
    const manygrep_match *matches = (const manygrep_match *)step->matches.bytes;
    while (step->strings.size > 0 && strings[step->strings.size / sizeof *strings - 1].index >= count)
        step->strings.size -= sizeof *strings;
    while (step->matches.size > 0 && matches[step->matches.size / sizeof *matches - 1].offset >= offset)
        step->matches.size -= sizeof *matches;
}

bool record_step_has_piece(struct record_step *step, size_t capacity, bool must_end) {
    const struct view *view = &step->view;
    if (step->seam.offset == view->size) {
        step->end = view->record_count;
        return true;
    }
    if (!must_end && step->matches.size / sizeof(manygrep_match) < capacity)
        return false;
    const struct record *open = view_record_of(view, view->records + step->first, (uint32_t)step->seam.lines);
    if (!must_end && open[-1].strings == view->records[(ptrdiff_t)step->first - 1].strings)
        return false;
    step->end = (uint32_t)(open - view->records);
    go_back_to(step, open[-1].strings);
    return true;
}

static inline void add_matched(struct record_step *step, const struct record *record) {
    const struct record *first = step->view.records + step->first;
    const struct line line = {record->bytes - 1 - first[-1].bytes, (uint32_t)(record - first)};
    memcpy(step->matched.bytes + step->matched.size, &line, sizeof line);
    step->matched.size += sizeof line;
}

static manygrep_status find_matched_records(struct record_step *step, bool gaps_match) {
    const struct matched_string *string = (const struct matched_string *)step->strings.bytes;
    size_t left = step->strings.size / sizeof *string;
    const struct record *record = step->view.records + step->first, *end = step->view.records + step->end;
    step->matched.size = 0;
    TRY(buffer_reserve(&step->matched, (gaps_match ? (size_t)(end - record) : left) * sizeof(struct line)));
    for (; gaps_match ? record < end : left > 0; record++) {
        if (!gaps_match)
            record = view_record_of(&step->view, record, string->index);
        if (record->is_gap || (left > 0 && string->index < record->strings))
            add_matched(step, record);
        for (; left > 0 && string->index < record->strings; left--)
            string++;
    }
    return MANYGREP_OK;
}

manygrep_status record_step_map_back(struct record_step *step, const struct search *search) {
    const struct view_matches found = {(manygrep_match *)step->matches.bytes,
                                       step->matches.size / sizeof(manygrep_match),
                                       (const struct matched_string *)step->strings.bytes};
    TRY(find_matched_records(step, search->gaps_match && step->view.has_gaps));
    TRY(trace_matches(&step->tracer, search->records, step->framing.text, &step->view, found));
    for (size_t i = 0; i < found.count; i++)
        found.matches[i].offset += step->framing.offset;
    return MANYGREP_OK;
}

/* A record that is broken ends its input, unless a fault in reading is the cause. */
static void note_broken(const struct record_step *step, uint64_t line, struct filling *filling) {
    const char *cause = step->view.broken           ? step->view.broken
                        : step->framing.is_too_long ? RECORD_TOO_LONG
                                                    : NULL;
    if (!cause)
        return;
    if (step->view.broken != FASTQ_CUT_SHORT)
        filling->failure.status = MANYGREP_OK;
    failure_keep_of_line(&filling->failure, line, cause);
    filling->last = true;
    filling->terminator_added = false;
}

void record_step_join(struct record_step *step, const struct search *search, struct seam *seam,
                      struct filling *filling, struct piece *piece) {
    const struct view *view = &step->view;
    const struct record *before = view->records + step->first - 1, *last = view->records + step->end - 1;
    const uint8_t *bytes = step->framing.text.bytes + before->bytes;
    const uint32_t size = last->bytes - before->bytes;
    const uint8_t *nul =
        step->view.has_nul && search->line_ends == LINES_LF_OR_NUL ? memchr(bytes, '\0', size) : NULL;
    step->told = (struct piece_records){.each = before + 1,
                                        .text = step->framing.text.bytes,
                                        .origins = (const struct origin *)step->tracer.origins.bytes,
                                        .field_names = step->tracer.fields.bytes,
                                        .found_paths = view->found_paths,
                                        .has_faults = view->has_faults};
    *piece = (struct piece){.bytes = bytes,
                            .size = size,
                            .offset = step->framing.offset + before->bytes,
                            .lines_before = seam->lines,
                            .line_count = step->end - step->first,
                            .matched_count = (uint32_t)(step->matched.size / sizeof(struct line)),
                            .first_nul = nul ? (uint32_t)(nul - bytes) : NOWHERE,
                            .matched = (const struct line *)step->matched.bytes,
                            .matches = (const manygrep_match *)step->matches.bytes,
                            .match_count = step->matches.size / sizeof(manygrep_match),
                            .records = &step->told};
    seam->lines += last->lines - before->lines;
    if (record_step_is_whole(step))
        note_broken(step, seam->lines + 1, filling);
}

uint64_t record_step_go_on(struct record_step *step) {
    step->first = step->end;
    forget_answers(step, step->seam.offset, step->seam.lines);
    return step->seam.offset;
}

void record_step_free(struct record_step *step) {
    buffer_free(&step->framing.joined);
    view_free(&step->view);
    tracer_free(&step->tracer);
    buffer_free(&step->strings);
    buffer_free(&step->matches);
    buffer_free(&step->tallies);
    buffer_free(&step->matched);
}

/* The stages of a chunk, each as a function, and at the bottom the one loop that runs them. */
#include "search/step.h"

#include "search/split.h"

static bool owns_nothing(const struct chunk *chunk) {
    return chunk->from == chunk->to;
}

static const struct record_options *records_of(const struct step *step) {
    return step->context->search->records;
}

static bool has_view(const struct step *step) {
    return records_of(step) && records_have_view(records_of(step));
}

/* Whether whole lines are searched as they are, and the chunk is a part of those. */
static bool is_framed_alone(const struct step *step) {
    return records_of(step) && !step->is_pack && !has_view(step);
}

static void ask_about_lines(struct step *step, size_t from) {
    const struct framing *framing = &step->records.framing;
    struct chunk *chunk = &step->filling.chunk;
    *chunk = part_for_lane(framing->text.bytes, framing->text.size, from, framing->lane.size,
                           look_ahead(step->context->list->longest));
    chunk->line_ends = records_of(step)->line_ends;
    chunk->offset += framing->offset;
}

/* What the chunk is a part of, in a search that has records. */
static struct hits whole_text(const struct step *step) {
    const struct chunk *chunk = &step->filling.chunk;
    const struct record_step *records = &step->records;
    if (step->is_pack)
        return (struct hits){.text = chunk->bytes - chunk->offset, .size = chunk->offset + chunk->size};
    if (has_view(step))
        return (struct hits){.text = records->view.bytes, .size = records->view.size};
    return (struct hits){records->framing.text.bytes, records->framing.text.size,
                         .offset = records->framing.offset};
}

static manygrep_status view(struct step *step, struct effort *effort) {
    if (!has_view(step)) {
        ask_about_lines(step, 0);
        if (step->records.framing.is_too_long)
            failure_keep(&step->filling.failure,
                         FAIL(MANYGREP_ERROR_DATA,
                              "a line is longer than 1 GiB, the most that can be searched whole"));
        return MANYGREP_OK;
    }
    const double began = effort_begin(effort, "view");
    const manygrep_status status =
        record_step_project(&step->records, step->context->search, step->context->list);
    step->filling.chunk = record_step_ask(&step->records);
    effort->view_seconds += effort_end(effort, began);
    return status;
}

/* What an answer must tell. A mere count of lines could not be divided among the files of a pack, or among
 * records. */
static unsigned outputs_of(const struct step *step) {
    const unsigned outputs = step->context->search->outputs;
    return (outputs & OUTPUT_COUNT) && (step->is_pack || has_view(step)) ? outputs | OUTPUT_LINES : outputs;
}

static unsigned outputs_to_ask(const struct step *step) {
    return step->context->search->confirms ? outputs_to_confirm(outputs_of(step)) : outputs_of(step);
}

static manygrep_status submit(struct step *step, struct effort *effort) {
    const struct chunk *chunk = &step->filling.chunk;
    return owns_nothing(chunk) ? MANYGREP_OK
                               : matcher_submit(&step->matcher, &step->filling, outputs_to_ask(step), effort);
}

static manygrep_status confirm(struct step *step, struct effort *effort) {
    const double began = effort_begin(effort, "confirm");
    const manygrep_status status =
        confirm_answer(&step->confirming, step->context->search->confirms, outputs_of(step), whole_text(step),
                       &step->filling.chunk, &step->answer);
    effort->confirm_seconds += effort_end(effort, began);
    return status;
}

PORTABLE manygrep_status get_answer(struct step *step, struct effort *effort) {
    const unsigned outputs = outputs_to_ask(step);
    struct answer *answer = &step->answer;
    TRY(matcher_wait(&step->matcher, &step->filling, outputs, answer, effort));
    step->results = LARGER(outputs & OUTPUT_ANY_RESULTS ? answer->result_count : 0,
                           outputs & OUTPUT_LINES ? answer->matched_count : 0);
    return step->context->search->confirms ? confirm(step, effort) : MANYGREP_OK;
}

static void add_tallies(const struct step_context *context, const struct tally *tallies, size_t count,
                        struct effort *effort) {
    if (context->sums)
        sums_add(context->sums, tallies, count);
    else
        tallies_add(context->list, tallies, count, context->search->tallies, NULL);
    for (size_t i = 0; i < count; i++)
        effort->matches += tallies[i].count;
}

/* No match of an earlier chunk reaches further than the longest entry, so past that the choice can be made
 * now. A match that is confirmed may be longer than its key. */
static uint32_t choose_longest_ahead(struct step *step) {
    const struct chunk *chunk = &step->filling.chunk;
    if (step->context->search->confirms)
        return step->answer.result_count;
    const uint64_t reach = chunk->offset + chunk->from + step->context->list->longest;
    return seam_choose_ahead(&step->answer, LARGER(reach, step->parts->course->first_resume));
}

static manygrep_status collect(struct step *step, struct effort *effort) {
    const struct chunk *chunk = &step->filling.chunk;
    const unsigned outputs = outputs_of(step);
    struct answer *answer = &step->answer;
    if (owns_nothing(chunk)) {
        answer->to = chunk->to;
        step->is_answered_whole = true;
        step->covered = 0;
        return MANYGREP_OK;
    }
    TRY(get_answer(step, effort));
    step->covered = answer->to - chunk->from;
    step->is_answered_whole = answer->to == chunk->to && (!is_framed_alone(step) || chunk->to == chunk->size);
    if (outputs & OUTPUT_TALLIES)
        add_tallies(step->context, answer->tallies, answer->result_count, effort);
    if ((outputs & OUTPUT_ANY_MATCHES) == OUTPUT_LONGEST && !step->is_pack)
        step->doubtful = choose_longest_ahead(step);
    return MANYGREP_OK;
}

/* A broken sequence ends its input, so the tallies of those that may follow one wait for their turn. */
static manygrep_status gather_answer(struct step *step, struct effort *effort) {
    const unsigned outputs = outputs_of(step);
    struct answer *answer = &step->answer;
    TRY(get_answer(step, effort));
    if ((outputs & OUTPUT_TALLIES) && is_sequence_kind(records_of(step)->kind))
        TRY(buffer_append(&step->records.tallies, answer->tallies,
                          answer->result_count * sizeof(struct tally)));
    else if (outputs & OUTPUT_TALLIES)
        add_tallies(step->context, answer->tallies, answer->result_count, effort);
    return record_step_gather(&step->records, outputs, &step->filling.chunk, answer);
}

static manygrep_status collect_records(struct step *step, struct effort *effort) {
    struct record_step *records = &step->records;
    const uint64_t cpu_bytes = effort->cpu_bytes, gpu_bytes = effort->gpu_bytes;
    for (;;) {
        if (!owns_nothing(&step->filling.chunk))
            TRY(gather_answer(step, effort));
        if (record_step_has_piece(records, step->matcher.lane->engine->sizes.capacity))
            break;
        step->filling.chunk = record_step_ask(records);
        TRY(submit(step, effort));
    }
    step->is_answered_whole = record_step_is_whole(records);
    step->covered = record_step_covered(records);
    /* What counts as searched is the input, however small its view is. */
    effort->cpu_bytes = cpu_bytes + (step->matcher.on_gpu ? 0 : step->covered);
    effort->gpu_bytes = gpu_bytes + (step->matcher.on_gpu ? step->covered : 0);
    step->results = (uint32_t)SMALLER(records->matches.size / sizeof(manygrep_match), UINT32_MAX);
    const double began = effort_begin(effort, "map back");
    const manygrep_status status = record_step_map_back(records, step->context->search);
    effort->view_seconds += effort_end(effort, began);
    return status;
}

static void join_alone(struct step *step) {
    struct filling *filling = &step->filling;
    const bool is_whole = step->is_answered_whole;
    struct part *part = step->parts;
    struct seam *seam = &part->course->seam;
    part->piece.size = 0;
    if (has_view(step))
        record_step_join(&step->records, step->context->search, seam, filling, &part->piece);
    else if (!owns_nothing(&filling->chunk))
        seam_join(seam, step->context->search->outputs, &filling->chunk, &step->answer, step->doubtful,
                  &part->piece);
    part->piece.terminator_added = filling->terminator_added && is_whole;
    part->piece.encoded_size = filling->encoded_size;
    part->resume = seam->resume;
    part->ends_input = filling->last && is_whole;
}

/* The answer may start and end inside files. A pack's offsets count from its first byte. */
static void join_pack(struct step *step) {
    const struct chunk *chunk = &step->filling.chunk;
    const unsigned outputs = outputs_of(step);
    const uint32_t from = (uint32_t)chunk->offset + chunk->from;
    const uint32_t to = (uint32_t)chunk->offset + step->answer.to;
    struct remainder rest = {.answer = step->answer};
    for (struct part *part = step->parts; part; part = part->next) {
        part->piece.size = 0;
        part->ends_input = part->end > from && part->end <= to;
        if (part->end <= from || part->start >= to)
            continue;
        const struct chunk file = {.bytes = chunk->bytes - chunk->offset + part->start,
                                   .from = LARGER(from, part->start) - part->start,
                                   .to = SMALLER(to, part->end) - part->start,
                                   .line_ends = chunk->line_ends};
        const struct answer answer = split_off(&rest, outputs, &file, part->start, part->end >= to);
        seam_join(&part->course->seam, outputs, &file, &answer, answer.result_count, &part->piece);
        part->piece.terminator_added = part->terminator_added && part->ends_input;
        part->resume = part->course->seam.resume;
    }
}

static void join(struct step *step) {
    if (step->is_pack)
        join_pack(step);
    else
        join_alone(step);
}

/* Completes a part's piece for a call of the consumer. */
static const struct piece *piece_of(struct step *step, struct part *part) {
    part->piece.in_front = part->in_front;
    part->piece.prepared = &step->prepared;
    if (records_of(step) && !has_view(step)) {
        const struct hits all = whole_text(step);
        part->piece.whole_lines = (struct framed){all.text, (uint32_t)all.size};
    }
    return &part->piece;
}

static void prepare(struct step *step, struct effort *effort) {
    const struct consumer *consumer = &step->context->search->consumer;
    if (!step->prepares)
        return;
    const double began = effort_begin(effort, "prepare");
    consumer->prepare(consumer->context, step->parts->course->input, piece_of(step, step->parts));
    effort->consume_seconds += effort_end(effort, began);
    step->prepares = false;
}

/* Returns whether the input wants more pieces. */
PORTABLE bool consume(struct step *step, struct part *part, struct effort *effort) {
    struct step_context *context = step->context;
    const struct consumer *consumer = &context->search->consumer;
    if (context->stopping)
        return false;
    effort->matches += part->piece.match_count;
    effort->matched_lines += part->piece.matched_count;
    const enum verdict verdict =
        consumer->consume(consumer->context, part->course->input, piece_of(step, part));
    step->prepared.size = 0;
    if (verdict == STOP_SEARCH) {
        context->stopper = part->course->input;
        context->stopping = true;
    }
    return verdict == GO_ON;
}

/* An input that broke off still gets the end of its last line. Nothing is joined after its last chunk, so the
 * seam can be used here. */
static void break_off(struct step *step, struct part *part, struct effort *effort) {
    struct course *course = part->course;
    if (course->seam.line_open) {
        seam_end_line(&course->seam, step->context->search, &part->piece);
        if (!consume(step, part, effort))
            return;
    }
    course->failure = step->filling.failure;
}

static void deliver_part(struct step *step, struct part *part, struct effort *effort) {
    struct course *course = part->course;
    const struct buffer *waiting = &step->records.tallies;
    if (records_of(step) && waiting->size > 0)
        add_tallies(step->context, (const struct tally *)waiting->bytes, waiting->size / sizeof(struct tally),
                    effort);
    if (part->piece.size > 0) {
        course->input->resume = part->resume;
        course->closed = !consume(step, part, effort);
    }
    if (course->closed || !part->ends_input)
        return;
    course->closed = true;
    course->input->ended = step->filling.failure.status == MANYGREP_OK;
    if (!course->input->ended)
        break_off(step, part, effort);
}

/* Returns whether the rest of the chunk is wanted, if there is any. */
static bool deliver(struct step *step, struct effort *effort) {
    const double began = effort_begin(effort, "consume");
    bool wanted = false;
    for (struct part *part = step->parts; part; part = part->next) {
        if (!part->course->closed)
            deliver_part(step, part, effort);
        wanted |= !part->course->closed;
    }
    effort->consume_seconds += effort_end(effort, began);
    return wanted;
}

/* Whether the step is at `stage`, and may run it. If so, it counts the stage as run. */
static bool enter(struct step *step, enum stage stage, enum stage until) {
    if (step->stage != stage || stage == until)
        return false;
    step->stage++;
    return true;
}

static manygrep_status end_if_failed(struct step *step, manygrep_status status) {
    if (status != MANYGREP_OK)
        step->stage = STAGE_DONE;
    return status;
}

manygrep_status step_run(struct step *step, enum stage until, struct effort *effort) {
    if (enter(step, STAGE_CUT, until))
        framing_cut(&step->records.framing, records_of(step), &step->filling);
    if (enter(step, STAGE_FRAME, until))
        framing_take_turn(&step->records.framing, &step->parts->course->framer, records_of(step),
                          &step->filling);
    if (enter(step, STAGE_VIEW, until))
        TRY(end_if_failed(step, view(step, effort)));
    for (;;) {
        if (step->stage == STAGE_SUBMIT && step->context->stopping)
            step->stage = STAGE_DONE;

        if (enter(step, STAGE_SUBMIT, until))
            TRY(end_if_failed(step, submit(step, effort)));
        if (enter(step, STAGE_COLLECT, until))
            TRY(end_if_failed(step, has_view(step) ? collect_records(step, effort) : collect(step, effort)));
        if (enter(step, STAGE_JOIN, until))
            join(step);
        if (enter(step, STAGE_PREPARE, until))
            prepare(step, effort);
        if (!enter(step, STAGE_DELIVER, until) || !deliver(step, effort) || step->is_answered_whole)
            return MANYGREP_OK;

        /* The results did not all fit in one answer, so the rest of the chunk goes the same way. */
        effort->overflows += step->round++ == 0;
        if (has_view(step))
            step->filling.chunk = record_step_go_on(&step->records);
        else if (is_framed_alone(step))
            ask_about_lines(step,
                            step->filling.chunk.offset + step->answer.to - step->records.framing.offset);
        else
            chunk_skip_to(&step->filling.chunk, step->answer.to);
        step->stage = STAGE_SUBMIT;
    }
}

/* The stages of a chunk, each as a function, and at the bottom the one loop that runs them. */
#include "search/step.h"

#include "search/asking.h"
#include "search/split.h"
#include "search/step_parts.h"

#include <assert.h>

/* No match of an earlier chunk reaches further than the longest entry, so past that the choice can be made
 * now. */
static uint32_t choose_longest_ahead(struct step *step) {
    const struct chunk *chunk = &step->filling.chunk;

    const uint64_t reach = chunk->offset + chunk->from + list_longest(step->context->list);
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
    TRY(matcher_wait(&step->matcher, &step->filling, outputs, answer, effort));
    step->results = results_taken(outputs, answer);
    step->covered = answer->to - chunk->from;
    step->is_answered_whole = answer->to == chunk->to;
    if (outputs & OUTPUT_TALLIES)
        add_tallies(step->context, answer->tallies, answer->result_count, effort);
    if ((outputs & OUTPUT_ANY_MATCHES) == OUTPUT_LONGEST && !step->is_pack)
        step->doubtful = choose_longest_ahead(step);
    return MANYGREP_OK;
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
        seam_join(seam, outputs_of(step), &filling->chunk, &step->answer, step->doubtful, &part->piece);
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
        const struct hits all = asking_whole_text(step);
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
    if (has_view(step) && waiting->size > 0)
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

/* The line after the answer could not be judged, which ends its input. A pack goes on with its next file. */
static void give_up_input(struct step *step) {
    const struct chunk *chunk = &step->filling.chunk;
    struct part *part = step->parts;
    assert(part);
    while (step->is_pack && part->next && part->end <= chunk->offset + step->answer.to)
        part = part->next;
    struct course *course = part->course;
    if (!course->closed)
        failure_keep_of_line(&course->failure, course->seam.lines + 1,
                             step->confirming.confirmed.failure.message);
    course->closed = true;
    if (step->is_pack) {
        step->answer.to = part->end - (uint32_t)chunk->offset;
        step->is_answered_whole = !part->next;
    }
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
    if (step->context->search->confirms && step->confirming.confirmed.failure.status != MANYGREP_OK) {
        give_up_input(step);
        wanted &= step->is_pack;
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
        TRY(end_if_failed(step, asking_begin(step, effort)));
    for (;;) {
        if (step->stage == STAGE_SUBMIT && step->context->stopping)
            step->stage = STAGE_DONE;

        if (enter(step, STAGE_SUBMIT, until))
            TRY(end_if_failed(step, submit(step, effort)));
        if (enter(step, STAGE_COLLECT, until))
            TRY(end_if_failed(step, records_of(step) ? asking_collect(step, effort) : collect(step, effort)));
        if (enter(step, STAGE_JOIN, until))
            join(step);
        if (enter(step, STAGE_PREPARE, until))
            prepare(step, effort);
        if (!enter(step, STAGE_DELIVER, until) || !deliver(step, effort) || step->is_answered_whole)
            return MANYGREP_OK;

        /* The results did not all fit in one answer, so the rest of the chunk goes the same way. */
        effort->overflows += step->round++ == 0;
        if (records_of(step))
            asking_go_on(step);
        else
            chunk_skip_to(&step->filling.chunk, step->answer.to);
        step->stage = STAGE_SUBMIT;
    }
}

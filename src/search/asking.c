/* There are two loops here. The inner one gathers an engine's answers until they reach the end of a line,
 * which is what confirming needs. The outer one, for a view, gathers those until they reach the end of a
 * record. */
#include "search/asking.h"

#include "search/step_parts.h"

struct hits asking_whole_text(const struct step *step) {
    const struct chunk *chunk = &step->filling.chunk;
    const struct record_step *records = &step->records;
    if (step->is_pack)
        return (struct hits){.text = chunk->bytes - chunk->offset, .size = chunk->offset + chunk->size};
    if (has_view(step))
        return (struct hits){.text = records->view.bytes, .size = records->view.size, .is_view = true};
    return (struct hits){records->framing.text.bytes, records->framing.text.size,
                         .offset = records->framing.offset};
}

/* From an offset in the whole text on, as much as the lane takes. */
static void ask_from(struct step *step, uint64_t offset) {
    struct chunk *chunk = &step->filling.chunk;
    if (step->is_pack) {
        chunk_skip_to(chunk, (uint32_t)(offset - chunk->offset));
        return;
    }
    const struct hits whole = asking_whole_text(step);
    const size_t from = offset - whole.offset, start = from - SMALLER(from, LOOK_BEHIND);
    const size_t size = SMALLER(whole.size - start, step->records.framing.lane.size);
    const size_t looked_at = start + size == whole.size ? 0 : look_ahead(list_longest(step->context->list));
    *chunk = (struct chunk){.bytes = whole.text + start,
                            .size = (uint32_t)size,
                            .from = (uint32_t)(from - start),
                            .to = (uint32_t)(size - looked_at),
                            .line_ends = has_view(step) ? LINES_NUL : records_of(step)->line_ends,
                            .offset = whole.offset + start};
}

static uint64_t answered_offset(const struct step *step) {
    return step->filling.chunk.offset + step->answer.to;
}

manygrep_status asking_begin(struct step *step, struct effort *effort) {
    if (!has_view(step)) {
        if (step->records.framing.is_too_long)
            failure_keep(&step->filling.failure,
                         FAIL(MANYGREP_ERROR_DATA,
                              "a line is longer than 1 GiB, the most that can be searched whole"));
        ask_from(step, step->records.framing.offset);
        return MANYGREP_OK;
    }
    const double began = effort_begin(effort, "view");
    const manygrep_status status = record_step_project(&step->records, step->context->search);
    effort->view_seconds += effort_end(effort, began);
    if (status == MANYGREP_OK)
        ask_from(step, 0);
    return status;
}

void asking_go_on(struct step *step) {
    ask_from(step, has_view(step) ? record_step_go_on(&step->records) : answered_offset(step));
}

static manygrep_status get_confirmed_answer(struct step *step, struct effort *effort) {
    const struct chunk first = step->filling.chunk;
    confirming_begin(&step->confirming);
    for (;;) {
        TRY(matcher_wait(&step->matcher, &step->filling, OUTPUTS_TO_CONFIRM, &step->answer, effort));
        TRY(confirming_gather(&step->confirming, &step->filling.chunk, &step->answer));
        if (step->answer.line_count > 0)
            break;
        ask_from(step, answered_offset(step));
        TRY(submit(step, effort));
    }
    const uint64_t answered = answered_offset(step);
    step->results = step->answer.result_count;
    step->filling.chunk = (struct chunk){first.bytes, first.size,      first.from,
                                         first.to,    first.line_ends, .offset = first.offset};
    const double began = effort_begin(effort, "confirm");
    const manygrep_status status =
        confirm_answer(&step->confirming, step->context->search->confirms, outputs_of(step),
                       asking_whole_text(step), answered, &step->filling.chunk, &step->answer);
    effort->confirm_seconds += effort_end(effort, began);
    return status;
}

/* A broken sequence ends its input, so the tallies of those that may follow one wait for their turn. */
static manygrep_status get_answer(struct step *step, struct effort *effort) {
    const unsigned outputs = outputs_of(step);
    const struct answer *answer = &step->answer;
    if (step->context->search->confirms) {
        TRY(get_confirmed_answer(step, effort));
    } else {
        TRY(matcher_wait(&step->matcher, &step->filling, outputs, &step->answer, effort));
        step->results = results_taken(outputs, answer);
    }
    if ((outputs & OUTPUT_TALLIES) && is_sequence_kind(records_of(step)->kind))
        return buffer_append(&step->records.tallies, answer->tallies,
                             answer->result_count * sizeof(struct tally));
    if (outputs & OUTPUT_TALLIES)
        add_tallies(step->context, answer->tallies, answer->result_count, effort);
    return MANYGREP_OK;
}

static manygrep_status collect_lines(struct step *step, struct effort *effort) {
    const struct chunk *chunk = &step->filling.chunk;
    step->answer = (struct answer){.to = chunk->to};
    if (chunk->from < chunk->to)
        TRY(get_answer(step, effort));
    step->covered = step->answer.to - chunk->from;
    step->is_answered_whole =
        answered_offset(step) == asking_whole_text(step).offset + asking_whole_text(step).size;
    step->doubtful = step->answer.result_count;
    return MANYGREP_OK;
}

static manygrep_status collect_records(struct step *step, struct effort *effort) {
    struct record_step *records = &step->records;
    const struct chunk *chunk = &step->filling.chunk;
    for (;;) {
        if (chunk->from < chunk->to) {
            TRY(get_answer(step, effort));
            TRY(record_step_gather(records, outputs_of(step), chunk, &step->answer));
        }
        const bool has_failed = step->confirming.confirmed.failure.status != MANYGREP_OK;
        if (record_step_has_piece(records, step->matcher.lane->engine->sizes.capacity, has_failed))
            break;
        ask_from(step, answered_offset(step));
        TRY(submit(step, effort));
    }
    step->is_answered_whole = record_step_is_whole(records);
    step->covered = record_step_covered(records);
    step->results = (uint32_t)SMALLER(records->matches.size / sizeof(manygrep_match), UINT32_MAX);
    const double began = effort_begin(effort, "map back");
    const manygrep_status status = record_step_map_back(records, step->context->search);
    effort->view_seconds += effort_end(effort, began);
    return status;
}

/* What counts as searched is the input, however much the engine has been asked about. */
manygrep_status asking_collect(struct step *step, struct effort *effort) {
    const uint64_t cpu_bytes = effort->cpu_bytes, gpu_bytes = effort->gpu_bytes;
    step->confirming.confirmed.failure.status = MANYGREP_OK;
    TRY(has_view(step) ? collect_records(step, effort) : collect_lines(step, effort));
    effort->cpu_bytes = cpu_bytes + (step->matcher.on_gpu ? 0 : step->covered);
    effort->gpu_bytes = gpu_bytes + (step->matcher.on_gpu ? step->covered : 0);
    return MANYGREP_OK;
}

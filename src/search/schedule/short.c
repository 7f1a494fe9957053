/* A short text is one chunk, taken through the same stages as any other. Between
 * runs no worker touches a slot or the sums of effort, so they can be used here as they are. */
#include "search/schedule/short.h"

#include "search/schedule/tuning.h"

bool is_short_text(const struct searcher *searcher, const struct input *input) {
    return input->kind == INPUT_MEMORY && searcher->engines.cpu && !searcher->setup.options.eager_gpu &&
           input->size <= SMALLER(SHORT_TEXT, searcher->engines.cpu_pool.most_span);
}

static manygrep_status search_chunk(struct searcher *searcher, struct step_context *context) {
    struct slot *slot = &searcher->engines.cpu_pool.slots[0];
    struct course *course = &searcher->short_course;
    struct input *input = course->input;
    input->ended = input->behind + input->ahead >= input->size;
    if (input->ended)
        return MANYGREP_OK;
    struct space space;
    if (!slot->step.matcher.lane)
        TRY(matcher_space(&slot->step.matcher, &space));
    read_short_text(input, context->search->line_ends, slot->step.matcher.text, &slot->step.filling);
    slot->part.course = course;
    slot->part.in_front = true;
    step_begin(&slot->step, context, &slot->part, false);
    return step_run(&slot->step, STAGE_DONE, &searcher->effort);
}

manygrep_status search_short_text(struct searcher *searcher, const struct search *search,
                                  struct input *input) {
    const struct consumer *consumer = &search->consumer;
    struct step_context context = {.search = search, .list = searcher->setup.list};
    searcher->inputs++;
    course_begin(&searcher->short_course, input);
    const manygrep_status status = search_chunk(searcher, &context);
    input->failure = NULL;
    bool stopped = context.stopper;
    if (consumer->finish && consumer->finish(consumer->context, input, status != MANYGREP_OK) == STOP_SEARCH)
        stopped = true;
    return status == MANYGREP_OK && stopped ? MANYGREP_STOPPED : status;
}

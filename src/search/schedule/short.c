/* A short text is one chunk, read by the same reader and taken through the same stages as any other. Between
 * runs no worker touches a slot or the sums of effort, so they can be used here as they are. */
#include "search/schedule/short.h"

#include "search/schedule/tuning.h"

bool is_short_text(const struct searcher *searcher, const struct input *input) {
    return input->kind == INPUT_MEMORY && searcher->engines.cpu && !searcher->setup.options.eager_gpu &&
           input->size <= SMALLER(SHORT_TEXT, searcher->engines.cpu_pool.most_span);
}

static manygrep_status search_chunk(struct searcher *searcher, struct step_context *context) {
    struct slot *slot = &searcher->engines.cpu_pool.slots[0];
    struct reader *reader = &searcher->short_reader;
    struct course *course = &searcher->short_course;
    const struct reader_options options = {.line_ends = context->search->line_ends,
                                           .look_ahead = searcher->setup.look_ahead};
    TRY(reader_open(reader, course->input, &options, NULL));
    course->input->ended = reader->state == READER_OVER;
    if (course->input->ended)
        return MANYGREP_OK;

    struct space space;
    const struct claim claim = reader_claim(reader, SHORT_TEXT);
    TRY(matcher_space(&slot->step.matcher, &space));
    TRY(reader_fill(reader, &claim, &space, &slot->step.filling));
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

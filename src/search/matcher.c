/* Asking an engine about a chunk, asking the CPU instead where a GPU fails, and counting the time of each. */
#include "search/matcher.h"

#include "gpu/engine.h"

static manygrep_status use_cpu(struct matcher *matcher) {
    struct lane *lane;
    TRY(matcher->cpu->lane(matcher->cpu, matcher->cpu_lane, &lane));
    matcher->lane = lane;
    matcher->on_gpu = false;
    return MANYGREP_OK;
}

static bool is_pinned(const void *engine, const uint8_t *bytes, size_t size) {
    return gpu_memory_is_pinned(engine, bytes, size);
}

manygrep_status matcher_space(struct matcher *matcher, struct space *space) {
    if (!matcher->lane) {
        TRY(use_cpu(matcher));
        matcher->text = matcher->lane->text;
    }
    *space = (struct space){matcher->text, matcher->on_gpu ? is_pinned : NULL, matcher->lane->engine,
                            matcher->lane->engine->device};
    return MANYGREP_OK;
}

/* Returns `status`, unless that is a failure and the CPU can take over. */
static manygrep_status fall_back(struct matcher *matcher, manygrep_status status) {
    if (status == MANYGREP_OK || !matcher->cpu)
        return status;
    failure_keep(&matcher->gpu_failure, status);
    return use_cpu(matcher);
}

manygrep_status matcher_submit_to_gpu(struct matcher *matcher, const struct chunk *chunk, unsigned outputs,
                                      struct effort *effort) {
    const double began = effort_begin(effort, "submit");
    const manygrep_status status = matcher->lane->engine->submit(matcher->lane, chunk, outputs);
    effort->gpu_seconds += effort_end(effort, began);
    return fall_back(matcher, status);
}

manygrep_status matcher_wait_for_gpu(struct matcher *matcher, struct answer *answer, struct effort *effort) {
    const double began = effort_begin(effort, "wait");
    const manygrep_status status = matcher->lane->engine->wait(matcher->lane, answer);
    effort->gpu_seconds += effort_end(effort, began);
    return fall_back(matcher, status);
}

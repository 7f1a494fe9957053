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
    *space = (struct space){matcher->text, matcher->on_gpu ? is_pinned : NULL, matcher->lane->engine};
    return MANYGREP_OK;
}

/* Returns `status`, unless that is a GPU's failure and the chunk can be submitted to the CPU. */
static manygrep_status fall_back(struct matcher *matcher, const struct chunk *chunk, unsigned outputs,
                                 manygrep_status status) {
    if (status == MANYGREP_OK || !matcher->on_gpu || !matcher->cpu)
        return status;
    failure_keep(&matcher->gpu_failure, status);
    TRY(use_cpu(matcher));
    return matcher->lane->engine->submit(matcher->lane, chunk, outputs);
}

manygrep_status matcher_submit(struct matcher *matcher, const struct chunk *chunk, unsigned outputs,
                               struct effort *effort) {
    const double began = effort_begin(effort, matcher->on_gpu ? "submit" : "match");
    manygrep_status status = matcher->lane->engine->submit(matcher->lane, chunk, outputs);
    status = fall_back(matcher, chunk, outputs, status);
    *(matcher->on_gpu ? &effort->gpu_seconds : &effort->cpu_seconds) += effort_end(effort, began);
    return status;
}

static manygrep_status receive(struct matcher *matcher, const struct chunk *chunk, unsigned outputs,
                               struct answer *answer, struct effort *effort) {
    if (matcher->on_gpu) {
        const double began = effort_begin(effort, "wait");
        const manygrep_status status = matcher->lane->engine->wait(matcher->lane, answer);
        effort->gpu_seconds += effort_end(effort, began);
        if (status == MANYGREP_OK)
            return status;
        TRY(fall_back(matcher, chunk, outputs, status));
    }
    return matcher->lane->engine->wait(matcher->lane, answer);
}

manygrep_status matcher_wait(struct matcher *matcher, const struct chunk *chunk, unsigned outputs,
                             struct answer *answer, struct effort *effort) {
    TRY(receive(matcher, chunk, outputs, answer, effort));
    *(matcher->on_gpu ? &effort->gpu_bytes : &effort->cpu_bytes) += answer->to - chunk->from;
    return MANYGREP_OK;
}

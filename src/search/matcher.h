/* A matcher is an engine's lane with the CPU standing behind it. If a GPU fails a request, the same chunk is
 * searched again on the CPU, from the same memory, and the stages after it notice nothing. */
#ifndef SEARCH_MATCHER_H
#define SEARCH_MATCHER_H

#include "engine/engine.h"
#include "input/reader.h"
#include "search/effort.h"

/* One thread at a time uses a matcher. */
struct matcher {
    struct lane *lane; /* NULL until a CPU's is first needed; a CPU's too once the GPU has failed */
    uint8_t *text;     /* that of its first lane */
    bool on_gpu;

    struct engine *cpu; /* NULL if a GPU's failure is the search's */
    unsigned cpu_lane;  /* the index of the lane that is kept for this matcher there */

    struct failure gpu_failure; /* that the CPU has made up for; for the owner to take and clear */
};

/* Makes the CPU's lane unless there is a lane, and says where a reader should put a chunk for it. */
manygrep_status matcher_space(struct matcher *matcher, struct space *space);

/* The halves of the next two functions that deal with a GPU. Where that fails, they leave the matcher on the
 * CPU with nothing submitted. */
manygrep_status matcher_submit_to_gpu(struct matcher *matcher, const struct chunk *chunk, unsigned outputs,
                                      struct effort *effort);
manygrep_status matcher_wait_for_gpu(struct matcher *matcher, struct answer *answer, struct effort *effort);

/* As the engine's `submit` and `wait`. Both get the same filling and outputs. They are inline because a call
 * costs a short text several percent. */
PORTABLE manygrep_status matcher_submit(struct matcher *matcher, struct filling *filling, unsigned outputs,
                                        struct effort *effort) {
    const struct chunk *chunk = &filling->chunk;
    if (matcher->on_gpu)
        TRY(matcher_submit_to_gpu(matcher, chunk, outputs, effort));
    if (matcher->on_gpu)
        return MANYGREP_OK;
    if (chunk->on_device)
        TRY(filling_move_to_host(filling));
    const double began = effort_begin(effort, "match");
    const manygrep_status status = matcher->lane->engine->submit(matcher->lane, chunk, outputs);
    effort->cpu_seconds += effort_end(effort, began);
    return status;
}

PORTABLE manygrep_status matcher_wait(struct matcher *matcher, struct filling *filling, unsigned outputs,
                                      struct answer *answer, struct effort *effort) {
    if (matcher->on_gpu) {
        TRY(matcher_wait_for_gpu(matcher, answer, effort));
        if (!matcher->on_gpu)
            TRY(matcher_submit(matcher, filling, outputs, effort));
    }
    if (!matcher->on_gpu)
        TRY(matcher->lane->engine->wait(matcher->lane, answer));
    *(matcher->on_gpu ? &effort->gpu_bytes : &effort->cpu_bytes) += answer->to - filling->chunk.from;
    return MANYGREP_OK;
}

#endif

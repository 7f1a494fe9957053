/* Asking an engine about a slot's chunk, and asking the CPU instead where a GPU fails and may be replaced. */
#include "search/pipeline.h"

#include "base/trace.h"

/* The CPU engine has a lane for each of its own slots, and after those one for each slot of the GPUs. */
manygrep_status slot_use_cpu(struct searcher *searcher, struct slot *slot) {
    const bool own = slot->pool == &searcher->cpu_pool;
    const unsigned index = (unsigned)(slot - slot->pool->slots) + (own ? 0 : searcher->cpu_pool.count);
    struct lane *lane;
    TRY(searcher->cpu->lane(searcher->cpu, index, &lane));
    slot->lane = lane;
    slot->on_gpu = false;
    if (own)
        slot->text = lane->text;
    return MANYGREP_OK;
}

static bool succeeded(struct worker *worker, manygrep_status status) {
    failure_keep(&worker->failure, status);
    return status == MANYGREP_OK;
}

bool slot_equip(struct worker *worker, struct slot *slot) {
    return slot->lane || succeeded(worker, slot_use_cpu(worker->searcher, slot));
}

/* Returns `status`, unless that is a GPU's failure and the chunk can be submitted to the CPU. */
static manygrep_status fall_back(struct worker *worker, struct slot *slot, unsigned outputs,
                                 manygrep_status status) {
    if (status == MANYGREP_OK || !slot->on_gpu || !worker->searcher->cpu)
        return status;
    failure_keep(&worker->gpu_failure, status);
    TRY(slot_use_cpu(worker->searcher, slot));
    return slot->lane->engine->submit(slot->lane, &slot->chunk, outputs);
}

static void count_time(struct worker *worker, const struct slot *slot, double began) {
    *(slot->on_gpu ? &worker->effort.gpu_seconds : &worker->effort.cpu_seconds) += seconds_now() - began;
}

bool slot_submit(struct worker *worker, struct slot *slot, unsigned outputs) {
    const double began = seconds_now();
    trace_begin(slot->on_gpu ? "submit" : "match");
    manygrep_status status = slot->lane->engine->submit(slot->lane, &slot->chunk, outputs);
    trace_end();
    status = fall_back(worker, slot, outputs, status);
    count_time(worker, slot, began);
    return succeeded(worker, status);
}

uint64_t count_tallied(const struct answer *answer) {
    uint64_t sum = 0;
    for (uint32_t i = 0; i < answer->result_count; i++)
        sum += answer->tallies[i].count;
    return sum;
}

static manygrep_status receive(struct worker *worker, struct slot *slot, unsigned outputs) {
    if (slot->on_gpu) {
        const double began = seconds_now();
        trace_begin("wait");
        manygrep_status status = slot->lane->engine->wait(slot->lane, &slot->answer);
        trace_end();
        count_time(worker, slot, began);
        if (status == MANYGREP_OK)
            return status;
        TRY(fall_back(worker, slot, outputs, status));
    }
    return slot->lane->engine->wait(slot->lane, &slot->answer);
}

bool slot_wait(struct worker *worker, struct slot *slot, unsigned outputs) {
    if (!succeeded(worker, receive(worker, slot, outputs)))
        return false;
    const struct answer *answer = &slot->answer;
    *(slot->on_gpu ? &worker->effort.gpu_bytes : &worker->effort.cpu_bytes) += answer->to - slot->chunk.from;
    slot->records = LARGER(outputs & OUTPUT_ANY_RESULTS ? answer->result_count : 0,
                           outputs & OUTPUT_LINES ? answer->matched_count : 0);
    if (outputs & OUTPUT_TALLIES) {
        sums_add(worker->searcher->run->sums, answer->tallies, answer->result_count);
        worker->effort.matches += count_tallied(answer);
    }
    return true;
}

void chunk_skip_to(struct chunk *chunk, uint32_t from) {
    const uint32_t passed = from - SMALLER(from, LOOK_BEHIND);
    chunk->bytes += passed;
    chunk->offset += passed;
    chunk->size -= passed;
    chunk->from = from - passed;
    chunk->to -= passed;
}

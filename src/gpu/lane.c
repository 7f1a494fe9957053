/* One request on the GPU: copy in, match, and bring the records back in order. */
#include "gpu/lane.h"

static const char *const COPYING = "copying the text";
static const char *const SEARCHING = "the search";

static struct gpu_engine *engine_of(const struct gpu_lane *lane) {
    return (struct gpu_engine *)lane->base.engine;
}

static struct share share_of(const struct gpu_lane *lane, enum purpose purpose) {
    return arena_share(&engine_of(lane)->arenas[purpose], lane->index);
}

static struct workspace *workspace_of(const struct gpu_lane *lane) {
    uint8_t *text = share_of(lane, FOR_TEXT).device;
    return (struct workspace *)(text + round_up(lane->base.engine->sizes.text, TEXT_ALIGNMENT));
}

static manygrep_match *appended_matches(const struct gpu_lane *lane) {
    return (manygrep_match *)((uint8_t *)share_of(lane, FOR_MATCHES).device + engine_of(lane)->scratch_size);
}

static struct sink sink_of(const struct gpu_lane *lane) {
    const struct gpu_engine *engine = engine_of(lane);
    struct workspace *workspace = workspace_of(lane);
    struct sink sink = {.outputs = lane->outputs,
                        .hits = (uint32_t *)(workspace + 1),
                        .count = &workspace->result_count,
                        .capacity = engine->room};
    if (lane->outputs & OUTPUT_ANY_MATCHES)
        sink.matches = appended_matches(lane);
    if (lane->outputs & OUTPUT_TALLIES) {
        sink.tallies = share_of(lane, FOR_TALLIES).mapped;
        sink.counters = share_of(lane, FOR_TALLIES).device;
        sink.counter_count = engine->counter_count;
    }
    return sink;
}

static manygrep_status enqueue_search(const struct gpu_lane *lane) {
    const struct device_list *list = engine_of(lane)->list;
    const struct sink sink = sink_of(lane);
    struct report *report = share_of(lane, FOR_TEXT).mapped;
    TRY_CUDA(launch_matching(&list->limits, &list->tables, &lane->range, &sink, lane->stream), SEARCHING);
    if (lane->outputs & OUTPUT_ANY_LINES) {
        struct line *lines =
            lane->outputs & OUTPUT_LINES ? (struct line *)share_of(lane, FOR_LINES).mapped + 1 : NULL;
        TRY_CUDA(launch_lines(&list->limits, &lane->range, sink.hits, workspace_of(lane)->summaries, lines,
                              (uint32_t)sink.capacity, &report->lines, lane->stream),
                 SEARCHING);
    }
    if (lane->outputs & OUTPUT_ANY_RESULTS)
        TRY_CUDA(launch_closing(&list->limits, &sink, &report->result_count, lane->stream), SEARCHING);
    return MANYGREP_OK;
}

static bool is_in_lane(const struct gpu_lane *lane, const uint8_t *bytes) {
    return (uintptr_t)bytes - (uintptr_t)lane->base.text < lane->base.engine->sizes.text;
}

static manygrep_status begin(struct gpu_lane *lane, const struct chunk *chunk, unsigned outputs) {
    TRY(gpu_engine_provide(engine_of(lane), outputs));
    lane->outputs = outputs;
    lane->range = (struct range){chunk_text(chunk), chunk->from, chunk->to, chunk->offset};
    const uint8_t *bytes = chunk->bytes;
    void *on_device = share_of(lane, FOR_TEXT).device;
    lane->range.text.bytes = on_device;
    cudaStream_t copies = engine_of(lane)->copies;
    cudaError_t error = cudaMemcpyAsync(on_device, bytes, chunk->size, cudaMemcpyHostToDevice, copies);
    if (error == cudaErrorInvalidValue && !is_in_lane(lane, bytes)) {
        /* The caller has pinned the text in several pieces, and one copy cannot span two. */
        cudaGetLastError();
        bytes = memcpy(lane->base.text, bytes, chunk->size);
        error = cudaMemcpyAsync(on_device, bytes, chunk->size, cudaMemcpyHostToDevice, copies);
    }
    TRY_CUDA(error, COPYING);
    TRY_CUDA(cudaEventRecord(lane->copied, copies), COPYING);
    TRY_CUDA(cudaStreamWaitEvent(lane->stream, lane->copied, 0), COPYING);
    return enqueue_search(lane);
}

/* Waits for the search, and repeats it on ever shorter ranges until the records fit. */
static manygrep_status await_fitting(struct gpu_lane *lane, const struct report *report) {
    const size_t capacity = lane->base.engine->sizes.capacity;
    for (;;) {
        TRY_CUDA(cudaStreamSynchronize(lane->stream), SEARCHING);
        unsigned long long records = LARGER(lane->outputs & OUTPUT_ANY_RESULTS ? report->result_count : 0,
                                            lane->outputs & OUTPUT_LINES ? report->lines.matched : 0);
        uint32_t length = lane->range.to - lane->range.from;
        if (records <= capacity || length == 1)
            return MANYGREP_OK;
        /* Aim below the capacity, because matches are seldom spread evenly. */
        double share = 0.75 * (double)capacity / (double)records;
        lane->range.to = lane->range.from + LARGER(1, (uint32_t)(length * share));
        TRY(enqueue_search(lane));
    }
}

static manygrep_status fetch_matches(const struct gpu_lane *lane, const struct report *report,
                                     struct answer *answer) {
    const struct gpu_engine *engine = engine_of(lane);
    const struct tables *tables = &engine->list->tables;
    const struct share share = share_of(lane, FOR_MATCHES);
    answer->matches = share.host;
    if (answer->result_count == 0)
        return MANYGREP_OK;
    struct ordering ordering = {.matches = appended_matches(lane),
                                .count = answer->result_count,
                                .first_offset = lane->range.offset,
                                .offset_span = lane->range.to,
                                .longest = tables->entries.longest,
                                .scratch = share.device,
                                .scratch_size = engine->scratch_size};
    /* Each part of the list has appended its own longest. */
    if (!(lane->outputs & OUTPUT_ALL) && tables->band_count + (tables->automaton.state_count > 0) > 1) {
        ordering.kept = share.mapped;
        ordering.kept_count = &((struct report *)share_of(lane, FOR_TEXT).mapped)->kept_count;
    }
    TRY_CUDA(launch_ordering(&engine->list->limits, &ordering, lane->stream), "sorting");
    if (!ordering.kept)
        TRY_CUDA(cudaMemcpyAsync(share.host, ordering.matches, ordering.count * sizeof(manygrep_match),
                                 cudaMemcpyDeviceToHost, lane->stream),
                 "copying the matches");
    TRY_CUDA(cudaStreamSynchronize(lane->stream), "sorting");
    if (ordering.kept)
        answer->result_count = (uint32_t)report->kept_count;
    return MANYGREP_OK;
}

static manygrep_status finish(struct gpu_lane *lane, struct answer *answer) {
    const struct report *report = share_of(lane, FOR_TEXT).host;
    TRY(await_fitting(lane, report));
    *answer = (struct answer){.to = lane->range.to, .first_nul = NOWHERE};
    if (lane->outputs & OUTPUT_ANY_LINES) {
        answer->line_count = report->lines.lines;
        answer->matched_count = report->lines.matched;
        answer->first_nul = report->lines.first_nul;
        answer->first_line_matched = report->lines.first_matched;
        answer->open_line_matched = report->lines.open_matched;
    }
    if (lane->outputs & OUTPUT_LINES)
        answer->matched = (struct line *)share_of(lane, FOR_LINES).host + 1;
    if (lane->outputs & OUTPUT_ANY_RESULTS)
        answer->result_count = (uint32_t)report->result_count;
    if (lane->outputs & OUTPUT_TALLIES)
        answer->tallies = share_of(lane, FOR_TALLIES).host;
    return lane->outputs & OUTPUT_ANY_MATCHES ? fetch_matches(lane, report, answer) : MANYGREP_OK;
}

/* Lets the streams run dry, so that nothing reads the chunk any more. */
static void drain(const struct gpu_lane *lane) {
    cudaStreamSynchronize(engine_of(lane)->copies);
    cudaStreamSynchronize(lane->stream);
    cudaGetLastError();
}

/* A request that broke off may have left hits or counts behind, which the next one would report. */
static manygrep_status settle(struct gpu_lane *lane, manygrep_status status) {
    if (status != MANYGREP_OK) {
        drain(lane);
        lane->broken = true;
    }
    return status;
}

manygrep_status gpu_lane_submit(struct lane *base, const struct chunk *chunk, unsigned outputs) {
    struct gpu_lane *lane = (struct gpu_lane *)base;
    if (lane->broken)
        return FAIL(MANYGREP_ERROR_GPU, "the GPU has failed in an earlier search");
    struct device_scope scope;
    TRY(device_enter(engine_of(lane)->list->device, &scope));
    manygrep_status status = settle(lane, begin(lane, chunk, outputs));
    device_leave(&scope);
    return status;
}

manygrep_status gpu_lane_wait(struct lane *base, struct answer *answer) {
    struct gpu_lane *lane = (struct gpu_lane *)base;
    struct device_scope scope;
    TRY(settle(lane, device_enter(engine_of(lane)->list->device, &scope)));
    manygrep_status status = settle(lane, finish(lane, answer));
    device_leave(&scope);
    return status;
}

void gpu_lane_cancel(struct lane *base) {
    struct gpu_lane *lane = (struct gpu_lane *)base;
    settle(lane, cuda_status(cudaStreamSynchronize(lane->stream), SEARCHING));
}

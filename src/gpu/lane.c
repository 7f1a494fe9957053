/* One request's way through the GPU. Submitting enqueues the copy of the chunk and the kernels, and
 * returns at once. Waiting reads the counts that the kernels have left in host memory, and has the matches
 * sorted and fetched. A chunk that is on the device already goes the other way: what the host uses of its
 * text is fetched too.
 *
 * Nobody knows beforehand how many results a chunk has. If they overflow the lane's arrays, the search is
 * repeated on fewer positions, and the answer says how far it got. */
#include "gpu/lane.h"

static const char *const COPYING = "copying the text";
static const char *const SEARCHING = "the search";

static struct gpu_engine *engine_of(const struct gpu_lane *lane) {
    return (struct gpu_engine *)lane->base.engine;
}

static struct slice slice_of(const struct gpu_lane *lane, enum purpose purpose) {
    return arena_slice(&engine_of(lane)->arenas[purpose], lane->index);
}

/* The device has the texts of all lanes, then all their hits, then all their workspaces. So a chunk's text
 * and hits can run on into those of the next lanes. A lane has `before` bytes in the earlier parts. */
static void *device_part(const struct gpu_lane *lane, size_t before, size_t size) {
    const struct arena *arena = &engine_of(lane)->arenas[FOR_TEXT];
    return arena->device + arena->lanes * before + lane->index * size;
}

static size_t text_room(const struct gpu_lane *lane) {
    return round_up(lane->base.engine->sizes.text, TEXT_ALIGNMENT);
}

static struct workspace *workspace_of(const struct gpu_lane *lane) {
    return device_part(lane, text_room(lane) + hits_size(text_room(lane)), sizeof(struct workspace));
}

static manygrep_match *appended_matches(const struct gpu_lane *lane) {
    return (manygrep_match *)((uint8_t *)slice_of(lane, FOR_MATCHES).device + engine_of(lane)->scratch_size);
}

static struct sink sink_of(const struct gpu_lane *lane) {
    const struct gpu_engine *engine = engine_of(lane);
    struct sink sink = {.outputs = lane->outputs,
                        .hits = device_part(lane, text_room(lane), hits_size(text_room(lane))),
                        .count = &workspace_of(lane)->result_count,
                        .capacity = engine->room};
    if (lane->outputs & OUTPUT_ANY_MATCHES)
        sink.matches = appended_matches(lane);
    if (lane->outputs & OUTPUT_TALLIES) {
        sink.tallies = slice_of(lane, FOR_TALLIES).mapped;
        sink.counters = slice_of(lane, FOR_TALLIES).device;
        sink.counter_count = engine->counter_count;
    }
    return sink;
}

static struct line *mapped_lines(const struct gpu_lane *lane) {
    return lane->outputs & OUTPUT_LINES ? (struct line *)slice_of(lane, FOR_LINES).mapped + 1 : NULL;
}

static manygrep_status enqueue_fetching(const struct gpu_lane *lane) {
    const struct slice slice = slice_of(lane, FOR_TEXT);
    struct outcome *outcome = slice.mapped;
    const bool by_lines = lane->asked.use == USES_MATCHED_LINES && (lane->outputs & OUTPUT_LINES);
    ((struct outcome *)slice.host)->lacks_text = !by_lines && lane->asked.use != USES_NO_TEXT;
    if (!by_lines)
        return MANYGREP_OK;
    const struct fetching fetching = {&outcome->lines, mapped_lines(lane), (uint32_t)engine_of(lane)->room,
                                      (uint8_t *)slice.mapped + (lane->asked.bytes - (uint8_t *)slice.host),
                                      &outcome->lacks_text};
    return cuda_status(launch_fetching(&engine_of(lane)->list->limits, &lane->chunk, &fetching, lane->stream),
                       COPYING);
}

/* Up to the answer's end, with the look-ahead. */
static manygrep_status fetch_text(const struct gpu_lane *lane) {
    const struct chunk *chunk = &lane->asked;
    TRY_CUDA(cudaMemcpyAsync((void *)chunk->bytes, chunk->on_device,
                             chunk->size - (chunk->to - lane->chunk.to), cudaMemcpyDeviceToHost,
                             lane->stream),
             COPYING);
    return cuda_status(cudaStreamSynchronize(lane->stream), COPYING);
}

static manygrep_status enqueue_search(const struct gpu_lane *lane) {
    const struct device_list *list = engine_of(lane)->list;
    const struct sink sink = sink_of(lane);
    struct outcome *outcome = slice_of(lane, FOR_TEXT).mapped;
    TRY_CUDA(launch_matching(&list->limits, &list->tables, &lane->chunk, &sink, lane->stream), SEARCHING);
    if (lane->outputs & OUTPUT_ANY_LINES)
        TRY_CUDA(launch_lines(&list->limits, &lane->chunk, sink.hits, workspace_of(lane)->summaries,
                              mapped_lines(lane), (uint32_t)sink.capacity, &outcome->lines, lane->stream),
                 SEARCHING);
    if (lane->outputs & OUTPUT_ANY_RESULTS)
        TRY_CUDA(launch_closing(&list->limits, &sink, &outcome->result_count, lane->stream), SEARCHING);
    return lane->asked.on_device ? enqueue_fetching(lane) : MANYGREP_OK;
}

static bool is_in_lane(const struct gpu_lane *lane, const uint8_t *bytes) {
    return (uintptr_t)bytes - (uintptr_t)lane->base.text < lane->base.engine->sizes.text;
}

static manygrep_status send_text(struct gpu_lane *lane, const struct chunk *chunk) {
    const uint8_t *bytes = chunk->bytes;
    void *on_device = device_part(lane, 0, text_room(lane));
    lane->chunk.text.bytes = on_device;
    cudaStream_t copies = engine_of(lane)->copies;
    cudaError_t error = cudaMemcpyAsync(on_device, bytes, chunk->size, cudaMemcpyHostToDevice, copies);
    if (error == cudaErrorInvalidValue && !is_in_lane(lane, bytes)) {
        /* The caller has pinned the text in several parts, and one copy cannot span two. */
        cudaGetLastError();
        bytes = memcpy(lane->base.text, bytes, chunk->size);
        error = cudaMemcpyAsync(on_device, bytes, chunk->size, cudaMemcpyHostToDevice, copies);
    }
    TRY_CUDA(error, COPYING);
    TRY_CUDA(cudaEventRecord(lane->copied, copies), COPYING);
    return cuda_status(cudaStreamWaitEvent(lane->stream, lane->copied, 0), COPYING);
}

static manygrep_status begin(struct gpu_lane *lane, const struct chunk *chunk, unsigned outputs) {
    TRY(gpu_engine_provide(engine_of(lane), outputs));
    lane->outputs = outputs;
    lane->asked = *chunk;
    lane->chunk = (struct device_chunk){chunk_text(chunk), chunk->from, chunk->to, chunk->offset};
    lane->chunk.text.bytes = chunk->on_device;
    if (!chunk->on_device)
        TRY(send_text(lane, chunk));
    return enqueue_search(lane);
}

/* Waits for the search, and repeats it on ever fewer positions until the results fit. */
static manygrep_status await_fitting(struct gpu_lane *lane, const struct outcome *outcome) {
    const size_t capacity = lane->base.engine->sizes.capacity;
    for (;;) {
        TRY_CUDA(cudaStreamSynchronize(lane->stream), SEARCHING);
        unsigned long long results = LARGER(lane->outputs & OUTPUT_ANY_RESULTS ? outcome->result_count : 0,
                                            lane->outputs & OUTPUT_LINES ? outcome->lines.matched : 0);
        uint32_t length = lane->chunk.to - lane->chunk.from;
        if (results <= capacity || length == 1)
            return MANYGREP_OK;
        /* Aim below the capacity, because matches are seldom spread evenly. */
        double fraction = 0.75 * (double)capacity / (double)results;
        lane->chunk.to = lane->chunk.from + LARGER(1, (uint32_t)(length * fraction));
        TRY(enqueue_search(lane));
    }
}

static manygrep_status fetch_matches(const struct gpu_lane *lane, const struct outcome *outcome,
                                     struct answer *answer) {
    const struct gpu_engine *engine = engine_of(lane);
    const struct tables *tables = &engine->list->tables;
    const struct slice slice = slice_of(lane, FOR_MATCHES);
    answer->matches = slice.host;
    if (answer->result_count == 0)
        return MANYGREP_OK;
    struct ordering ordering = {.matches = appended_matches(lane),
                                .count = answer->result_count,
                                .first_offset = lane->chunk.offset,
                                .offset_span = lane->chunk.to,
                                .longest = tables->entries.longest,
                                .scratch = slice.device,
                                .scratch_size = engine->scratch_size};
    /* A band has appended all its matches. */
    if (!(lane->outputs & OUTPUT_ALL) && tables->band_count + tables->anchored_count > 0) {
        ordering.kept = slice.mapped;
        ordering.kept_count = &((struct outcome *)slice_of(lane, FOR_TEXT).mapped)->kept_count;
    }
    TRY_CUDA(launch_ordering(&engine->list->limits, &ordering, lane->stream), "sorting");
    if (!ordering.kept)
        TRY_CUDA(cudaMemcpyAsync(slice.host, ordering.matches, ordering.count * sizeof(manygrep_match),
                                 cudaMemcpyDeviceToHost, lane->stream),
                 "copying the matches");
    TRY_CUDA(cudaStreamSynchronize(lane->stream), "sorting");
    if (ordering.kept)
        answer->result_count = (uint32_t)outcome->kept_count;
    return MANYGREP_OK;
}

static manygrep_status finish(struct gpu_lane *lane, struct answer *answer) {
    const struct outcome *outcome = slice_of(lane, FOR_TEXT).host;
    TRY(await_fitting(lane, outcome));
    if (lane->asked.on_device && outcome->lacks_text)
        TRY(fetch_text(lane));
    *answer = (struct answer){.to = lane->chunk.to, .first_nul = NOWHERE};
    if (lane->outputs & OUTPUT_ANY_LINES) {
        answer->line_count = outcome->lines.lines;
        answer->matched_count = outcome->lines.matched;
        answer->first_nul = outcome->lines.first_nul;
        answer->first_line_matched = outcome->lines.first_matched;
        answer->open_line_matched = outcome->lines.open_matched;
    }
    if (lane->outputs & OUTPUT_LINES)
        answer->matched = (struct line *)slice_of(lane, FOR_LINES).host + 1;
    if (lane->outputs & OUTPUT_ANY_RESULTS)
        answer->result_count = (uint32_t)outcome->result_count;
    if (lane->outputs & OUTPUT_TALLIES)
        answer->tallies = slice_of(lane, FOR_TALLIES).host;
    return lane->outputs & OUTPUT_ANY_MATCHES ? fetch_matches(lane, outcome, answer) : MANYGREP_OK;
}

/* Lets the streams run dry, so that nothing reads the chunk any more. */
static void drain(const struct gpu_lane *lane) {
    cudaStreamSynchronize(engine_of(lane)->copies);
    cudaStreamSynchronize(lane->stream);
    cudaGetLastError();
}

/* A request that broke off may have left hits or counts behind, which the next one would return. So a
 * failure marks the engine as broken. */
static manygrep_status break_on_failure(struct gpu_lane *lane, manygrep_status status) {
    if (status != MANYGREP_OK) {
        drain(lane);
        engine_of(lane)->broken = true;
    }
    return status;
}

manygrep_status gpu_lane_submit(struct lane *base, const struct chunk *chunk, unsigned outputs) {
    struct gpu_lane *lane = (struct gpu_lane *)base;
    if (engine_of(lane)->broken)
        return FAIL(MANYGREP_ERROR_GPU, "the GPU has failed in an earlier search");
    struct device_scope scope;
    TRY(device_enter(engine_of(lane)->list->device, &scope));
    manygrep_status status = break_on_failure(lane, begin(lane, chunk, outputs));
    device_leave(&scope);
    return status;
}

manygrep_status gpu_lane_wait(struct lane *base, struct answer *answer) {
    struct gpu_lane *lane = (struct gpu_lane *)base;
    struct device_scope scope;
    TRY(break_on_failure(lane, device_enter(engine_of(lane)->list->device, &scope)));
    manygrep_status status = break_on_failure(lane, finish(lane, answer));
    device_leave(&scope);
    return status;
}

void gpu_lane_cancel(struct lane *base) {
    struct gpu_lane *lane = (struct gpu_lane *)base;
    break_on_failure(lane, cuda_status(cudaStreamSynchronize(lane->stream), SEARCHING));
}

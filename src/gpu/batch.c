/* One batch's way through the GPU, in the steps that kernels/inflate/inflate.h lists. The host waits three
 * times: for the runs, which it follows; for the tail, unless the batch stands alone; and for the verdict. */
#include "gpu/batch.h"

#include <errno.h>

/* Waiting for a stream is quicker, but keeps a core busy. */
static manygrep_status await(const struct gpu_batch *batch) {
    if (batch->base.stands_alone)
        return cuda_status(cudaStreamSynchronize(batch->stream), INFLATING);
    TRY_CUDA(cudaEventRecord(batch->done, batch->stream), INFLATING);
    return cuda_status(cudaEventSynchronize(batch->done), INFLATING);
}

static uint32_t place_of(struct boundary boundary) {
    if (boundary.kind == BOUNDARY_UNKNOWN)
        return NOWHERE;
    const uint32_t bit = (uint32_t)boundary.bit;
    return boundary.kind == BOUNDARY_MEMBER ? member_place(bit / 8) : block_place(bit);
}

static manygrep_status measure(struct gpu_batch *batch) {
    struct inflation *inflation = &batch->inflation;
    inflation->size = (uint32_t)batch->base.size;
    inflation->owned = (uint32_t)batch->base.owned;
    inflation->from = place_of(batch->base.from);
    inflation->cell_count = (uint32_t)SMALLER(divide_up(inflation->owned, CELL_SIZE) + CELLS_AHEAD,
                                              divide_up(inflation->size, CELL_SIZE));
    TRY_CUDA(cudaMemcpyAsync((void *)inflation->encoded, batch->host.encoded, inflation->size + DEFLATE_SLACK,
                             cudaMemcpyHostToDevice, batch->stream),
             INFLATING);
    TRY_CUDA(launch_finding(inflation, batch->stream), INFLATING);
    TRY_CUDA(launch_measuring(inflation, batch->stream), INFLATING);
    return await(batch);
}

/* A start that gives no text is most likely false. */
static uint32_t first_start(const struct gpu_batch *batch) {
    for (uint32_t cell = 0; cell < divide_up(batch->inflation.owned, CELL_SIZE); cell++) {
        const struct run *run = &batch->host.runs[cell];
        if (run->from != NOWHERE && run->size.text > 0)
            return run->from;
    }
    return NOWHERE;
}

/* Gives each run that counts its place in the text, and returns where the last one ends. */
static uint32_t follow_runs(struct gpu_batch *batch) {
    struct inflation *inflation = &batch->inflation;
    inflation->total = (struct amounts){0, 0, 0, NOWHERE};
    inflation->job_count = 0;
    batch->base.is_full = false;
    uint32_t place = inflation->from;
    while (place_byte(place) < inflation->owned) {
        struct run *run = &batch->host.runs[place_cell(place)];
        if (run->from != place)
            break;
        const struct amounts sum = add_amounts(inflation->total, run->size);
        batch->base.is_full =
            text_room(sum) > inflation->most_text_room || sum.member_ends > batch->member_end_room;
        if (batch->base.is_full || run->to == place)
            break;
        run->before = inflation->total;
        inflation->total = sum;
        inflation->job_count = LARGER(inflation->job_count, run->job_limit);
        place = run->to;
    }
    return place;
}

static void choose_segments(struct inflation *inflation) {
    inflation->segment_shift = WINDOW_BITS;
    while (divide_up(inflation->total.text, (size_t)1 << inflation->segment_shift) > MOST_SEGMENTS)
        inflation->segment_shift++;
    inflation->segment_count =
        (uint32_t)divide_up(inflation->total.text, (size_t)1 << inflation->segment_shift);
}

static manygrep_status decode(struct gpu_batch *batch) {
    struct inflation *inflation = &batch->inflation;
    TRY(measure(batch));
    if (inflation->from == NOWHERE)
        inflation->from = first_start(batch);
    batch->base.from = place_boundary(inflation->from);
    batch->base.to = place_boundary(follow_runs(batch));
    batch->base.text_size = inflation->total.text;
    batch->base.member_end_count = inflation->total.member_ends;
    if (inflation->job_count == 0)
        return MANYGREP_OK;
    TRY_CUDA(launch_tokens(inflation, batch->stream), INFLATING);
    if (inflation->total.text > 0) {
        choose_segments(inflation);
        TRY_CUDA(launch_copying(inflation, batch->stream), INFLATING);
        TRY_CUDA(launch_tails(inflation, batch->stream), INFLATING);
    }
    return batch->base.stands_alone ? MANYGREP_OK : await(batch);
}

/* Kernels that wait for the card hold up other streams, and batches that share it evenly all end at once. */
static manygrep_status decode_in_turn(struct gpu_batch *batch) {
    TRY(gpu_batch_equip(batch));
    if (batch->base.stands_alone)
        return decode(batch);
    while (sem_wait(batch->turns) != 0 && errno == EINTR)
        continue;
    const manygrep_status status = decode(batch);
    sem_post(batch->turns);
    return status;
}

static size_t edge_size(const struct gpu_batch *batch) {
    return SMALLER(batch->base.text_size, EDGE_SIZE);
}

static manygrep_status enqueue_copy(const struct gpu_batch *batch, size_t from, size_t size, uint8_t *bytes) {
    return cuda_status(
        cudaMemcpyAsync(bytes, batch->inflation.text + from, size, cudaMemcpyDeviceToHost, batch->stream),
        "copying the text");
}

static manygrep_status resolve(struct gpu_batch *batch, size_t known) {
    const struct inflation *inflation = &batch->inflation;
    struct verdict *verdict = batch->host.verdict;
    const size_t edge = edge_size(batch);
    verdict->sound = true;
    if (inflation->total.text > 0)
        TRY_CUDA(launch_text(inflation, batch->stream), INFLATING);
    TRY_CUDA(launch_checksums(inflation, (uint32_t)known, batch->stream), INFLATING);
    TRY(enqueue_copy(batch, 0, edge, batch->host.edges));
    TRY(enqueue_copy(batch, inflation->total.text - edge, edge, batch->host.edges + edge));
    TRY(await(batch));
    batch->base.text = inflation->text;
    batch->base.sound = verdict->sound;
    batch->base.first_crc = verdict->first_crc;
    batch->base.last_crc = verdict->last_crc;
    return MANYGREP_OK;
}

/* After a failure the stream runs dry, so that nothing writes to host memory any more. */
static manygrep_status leave(const struct gpu_batch *batch, const struct device_scope *scope,
                             manygrep_status status) {
    if (status != MANYGREP_OK && batch->stream) {
        cudaStreamSynchronize(batch->stream);
        cudaGetLastError();
    }
    device_leave(scope);
    return status;
}

manygrep_status gpu_batch_decode(struct batch *base) {
    struct gpu_batch *batch = (struct gpu_batch *)base;
    struct device_scope scope;
    TRY(device_enter(base->device, &scope));
    return leave(batch, &scope, decode_in_turn(batch));
}

manygrep_status gpu_batch_resolve(struct batch *base, const uint8_t window[WINDOW_SIZE], size_t known) {
    struct gpu_batch *batch = (struct gpu_batch *)base;
    struct device_scope scope;
    memcpy(batch->host.window, window, WINDOW_SIZE);
    TRY(device_enter(base->device, &scope));
    return leave(batch, &scope, resolve(batch, known));
}

/* CUDA loads a kernel at its first launch, so this inflates one byte. */
static manygrep_status rehearse(struct gpu_batch *batch) {
    static const uint8_t member[] = {0x1f, 0x8b, 8,    0,    0,    0,    0, 0, 0, 3, 0x4b,
                                     4,    0,    0x43, 0xbe, 0xb7, 0xe8, 1, 0, 0, 0};
    TRY(gpu_batch_equip(batch));
    memcpy(batch->host.encoded, member, sizeof member);
    batch->base.size = batch->base.owned = sizeof member;
    batch->base.from = (struct boundary){BOUNDARY_MEMBER, 0};
    TRY(decode(batch));
    return resolve(batch, 0);
}

void gpu_batch_rehearse(struct batch *base) {
    struct gpu_batch *batch = (struct gpu_batch *)base;
    struct device_scope scope;
    if (device_enter(base->device, &scope) == MANYGREP_OK)
        leave(batch, &scope, rehearse(batch));
}

manygrep_status gpu_batch_copy(const struct batch *base, size_t from, size_t size, uint8_t *bytes) {
    const struct gpu_batch *batch = (const struct gpu_batch *)base;
    const size_t edge = edge_size(batch), left = base->text_size - from;
    if (from + size <= edge || left <= edge) {
        memcpy(bytes, batch->host.edges + (left <= edge ? 2 * edge - left : from), size);
        return MANYGREP_OK;
    }
    struct device_scope scope;
    TRY(device_enter(base->device, &scope));
    manygrep_status status = enqueue_copy(batch, from, size, bytes);
    if (status == MANYGREP_OK)
        status = cuda_status(cudaStreamSynchronize(batch->stream), "copying the text");
    return leave(batch, &scope, status);
}

/* This file sizes the GPU's inflater, and makes and frees its batches. A batch has one block of pinned host
 * memory and one of device memory, which are cut up once. */
#include "gpu/inflater.h"

#include "base/memory.h"
#include "gpu/arena.h"
#include "gpu/batch.h"

#include <stdlib.h>

/* Encoded bytes. A larger batch spreads the cost of its launches; a smaller one takes less time to pin. The
 * overlap holds a block of any common compressor. */
#define USUAL_BATCH (24 * MIB)
#define SMALLEST_BATCH (512 * KIB) /* on a card that is short of memory */
#define FIRST_PINNED (8 * MIB)     /* enough for most bundles */
#define OVERLAP (256 * KIB)
#define WORTH_A_BATCH (128 * KIB)

enum {
    TEXT_PER_BYTE = 8,     /* twice the expansion at which a batch is filled */
    BATCHES_PER_CARD = 18, /* enough to cover reading, inflating and searching at once */
    FEWEST_BATCHES = 6,

    /* Batches that are decoded at once: enough to fill a card, and fewer than CUDA's eight queues to it. */
    TURNS_PER_CARD = 6,

    /* A batch's lists have an item for so many encoded bytes. Denser data is left to the CPU. */
    BYTES_PER_JOB = 24,
    BYTES_PER_STRIP = 16,
    BYTES_PER_MEMBER = 64
};

struct gpu_inflater {
    struct inflater base;
    unsigned device_count;
    struct card {
        int device;
        sem_t turns;
    } cards[];
};

/* Takes the next part of a block. */
static void *carve(uintptr_t *next, size_t size) {
    void *part = (void *)*next; /* NOLINT(performance-no-int-to-ptr): a block is measured from address 0 */
    *next += round_up(size, DEVICE_ALIGNMENT);
    return part;
}

static size_t encoded_room(const struct inflater_sizes *sizes) {
    return sizes->owned + sizes->overlap + DEFLATE_SLACK;
}

static size_t cell_room(const struct inflater_sizes *sizes) {
    return divide_up(encoded_room(sizes), CELL_SIZE);
}

static size_t member_end_room(const struct inflater_sizes *sizes) {
    return encoded_room(sizes) / BYTES_PER_MEMBER;
}

static struct batch_host carve_host(const struct inflater_sizes *sizes, const void *block) {
    uintptr_t next = (uintptr_t)block;
    struct batch_host host;
    host.runs = carve(&next, cell_room(sizes) * sizeof *host.runs);
    host.member_ends = carve(&next, member_end_room(sizes) * sizeof *host.member_ends);
    host.tail = carve(&next, WINDOW_SIZE * sizeof *host.tail);
    host.window = carve(&next, WINDOW_SIZE);
    host.edges = carve(&next, 2 * EDGE_SIZE);
    host.verdict = carve(&next, sizeof *host.verdict);
    host.encoded = carve(&next, encoded_room(sizes));
    host.size = pinnable_size(next - (uintptr_t)block);
    return host;
}

/* Returns the size of the block. */
static size_t carve_device(const struct inflater_sizes *sizes, const void *block, struct inflation *parts) {
    const size_t text = round_up(sizes->text, STRIPE_SIZE) + STRIPE_SIZE;
    const size_t segments = SMALLER(divide_up(text, WINDOW_SIZE), MOST_SEGMENTS);
    uintptr_t next = (uintptr_t)block;
    parts->job_room = (uint32_t)(encoded_room(sizes) / BYTES_PER_JOB);
    parts->strip_room = (uint32_t)(encoded_room(sizes) / BYTES_PER_STRIP);
    parts->most_text_room = (uint32_t)sizes->text;
    parts->encoded = carve(&next, encoded_room(sizes) + DEVICE_SLACK);
    parts->starts = carve(&next, cell_room(sizes) * sizeof *parts->starts);
    parts->counters = carve(&next, sizeof *parts->counters);
    parts->jobs = carve(&next, parts->job_room * sizeof *parts->jobs);
    parts->strips = carve(&next, parts->strip_room * sizeof *parts->strips);
    parts->token_starts = carve(&next, text / 8);
    parts->tokens_before = carve(&next, text / STRIPE_SIZE * sizeof *parts->tokens_before);
    parts->symbols = carve(&next, text * sizeof *parts->symbols);
    parts->segment_tails = carve(&next, segments * WINDOW_SIZE * sizeof *parts->segment_tails);
    parts->group_tails =
        carve(&next, divide_up(segments, SEGMENTS_IN_GROUP) * WINDOW_SIZE * sizeof *parts->group_tails);
    parts->windows = carve(&next, segments * WINDOW_SIZE);
    parts->member_ends = carve(&next, member_end_room(sizes) * sizeof *parts->member_ends);
    parts->crcs = carve(&next, (member_end_room(sizes) + 1) * sizeof *parts->crcs);
    parts->text = carve(&next, text);
    parts->tokens = (int16_t *)parts->text;
    return next - (uintptr_t)block;
}

static size_t device_size(const struct inflater_sizes *sizes) {
    struct inflation parts;
    return carve_device(sizes, NULL, &parts);
}

static manygrep_status pin(struct gpu_batch *batch) {
    const struct batch_host *host = &batch->host;
    const size_t before = (size_t)(host->encoded - (uint8_t *)host->runs);
    const size_t needed = before + batch->base.size + DEFLATE_SLACK;
    if (needed <= batch->pinned_size)
        return MANYGREP_OK;
    if (batch->pinned_size > 0)
        TRY_CUDA(cudaHostUnregister(host->runs), INFLATING);
    batch->pinned_size = 0;
    const size_t first = SMALLER(pinnable_size(before + FIRST_PINNED), host->size);
    const size_t size = needed <= first ? first : host->size;
    TRY(host_pin(host->runs, size, 1));
    batch->pinned_size = size;

    void *block;
    TRY_CUDA(cudaHostGetDevicePointer(&block, host->runs, 0), INFLATING);
    const struct batch_host mapped = carve_host(&batch->base.inflater->sizes, block);
    batch->inflation.runs = mapped.runs;
    batch->inflation.host_member_ends = mapped.member_ends;
    batch->inflation.tail = (int16_t *)mapped.tail;
    batch->inflation.window = mapped.window;
    batch->inflation.verdict = mapped.verdict;
    return MANYGREP_OK;
}

manygrep_status gpu_batch_equip(struct gpu_batch *batch) {
    const struct inflater_sizes *sizes = &batch->base.inflater->sizes;
    TRY(pin(batch));
    if (batch->done)
        return MANYGREP_OK;
    int threads;
    TRY_CUDA(cudaDeviceGetAttribute(&threads, cudaDevAttrMaxThreadsPerBlock, batch->base.device), INFLATING);
    batch->inflation.threads = (uint32_t)threads;
    if (!batch->device_memory)
        TRY_CUDA(cudaMalloc((void **)&batch->device_memory, device_size(sizes)), INFLATING);
    carve_device(sizes, batch->device_memory, &batch->inflation);
    batch->member_end_room = (uint32_t)member_end_room(sizes);
    if (!batch->stream)
        TRY_CUDA(cudaStreamCreateWithFlags(&batch->stream, cudaStreamNonBlocking), INFLATING);
    /* More threads wait for batches than there are cores, so they sleep. */
    return cuda_status(cudaEventCreateWithFlags(&batch->done, cudaEventBlockingSync | cudaEventDisableTiming),
                       INFLATING);
}

static void free_batch(struct batch *base) {
    struct gpu_batch *batch = (struct gpu_batch *)base;
    struct device_scope scope;
    const bool entered = device_enter(base->device, &scope) == MANYGREP_OK;
    if (batch->done)
        cudaEventDestroy(batch->done);
    if (batch->stream)
        cudaStreamDestroy(batch->stream);
    if (batch->device_memory)
        cudaFree(batch->device_memory);
    if (batch->pinned_size > 0)
        cudaHostUnregister(batch->host.runs);
    cudaGetLastError();
    if (entered)
        device_leave(&scope);
    block_free(batch->host.runs, batch->host.size);
    free(batch);
}

static struct batch *make_batch(const struct inflater *base, unsigned index) {
    struct gpu_inflater *inflater = (struct gpu_inflater *)base;
    struct card *card = &inflater->cards[index % inflater->device_count];
    struct gpu_batch *batch = calloc(1, sizeof *batch);
    uint8_t *block = batch ? block_allocate(carve_host(&base->sizes, NULL).size) : NULL;
    if (!block) {
        free(batch);
        return NULL;
    }
    batch->host = carve_host(&base->sizes, block);
    batch->turns = &card->turns;
    batch->base = (struct batch){.inflater = base,
                                 .encoded = batch->host.encoded,
                                 .device = card->device,
                                 .tail = batch->host.tail,
                                 .member_ends = batch->host.member_ends};
    return &batch->base;
}

static manygrep_status find_free_memory(int device, size_t *size) {
    struct device_scope scope;
    size_t total;
    TRY(device_enter(device, &scope));
    const manygrep_status status = cuda_status(cudaMemGetInfo(size, &total), "describing itself");
    device_leave(&scope);
    return status;
}

static struct inflater_sizes sizes_for(size_t owned, size_t limit) {
    struct inflater_sizes sizes =
        inflater_sizes_within((struct inflater_sizes){WORTH_A_BATCH, owned, OVERLAP, 0, 0}, limit);
    sizes.text = TEXT_PER_BYTE * LARGER(sizes.owned, SMALLEST_BATCH);
    return sizes;
}

/* Half of what is free is left for the engine's results, and for other programs. */
manygrep_status gpu_inflater_create(const int *devices, unsigned count, size_t limit,
                                    struct inflater **inflater) {
    *inflater = NULL;
    size_t budget = SIZE_MAX;
    for (unsigned i = 0; i < count; i++) {
        size_t size;
        TRY(find_free_memory(devices[i], &size));
        budget = SMALLER(budget, size / 2);
    }
    struct inflater_sizes sizes = sizes_for(USUAL_BATCH, limit);
    while (sizes.owned > SMALLEST_BATCH && budget / device_size(&sizes) < BATCHES_PER_CARD / 2)
        sizes = sizes_for(sizes.owned / 2, limit);
    const size_t each = SMALLER(budget / device_size(&sizes), BATCHES_PER_CARD);
    if (each * count < FEWEST_BATCHES)
        return MANYGREP_OK;
    sizes.batches = (unsigned)SMALLER(each * count, MOST_BATCHES);

    struct gpu_inflater *made = malloc(sizeof *made + count * sizeof *made->cards);
    if (!made)
        return FAIL_MEMORY();
    made->base = (struct inflater){
        sizes,         make_batch, free_batch, gpu_batch_rehearse, gpu_batch_decode, gpu_batch_resolve,
        gpu_batch_copy};
    made->device_count = count;
    for (unsigned i = 0; i < count; i++) {
        made->cards[i].device = devices[i];
        sem_init(&made->cards[i].turns, false, TURNS_PER_CARD);
    }
    *inflater = &made->base;
    return MANYGREP_OK;
}

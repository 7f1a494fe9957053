/* This file makes and frees a GPU engine: its lanes, their streams and their memory. The memory for text
 * is taken at once, and that for lines, matches or tallies when a request first asks for them. A card that
 * is short of memory gets smaller chunks or fewer lanes than the caller asked for. */
#include "gpu/engine.h"

#include "engine/tallies.h"
#include "gpu/lane.h"

#include <math.h>
#include <stdlib.h>

/* The matches at one position differ in length, but for their tails, and n lengths take n^2 / 2 bytes. */
static size_t most_matches_at_once(const manygrep_list *list) {
    size_t lengths = (size_t)sqrt(2.0 * (double)list->tables.entries.size) + 2;
    return SMALLER(list->count, UTF8_LONGEST * SMALLER(lengths, (size_t)list_longest(list) + 1));
}

static manygrep_status provide_locked(struct gpu_engine *engine, unsigned outputs) {
    struct arena *arenas = engine->arenas;
    unsigned lanes = engine->base.sizes.lanes;
    if ((outputs & OUTPUT_LINES) && !arenas[FOR_LINES].device)
        TRY(arena_make(&arenas[FOR_LINES], lanes, (engine->room + 1) * sizeof(struct line), 0));
    if ((outputs & OUTPUT_TALLIES) && !arenas[FOR_TALLIES].device)
        TRY(arena_make(&arenas[FOR_TALLIES], lanes, engine->room * sizeof(struct tally),
                       engine->counter_count * sizeof(uint32_t)));
    if ((outputs & OUTPUT_ANY_MATCHES) && !arenas[FOR_MATCHES].device) {
        size_t size = engine->room * sizeof(manygrep_match);
        TRY_CUDA(ordering_scratch_size(engine->room, &engine->scratch_size), "sorting");
        TRY(arena_make(&arenas[FOR_MATCHES], lanes, size, size + engine->scratch_size));
    }
    return MANYGREP_OK;
}

manygrep_status gpu_engine_provide(struct gpu_engine *engine, unsigned outputs) {
    pthread_mutex_lock(&engine->lock);
    manygrep_status status = provide_locked(engine, outputs);
    pthread_mutex_unlock(&engine->lock);
    return status;
}

/* Whether the device has room for the arenas that a later request may need, too. */
static bool has_room_for_results(const struct gpu_engine *engine) {
    size_t scratch_size = 0;
    cudaError_t error = ordering_scratch_size(engine->room, &scratch_size);
    size_t per_lane = LARGER(scratch_size + engine->room * sizeof(manygrep_match),
                             engine->counter_count * sizeof(uint32_t));
    void *trial;
    if (error == cudaSuccess)
        error = cudaMalloc(&trial, engine->base.sizes.lanes * (per_lane + 4 * KIB));
    if (error == cudaSuccess)
        error = cudaFree(trial);
    return cuda_status(error, "its buffers") == MANYGREP_OK;
}

/* Where memory is short: smaller chunks down to a size that is still efficient, fewer lanes, then both. */
static manygrep_status make_text_arena(struct gpu_engine *engine, const manygrep_list *list) {
    struct engine_sizes *sizes = &engine->base.sizes;
    for (;;) {
        size_t text = round_up(sizes->text, TEXT_ALIGNMENT);
        manygrep_status status = arena_make(&engine->arenas[FOR_TEXT], sizes->lanes, TEXT_ALIGNMENT + text,
                                            text + sizeof(struct workspace) + hits_size(text));
        bool may_shrink = sizes->text > sizes->least_text;
        engine->room = LARGER(sizes->capacity, most_matches_at_once(list));
        if ((!may_shrink && sizes->lanes == 1) || (status == MANYGREP_OK && has_room_for_results(engine)))
            return status;
        arena_free(&engine->arenas[FOR_TEXT]);
        if (may_shrink && (sizes->text > MIB || sizes->lanes == 1)) {
            sizes->text = LARGER(sizes->text / 2, sizes->least_text);
            sizes->capacity = divide_up(sizes->capacity, 2);
        } else {
            sizes->lanes /= 2;
        }
    }
}

static manygrep_status equip(struct gpu_engine *engine, const manygrep_list *list) {
    TRY(make_text_arena(engine, list));
    TRY_CUDA(cudaStreamCreateWithFlags(&engine->copies, cudaStreamNonBlocking), "its streams");
    for (unsigned index = 0; index < engine->base.sizes.lanes; index++) {
        struct gpu_lane *lane = &engine->lanes[index];
        uint8_t *host = arena_slice(&engine->arenas[FOR_TEXT], index).host;
        lane->base = (struct lane){&engine->base, host + TEXT_ALIGNMENT};
        lane->index = index;
        TRY_CUDA(cudaStreamCreateWithFlags(&lane->stream, cudaStreamNonBlocking), "its streams");
        TRY_CUDA(cudaEventCreateWithFlags(&lane->copied, cudaEventDisableTiming), "its streams");
    }
    return MANYGREP_OK;
}

static manygrep_status find_lane(struct engine *engine, unsigned index, struct lane **lane) {
    *lane = &((struct gpu_engine *)engine)->lanes[index].base;
    return MANYGREP_OK;
}

static void release(struct engine *base) {
    struct gpu_engine *engine = (struct gpu_engine *)base;
    struct device_scope scope;
    bool entered = device_enter(engine->list->device, &scope) == MANYGREP_OK;
    for (const struct gpu_lane *lane = engine->lanes; lane < engine->lanes + base->sizes.lanes; lane++) {
        if (lane->stream)
            cudaStreamDestroy(lane->stream);
        if (lane->copied)
            cudaEventDestroy(lane->copied);
    }
    if (engine->copies)
        cudaStreamDestroy(engine->copies);
    for (size_t purpose = 0; purpose < PURPOSE_COUNT; purpose++)
        arena_free(&engine->arenas[purpose]);
    if (entered)
        device_leave(&scope);
    pthread_mutex_destroy(&engine->lock);
    free(engine);
}

manygrep_status gpu_engine_create(const manygrep_list *list, int device, const struct engine_sizes *sizes,
                                  struct engine **engine) {
    *engine = NULL;
    const struct device_list *copy;
    TRY(device_choose(device, &device));
    TRY(device_list_get(list, device, &copy));
    struct gpu_engine *made = calloc(1, sizeof *made + sizes->lanes * sizeof(struct gpu_lane));
    if (!made)
        return FAIL_MEMORY();
    made->base = (struct engine){*sizes,          true,          device,          find_lane,
                                 gpu_lane_submit, gpu_lane_wait, gpu_lane_cancel, release};
    made->list = copy;
    made->counter_count = tallies_counter_count(list);
    pthread_mutex_init(&made->lock, NULL);
    struct failure failure = {0};
    struct device_scope scope;
    failure_keep(&failure, device_describe(device, &made->description));
    if (failure.status == MANYGREP_OK)
        failure_keep(&failure, device_enter(device, &scope));
    if (failure.status == MANYGREP_OK) {
        failure_keep(&failure, equip(made, list));
        device_leave(&scope);
    }
    if (failure.status == MANYGREP_OK)
        *engine = &made->base;
    else
        release(&made->base);
    return failure_raise(&failure);
}

const char *gpu_engine_name(const struct engine *engine) {
    return ((const struct gpu_engine *)engine)->description.name;
}

static bool is_pinned(const void *byte) {
    struct cudaPointerAttributes attributes;
    if (cudaPointerGetAttributes(&attributes, byte) == cudaSuccess)
        return attributes.type == cudaMemoryTypeHost;
    cudaGetLastError();
    return false;
}

bool gpu_memory_is_pinned(const struct engine *engine, const void *bytes, size_t size) {
    struct device_scope scope;
    if (size == 0 || device_enter(((const struct gpu_engine *)engine)->list->device, &scope) != MANYGREP_OK)
        return false;
    bool pinned = is_pinned(bytes) && is_pinned((const uint8_t *)bytes + size - 1);
    device_leave(&scope);
    return pinned;
}

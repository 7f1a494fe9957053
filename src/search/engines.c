/* Starting the engines, and giving them up. */
#include "search/pipeline.h"

#include "cpu/engine.h"
#include "gpu/devices.h"
#include "gpu/engine.h"

#include <stdio.h>

static unsigned devices_wanted(const struct searcher *searcher) {
    return LARGER(searcher->options.device_count, 1);
}

static int device_at(const struct searcher *searcher, unsigned index) {
    return searcher->options.device_count ? searcher->options.devices[index] : -1;
}

static void release_gpus(struct gpus *gpus) {
    pool_free(&gpus->pool);
    for (; gpus->count > 0; gpus->count--)
        gpus->engines[gpus->count - 1]->release(gpus->engines[gpus->count - 1]);
}

/* Neighbouring slots belong to different devices. All take the sizes of the one that got the least. */
static manygrep_status make_gpu_pool(const struct searcher *searcher, struct gpus *gpus) {
    struct engine_sizes sizes = gpus->engines[0]->sizes;
    for (unsigned i = 1; i < gpus->count; i++) {
        sizes.text = SMALLER(sizes.text, gpus->engines[i]->sizes.text);
        sizes.capacity = SMALLER(sizes.capacity, gpus->engines[i]->sizes.capacity);
        sizes.lanes = SMALLER(sizes.lanes, gpus->engines[i]->sizes.lanes);
    }
    const unsigned lanes_each = sizes.lanes;
    sizes.lanes *= gpus->count;
    TRY(pool_create(searcher, &gpus->pool, &sizes));
    for (unsigned device = 0; device < gpus->count; device++) {
        struct engine *engine = gpus->engines[device];
        for (unsigned lane = 0; lane < lanes_each; lane++) {
            struct slot *slot = &gpus->pool.slots[lane * gpus->count + device];
            TRY(engine->lane(engine, lane, &slot->lane));
            slot->text = slot->lane->text;
            slot->on_gpu = true;
        }
    }
    return MANYGREP_OK;
}

/* Without the lock: nothing else touches the engines or their pool before they are GPU_READY. */
static manygrep_status start_gpus(struct searcher *searcher) {
    struct gpus *gpus = &searcher->gpus;
    const struct engine_sizes sizes = engine_sizes_for(searcher, true);
    manygrep_status status;
    do {
        status = gpu_engine_create(searcher->list, device_at(searcher, gpus->count), &sizes,
                                   &gpus->engines[gpus->count]);
    } while (status == MANYGREP_OK && ++gpus->count < devices_wanted(searcher));
    if (status == MANYGREP_OK)
        status = make_gpu_pool(searcher, gpus);
    if (status != MANYGREP_OK) {
        struct failure failure = {0};
        failure_keep(&failure, status);
        release_gpus(gpus);
        failure_raise(&failure);
    }
    return status;
}

static void *run_starter(void *argument) {
    struct searcher *searcher = argument;
    const double began = seconds_now();
    device_warm_up(device_at(searcher, 0));
    pthread_mutex_lock(&searcher->lock);
    const bool needless = searcher->closing;
    pthread_mutex_unlock(&searcher->lock);
    if (needless)
        return NULL;

    struct failure failure = {0};
    failure_keep(&failure, start_gpus(searcher));
    pthread_mutex_lock(&searcher->lock);
    searcher->gpus.start_seconds = seconds_now() - began;
    if (failure.status == MANYGREP_OK)
        searcher->gpus.state = GPU_READY;
    else
        give_up_gpu(searcher, &failure);
    pthread_mutex_unlock(&searcher->lock);
    return NULL;
}

void start_gpus_in_background(struct searcher *searcher) {
    struct gpus *gpus = &searcher->gpus;
    gpus->has_starter = thread_start(&gpus->starter, run_starter, searcher);
    if (gpus->has_starter)
        gpus->state = GPU_STARTING;
}

void give_up_gpu(struct searcher *searcher, const struct failure *failure) {
    struct gpus *gpus = &searcher->gpus;
    if (gpus->state == GPU_GIVEN_UP)
        return;
    /* That a machine has no GPU is no news to its user. */
    gpus->notice_due = gpus->state == GPU_READY || failure->status != MANYGREP_ERROR_NO_GPU;
    gpus->state = GPU_GIVEN_UP;
    gpus->failure = *failure;
}

void job_notice(struct worker *worker, struct job job) {
    (void)job;
    struct gpus *gpus = &worker->searcher->gpus;
    const struct consumer *consumer = &worker->searcher->run->search->consumer;
    char message[sizeof gpus->failure.message + 64];
    snprintf(message, sizeof message, "going on without the GPU: %s", gpus->failure.message);
    gpus->notice_due = false;
    step_out(worker);
    if (consumer->notice)
        consumer->notice(consumer->context, message);
    step_in(worker);
}

manygrep_status engines_create(struct searcher *searcher) {
    if (searcher->options.engine == MANYGREP_ENGINE_GPU) {
        const double began = seconds_now();
        TRY(start_gpus(searcher));
        searcher->gpus.start_seconds = seconds_now() - began;
        searcher->gpus.state = GPU_READY;
        return MANYGREP_OK;
    }
    struct engine_sizes sizes = engine_sizes_for(searcher, false);
    TRY(pool_create(searcher, &searcher->cpu_pool, &sizes));
    if (searcher->options.engine == MANYGREP_ENGINE_AUTO)
        sizes.lanes += engine_sizes_for(searcher, true).lanes * devices_wanted(searcher);
    return cpu_engine_create(searcher->list, &sizes, &searcher->cpu);
}

void engines_free(struct searcher *searcher) {
    release_gpus(&searcher->gpus);
    pool_free(&searcher->cpu_pool);
    if (searcher->cpu)
        searcher->cpu->release(searcher->cpu);
}

/* Starting the engines, and giving them up. The starter is the one thread beside the workers that takes the
 * lock, and only to say how it went. */
#include "search/schedule/engines.h"

#include "cpu/engine.h"
#include "gpu/devices.h"
#include "gpu/engine.h"
#include "gpu/inflater.h"
#include "search/schedule/tuning.h"

#include <stdlib.h>

static unsigned devices_wanted(const struct searcher_options *options) {
    return LARGER(options->device_count, 1);
}

static int device_at(const struct searcher_options *options, unsigned index) {
    return options->device_count ? options->devices[index] : -1;
}

/* Batches of gzip follow a size that is given for chunks. */
static size_t batch_limit(const struct searcher_options *options) {
    return options->chunk_size ? LARGER(options->chunk_size, LEAST_CHUNK) : 0;
}

static unsigned lanes_factor(const struct gpus *gpus) {
    return gpus->counts_in_gzip_files ? LANES_FOR_GZIP : 1;
}

static void release_gpus(struct gpus *gpus) {
    free(gpus->inflater);
    gpus->inflater = NULL;
    pool_free(&gpus->pool);
    for (; gpus->count > 0; gpus->count--)
        gpus->engines[gpus->count - 1]->release(gpus->engines[gpus->count - 1]);
}

/* Neighbouring slots belong to different devices. All take the sizes of the one that got the least. */
static manygrep_status make_gpu_pool(const struct engines *engines, struct gpus *gpus) {
    struct engine_sizes sizes = gpus->engines[0]->sizes;
    for (unsigned i = 1; i < gpus->count; i++) {
        sizes.text = SMALLER(sizes.text, gpus->engines[i]->sizes.text);
        sizes.capacity = SMALLER(sizes.capacity, gpus->engines[i]->sizes.capacity);
        sizes.lanes = SMALLER(sizes.lanes, gpus->engines[i]->sizes.lanes);
    }
    const unsigned lanes_each = sizes.lanes;
    sizes.lanes *= gpus->count;
    TRY(pool_create(&gpus->pool, engines->setup, &sizes, engines->cpu, engines->cpu_pool.count));
    gpus->pool.stride = gpus->count;
    gpus->pool.share = GPU_LANES_PER_WORKER * lanes_factor(gpus);
    gpus->pool.widest =
        engines->setup->options.chunk_size ? 1 : SMALLER(divide_up(lanes_each, 2), WIDEST_CHUNK);
    for (unsigned device = 0; device < gpus->count; device++) {
        struct engine *engine = gpus->engines[device];
        for (unsigned lane = 0; lane < lanes_each; lane++) {
            struct slot *slot = &gpus->pool.slots[lane * gpus->count + device];
            struct matcher *matcher = &slot->step.matcher;
            slot->device = engine->device;
            TRY(engine->lane(engine, lane, &matcher->lane));
            matcher->text = matcher->lane->text;
            matcher->on_gpu = true;
        }
    }
    return MANYGREP_OK;
}

static manygrep_status make_inflater(const struct engines *engines, struct gpus *gpus) {
    int devices[MOST_DEVICES];
    for (unsigned i = 0; i < gpus->count; i++)
        devices[i] = gpus->engines[i]->device;
    return gpu_inflater_create(devices, gpus->count, batch_limit(&engines->setup->options), &gpus->inflater);
}

/* A first request loads the kernels, and pins the room for the lines that a pack asks for. */
static manygrep_status rehearse_search(struct engine *engine, unsigned outputs) {
    struct lane *lane;
    struct answer answer;
    TRY(engine->lane(engine, 0, &lane));
    lane->text[0] = '\n';
    const struct chunk chunk = {.bytes = lane->text, .size = 1, .to = 1, .line_ends = LINES_LF};
    TRY(engine->submit(lane, &chunk, outputs));
    return engine->wait(lane, &answer);
}

/* Pinning memory and loading kernels stall all other work on a GPU, so they are best done before there is
 * any. */
static manygrep_status get_ready_for_gzip(struct engines *engines) {
    const struct searcher_options *options = &engines->setup->options;
    const struct gpus *gpus = &engines->gpus;
    if (!gpus->inflater || options->gzip_size < gpus->inflater->sizes.least || options->gzip_files == 0)
        return MANYGREP_OK;
    const bool are_packed =
        options->gzip_size / options->gzip_files < gpus->pool.most_span / DECODED_PER_BYTE;
    for (unsigned i = 0; i < gpus->count; i++)
        TRY(rehearse_search(gpus->engines[i], are_packed ? OUTPUT_LINES : OUTPUT_COUNT));
    engines->crew.gpu.inflater = gpus->inflater;
    store_stock(&engines->crew.gpu, options->gzip_files, options->gzip_size);
    return MANYGREP_OK;
}

static void use_gpus(struct engines *engines) {
    engines->gpus.state = GPU_READY;
    if (engines->gpus.inflater)
        crew_use_gpu(&engines->crew, engines->gpus.inflater);
}

static void give_up_gpus(struct engines *engines, const struct failure *failure, bool is_worth_notice) {
    struct gpus *gpus = &engines->gpus;
    gpus->state = GPU_GIVEN_UP;
    gpus->failure = *failure;
    gpus->is_worth_notice = gpus->notice_due = is_worth_notice;
    crew_leave_gpu(&engines->crew);
}

/* Without the lock: nothing else touches the engines or their pool before they are GPU_READY. */
static manygrep_status start_gpus(struct engines *engines) {
    struct gpus *gpus = &engines->gpus;
    struct engine_sizes sizes = engine_sizes_for(engines->setup, true);
    sizes.lanes *= lanes_factor(gpus);
    manygrep_status status;
    do {
        status = gpu_engine_create(engines->setup->list, device_at(&engines->setup->options, gpus->count),
                                   &sizes, &gpus->engines[gpus->count]);
    } while (status == MANYGREP_OK && ++gpus->count < devices_wanted(&engines->setup->options));
    if (status == MANYGREP_OK)
        status = make_gpu_pool(engines, gpus);
    if (status == MANYGREP_OK)
        status = make_inflater(engines, gpus);
    if (status == MANYGREP_OK)
        status = get_ready_for_gzip(engines);
    if (status != MANYGREP_OK) {
        struct failure failure = {0};
        failure_keep(&failure, status);
        release_gpus(gpus);
        failure_raise(&failure);
    }
    return status;
}

static void *run_starter(void *argument) {
    struct engines *engines = argument;
    const double began = seconds_now();
    device_warm_up(device_at(&engines->setup->options, 0));
    pthread_mutex_lock(engines->lock);
    const bool needless = engines->closing;
    pthread_mutex_unlock(engines->lock);
    if (needless)
        return NULL;

    struct failure failure = {0};
    failure_keep(&failure, start_gpus(engines));
    /* That a machine has no GPU is no news to its user. That it has one which this build cannot use is. */
    const bool is_news = failure.status != MANYGREP_ERROR_NO_GPU ||
                         (!engines->setup->options.quiet_about_card && device_is_present());
    pthread_mutex_lock(engines->lock);
    engines->gpus.start_seconds = seconds_now() - began;
    if (failure.status == MANYGREP_OK)
        use_gpus(engines);
    else
        give_up_gpus(engines, &failure, is_news);
    pthread_mutex_unlock(engines->lock);
    return NULL;
}

void engines_start_gpus(struct engines *engines) {
    struct gpus *gpus = &engines->gpus;
    gpus->has_starter = thread_start(&gpus->starter, run_starter, engines);
    if (gpus->has_starter)
        gpus->state = GPU_STARTING;
}

void engines_await_start(struct engines *engines) {
    if (!engines->gpus.has_starter)
        return;
    pthread_join(engines->gpus.starter, NULL);
    engines->gpus.has_starter = false;
}

void engines_heed(struct engines *engines, struct failure *failure) {
    if (failure->status != MANYGREP_OK && engines->gpus.state != GPU_GIVEN_UP)
        give_up_gpus(engines, failure, true);
    failure->status = MANYGREP_OK;
}

static void *warm_up_devices(void *options) {
    for (unsigned i = 0; i < devices_wanted(options); i++)
        device_warm_up(device_at(options, i));
    return NULL;
}

bool searcher_warm_up(const struct searcher_options *options, pthread_t *thread) {
    return thread_start(thread, warm_up_devices, (void *)options);
}

/* The CPU engine has a lane for each of its own slots, and after those one for each slot of the GPUs. */
manygrep_status engines_create(struct engines *engines, const struct setup *setup, pthread_mutex_t *lock) {
    *engines = (struct engines){.setup = setup,
                                .lock = lock,
                                .gpus.counts_in_gzip_files =
                                    setup->options.only_counts && setup->options.gzip_files > 1};
    /* A lone decoder leaves the workers idle, so the crew may have as many threads again. */
    crew_begin(&engines->crew, setup->options.threads > 1 ? setup->options.threads : 0,
               batch_limit(&setup->options));
    if (setup->options.engine == MANYGREP_ENGINE_GPU) {
        const double began = seconds_now();
        TRY(start_gpus(engines));
        engines->gpus.start_seconds = seconds_now() - began;
        use_gpus(engines);
        return MANYGREP_OK;
    }
    const struct engine_sizes own = engine_sizes_for(setup, false);
    struct engine_sizes all = own;
    if (setup->options.engine == MANYGREP_ENGINE_AUTO)
        all.lanes += engine_sizes_for(setup, true).lanes * LANES_FOR_GZIP * devices_wanted(&setup->options);
    TRY(cpu_engine_create(setup->list, &all, &engines->cpu));
    return pool_create(&engines->cpu_pool, setup, &own, engines->cpu, 0);
}

void engines_free(struct engines *engines) {
    pthread_mutex_lock(engines->lock);
    engines->closing = true;
    pthread_mutex_unlock(engines->lock);
    engines_await_start(engines);
    crew_end(&engines->crew);
    release_gpus(&engines->gpus);
    pool_free(&engines->cpu_pool);
    if (engines->cpu)
        engines->cpu->release(engines->cpu);
}

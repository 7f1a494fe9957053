/* The estimates behind the choice of engine. Both the CPU and the GPU are bound by the slowest of their
 * stages, so each estimate is the largest of a few times: reading, the work of all threads, and for a GPU its
 * link. Inflating gzip counts only for the CPU, since a GPU does it at the speed of that link. */
#include "search/schedule/choice.h"

#include "cpu/engine.h"
#include "gpu/engine.h"
#include "search/schedule/tuning.h"

#include <stdio.h>

/* Text that the host goes through is better left in small chunks, for many workers. */
bool wants_wide_slot(const struct searcher *searcher, const struct reader *reader) {
    return reader->device != ON_HOST && searcher->run->reading.use != USES_ALL_TEXT;
}

/* An input may wait for a wide slot only if it has chunks in flight, so that slots are sure to come free. */
static unsigned least_width(const struct searcher *searcher, const struct track *track) {
    const struct pool *pool = &searcher->engines.gpus.pool;
    if (!track->first || !wants_wide_slot(searcher, &track->reader))
        return 1;
    return (unsigned)SMALLER(pool->widest / 2 + 1,
                             divide_up(reader_lent_size(&track->reader), pool->most_span));
}

struct slot *choose_slot(const struct searcher *searcher, const struct track *track, unsigned worker_index) {
    const struct gpus *gpus = &searcher->engines.gpus;
    const bool is_small = track && track->reader.size > 0 && track->reader.size < LEAST_GPU_INPUT;
    if (gpus->state == GPU_READY && track && track->reader.device != ON_HOST)
        return pool_find_widest(&gpus->pool, track->reader.device, least_width(searcher, track));
    /* Gzip may hold a slot for long while it waits for a batch, and its text then needs many side by side. */
    if (gpus->state == GPU_READY && track && track->reader.is_gzip)
        return pool_find_last(&gpus->pool);
    /* The CPU does not help a GPU that is busy: its slow chunks would hold up the order. */
    if (gpus->state == GPU_READY &&
        (!is_small || !searcher->engines.cpu || searcher->setup.options.eager_gpu))
        return pool_find_free(&gpus->pool, gpus->pool.turn);
    /* Each worker tries slots of its own first, whose memory its cache may still hold. */
    const struct pool *pool = &searcher->engines.cpu_pool;
    return pool_find_free(pool, worker_index * pool->count / searcher->setup.options.threads);
}

struct outlook {
    double bytes;   /* still to be searched */
    double readers; /* workers that can read them at once */
};

static uint64_t guess_text_size(const struct reader *reader) {
    if (reader->stored_read < EXPANSION_SHOWS_FROM)
        return reader->stored_size * DECODED_PER_BYTE;
    return (uint64_t)((double)reader->stored_size / (double)reader->stored_read * (double)reader->position);
}

/* What is not known is taken to go on for as long again as it has lasted. */
static struct outlook look_out(const struct searcher *searcher) {
    const struct run *run = searcher->run;
    double bytes = (double)run->opening.unopened_count * (double)run->opening.bytes /
                   (double)LARGER(run->opening.count, 1);
    size_t readers = run->opening.unopened_count;
    bool open_ended = !run->inputs.listed_all;
    for (const struct track *track = run->opening.open; track; track = track->next_listed) {
        const bool is_sized = track->reader.size > 0;
        const uint64_t size = is_sized ? track->reader.size : guess_text_size(&track->reader);
        bytes += (double)(size - SMALLER(track->reader.position, size));
        readers += is_sized ? searcher->setup.options.threads : 1;
        open_ended |= !is_sized && track->reader.position >= size;
    }
    bytes += (double)(open_ended ? searcher->effort.cpu_bytes : run->bytes_before);
    return (struct outlook){bytes, (double)LARGER(SMALLER(readers, searcher->setup.options.threads), 1)};
}

static bool gpu_would_pay(const struct searcher *searcher) {
    const struct effort *effort = &searcher->effort;
    const struct outlook outlook = look_out(searcher);
    const double host_seconds = effort->view_seconds + effort->confirm_seconds + effort->consume_seconds;
    const double spent = (effort->read_seconds + effort->cpu_seconds + host_seconds) / outlook.readers;
    const double recurring = spent / (spent + WARM_UP_SECONDS);
    const double scale = recurring * outlook.bytes / (double)LARGER(effort->cpu_bytes, 1);
    const double threads = searcher->setup.options.threads;
    const double reading = scale * effort->read_seconds, inflating = scale * effort->inflate_seconds;
    const double other_work = reading + scale * host_seconds;
    const double link =
        outlook.bytes / (LINK_BYTES_PER_SECOND * LARGER(searcher->setup.options.device_count, 1));
    const double on_cpu =
        LARGER(reading / outlook.readers, (other_work + scale * effort->cpu_seconds) / threads);
    const double on_gpu =
        LARGER(LARGER((reading - inflating) / outlook.readers, (other_work - inflating) / threads), link);
    const double start = GPU_START_SECONDS + GPU_SECONDS_PER_ENTRY * (double)searcher->setup.list->count;
    return on_cpu > start && (on_cpu - start) * (1 - on_gpu / on_cpu) > GPU_EXIT_SECONDS;
}

uint64_t searcher_gpu_pays_from(const struct searcher_options *options, uint64_t list_size) {
    return list_size < LARGE_LIST ? UNLIMITED : TEXT_FOR_A_CORE * threads_to_use(options->threads);
}

void weigh_gpu(struct searcher *searcher) {
    struct gpus *gpus = &searcher->engines.gpus;
    if (searcher->setup.options.engine != MANYGREP_ENGINE_AUTO || gpus->state != GPU_OFF)
        return;
    if (!searcher->setup.options.eager_gpu) {
        const double seconds = searcher->effort.cpu_seconds + searcher->effort.inflate_seconds;
        if (seconds < gpus->weighed_at + WEIGHING_SECONDS)
            return;
        gpus->weighed_at = seconds;
        if (!gpu_would_pay(searcher))
            return;
    }
    const bool is_mostly_gzip = searcher->effort.inflate_seconds > searcher->effort.read_seconds / 2;
    gpus->counts_in_gzip_files |=
        is_mostly_gzip && searcher->inputs > 1 && searcher->run->steps.search->outputs == OUTPUT_COUNT;
    engines_start_gpus(&searcher->engines);
}

void describe_choice(const struct searcher *searcher, char *reason, size_t size) {
    const struct gpus *gpus = &searcher->engines.gpus;
    const char *isa = cpu_instruction_set();
    char cards[160] = "";
    if (gpus->state == GPU_READY && gpus->count > 1)
        snprintf(cards, sizeof cards, "%.120s and %u more", gpu_engine_name(gpus->engines[0]),
                 gpus->count - 1);
    else if (gpus->state == GPU_READY)
        snprintf(cards, sizeof cards, "%.120s", gpu_engine_name(gpus->engines[0]));

    if (searcher->setup.options.engine == MANYGREP_ENGINE_GPU)
        snprintf(reason, size, "gpu (%s), as asked", cards);
    else if (searcher->setup.options.engine == MANYGREP_ENGINE_CPU)
        snprintf(reason, size, "cpu (%s), as asked", isa);
    else if (gpus->state == GPU_OFF)
        snprintf(reason, size, "cpu (%s): starting a GPU would not have saved time", isa);
    else if (gpus->state == GPU_GIVEN_UP)
        snprintf(reason, size, "%scpu (%s): %.340s", searcher->effort.gpu_bytes ? "gpu, then " : "", isa,
                 gpus->failure.message);
    else if (searcher->effort.gpu_bytes == 0)
        snprintf(reason, size, "cpu (%s): the search was over before the GPU had started", isa);
    else
        snprintf(reason, size, "cpu (%s), then gpu (%s): the work left repaid its start", isa, cards);
}

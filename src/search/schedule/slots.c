/* How many slots there are, how large their chunks are, and which are free. The number follows the threads,
 * within a budget of memory. The size follows the list's longest entry, and then the density of the results.
 */
#include "search/schedule/slots.h"

#include "search/schedule/tuning.h"

#include <stdlib.h>

#define LARGEST_CHUNK (512 * MIB) /* with any look-ahead, within what an engine takes */

static size_t span_near(const struct setup *setup, size_t usual) {
    if (setup->options.chunk_size)
        return SMALLER(setup->options.chunk_size, LARGEST_CHUNK);
    return LARGER(usual, LOOK_AHEADS_PER_CHUNK * setup->look_ahead);
}

/* What a lane holds beside the bytes that a chunk owns: those it looks at, and an added terminator. */
static size_t margin(const struct setup *setup) {
    return LOOK_BEHIND + setup->look_ahead + 1;
}

/* A lane also has room for the head of an input. */
static size_t text_size_for(const struct setup *setup, size_t span) {
    return LARGER(span, HEAD_SIZE) + margin(setup);
}

static size_t lanes_wanted(const struct setup *setup, bool gpu) {
    if (!gpu)
        return (size_t)setup->options.threads * CPU_LANES_PER_WORKER;
    size_t workers = divide_up(setup->options.threads, LARGER(setup->options.device_count, 1));
    return SMALLER(workers * GPU_LANES_PER_WORKER, MOST_GPU_LANES);
}

struct engine_sizes engine_sizes_for(const struct setup *setup, bool gpu) {
    const size_t usual = gpu ? GPU_CHUNK : CPU_CHUNK;
    const size_t span = span_near(setup, usual);
    const size_t text = text_size_for(setup, span);
    const size_t results = SMALLER(span, GPU_CHUNK) / (gpu ? GPU_BYTES_PER_RESULT : CPU_BYTES_PER_RESULT);
    const size_t affordable = LARGER((gpu ? GPU_TEXT_BUDGET : CPU_TEXT_BUDGET) / text, 1);
    const size_t wanted = lanes_wanted(setup, gpu);
    return (struct engine_sizes){.text = text,
                                 .least_text = text_size_for(setup, span_near(setup, LEAST_CHUNK)),
                                 .capacity = setup->options.capacity ? setup->options.capacity
                                                                     : LARGER(results, LEAST_CAPACITY),
                                 .lanes = (unsigned)SMALLER(wanted, affordable)};
}

manygrep_status pool_create(struct pool *pool, const struct setup *setup, const struct engine_sizes *sizes,
                            struct engine *cpu, unsigned first_cpu_lane) {
    const size_t least = span_near(setup, LEAST_CHUNK);
    const size_t most = setup->options.chunk_size ? least : sizes->text - margin(setup);
    *pool = (struct pool){.slots = block_allocate(sizes->lanes * sizeof *pool->slots),
                          .taken = calloc(sizes->lanes, 1),
                          .count = sizes->lanes,
                          .stride = 1,
                          .widest = 1,
                          .share = 1,
                          .text_size = sizes->text,
                          .capacity = sizes->capacity,
                          .span = LARGER(most / FIRST_CHUNK_DIVISOR, least),
                          .least_span = least,
                          .most_span = most};
    if (!pool->slots || !pool->taken) {
        pool_free(pool);
        return FAIL_MEMORY();
    }
    for (unsigned i = 0; i < pool->count; i++) {
        pool->slots[i].pool = pool;
        pool->slots[i].device = ON_HOST;
        pool->slots[i].step.matcher.cpu = cpu;
        pool->slots[i].step.matcher.cpu_lane = first_cpu_lane + i;
    }
    return MANYGREP_OK;
}

void pool_free(struct pool *pool) {
    for (unsigned i = 0; pool->slots && i < pool->count; i++)
        step_free(&pool->slots[i].step);
    block_free(pool->slots, pool->count * sizeof *pool->slots);
    free(pool->taken);
    *pool = (struct pool){0};
}

struct slot *pool_find_free(const struct pool *pool, unsigned from) {
    from %= pool->count;
    const uint8_t *found = memchr(pool->taken + from, false, pool->count - from);
    if (!found)
        found = memchr(pool->taken, false, from);
    return found ? &pool->slots[found - pool->taken] : NULL;
}

struct slot *pool_find_last(const struct pool *pool) {
    const uint8_t *found = memrchr(pool->taken, false, pool->count);
    return found ? &pool->slots[found - pool->taken] : NULL;
}

unsigned slot_free_width(const struct slot *slot) {
    const struct pool *pool = slot->pool;
    unsigned width = 0;
    for (size_t i = (size_t)(slot - pool->slots); i < pool->count && !pool->taken[i] && width < pool->widest;
         i += pool->stride)
        width++;
    return width;
}

struct slot *pool_find_widest(const struct pool *pool, int device, unsigned least) {
    struct slot *best = NULL;
    for (struct slot *slot = pool->slots; slot < pool->slots + pool->count && least <= pool->widest; slot++) {
        const unsigned width = slot->device == device ? slot_free_width(slot) : 0;
        if (width >= least) {
            best = slot;
            least = width + 1;
        }
    }
    return best;
}

/* The rest of a chunk that overflowed is searched only when its turn comes, with nothing beside it. So
 * chunks are kept small enough for their results. */
void pool_follow_density(const struct slot *slot) {
    struct pool *pool = slot->pool;
    const size_t covered = slot->step.covered;
    size_t span = pool->span;
    if (!slot->step.is_answered_whole)
        span = SMALLER(span, covered - covered / 4);
    else if (slot->step.results <= pool->capacity / 3)
        span = LARGER(span, 2 * covered);
    pool->span = LARGER(pool->least_span, SMALLER(span, pool->widest * pool->most_span));
}

static void mark(const struct slot *slot, bool is_taken) {
    uint8_t *taken = slot->pool->taken + (slot - slot->pool->slots);
    for (size_t i = 0; i < slot->width; i++)
        taken[i * slot->pool->stride] = is_taken;
}

void slot_take(struct slot *slot, unsigned width) {
    slot->width = width;
    mark(slot, true);
    slot->pool->turn = (unsigned)(slot - slot->pool->slots) + 1;
    slot->state = SLOT_BUSY;
    slot->next = NULL;
    slot->prepared_bytes = slot->framed_bytes = 0;
}

void slot_release(struct slot *slot) {
    loan_return(slot->claim.loan);
    slot->claim.loan = NULL;
    if (slot->framed_bytes > 0)
        record_step_free(&slot->step.records);
    mark(slot, false);
}

void queue_push(struct slot_queue *queue, struct slot *slot) {
    slot->next_queued = NULL;
    *(queue->first ? &queue->last->next_queued : &queue->first) = slot;
    queue->last = slot;
    queue->count++;
}

struct slot *queue_pop(struct slot_queue *queue) {
    struct slot *slot = queue->first;
    queue->first = slot->next_queued;
    queue->count--;
    return slot;
}

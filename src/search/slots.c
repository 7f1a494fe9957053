/* Slots: how many there are, how large their chunks, and which are free. */
#include "search/pipeline.h"

#include <stdlib.h>

#define LARGEST_CHUNK (512 * MIB) /* with any look-ahead, within what an engine takes */

static size_t span_near(const struct searcher *searcher, size_t usual) {
    if (searcher->options.chunk_size)
        return SMALLER(searcher->options.chunk_size, LARGEST_CHUNK);
    return LARGER(usual, LOOK_AHEADS_PER_CHUNK * searcher->look_ahead);
}

/* What a lane holds beside the bytes that a chunk owns: those it looks at, and an added terminator. */
static size_t margin(const struct searcher *searcher) {
    return LOOK_BEHIND + searcher->look_ahead + 1;
}

/* A lane also has room for the head of an input. */
static size_t text_size_for(const struct searcher *searcher, size_t span) {
    return LARGER(span, HEAD_SIZE) + margin(searcher);
}

static size_t lanes_wanted(const struct searcher *searcher, bool gpu) {
    if (!gpu)
        return (size_t)searcher->threads * CPU_LANES_PER_WORKER;
    size_t workers = divide_up(searcher->threads, LARGER(searcher->options.device_count, 1));
    return SMALLER(workers * GPU_LANES_PER_WORKER, MOST_GPU_LANES);
}

struct engine_sizes engine_sizes_for(const struct searcher *searcher, bool gpu) {
    const size_t usual = gpu ? GPU_CHUNK : CPU_CHUNK;
    const size_t span = span_near(searcher, usual);
    const size_t text = text_size_for(searcher, span);
    const size_t records = SMALLER(span, GPU_CHUNK) / (gpu ? GPU_BYTES_PER_RECORD : CPU_BYTES_PER_RECORD);
    const size_t affordable = LARGER((gpu ? GPU_TEXT_BUDGET : CPU_TEXT_BUDGET) / text, 1);
    const size_t wanted = lanes_wanted(searcher, gpu);
    return (struct engine_sizes){.text = text,
                                 .least_text = text_size_for(searcher, span_near(searcher, LEAST_CHUNK)),
                                 .capacity = searcher->options.capacity ? searcher->options.capacity
                                                                        : LARGER(records, LEAST_CAPACITY),
                                 .lanes = (unsigned)SMALLER(wanted, affordable)};
}

manygrep_status pool_create(const struct searcher *searcher, struct pool *pool,
                            const struct engine_sizes *sizes) {
    const size_t least = span_near(searcher, LEAST_CHUNK);
    const size_t most = searcher->options.chunk_size ? least : sizes->text - margin(searcher);
    *pool = (struct pool){.slots = block_allocate(sizes->lanes * sizeof *pool->slots),
                          .taken = calloc(sizes->lanes, 1),
                          .count = sizes->lanes,
                          .text_size = sizes->text,
                          .capacity = sizes->capacity,
                          .span = LARGER(most / FIRST_CHUNK_DIVISOR, least),
                          .least_span = least,
                          .most_span = most};
    if (!pool->slots || !pool->taken) {
        pool_free(pool);
        return FAIL_MEMORY();
    }
    for (unsigned i = 0; i < pool->count; i++)
        pool->slots[i].pool = pool;
    return MANYGREP_OK;
}

void pool_free(struct pool *pool) {
    for (unsigned i = 0; pool->slots && i < pool->count; i++)
        buffer_free(&pool->slots[i].prepared);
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

size_t span_for(const struct searcher *searcher, const struct pool *pool, const struct track *track) {
    /* An input that has the CPU's workers to itself is shared out among them all. */
    const bool is_alone = searcher->run->listed_count == 1 && pool == &searcher->cpu_pool && track->size > 0;
    const uint64_t share = LARGER(track->size / searcher->threads + 1, LARGER(SHORT_TEXT, pool->least_span));
    return is_alone ? SMALLER(pool->span, share) : pool->span;
}

/* The rest of a chunk that overflowed is searched only when its turn comes, with nothing beside it. So
 * chunks are kept small enough for their records. */
void pool_follow_density(const struct slot *slot) {
    struct pool *pool = slot->pool;
    const size_t covered = slot->answer.to - slot->chunk.from;
    size_t span = pool->span;
    if (slot->answer.to < slot->chunk.to)
        span = SMALLER(span, covered - covered / 4);
    else if (slot->records <= pool->capacity / 3)
        span = LARGER(span, 2 * covered);
    pool->span = LARGER(pool->least_span, SMALLER(span, pool->most_span));
}

void slot_take(struct searcher *searcher, struct slot *slot) {
    const unsigned index = (unsigned)(slot - slot->pool->slots);
    slot->pool->taken[index] = true;
    if (slot->pool == &searcher->gpus.pool)
        searcher->gpus.turn = index + 1;
    slot->stage = STAGE_BUSY;
    slot->next = NULL;
    slot->prepared_bytes = 0;
    slot->last = slot->overflowed = false;
    slot->failure.status = MANYGREP_OK;
}

void slot_release(struct slot *slot) {
    slot->pool->taken[slot - slot->pool->slots] = false;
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

/* A slot holds one chunk from its reading to its delivery: an engine's lane, and the step that is passing
 * through it. There is a fixed number of slots, and that bounds a search's memory: a slow consumer leaves
 * none free, and reading stops. The CPU's slots form one pool, and those of all GPUs another.
 *
 * A GPU's slot can be widened for one chunk. It then takes the memory of the free slots that follow it. */
#ifndef SCHEDULE_SLOTS_H
#define SCHEDULE_SLOTS_H

#include "input/bundle.h"
#include "search/searcher.h"
#include "search/step.h"

/* What a searcher was made for. It never changes. */
struct setup {
    const manygrep_list *list;
    struct searcher_options options; /* with the number of threads filled in */
    size_t look_ahead;
};

/* A step belongs to whoever works on it, so this says, under the lock, what it is waiting for. */
enum slot_state {
    SLOT_BUSY,     /* a job or a queue has it */
    SLOT_CUT,      /* for the chunks before it to be framed */
    SLOT_ANSWERED, /* for the chunks before it to be joined */
    SLOT_READY     /* for them to be delivered */
};

struct slot {
    struct pool *pool;
    int device;     /* of its first lane, or ON_HOST */
    unsigned width; /* slots that it has taken, itself among them */
    enum slot_state state;
    struct track *track;
    struct slot *next;                   /* of the same track */
    struct slot *next_queued;            /* in a slot_queue */
    size_t prepared_bytes, framed_bytes; /* that it counts for in the run */

    struct claim claim;
    struct part part; /* the step's only one, unless it is a pack */
    struct step step;

    /* For a pack. */
    struct part **next_part; /* the link after its last */
    struct bundle bundle;
};

struct pool {
    struct slot *slots;
    uint8_t *taken; /* for each slot */
    unsigned count;
    unsigned turn;   /* the slot after the one that was taken last */
    unsigned stride; /* from a slot to the next of the same device */
    unsigned widest;
    unsigned share; /* of each worker, which is the width of a pack that a GPU inflates */
    size_t text_size, capacity;
    size_t span;                  /* bytes that the next chunk owns; it follows the density of the results */
    size_t least_span, most_span; /* the second, like `text_size`, for a width of 1 */
};

/* How many lanes to ask an engine for, and how large. */
struct engine_sizes engine_sizes_for(const struct setup *setup, bool gpu);

/* Slot i may use lane `first_cpu_lane + i` of `cpu`, which may be NULL. */
manygrep_status pool_create(struct pool *pool, const struct setup *setup, const struct engine_sizes *sizes,
                            struct engine *cpu, unsigned first_cpu_lane);
void pool_free(struct pool *pool);

/* The first free slot from index `from` on, going round. May be NULL. */
struct slot *pool_find_free(const struct pool *pool, unsigned from);

/* The last free slot, or NULL. Taking it leaves the others side by side. */
struct slot *pool_find_last(const struct pool *pool);

/* The slot of a device that could be made widest. NULL unless that reaches `least`. */
struct slot *pool_find_widest(const struct pool *pool, int device, unsigned least);

/* How wide a slot could be made now; 0 if it is taken. */
unsigned slot_free_width(const struct slot *slot);

/* Adjusts the pool's span to the slot's first answer. */
void pool_follow_density(const struct slot *slot);

void slot_take(struct slot *slot, unsigned width);
void slot_release(struct slot *slot);

struct slot_queue {
    struct slot *first, *last;
    unsigned count;
};

void queue_push(struct slot_queue *queue, struct slot *slot);
struct slot *queue_pop(struct slot_queue *queue);

#endif

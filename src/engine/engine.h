/* The CPU and the GPU give the same answers behind this interface. An engine is made for one list, and has
 * lanes, each of which carries one request at a time. A caller takes a lane, submits a chunk to it, and waits
 * for the answer. With several lanes, it can read the next chunks meanwhile. */
#ifndef ENGINE_ENGINE_H
#define ENGINE_ENGINE_H

#include "engine/request.h"
#include "list/list.h"

struct engine_sizes {
    size_t text;       /* the largest chunk, with the bytes that it only looks at */
    size_t least_text; /* how far `text` may shrink where memory is short */
    size_t capacity;   /* matches, lines or tallies in one answer; one position's always fit */
    unsigned lanes;    /* may shrink too, down to 1 */
};

/* What one request in flight needs. One thread at a time uses a lane, not always the same one. */
struct lane {
    struct engine *engine;

    /* `sizes.text` bytes to read into. A chunk may lie elsewhere, but here is fastest. On a GPU it may also
     * be larger, and take the room of the lanes after this one, which must be idle meanwhile. */
    uint8_t *text;
};

struct engine {
    struct engine_sizes sizes; /* as granted */
    bool asynchronous;         /* the work goes on after `submit` returns; otherwise `submit` does it */
    int device;                /* whose memory a chunk may lie in, or ON_HOST */

    /* The lane with an index below `sizes.lanes`, made on first use. Calls for different indices may
     * overlap. */
    manygrep_status (*lane)(struct engine *engine, unsigned index, struct lane **lane);

    /* `outputs` is a set of enum output. Unless this fails, `wait` or `cancel` must follow, and the
     * chunk's bytes stay as they are until then. A GPU is quick only with pinned bytes, as the lane's are. */
    manygrep_status (*submit)(struct lane *lane, const struct chunk *chunk, unsigned outputs);
    manygrep_status (*wait)(struct lane *lane, struct answer *answer);
    void (*cancel)(struct lane *lane);

    /* Frees the lanes too. Until then their `text` stays usable, even after the engine has failed. */
    void (*release)(struct engine *engine);
};

#endif

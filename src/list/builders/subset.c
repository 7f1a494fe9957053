/* Each step of a build works on the entries that are in some place and have certain lengths. This file
 * lists them in rising order, on several threads. A first pass counts them in each stretch of the entries,
 * which tells each stretch where to write in the second. A subset that has every entry needs no array. */
#include "list/builders/build.h"

#include "base/threads.h"

#include <stdlib.h>

/* Picking is so cheap that only a long stretch repays a thread. */
#define GRAIN ((size_t)8 * BUILD_GRAIN)

struct picking {
    const struct build *build;
    struct subset from;
    unsigned places;
    uint32_t shortest, limit;
    size_t *starts;  /* for each stretch: its count at first, then its place in `items` */
    uint32_t *items; /* NULL while counting */
};

static void pick(void *context, size_t from, size_t to) {
    const struct picking *picking = context;
    const uint64_t *spans = picking->build->tables->entries.spans;
    size_t at = picking->starts[from / GRAIN];
    for (size_t i = from; i < to; i++) {
        uint32_t entry = subset_entry(&picking->from, i);
        if (!(picking->build->places[entry] & picking->places) ||
            span_length(spans[entry]) < picking->shortest || span_length(spans[entry]) >= picking->limit)
            continue;
        if (picking->items)
            picking->items[at] = entry;
        at++;
    }
    picking->starts[from / GRAIN] = at;
}

manygrep_status pick_entries(const struct build *build, const struct subset *from, unsigned places,
                             uint32_t shortest, uint32_t limit, struct subset *subset) {
    struct picking picking = {build, {NULL, build->list->count}, places, shortest, limit, NULL, NULL};
    if (from)
        picking.from = *from;
    *subset = (struct subset){0};
    size_t stretches = divide_up(picking.from.count, GRAIN);
    picking.starts = calloc(stretches + 1, sizeof *picking.starts);
    if (!picking.starts)
        return FAIL_MEMORY();
    parallel_for(build->threads, picking.from.count, GRAIN, pick, &picking);
    size_t count = 0;
    for (size_t i = 0; i < stretches; i++) {
        size_t here = picking.starts[i];
        picking.starts[i] = count;
        count += here;
    }
    bool listed = count > 0 && count < build->list->count;
    if (listed && (picking.items = block_allocate(count * sizeof *picking.items)))
        parallel_for(build->threads, picking.from.count, GRAIN, pick, &picking);
    free(picking.starts);
    if (listed && !picking.items)
        return FAIL_MEMORY();
    *subset = (struct subset){picking.items, count};
    return MANYGREP_OK;
}

void subset_free(struct subset *subset) {
    block_free(subset->items, subset->count * sizeof *subset->items);
    *subset = (struct subset){0};
}

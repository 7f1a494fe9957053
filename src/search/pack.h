/* Small files share a chunk. Each ends with a terminator, so no match crosses from one to the next. */
#ifndef SEARCH_PACK_H
#define SEARCH_PACK_H

#include "search/pipeline.h"

struct pack {
    struct slot *slot; /* the files follow each other in its text */
    unsigned count;
    uint32_t size;
    struct track *tracks[MOST_PACK_FILES];
    uint32_t ends[MOST_PACK_FILES];
};

/* Adds the `size` bytes, at least one, that were read to the end of the pack. */
void pack_add(struct pack *pack, struct track *track, size_t size, enum line_ends ends);

/* Without the lock: searches the files and delivers their pieces. `front` is the track in front. Returns
 * false if the search ended first. */
bool pack_search(struct worker *worker, struct pack *pack, const struct track *front);

#endif

/* A map leads from a text that was decoded or normalised back to the text that it was made from. Most bytes
 * pass unchanged, so it lists only the edits, and counts on from the nearest one.
 *
 *     before   d o n ' t   s t o p
 *     after    d o n t   s t o p        one edit: [3, 4) became [3, 3)                                    */
#ifndef RECORD_MAP_H
#define RECORD_MAP_H

#include "base/memory.h"

/* The bytes [from, to) of a text. */
struct stretch {
    uint32_t from, to;
};

/* Starts as all zeros. */
struct map {
    struct buffer edits;
    bool lacks_memory; /* an edit was lost */
};

/* Notes what a stretch has become. Edits come in order, and one replaces those that it covers. */
void map_note(struct map *map, struct stretch before, struct stretch after);

/* Where a stretch, which is not empty, has come from. An edit counts whole if any of its result does. */
struct stretch map_back(const struct map *map, struct stretch after);

#endif

/* To copy a list's tables to a GPU, one must know each array that they point to, and its size. With this
 * inventory, the code that copies them need know nothing of their layout. */
#ifndef LIST_REGIONS_H
#define LIST_REGIONS_H

#include "list/tables.h"

/* One array of the tables. */
struct region {
    void *pointer; /* the address of the pointer to it, inside the tables */
    size_t size;   /* bytes */
};

enum {
    MOST_REGIONS = 16 + (MOST_BANDS + MOST_ANCHORED_BANDS) * (MOST_RUNGS + 4)
};

/* Lists every array, so that a copy of the tables can be moved elsewhere. Returns how many there are. */
size_t tables_regions(struct tables *tables, struct region regions[MOST_REGIONS]);

#endif

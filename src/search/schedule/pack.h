/* The policy for small files. A chunk for each would cost more in locks and launches than in searching, so a
 * job of opening puts them one behind the other in its slot. Plain files are read straight there. Gzip files
 * wait in the slot's bundle, and are inflated together behind them. All this runs without the lock. */
#ifndef SCHEDULE_PACK_H
#define SCHEDULE_PACK_H

#include "search/schedule/run.h"

manygrep_status pack_begin(struct slot *slot, struct run *run);

/* Whether another file may be opened, with pack_end as the memory for its head. */
bool pack_has_room(const struct slot *slot);
uint8_t *pack_end(const struct slot *slot);

/* Returns whether it has taken the track's file, and closed it. */
bool pack_add(struct slot *slot, struct run *run, struct track *track);

/* Inflates the bundle, which holds some of the `count` tracks from this one on. Those that it cannot prove
 * are marked to go alone. */
void pack_inflate(struct slot *slot, struct run *run, struct track *track, unsigned count);

#endif

/* Which lines hold a match, from two bitmaps, by one addition. */
#ifndef ENGINE_LINES_H
#define ENGINE_LINES_H

#include "base/portable.h"

/* The terminators, among 32 positions, that end a line with a hit. A hit starts a carry, which runs through
 * the other positions up to the next terminator. `*open` is the carry in and out: the line that is not yet
 * ended has a hit. */
PORTABLE uint32_t matched_terminators(uint32_t terminators, uint32_t hits, bool *open) {
    uint32_t others = ~terminators;
    uint64_t sum = (uint64_t)others + (hits & others) + *open;
    *open = sum >> 32;
    return ((uint32_t)sum | hits) & terminators;
}

#endif

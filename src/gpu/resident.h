/* Searching text that is already on the calling thread's current device, on the caller's stream. Every
 * build has these functions. The text may have any size and alignment, and a match may hold any byte. */
#ifndef GPU_RESIDENT_H
#define GPU_RESIDENT_H

#include "list/list.h"

struct CUstream_st;

/* Gives a device (-1: the current one) the list's tables, unless it has them. Allocates and synchronises. */
manygrep_status resident_prepare(const manygrep_list *list, int device);

/* The next two only enqueue work, so they can be captured in a graph. They fail with
 * MANYGREP_ERROR_ARGUMENT where the device is not prepared. All pointers are to memory that it can reach. */

/* Sets `*count` to the number of occurrences, and stores up to `capacity` of them, in no order. */
manygrep_status resident_find(const manygrep_list *list, const void *text, uint64_t size,
                              manygrep_match *matches, uint64_t capacity, uint64_t *count,
                              struct CUstream_st *stream);

/* Adds each entry's occurrences to `tallies`. */
manygrep_status resident_tally(const manygrep_list *list, const void *text, uint64_t size, uint64_t *tallies,
                               struct CUstream_st *stream);

/* Like resident_find, but prepares the device, sorts what is stored, and waits. `count` is on the host.
 * Under `leftmost_longest` the matches are thinned out if they all fit; if not, `*count` is a capacity that
 * is enough. */
manygrep_status resident_find_sorted(const manygrep_list *list, const void *text, uint64_t size,
                                     bool leftmost_longest, manygrep_match *matches, uint64_t capacity,
                                     uint64_t *count, struct CUstream_st *stream);

#endif

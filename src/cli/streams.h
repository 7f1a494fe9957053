/* The standard streams as the command finds them, and as it leaves them. */
#ifndef CLI_STREAMS_H
#define CLI_STREAMS_H

#include "base/portable.h"

/* Fills each standard descriptor that is closed with one that fails in the same way, so that no file or
 * driver is opened under its number and then taken for the stream. */
void reserve_standard_descriptors(void);

bool descriptor_is_readable(int descriptor);

/* Where standard output goes. */
struct destination {
    bool eager;             /* output is written as soon as it is known */
    bool discards;          /* it is /dev/null */
    uint64_t device, inode; /* of a regular file, else 0 */
};

struct destination examine_destination(bool line_buffered);

/* Moves to a position, or to the end if that comes first. False for a pipe or terminal. */
bool seek_standard_input(uint64_t position);

/* Reads to the end, so that the writer of a pipe does not die of SIGPIPE. */
void drain_standard_input(void);

#endif

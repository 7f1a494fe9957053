/* The inflater on the GPU. Every build has this function. */
#ifndef GPU_INFLATER_H
#define GPU_INFLATER_H

#include "codec/gzip/inflater.h"

/* Makes an inflater whose batches go round these devices, and are sized from the memory that is free there.
 * `limit` is as for inflater_sizes_within. The result is NULL if that memory is too little, and otherwise is
 * for `free`, after its batches. */
manygrep_status gpu_inflater_create(const int *devices, unsigned count, size_t limit,
                                    struct inflater **inflater);

#endif

/* Allocating device memory and pinning host memory are slow for each call, and an engine has many lanes.
 * So an arena holds the memory of one purpose for all of them: one pinned allocation on the host and one
 * on the device, each cut into a slice for every lane. The device is current in every call. */
#ifndef GPU_ARENA_H
#define GPU_ARENA_H

#include "gpu/cuda.h"

/* Starts as all zeros. */
struct arena {
    uint8_t *host;
    uint8_t *mapped; /* where kernels reach `host` */
    uint8_t *device; /* zeroed at first; NULL while the arena is not made */
    size_t host_slice, device_slice;
    unsigned lanes;
};

/* One lane's part. */
struct slice {
    void *host, *mapped, *device;
};

/* The size of a block that is to be pinned. It is mapped by itself, so no other allocation is on its pages.
 * A large one is whole huge pages, which are pinned several times faster. */
static inline size_t pinnable_size(size_t size) {
    return round_up(size, size < 2 * MIB ? 256 * KIB : 2 * MIB);
}

/* Pins such a block for all devices, until cudaHostUnregister. It keeps its contents. */
manygrep_status host_pin(void *block, size_t size, unsigned threads);

/* The sizes are for each lane. A failure leaves the arena all zeros. */
manygrep_status arena_make(struct arena *arena, unsigned lanes, size_t host_size, size_t device_size);

struct slice arena_slice(const struct arena *arena, unsigned lane);

void arena_free(struct arena *arena);

#endif

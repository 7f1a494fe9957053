/* Memory of one purpose for all lanes of an engine: pinned on the host, and on the device. Allocating and
 * pinning are slow for each call, so the lanes share one of each. The device is current in every call. */
#ifndef GPU_ARENA_H
#define GPU_ARENA_H

#include "gpu/cuda.h"

/* Starts as all zeros. */
struct arena {
    uint8_t *host;
    uint8_t *mapped; /* where kernels reach `host` */
    uint8_t *device; /* zeroed at first; NULL while the arena is not made */
    size_t host_share, device_share;
    unsigned lanes;
};

/* One lane's part. */
struct share {
    void *host, *mapped, *device;
};

/* The sizes are for each lane. A failure leaves the arena all zeros. */
manygrep_status arena_make(struct arena *arena, unsigned lanes, size_t host_size, size_t device_size);

struct share arena_share(const struct arena *arena, unsigned lane);

void arena_free(struct arena *arena);

#endif

/* Every file of the GPU engine has to turn CUDA's errors into a status, and to work on a device without
 * disturbing the caller's. This header declares both, for src/gpu alone. */
#ifndef GPU_CUDA_H
#define GPU_CUDA_H

#include "base/status.h"
#include "kernels.h"

enum {
    DEVICE_ALIGNMENT = 256 /* of the parts that one allocation is cut into, as cudaMalloc would align each */
};

/* MANYGREP_ERROR_GPU, with a message that says what failed, unless `error` is cudaSuccess. */
manygrep_status cuda_status(cudaError_t error, const char *doing);

#define TRY_CUDA(call, doing) TRY(cuda_status((call), (doing)))

/* Goes before a caller's first CUDA call. It fails in a child that was forked after one, where a lock of
 * CUDA's may be held for ever. The two functions below, and those of devices.h, call it themselves. */
manygrep_status cuda_begin(void);

/* What the calling thread had as current before it entered a device. */
struct device_scope {
    void *context;
    int device;
};

/* Unless it fails, device_leave must follow. */
manygrep_status device_enter(int device, struct device_scope *scope);
void device_leave(const struct device_scope *scope);

/* Checks a device, or for -1 finds the first usable one. It is in devices.c, with the other checks. */
manygrep_status device_choose(int wanted, int *device);

#endif

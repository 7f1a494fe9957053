/* Which GPUs there are, and whether they can be used. Every build has these functions. */
#ifndef GPU_DEVICES_H
#define GPU_DEVICES_H

#include "base/portable.h"
#include "base/status.h"

struct device_description {
    char name[256];
    uint64_t memory;  /* bytes */
    int major, minor; /* compute capability */
};

/* Finds at least one, or fails with MANYGREP_ERROR_NO_GPU and a message that says why and what to do. */
manygrep_status device_count(int *count);

manygrep_status device_describe(int device, struct device_description *description);

/* MANYGREP_ERROR_NO_GPU, with the cause, if the device does not exist or is too old. */
manygrep_status device_check(int device);

/* Whether the machine has a card for this process, whether or not this build can use it. */
bool device_is_present(void);

/* Starts CUDA on a device (-1: the first usable one), so that a later start is quick. Any thread may
 * call it, to overlap with other work; a failure shows again at that later start. */
void device_warm_up(int device);

#endif

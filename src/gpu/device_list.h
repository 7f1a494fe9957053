/* A device's copy of a list's tables, for src/gpu alone. */
#ifndef GPU_DEVICE_LIST_H
#define GPU_DEVICE_LIST_H

#include "gpu/cuda.h"
#include "list/list.h"

struct device_list {
    struct attachment attachment;
    int device;
    struct device_limits limits;
    struct tables tables; /* with pointers into `memory` */
    void *memory;
};

/* The copy that a device has of a list, or NULL. */
const struct device_list *device_list_find(const manygrep_list *list, int device);

/* The same, made if there is none. It lives as long as the list. */
manygrep_status device_list_get(const manygrep_list *list, int device, const struct device_list **copy);

#endif

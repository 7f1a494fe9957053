/* Kernels cannot read a list's tables in host memory, so each device gets a copy on first use. All arrays
 * go into one allocation, and a copy of struct tables is made to point into it. The copy is attached to
 * the list, so every later search finds it, and it is freed with the list. */
#include "gpu/device_list.h"

#include "base/trace.h"
#include "list/regions.h"

#include <stdlib.h>

static void release(struct attachment *attachment) {
    struct device_list *copy = (struct device_list *)attachment;
    struct device_scope scope;
    if (copy->memory && cuda_begin() == MANYGREP_OK) {
        bool entered = device_enter(copy->device, &scope) == MANYGREP_OK;
        if (cudaFree(copy->memory) != cudaSuccess)
            cudaGetLastError();
        if (entered)
            device_leave(&scope);
    }
    free(copy);
}

static manygrep_status read_limits(int device, struct device_limits *limits) {
    int multiprocessors, threads, shared_size;
    const char *doing = "describing itself";
    TRY_CUDA(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device), doing);
    TRY_CUDA(cudaDeviceGetAttribute(&threads, cudaDevAttrMaxThreadsPerBlock, device), doing);
    TRY_CUDA(cudaDeviceGetAttribute(&shared_size, cudaDevAttrMaxSharedMemoryPerBlockOptin, device), doing);
    *limits = (struct device_limits){
        (uint32_t)multiprocessors, (uint32_t)SMALLER(threads, MOST_THREADS_IN_BLOCK), (uint32_t)shared_size};
    return MANYGREP_OK;
}

static manygrep_status upload(struct device_list *copy) {
    TRY(read_limits(copy->device, &copy->limits));
    struct region regions[MOST_REGIONS];
    size_t count = tables_regions(&copy->tables, regions);
    size_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += round_up(regions[i].size, DEVICE_ALIGNMENT);
    TRY_CUDA(cudaMalloc(&copy->memory, size), "the list");
    uint8_t *on_device = copy->memory;
    for (size_t i = 0; i < count; i++) {
        const void *on_host;
        memcpy(&on_host, regions[i].pointer, sizeof on_host);
        memcpy(regions[i].pointer, &on_device, sizeof on_device);
        TRY_CUDA(cudaMemcpy(on_device, on_host, regions[i].size, cudaMemcpyHostToDevice), "copying the list");
        on_device += round_up(regions[i].size, DEVICE_ALIGNMENT);
    }
    TRY_CUDA(prepare_matching(&copy->limits, &copy->tables), "loading the kernels");
    /* cudaMemcpy may return before pageable memory has arrived, and other streams do not wait for it. */
    return cuda_status(cudaStreamSynchronize(NULL), "copying the list");
}

static const struct device_list *find_locked(const manygrep_list *list, int device) {
    for (const struct attachment *attachment = list->attachments; attachment; attachment = attachment->next)
        if (attachment->release == release && ((const struct device_list *)attachment)->device == device)
            return (const struct device_list *)attachment;
    return NULL;
}

static manygrep_status attach_locked(manygrep_list *list, int device, const struct device_list **attached) {
    struct device_list *copy = calloc(1, sizeof *copy);
    if (!copy)
        return FAIL_MEMORY();
    copy->attachment = (struct attachment){list->attachments, release};
    copy->device = device;
    copy->tables = list->tables;
    struct device_scope scope;
    manygrep_status status = device_enter(device, &scope);
    if (status == MANYGREP_OK) {
        trace_begin("upload");
        status = upload(copy);
        trace_end();
        device_leave(&scope);
    }
    if (status != MANYGREP_OK) {
        struct failure failure = {0};
        failure_keep(&failure, status);
        release(&copy->attachment);
        return failure_raise(&failure);
    }
    list->attachments = &copy->attachment;
    *attached = copy;
    return MANYGREP_OK;
}

const struct device_list *device_list_find(const manygrep_list *list, int device) {
    manygrep_list *guarded = (manygrep_list *)list;
    pthread_mutex_lock(&guarded->lock);
    const struct device_list *copy = find_locked(list, device);
    pthread_mutex_unlock(&guarded->lock);
    return copy;
}

manygrep_status device_list_get(const manygrep_list *list, int device, const struct device_list **copy) {
    manygrep_list *guarded = (manygrep_list *)list;
    pthread_mutex_lock(&guarded->lock);
    *copy = find_locked(list, device);
    manygrep_status status = *copy ? MANYGREP_OK : attach_locked(guarded, device, copy);
    pthread_mutex_unlock(&guarded->lock);
    return status;
}

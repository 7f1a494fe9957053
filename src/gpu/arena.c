/* Making an arena is mostly pinning its host memory. Pinning huge pages that are already there is several
 * times quicker than cudaHostAlloc, so this file maps the memory itself, touches its pages on several
 * threads, and only then registers it with CUDA. */
#include "gpu/arena.h"

#include "base/threads.h"

#define PAGE (4 * KIB)
#define HUGE_PAGE (2 * MIB)

enum {
    ALIGNMENT = 256
};

/* Large enough to be mapped by itself, so that no other allocation shares a page that is pinned. */
static size_t host_block_size(const struct arena *arena) {
    return round_up(arena->lanes * arena->host_slice, 256 * KIB);
}

static void touch(void *context, size_t from, size_t to) {
    for (; from < to; from += PAGE)
        ((volatile uint8_t *)context)[from] = 0;
}

static manygrep_status fill(struct arena *arena) {
    const char *doing = "its buffers";
    size_t device_size = arena->lanes * arena->device_slice;
    TRY_CUDA(cudaMalloc((void **)&arena->device, device_size), doing);
    TRY_CUDA(cudaMemsetAsync(arena->device, 0, device_size, NULL), doing);
    uint8_t *host = block_allocate(host_block_size(arena));
    if (!host)
        return FAIL_MEMORY();
    parallel_for(divide_up(arena->lanes, 2), host_block_size(arena), 2 * HUGE_PAGE, touch, host);
    cudaError_t error =
        cudaHostRegister(host, host_block_size(arena), cudaHostRegisterPortable | cudaHostRegisterMapped);
    if (error != cudaSuccess) {
        block_free(host, host_block_size(arena));
        return cuda_status(error, "pinning its buffers");
    }
    arena->host = host;
    TRY_CUDA(cudaHostGetDevicePointer((void **)&arena->mapped, host, 0), doing);
    return cuda_status(cudaStreamSynchronize(NULL), doing);
}

manygrep_status arena_make(struct arena *arena, unsigned lanes, size_t host_size, size_t device_size) {
    *arena = (struct arena){.host_slice = round_up(LARGER(host_size, 1), PAGE),
                            .device_slice = round_up(LARGER(device_size, 1), ALIGNMENT),
                            .lanes = lanes};
    manygrep_status status = fill(arena);
    if (status != MANYGREP_OK)
        arena_free(arena);
    return status;
}

struct slice arena_slice(const struct arena *arena, unsigned lane) {
    return (struct slice){arena->host + lane * arena->host_slice, arena->mapped + lane * arena->host_slice,
                          arena->device + lane * arena->device_slice};
}

void arena_free(struct arena *arena) {
    if (arena->device)
        cudaFree(arena->device);
    if (arena->host) {
        cudaHostUnregister(arena->host);
        block_free(arena->host, host_block_size(arena));
    }
    cudaGetLastError();
    *arena = (struct arena){0};
}

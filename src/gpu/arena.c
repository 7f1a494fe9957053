/* Making an arena is mostly pinning its host memory. Pinning huge pages that are already there is several
 * times quicker than cudaHostAlloc, so this file maps the memory itself, touches its pages on several
 * threads, and only then registers it with CUDA. */
#include "gpu/arena.h"

#include "base/memory.h"
#include "base/threads.h"

#define PAGE (4 * KIB)
#define HUGE_PAGE (2 * MIB)

static size_t host_block_size(const struct arena *arena) {
    return pinnable_size(arena->lanes * arena->host_slice);
}

/* Writes, and changes nothing. */
static void touch(void *context, size_t from, size_t to) {
    for (; from < to; from += PAGE)
        __atomic_fetch_or((volatile uint8_t *)context + from, 0, __ATOMIC_RELAXED);
}

manygrep_status host_pin(void *block, size_t size, unsigned threads) {
    parallel_for(threads, size, 2 * HUGE_PAGE, touch, block);
    return cuda_status(cudaHostRegister(block, size, cudaHostRegisterPortable | cudaHostRegisterMapped),
                       "pinning its buffers");
}

static manygrep_status fill(struct arena *arena) {
    const char *doing = "its buffers";
    size_t device_size = arena->lanes * arena->device_slice;
    TRY_CUDA(cudaMalloc((void **)&arena->device, device_size), doing);
    TRY_CUDA(cudaMemsetAsync(arena->device, 0, device_size, NULL), doing);
    uint8_t *host = block_allocate(host_block_size(arena));
    if (!host)
        return FAIL_MEMORY();
    const manygrep_status status = host_pin(host, host_block_size(arena), divide_up(arena->lanes, 2));
    if (status != MANYGREP_OK) {
        block_free(host, host_block_size(arena));
        return status;
    }
    arena->host = host;
    TRY_CUDA(cudaHostGetDevicePointer((void **)&arena->mapped, host, 0), doing);
    return cuda_status(cudaStreamSynchronize(NULL), doing);
}

manygrep_status arena_make(struct arena *arena, unsigned lanes, size_t host_size, size_t device_size) {
    *arena = (struct arena){.host_slice = round_up(LARGER(host_size, 1), PAGE),
                            .device_slice = round_up(LARGER(device_size, 1), DEVICE_ALIGNMENT),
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

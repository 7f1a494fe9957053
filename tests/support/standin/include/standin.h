// What the stand-ins for the intrinsics and for CUB ask of the stand-in runtime.
#ifndef STANDIN_STANDIN_H
#define STANDIN_STANDIN_H

#include "cuda_runtime_api.h"

#include <cstdint>
#include <functional>

namespace standin {

constexpr unsigned WARP_SIZE = 32;

// Fills memory that CUDA leaves undefined, so that code which counts on zeros goes wrong.
constexpr int POISON = 0xa5;

struct Index {
    unsigned x;
};

struct Grid {
    size_t blocks, threads, shared_size;
};

enum class Collective {
    sync,
    ballot,
    any,
    match,
    shuffle,
    shuffle_up,
    shuffle_down
};

// What the lanes of a warp brought to a collective.
struct Exchange {
    uint64_t values[WARP_SIZE];
    uint32_t nonzero; // a bit for each lane
};

using Work = std::function<void()>;

// For what CUDA leaves undefined. It aborts, because an error code could be hidden by a fallback to the CPU.
[[noreturn]] void misuse(const char *format, ...) __attribute__((format(printf, 1, 2)));

// A seeded sequence for each host thread.
uint32_t random_below(size_t limit);

// From a kernel. The exchange stays valid until the caller's next collective.
const Exchange &meet_warp(Collective kind, unsigned mask, uint64_t value);
unsigned meet_block(bool predicate); // for how many threads it was true
void *shared_memory();

// A failure is left for cudaGetLastError.
void enqueue_kernel(const void *kernel, Grid grid, cudaStream_t stream, Work thread);

// Aborts unless the range is allocated on the current device, or is registered host memory.
void expect_reachable(const char *what, const void *pointer, size_t size);

// CUB's protocol: without storage, only says how much is needed. Otherwise queues the work.
cudaError_t enqueue_with_storage(const char *name, void *storage, size_t &storage_size, size_t needed,
                                 cudaStream_t stream, Work work);

} // namespace standin

extern __thread standin::Index threadIdx, blockIdx, blockDim, gridDim;

#endif

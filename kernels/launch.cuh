// The tests compile the kernels for the host, where CUDA's syntax for a launch and for dynamic shared
// memory does not exist. So the kernels write both as macros, which the tests define in their own way.
#ifndef KERNELS_LAUNCH_CUH
#define KERNELS_LAUNCH_CUH

#include <cuda_runtime.h>

#ifdef __CUDACC__
#define LAUNCH(kernel, blocks, threads, shared_size, stream, ...)                                            \
    (kernel)<<<(blocks), (threads), (shared_size), (stream)>>>(__VA_ARGS__)
#define DYNAMIC_SHARED(name) extern __shared__ uint4 name[]
#endif

#endif

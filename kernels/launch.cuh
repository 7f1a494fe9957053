// The two pieces of CUDA syntax that are not C++, as macros, so that the tests can compile the
// kernels for the host with definitions of their own.
#ifndef KERNELS_LAUNCH_CUH
#define KERNELS_LAUNCH_CUH

#include <cuda_runtime.h>

#ifdef __CUDACC__
#define LAUNCH(kernel, blocks, threads, shared_size, stream, ...)                                            \
    (kernel)<<<(blocks), (threads), (shared_size), (stream)>>>(__VA_ARGS__)
#define DYNAMIC_SHARED(name) extern __shared__ uint4 name[]
#endif

#endif

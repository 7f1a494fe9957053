// What nvcc includes by itself, so that clang-tidy can read a program with <<< >>> and no toolkit.
#include "cuda_runtime.h"

#undef __global__
#define __global__ __attribute__((global))

extern "C" cudaError_t cudaConfigureCall(size_t blocks, size_t threads, size_t shared_size,
                                         cudaStream_t stream);
extern "C" cudaError_t cudaStreamCreate(cudaStream_t *stream);
template <class Item> cudaError_t cudaMalloc(Item **pointer, size_t size);

// The calls of CUDA's driver that the Python package makes, on top of the stand-in runtime.
#include "../runtime.h"

namespace {

// A context is the address of its device's item.
char contexts[64];
thread_local std::vector<int> pushed;

} // namespace

extern "C" {

int cuGetErrorString(int error, const char **text) {
    *text = cudaGetErrorString(static_cast<cudaError_t>(error));
    return cudaSuccess;
}

int cuPointerGetAttribute(int *ordinal, int attribute, const void *pointer) {
    constexpr int DEVICE_ORDINAL = 9;
    cudaPointerAttributes found;
    PASS_ERROR(cudaPointerGetAttributes(&found, pointer));
    *ordinal = found.device;
    return attribute == DEVICE_ORDINAL && found.device >= 0 ? cudaSuccess : cudaErrorInvalidValue;
}

int cuDeviceGet(int *device, int ordinal) {
    *device = ordinal;
    return cudaSuccess;
}

int cuDevicePrimaryCtxRetain(char **context, int device) {
    *context = &contexts[device];
    return cudaSuccess;
}

int cuCtxPushCurrent_v2(const char *context) {
    pushed.push_back(standin::current_device());
    return cudaSetDevice(static_cast<int>(context - contexts));
}

int cuCtxPopCurrent_v2(char **context) {
    *context = &contexts[standin::current_device()];
    const int device = pushed.back();
    pushed.pop_back();
    return cudaSetDevice(device);
}

int cuCtxSynchronize() {
    standin::finish_device(standin::current_device());
    return cudaSuccess;
}

int cuMemAlloc_v2(void **pointer, size_t size) {
    return size > 0 ? cudaMalloc(pointer, size) : cudaErrorInvalidValue;
}

int cuMemFree_v2(void *pointer) {
    return cudaFree(pointer);
}

int cuMemsetD8Async(void *pointer, unsigned char value, size_t size, cudaStream_t stream) {
    return cudaMemsetAsync(pointer, value, size, stream);
}

int cuMemcpyDtoHAsync_v2(void *to, const void *from, size_t size, cudaStream_t stream) {
    return cudaMemcpyAsync(to, from, size, cudaMemcpyDeviceToHost, stream);
}

int cuStreamSynchronize(cudaStream_t stream) {
    return cudaStreamSynchronize(stream);
}
}

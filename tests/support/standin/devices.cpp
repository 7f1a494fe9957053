// The stand-in's devices, and the launches that they accept. They are small, so that a grid is quick.
#include "runtime.h"

#include <cstdio>
#include <map>
#include <mutex>

using namespace standin;

namespace {

constexpr int MULTIPROCESSORS = 2;
constexpr int USUAL_SHARED = 48 << 10;
constexpr int L2_SIZE = 4 << 20;
constexpr int OLDEST_CAPABILITY = 75;

thread_local int current;

struct SharedLimits {
    std::mutex lock;
    std::map<std::pair<int, const void *>, size_t> by_device_and_kernel;
};

cudaError_t check_device(int device) {
    bool exists = device >= 0 && static_cast<size_t>(device) < settings().capabilities.size();
    return set_last_error(exists ? cudaSuccess : cudaErrorInvalidDevice);
}

cudaError_t check_kernel_image() {
    bool served = settings().capabilities[current] >= OLDEST_CAPABILITY;
    return set_last_error(served ? cudaSuccess : cudaErrorNoKernelImageForDevice);
}

cudaError_t check_grid(const void *kernel, const Grid &grid) {
    if (grid.blocks == 0 || grid.blocks > INT32_MAX || grid.threads == 0 ||
        grid.threads > static_cast<size_t>(settings().block_threads))
        return set_last_error(cudaErrorInvalidConfiguration);
    auto &limits = lasting<SharedLimits>();
    std::lock_guard hold(limits.lock);
    size_t allowed = limits.by_device_and_kernel.try_emplace({current, kernel}, USUAL_SHARED).first->second;
    return set_last_error(grid.shared_size <= allowed ? cudaSuccess : cudaErrorInvalidValue);
}

int attribute_value(cudaDeviceAttr attribute, int device) {
    switch (attribute) {
    case cudaDevAttrMaxThreadsPerBlock:
    case cudaDevAttrMaxThreadsPerMultiProcessor:
        return settings().block_threads;
    case cudaDevAttrMultiProcessorCount:
        return MULTIPROCESSORS;
    case cudaDevAttrL2CacheSize:
        return L2_SIZE;
    case cudaDevAttrComputeCapabilityMajor:
        return settings().capabilities[device] / 10;
    case cudaDevAttrComputeCapabilityMinor:
        return settings().capabilities[device] % 10;
    case cudaDevAttrMaxSharedMemoryPerBlock:
        return USUAL_SHARED;
    case cudaDevAttrMaxSharedMemoryPerMultiprocessor:
    case cudaDevAttrMaxSharedMemoryPerBlockOptin:
        return settings().shared_size;
    }
    misuse("no device attribute %d", static_cast<int>(attribute));
}

} // namespace

int standin::current_device() {
    return current;
}

void standin::run_on_device(int device, const Work &work) {
    int before = current;
    current = device;
    work();
    current = before;
}

void standin::enqueue_kernel(const void *kernel, Grid grid, cudaStream_t stream, Work thread) {
    if (!enter("cudaLaunchKernel") && !check_kernel_image() && !check_grid(kernel, grid))
        enqueue(stream, [grid, thread = std::move(thread)] { run_grid(grid, thread); });
}

cudaError_t cudaFuncSetAttribute(const void *kernel, cudaFuncAttribute, int value) {
    PASS_ERROR(enter(__func__));
    PASS_ERROR(check_kernel_image());
    if (value < 0 || value > standin::settings().shared_size)
        return set_last_error(cudaErrorInvalidValue);
    auto &limits = lasting<SharedLimits>();
    std::lock_guard hold(limits.lock);
    limits.by_device_and_kernel[{current, kernel}] = value;
    return cudaSuccess;
}

cudaError_t cudaDriverGetVersion(int *version) {
    *version = settings().driver;
    return cudaSuccess;
}

cudaError_t cudaRuntimeGetVersion(int *version) {
    *version = CUDART_VERSION;
    return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int *count) {
    PASS_ERROR(enter(__func__, cudaErrorInitializationError));
    *count = static_cast<int>(settings().capabilities.size());
    return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp *properties, int device) {
    PASS_ERROR(enter(__func__));
    PASS_ERROR(check_device(device));
    std::snprintf(properties->name, sizeof properties->name, "Stand-in GPU");
    properties->totalGlobalMem = settings().memory;
    properties->major = attribute_value(cudaDevAttrComputeCapabilityMajor, device);
    properties->minor = attribute_value(cudaDevAttrComputeCapabilityMinor, device);
    return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int *value, cudaDeviceAttr attribute, int device) {
    PASS_ERROR(enter(__func__));
    PASS_ERROR(check_device(device));
    *value = attribute_value(attribute, device);
    return cudaSuccess;
}

cudaError_t cudaGetDevice(int *device) {
    PASS_ERROR(enter(__func__));
    *device = current;
    return cudaSuccess;
}

cudaError_t cudaSetDevice(int device) {
    PASS_ERROR(enter(__func__, cudaErrorDevicesUnavailable));
    PASS_ERROR(check_device(device));
    if (settings().busy)
        return set_last_error(cudaErrorDevicesUnavailable);
    current = device;
    return cudaSuccess;
}

/* The part of the CUDA runtime's C interface that manygrep calls, served by the host. The variables
 * that shape its devices and make it fail are described in docs/internals/testing.md. */
#ifndef STANDIN_CUDA_RUNTIME_API_H
#define STANDIN_CUDA_RUNTIME_API_H

#include <stddef.h>

#define CUDART_VERSION 13000

#ifdef __cplusplus
extern "C" {
#endif

#define STANDIN_ERRORS(ERROR)                                                                                \
    ERROR(cudaSuccess, 0, "no error")                                                                        \
    ERROR(cudaErrorInvalidValue, 1, "invalid argument")                                                      \
    ERROR(cudaErrorMemoryAllocation, 2, "out of memory")                                                     \
    ERROR(cudaErrorInitializationError, 3, "initialization error")                                           \
    ERROR(cudaErrorInvalidConfiguration, 9, "invalid configuration argument")                                \
    ERROR(cudaErrorStubLibrary, 34, "the driver is a stub")                                                  \
    ERROR(cudaErrorInsufficientDriver, 35, "the driver is missing or insufficient")                          \
    ERROR(cudaErrorDevicesUnavailable, 46, "the device is unavailable")                                      \
    ERROR(cudaErrorNoDevice, 100, "no device")                                                               \
    ERROR(cudaErrorInvalidDevice, 101, "invalid device ordinal")                                             \
    ERROR(cudaErrorNoKernelImageForDevice, 209, "no kernel image for the device")                            \
    ERROR(cudaErrorInvalidResourceHandle, 400, "invalid resource handle")                                    \
    ERROR(cudaErrorNotReady, 600, "not ready")                                                               \
    ERROR(cudaErrorHostMemoryAlreadyRegistered, 712, "the range is already registered")                      \
    ERROR(cudaErrorHostMemoryNotRegistered, 713, "the range is not registered")                              \
    ERROR(cudaErrorLaunchFailure, 719, "unspecified launch failure")                                         \
    ERROR(cudaErrorSystemDriverMismatch, 803, "the driver's parts do not match")                             \
    ERROR(cudaErrorUnknown, 999, "unknown error")

#define STANDIN_ENUMERATOR(name, number, text) name = (number),
typedef enum cudaError {
    STANDIN_ERRORS(STANDIN_ENUMERATOR)
} cudaError_t;
#undef STANDIN_ENUMERATOR

typedef struct CUstream_st *cudaStream_t;
typedef struct CUevent_st *cudaEvent_t;

enum {
    cudaStreamDefault = 0,
    cudaStreamNonBlocking = 1
};

enum {
    cudaEventDefault = 0,
    cudaEventBlockingSync = 1,
    cudaEventDisableTiming = 2
};

enum {
    cudaHostRegisterDefault = 0,
    cudaHostRegisterPortable = 1,
    cudaHostRegisterMapped = 2
};

enum cudaMemcpyKind {
    cudaMemcpyHostToDevice = 1,
    cudaMemcpyDeviceToHost = 2,
    cudaMemcpyDeviceToDevice = 3,
    cudaMemcpyDefault = 4
};

enum cudaMemoryType {
    cudaMemoryTypeUnregistered = 0,
    cudaMemoryTypeHost = 1,
    cudaMemoryTypeDevice = 2,
    cudaMemoryTypeManaged = 3
};

enum cudaDeviceAttr {
    cudaDevAttrMaxThreadsPerBlock = 1,
    cudaDevAttrMaxSharedMemoryPerBlock = 8,
    cudaDevAttrMultiProcessorCount = 16,
    cudaDevAttrL2CacheSize = 38,
    cudaDevAttrMaxThreadsPerMultiProcessor = 39,
    cudaDevAttrComputeCapabilityMajor = 75,
    cudaDevAttrComputeCapabilityMinor = 76,
    cudaDevAttrMaxSharedMemoryPerMultiprocessor = 81,
    cudaDevAttrMaxSharedMemoryPerBlockOptin = 97
};

enum cudaFuncAttribute {
    cudaFuncAttributeMaxDynamicSharedMemorySize = 8
};

struct cudaDeviceProp {
    char name[256];
    size_t totalGlobalMem;
    int major, minor;
};

struct cudaPointerAttributes {
    enum cudaMemoryType type;
    int device;
    void *devicePointer;
    void *hostPointer;
};

cudaError_t cudaGetLastError(void);
const char *cudaGetErrorString(cudaError_t error);
const char *cudaGetErrorName(cudaError_t error);

cudaError_t cudaDriverGetVersion(int *version);
cudaError_t cudaRuntimeGetVersion(int *version);
cudaError_t cudaGetDeviceCount(int *count);
cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *properties, int device);
cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attribute, int device);
cudaError_t cudaGetDevice(int *device);
cudaError_t cudaSetDevice(int device);
cudaError_t cudaFuncSetAttribute(const void *kernel, enum cudaFuncAttribute attribute, int value);

cudaError_t cudaMalloc(void **pointer, size_t size);
cudaError_t cudaFree(void *pointer);
cudaError_t cudaMemGetInfo(size_t *available, size_t *total);
cudaError_t cudaHostRegister(void *pointer, size_t size, unsigned flags);
cudaError_t cudaHostUnregister(void *pointer);
cudaError_t cudaHostGetDevicePointer(void **on_device, void *on_host, unsigned flags);
cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *attributes, const void *pointer);
cudaError_t cudaMemcpy(void *to, const void *from, size_t size, enum cudaMemcpyKind kind);
cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t size, enum cudaMemcpyKind kind,
                            cudaStream_t stream);
cudaError_t cudaMemsetAsync(void *pointer, int value, size_t size, cudaStream_t stream);

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *handle, unsigned flags);
cudaError_t cudaStreamDestroy(cudaStream_t handle);
cudaError_t cudaStreamSynchronize(cudaStream_t handle);
cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags);
cudaError_t cudaEventDestroy(cudaEvent_t event);
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t handle);
cudaError_t cudaStreamWaitEvent(cudaStream_t handle, cudaEvent_t event, unsigned flags);
cudaError_t cudaEventSynchronize(cudaEvent_t event);

#ifdef __cplusplus
}
#endif

#endif

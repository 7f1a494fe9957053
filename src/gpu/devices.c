/* A GPU may be missing for many reasons, and CUDA's errors seldom tell a user what to do. This file finds
 * the devices, and names the cause and the remedy where none is usable. */
#include "gpu/devices.h"

#include "gpu/cards.h"
#include "gpu/cuda.h"

#include <stdio.h>

enum {
    OLDEST_CAPABILITY = 75,
    OLDEST_CUDA = 12000 /* that manygrep can be built with */
};

static manygrep_status explain_absence(cudaError_t error) {
    int driver = 0;
    cudaDriverGetVersion(&driver);
    cudaGetLastError();
    if (error == cudaErrorStubLibrary || (error == cudaErrorInsufficientDriver && driver == 0))
        return FAIL(MANYGREP_ERROR_NO_GPU,
                    "no NVIDIA driver is installed; install one to use a GPU, or use the CPU engine");
    if (error == cudaErrorInsufficientDriver)
        return FAIL(MANYGREP_ERROR_NO_GPU,
                    "the NVIDIA driver is too old: it serves CUDA %d.%d, and this build needs %d; "
                    "update the driver, %sor use the CPU engine",
                    driver / 1000, driver % 1000 / 10, CUDART_VERSION / 1000,
                    driver >= OLDEST_CUDA ? "run setup.sh here to build with CUDA 12, " : "");
    if (error == cudaErrorNoDevice)
        return FAIL(MANYGREP_ERROR_NO_GPU, "the NVIDIA driver finds no GPU; check nvidia-smi and "
                                           "CUDA_VISIBLE_DEVICES, or use the CPU engine");
    return FAIL(MANYGREP_ERROR_NO_GPU, "CUDA cannot start: %s; check nvidia-smi, or use the CPU engine",
                cudaGetErrorString(error));
}

manygrep_status device_count(int *count) {
    *count = 0;
    TRY(cuda_begin());
    cudaError_t error = cudaGetDeviceCount(count);
    if (error == cudaSuccess && *count > 0)
        return MANYGREP_OK;
    *count = 0;
    return explain_absence(error == cudaSuccess ? cudaErrorNoDevice : error);
}

bool device_is_present(void) {
    if (cuda_begin() != MANYGREP_OK)
        return false;
    int count = 0, driver = 0;
    const cudaError_t error = cudaGetDeviceCount(&count);
    cudaDriverGetVersion(&driver);
    cudaGetLastError();
    if (error == cudaSuccess)
        return count > 0;
    return error != cudaErrorNoDevice && driver > 0 && driver_has_card();
}

static manygrep_status check_exists(int device) {
    int count;
    TRY(device_count(&count));
    if (device != 0 && count == 1)
        return FAIL(MANYGREP_ERROR_NO_GPU, "there is no GPU %d; the only one is 0", device);
    if (device < 0 || device >= count)
        return FAIL(MANYGREP_ERROR_NO_GPU, "there is no GPU %d; choose one from 0 to %d", device, count - 1);
    return MANYGREP_OK;
}

manygrep_status device_describe(int device, struct device_description *description) {
    TRY(check_exists(device));
    struct cudaDeviceProp properties;
    TRY_CUDA(cudaGetDeviceProperties(&properties, device), "describing itself");
    *description =
        (struct device_description){"", properties.totalGlobalMem, properties.major, properties.minor};
    snprintf(description->name, sizeof description->name, "%s", properties.name);
    return MANYGREP_OK;
}

manygrep_status device_check(int device) {
    TRY(check_exists(device));
    int major, minor;
    TRY_CUDA(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, device), "describing itself");
    TRY_CUDA(cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, device), "describing itself");
    if (10 * major + minor < OLDEST_CAPABILITY)
        return FAIL(MANYGREP_ERROR_NO_GPU,
                    "GPU %d is too old: it has compute capability %d.%d, and %d.%d is needed; "
                    "use a newer card, or the CPU engine",
                    device, major, minor, OLDEST_CAPABILITY / 10, OLDEST_CAPABILITY % 10);
    return MANYGREP_OK;
}

manygrep_status device_choose(int wanted, int *device) {
    *device = wanted;
    if (wanted >= 0)
        return device_check(wanted);
    int count;
    TRY(device_count(&count));
    struct failure first = {0};
    for (*device = 0; *device < count; ++*device) {
        manygrep_status status = device_check(*device);
        if (status == MANYGREP_OK)
            return status;
        failure_keep(&first, status);
    }
    return failure_raise(&first);
}

void device_warm_up(int device) {
    struct device_scope scope;
    if (device_choose(device, &device) == MANYGREP_OK && device_enter(device, &scope) == MANYGREP_OK)
        device_leave(&scope);
}

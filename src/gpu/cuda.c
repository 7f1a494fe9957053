/* The library is a guest in its caller's process. So it clears the errors that it causes, keeps out of CUDA
 * after a fork, and switches a thread to a device and back, leaving the caller's CUDA state as it was. */
#include "gpu/cuda.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>

manygrep_status cuda_status(cudaError_t error, const char *doing) {
    if (error == cudaSuccess)
        return MANYGREP_OK;
    cudaGetLastError(); /* or the next launch would return this error as its own */
    if (error == cudaErrorMemoryAllocation)
        return FAIL(MANYGREP_ERROR_GPU, "the GPU is short of memory for %s; free some, or use the CPU engine",
                    doing);
    return FAIL(MANYGREP_ERROR_GPU, "the GPU failed in %s: %s", doing, cudaGetErrorString(error));
}

static atomic_bool is_forked;

static void note_fork(void) {
    is_forked = true;
}

static void watch_forks(void) {
    pthread_atfork(NULL, NULL, note_fork);
}

manygrep_status cuda_begin(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    if (is_forked)
        return FAIL(MANYGREP_ERROR_NO_GPU, "this process was forked after CUDA had started; "
                                           "use the CPU engine, or start a new process");
    return MANYGREP_OK;
}

/* Going back with cudaSetDevice would start a context on device 0 in a thread that had none, and would drop
 * one that the caller had made itself. The driver's own calls restore exactly what was there. */
static int (*get_context)(void **context);
static int (*set_context)(void *context);

static void find_context_calls(void) {
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    if (driver) {
        *(void **)&get_context = dlsym(driver, "cuCtxGetCurrent");
        *(void **)&set_context = dlsym(driver, "cuCtxSetCurrent");
    }
}

manygrep_status device_enter(int device, struct device_scope *scope) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    scope->context = NULL;
    TRY(cuda_begin());
    TRY_CUDA(cudaGetDevice(&scope->device), "starting");
    pthread_once(&once, find_context_calls);
    if (get_context)
        get_context(&scope->context);
    return cuda_status(cudaSetDevice(device), "starting");
}

void device_leave(const struct device_scope *scope) {
    if (set_context)
        set_context(scope->context);
    else if (cudaSetDevice(scope->device) != cudaSuccess)
        cudaGetLastError();
}

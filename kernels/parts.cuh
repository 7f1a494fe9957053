// Each kind of part of a list has its own kernel: a band, the automaton, and the table of whole lines.
// These are their launchers, which matching.cu calls. Given a NULL job, a launcher only loads its kernel
// and lets it have the device's shared memory.
#ifndef KERNELS_PARTS_CUH
#define KERNELS_PARTS_CUH

#include "sink.cuh"

cudaError_t launch_band(const device_limits &limits, const rules &rules, const band &band, const Job *job,
                        cudaStream_t stream);
cudaError_t launch_whole_lines(const device_limits &limits, enum fold fold, const Job *job,
                               cudaStream_t stream);
cudaError_t launch_automaton(const device_limits &limits, enum fold fold, const automaton &automaton,
                             const Job *job, cudaStream_t stream);

template <class Kernel> cudaError_t allow_shared_memory(const device_limits &limits, Kernel *kernel) {
    return cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                static_cast<int>(limits.shared_size));
}

#endif

// Each kind of part of a list has its own kernel: a band, the automaton, and the table of whole lines.
// These are their launchers, which matching.cu calls. Given a NULL job, a launcher only loads its kernel
// and lets it have the device's shared memory.
#ifndef KERNELS_PARTS_CUH
#define KERNELS_PARTS_CUH

#include "list/density.h"
#include "sink.cuh"

cudaError_t launch_band(const device_limits &limits, const rules &rules, const band &band, const Job *job,
                        cudaStream_t stream);
cudaError_t launch_whole_lines(const device_limits &limits, enum fold fold, const Job *job,
                               cudaStream_t stream);
cudaError_t launch_automaton(const device_limits &limits, enum fold fold, const Job *job,
                             cudaStream_t stream);

// Where the automaton and bands have the same entries, the kernels of both are launched. Every block comes to
// the same answer here, and those of one kind return at once. The whole block calls this.
DEVICE bool text_is_dense(const Job &job) {
    const device_chunk &chunk = job.chunk;
    const uint32_t count = density_sample_count(chunk.from, chunk.to);
    uint32_t matching = 0;
    for (uint32_t sample = threadIdx.x; sample - threadIdx.x < count; sample += blockDim.x)
        matching +=
            __syncthreads_count(sample < count && density_sample_matches(&job.automaton, &chunk.text,
                                                                         chunk.from, chunk.to, sample));
    return is_dense(matching, chunk.from, chunk.to);
}

template <class Kernel> cudaError_t allow_shared_memory(const device_limits &limits, Kernel *kernel) {
    return cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                static_cast<int>(limits.shared_size));
}

#endif

// Whole-line matching: the survivors are the positions after a terminator, and each looks its line up.
#include "list/whole_line.h"
#include "parts.cuh"
#include "sweep.cuh"

namespace {

template <enum fold FOLD> struct LinePart {
    const Job &job;

    // Bit i stands for the start after byte i.
    __device__ __forceinline__ uint32_t sift(uint32_t at) const {
        const text &text = job.range.text;
        uint32_t starts = byte_mask(load_bytes(text, at), [&](uint32_t quad) {
            return ~(differing(quad, text.terminators[0]) & differing(quad, text.terminators[1]) &
                     differing(quad, BOM_LAST_BYTE));
        });
        uint32_t before_text = ~at; // the index of position -1
        return before_text < LANE_BYTES ? starts | 1U << before_text : starts;
    }

    __device__ __forceinline__ void test(uint32_t start, Collector &collector) const {
        if (whole_line_may_start(&job.rules, &job.range.text, start))
            probe_whole_line(&job.rules, FOLD, &job.entries, &job.range.text, start, Collector::take,
                             &collector);
    }
};

template <enum fold FOLD>
__global__ void __launch_bounds__(MOST_THREADS_IN_BLOCK, 1)
    match_whole_lines(const __grid_constant__ Job job, uint32_t stretch) {
    DYNAMIC_SHARED(shared);
    LinePart<FOLD> part = {job};
    sweep(job, reinterpret_cast<Desk *>(shared)[threadIdx.x / WARP], stretch, 0, 1, part);
}

} // namespace

cudaError_t launch_whole_lines(const device_limits &limits, enum fold fold, const Job *job,
                               cudaStream_t stream) {
    auto *kernel = fold == FOLD_NONE    ? match_whole_lines<FOLD_NONE>
                   : fold == FOLD_ASCII ? match_whole_lines<FOLD_ASCII>
                                        : match_whole_lines<FOLD_UTF8>;
    if (!job)
        return allow_shared_memory(limits, kernel);
    size_t shared_size = limits.threads / WARP * sizeof(Desk);
    Shape shape = sweep_shape(limits, job->range, shared_size);
    LAUNCH(kernel, shape.blocks, limits.threads, shared_size, stream, *job, shape.stretch);
    return cudaGetLastError();
}

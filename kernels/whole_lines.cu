// The kernel for a list whose entries must be whole lines. A match can then start only where a line does,
// so no filter is needed. The survivors of a tile are the starts of the lines whose length some entry
// might have, and each looks its line up in the table of whole entries. sweep.cuh has the loop.
//
// Memory: shared memory holds a WarpScratch for each warp. The table and the entries are read from global
// memory.
#include "list/whole_line.h"
#include "parts.cuh"
#include "sweep.cuh"

namespace {

// Bit i tells whether any of the `width` bits from i on is set.
DEVICE uint32_t any_within(uint64_t bits, uint32_t width) {
    uint32_t covered = 1;
#pragma unroll
    for (int round = 0; round < 5; round++) {
        uint32_t step = SMALLER(covered, width - covered);
        bits |= bits >> step;
        covered += step;
    }
    return width ? static_cast<uint32_t>(bits) : 0;
}

template <enum fold FOLD> struct LinePart {
    const Job &job;

    // Bit i stands for the start after byte i. Most lines are ruled out by their length alone.
    __device__ __forceinline__ uint32_t find_survivors(uint32_t at) const {
        const text &text = job.chunk.text;
        const Bytes bytes = load_bytes(text, at);
        uint32_t ends = terminator_mask(text, bytes);
        auto bit_of = [at](uint32_t position) {
            return position - at < LANE_BYTES ? 1U << (position - at) : 0;
        };
        ends |= bit_of(~0U) | bit_of(text.size); // just before the text, and just after
        uint32_t starts = ends;
        if (!job.rules.strict_lines && has_high_bit(bytes))
            starts |= byte_mask(bytes, [](uint32_t quad) { return ~differing(quad, BOM_LAST_BYTE); });
        const uint64_t ahead = (uint64_t{__shfl_down_sync(ALL_LANES, ends, 1)} << LANE_BYTES | ends) >> 1;
        starts &= ~any_within(ahead, SMALLER(job.entries.shortest, LANE_BYTES));
        const uint32_t widest = job.entries.longest + 2; // with a CR and the terminator
        return widest <= LANE_BYTES ? starts & any_within(ahead, widest) : starts;
    }

    __device__ __forceinline__ void test(PendingResults &pending, uint32_t start, bool /* is_last */) const {
        collect(job, pending, start, [&](Collector &collector) {
            if (whole_line_may_start(&job.rules, &job.chunk.text, start))
                probe_whole_line(&job.rules, FOLD, &job.entries, &job.chunk.text, start, Collector::take,
                                 &collector);
        });
    }
};

template <enum fold FOLD>
__global__ void __launch_bounds__(MOST_THREADS_IN_BLOCK, 1)
    match_whole_lines(const __grid_constant__ Job job) {
    DYNAMIC_SHARED(shared);
    LinePart<FOLD> part = {job};
    WarpScratch &scratch = reinterpret_cast<WarpScratch *>(shared)[threadIdx.x / WARP];
    sweep(job, scratch, job.chunk.to, 0, 1, part);
}

} // namespace

cudaError_t launch_whole_lines(const device_limits &limits, enum fold fold, const Job *job,
                               cudaStream_t stream) {
    auto *kernel = fold == FOLD_NONE    ? match_whole_lines<FOLD_NONE>
                   : fold == FOLD_ASCII ? match_whole_lines<FOLD_ASCII>
                                        : match_whole_lines<FOLD_UTF8>;
    if (!job)
        return allow_shared_memory(limits, kernel);
    size_t shared_size = limits.threads / WARP * sizeof(WarpScratch);
    const uint32_t blocks = sweep_blocks(limits, limits.threads, job->chunk, job->chunk.to, shared_size);
    LAUNCH(kernel, blocks, limits.threads, shared_size, stream, *job);
    return cudaGetLastError();
}

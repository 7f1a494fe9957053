// When the matching kernels are through, a request's results are not yet complete: many tallies are still
// counts in an array, and only the device knows how many results there are. Two small kernels append the
// counts that are not 0 as tallies, and hand the number to the host. They leave both at 0 for the next
// request.
//
// Memory: one thread takes one counter from global memory, and a warp claims the room for its tallies with
// one atomic add. No shared memory is used.
#include "warp.cuh"

namespace {

constexpr uint32_t THREADS = 256;

__global__ void append_counters(const __grid_constant__ sink sink) {
    const uint32_t subject = grid_thread();
    const uint32_t count = subject < sink.counter_count ? sink.counters[subject] : 0;
    const uint32_t lanes = __ballot_sync(ALL_LANES, count);
    if (!lanes)
        return;
    unsigned long long first = lane_index() == 0 ? atomicAdd(sink.count, __popc(lanes)) : 0;
    unsigned long long index = __shfl_sync(ALL_LANES, first, 0) + rank_among(lanes);
    if (count == 0)
        return;
    sink.counters[subject] = 0;
    if (index < sink.capacity)
        sink.tallies[index] = {subject, count};
}

__global__ void move_count(unsigned long long *from, unsigned long long *to) {
    *to = *from;
    *from = 0;
}

} // namespace

cudaError_t launch_closing(const device_limits *limits, const sink *sink, unsigned long long *count,
                           cudaStream_t stream) {
    if ((sink->outputs & OUTPUT_TALLIES) && sink->counter_count > 0) {
        const uint32_t threads = SMALLER(THREADS, limits->threads);
        LAUNCH(append_counters, static_cast<uint32_t>(divide_up(sink->counter_count, threads)), threads, 0,
               stream, *sink);
        cudaError_t error = cudaGetLastError();
        if (error != cudaSuccess)
            return error;
    }
    LAUNCH(move_count, 1, 1, 0, stream, sink->count, count);
    return cudaGetLastError();
}

// Where the text was made on the device, the host needs only the lines that it may print. This copies those
// to the same places in host memory: the matched lines, and the chunk's first and last. It gives up where
// they are many or long, because one copy of the whole chunk is then quicker.
//
// A warp takes one line. It looks for the line's other end 32 bytes at a time, and then copies it,
// with the terminator before it. There is no shared memory.
#include "warp.cuh"

namespace {

constexpr uint32_t THREADS = 128, BLOCKS = 32;
constexpr uint32_t LONGEST_LINE = 8192;
constexpr uint32_t BYTES_PER_LINE = 2048; // of the chunk, for each line that is fetched

// Counts bytes from `at` on, in steps of 1 or -1, up to and with a terminator, but no more than `most`.
DEVICE uint32_t reach(const text &text, uint32_t at, int32_t step, uint32_t most) {
    for (uint32_t passed = 0; passed < SMALLER(most, LONGEST_LINE); passed += WARP) {
        const uint32_t distance = passed + lane_index();
        const bool is_end = distance < most && text.bytes[at + step * distance] == text.terminators[0];
        if (const uint32_t ends = __ballot_sync(ALL_LANES, is_end))
            return passed + __ffs(ends);
    }
    return most;
}

struct Range {
    uint32_t from, to;
};

DEVICE Range range_of(const device_chunk &chunk, const fetching &fetching, uint32_t index, uint32_t matched) {
    if (index == matched)
        return {chunk.from, chunk.from + reach(chunk.text, chunk.from, 1, chunk.to - chunk.from)};
    const uint32_t end = index < matched ? chunk.from + fetching.lines[index].end : chunk.to;
    return {end - reach(chunk.text, end - 1, -1, end - chunk.from),
            index < matched ? end + 1 : chunk.text.size};
}

__global__ void fetch_lines(const __grid_constant__ device_chunk chunk,
                            const __grid_constant__ fetching fetching) {
    const line_summary summary = *fetching.summary;
    const bool has_two_terminators =
        chunk.text.terminators[0] != chunk.text.terminators[1] && summary.first_nul != NOWHERE;
    if (has_two_terminators || summary.matched > fetching.capacity ||
        summary.matched > (chunk.to - chunk.from) / BYTES_PER_LINE + 1) {
        if (grid_thread() == 0)
            *fetching.gave_up = true;
        return;
    }
    const uint32_t warps = gridDim.x * blockDim.x / WARP;
    for (uint32_t index = grid_thread() / WARP; index < summary.matched + 2; index += warps) {
        const Range range = range_of(chunk, fetching, index, summary.matched);
        if (range.to - range.from > LONGEST_LINE) {
            if (lane_index() == 0)
                *fetching.gave_up = true;
            return;
        }
        for (uint32_t at = range.from + lane_index(); at < range.to; at += WARP)
            fetching.bytes[at] = chunk.text.bytes[at];
    }
}

} // namespace

cudaError_t launch_fetching(const device_limits *limits, const device_chunk *chunk, const fetching *fetching,
                            cudaStream_t stream) {
    LAUNCH(fetch_lines, SMALLER(BLOCKS, limits->multiprocessors), SMALLER(THREADS, limits->threads), 0,
           stream, *chunk, *fetching);
    return cudaGetLastError();
}

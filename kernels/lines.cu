// The matching kernels only set a bit where a match starts. Two kernels here turn those hits into lines,
// although a line may reach across the work of many warps. In the first, each warp sums up one stretch of
// the text. In the second, each joins the summaries before its stretch, which tells it the number of its
// first line and where its output goes, and lists its matched lines.
//
// Memory: a lane takes 32 bytes of text and the one word of hits that belongs to them, and the last kernel
// to read that word clears it. The summaries, one for each stretch, are in global memory. No shared memory
// is used.
#include "engine/lines.h"
#include "warp.cuh"

namespace {

constexpr uint32_t STEP = WARP * LANE_BYTES;
constexpr uint32_t SHORTEST_STRETCH = 4 * STEP;
constexpr uint32_t THREADS = 128;
constexpr line_summary NO_LINES = {0, 0, NOWHERE, false, false};

struct LineJob {
    struct device_chunk chunk;
    uint32_t *hits;
    line_summary *summaries;
    uint32_t stretch, stretch_count;
    line *lines; // or NULL
    uint32_t capacity;
};

DEVICE line_summary join(const line_summary &a, const line_summary &b) {
    bool carried = a.open_matched && b.lines > 0 && !b.first_matched;
    return {a.lines + b.lines, a.matched + b.matched + carried, SMALLER(a.first_nul, b.first_nul),
            static_cast<uint16_t>(a.lines > 0 ? a.first_matched : b.first_matched || carried),
            static_cast<uint16_t>(b.open_matched || (a.open_matched && b.lines == 0))};
}

// Joins the summaries of all lanes, in their order. Every lane gets the result.
DEVICE line_summary join_lanes(line_summary own) {
    uint32_t words[4];
    for (uint32_t distance = 1; distance <= WARP; distance *= 2) {
        memcpy(words, &own, sizeof own);
        for (uint32_t &word : words)
            word = __shfl_sync(ALL_LANES, word, distance < WARP ? lane_index() + distance : 0);
        line_summary other;
        memcpy(&other, words, sizeof other);
        own = distance < WARP ? join(own, other) : other;
    }
    return own;
}

DEVICE line_summary join_first(const line_summary *summaries, uint32_t count) {
    uint32_t per_lane = (count + WARP - 1) / WARP;
    line_summary own = NO_LINES;
    for (uint32_t i = lane_index() * per_lane; i < SMALLER(count, (lane_index() + 1) * per_lane); i++)
        own = join(own, summaries[i]);
    return join_lanes(own);
}

// A lane's 32 positions, a bit for each.
struct Cell {
    uint32_t position; // of bit 0, counted from the chunk's start
    uint32_t terminators, nuls, hits;
};

DEVICE Cell read_cell(const LineJob &job, uint32_t index, bool clear) {
    const device_chunk &chunk = job.chunk;
    const uint32_t at = chunk_origin(chunk) + index;
    Cell cell = {at - chunk.from, 0, 0, 0};
    if (index >= chunk_extent(chunk))
        return cell;
    auto is_nul = [](uint32_t quad) { return ~differing(quad, 0); };
    const Bytes bytes = load_bytes(chunk.text, at);
    uint32_t owned =
        static_cast<uint32_t>(low_bits(chunk.to - at) & ~low_bits(index == 0 ? chunk.from - at : 0));
    cell.terminators = terminator_mask(chunk.text, bytes) & owned;
    cell.nuls = byte_mask(bytes, is_nul) & owned;
    cell.hits = job.hits[index / 32];
    if (clear && cell.hits)
        job.hits[index / 32] = 0;
    return cell;
}

// The lane's terminators that end a matched line. `open` is the carry into and out of the whole warp, and it
// passes between lanes as it does between bits: by an addition.
DEVICE uint32_t match_cells(const Cell &cell, bool &open) {
    bool carry = false;
    matched_terminators(cell.terminators, cell.hits, &carry);
    uint64_t giving = __ballot_sync(ALL_LANES, carry);
    uint64_t passing = __ballot_sync(ALL_LANES, cell.terminators == 0) | giving;
    uint64_t carries = (giving + passing + open) ^ giving ^ passing;
    open = carries >> WARP;
    carry = carries >> lane_index() & 1;
    return matched_terminators(cell.terminators, cell.hits, &carry);
}

DEVICE uint32_t stretch_end(const LineJob &job, uint32_t stretch) {
    return SMALLER((stretch + 1) * job.stretch, chunk_extent(job.chunk));
}

__global__ void summarise_lines(const __grid_constant__ LineJob job) {
    const uint32_t stretch = grid_thread() / WARP;
    if (stretch >= job.stretch_count)
        return;
    line_summary own = NO_LINES;
    bool open = false;
    bool seen_line = false;
    bool first_matched = false;
    for (uint32_t index = stretch * job.stretch; index < stretch_end(job, stretch); index += STEP) {
        Cell cell = read_cell(job, index + LANE_BYTES * lane_index(), !job.lines);
        uint32_t matched = match_cells(cell, open);
        own.lines += __popc(cell.terminators);
        own.matched += __popc(matched);
        if (cell.nuls && own.first_nul == NOWHERE)
            own.first_nul = cell.position + lowest_bit(cell.nuls);
        uint32_t ending = seen_line ? 0 : __ballot_sync(ALL_LANES, cell.terminators);
        if (ending) {
            first_matched =
                __ballot_sync(ALL_LANES, matched & cell.terminators & -cell.terminators) & ending & -ending;
            seen_line = true;
        }
    }
    line_summary summary = join_lanes(own);
    summary.first_matched = first_matched;
    summary.open_matched = open;
    if (lane_index() == 0)
        job.summaries[stretch] = summary;
}

DEVICE void list_stretch(const LineJob &job, uint32_t stretch) {
    line_summary before = join_first(job.summaries, stretch);
    bool open = before.open_matched;
    for (uint32_t index = stretch * job.stretch; index < stretch_end(job, stretch); index += STEP) {
        Cell cell = read_cell(job, index + LANE_BYTES * lane_index(), true);
        uint32_t matched = match_cells(cell, open);
        // Both counts in one word, summed over this lane and those before it.
        uint32_t own = __popc(cell.terminators) | __popc(matched) << 16;
        uint32_t sum = own;
        for (uint32_t distance = 1; distance < WARP; distance *= 2) {
            uint32_t earlier = __shfl_up_sync(ALL_LANES, sum, distance);
            sum += lane_index() >= distance ? earlier : 0;
        }
        uint32_t lines = before.lines + ((sum - own) & 0xffff);
        for (uint32_t slot = before.matched + ((sum - own) >> 16); matched && slot < job.capacity;
             matched &= matched - 1) {
            uint32_t bit = __ffs(matched) - 1;
            job.lines[slot++] = {cell.position + bit, lines + __popc(cell.terminators & ((1U << bit) - 1))};
        }
        sum = __shfl_sync(ALL_LANES, sum, WARP - 1);
        before.lines += sum & 0xffff;
        before.matched += sum >> 16;
    }
}

// The first warp writes the summary of the whole, and each of the others lists a stretch.
__global__ void write_lines(const __grid_constant__ LineJob job, line_summary *summary) {
    const uint32_t warp = grid_thread() / WARP;
    if (warp == 0) {
        line_summary whole = join_first(job.summaries, job.stretch_count);
        if (lane_index() == 0)
            *summary = whole;
    } else if (job.lines && warp <= job.stretch_count) {
        list_stretch(job, warp - 1);
    }
}

} // namespace

cudaError_t launch_lines(const device_limits *limits, const device_chunk *chunk, uint32_t *hits,
                         line_summary *scratch, line *lines, uint32_t capacity, line_summary *summary,
                         cudaStream_t stream) {
    const uint32_t extent = chunk_extent(*chunk);
    const auto stretch =
        static_cast<uint32_t>(round_up(LARGER(SHORTEST_STRETCH, divide_up(extent, MOST_SUMMARIES)), STEP));
    const LineJob job = {*chunk, hits,    scratch, stretch, static_cast<uint32_t>(divide_up(extent, stretch)),
                         lines,  capacity};
    const uint32_t threads = SMALLER(THREADS, limits->threads);
    const auto blocks = static_cast<uint32_t>(divide_up(job.stretch_count + 1, threads / WARP));
    LAUNCH(summarise_lines, blocks, threads, 0, stream, job);
    cudaError_t error = cudaGetLastError();
    if (error != cudaSuccess)
        return error;
    LAUNCH(write_lines, lines ? blocks : 1, threads, 0, stream, job, summary);
    return cudaGetLastError();
}

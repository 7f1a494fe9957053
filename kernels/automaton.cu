// The kernel for the automaton. A walk is serial, since each state depends on the one before. So the text
// is cut into segments, and each thread walks backwards over one of them. It begins far enough past the
// segment's end that every match which starts inside is whole.
//
// Lines and tallies need only the longest finding at each start, and are noted on the way. For matches,
// and for whole words, the starts wait in a queue until there is one for every lane.
//
// Memory: the moves are read from global memory. A block's shared memory holds, in this order,
//
//     where starts are queued, a WalkScratch for each warp
//     the class of each of the 256 bytes
//     for tallies without a queue, a counter for each of the shortest findings, which are the frequent ones
#include "list/automaton.h"
#include "parts.cuh"

namespace {

constexpr uint32_t MOST_HOT_FINDINGS = 8192; // more would take from the cache that holds the moves

// Short segments keep a warp's reads close together; each must still repay the walk up to its end.
constexpr uint32_t SHORTEST_SEGMENT = 64, FEWEST_REACHES = 2;
constexpr uint32_t AMPLE_SEGMENT = 256, AMPLE_REACHES = 16;

struct Layout {
    uint32_t segment; // a multiple of 32, so that a word of hits has one writer
    uint32_t hot_count;
};

struct Waiting {
    uint32_t start;
    uint32_t finding : 31;
    uint32_t uneven : 1;
};

// One for each warp, where starts are queued.
struct WalkScratch {
    PendingResults pending;
    Waiting queue[2 * WARP];
};

// Moves the others up, since registers cannot be indexed.
DEVICE uint32_t take_last_quad(Bytes &bytes) {
    uint32_t last = bytes.quads[LANE_QUADS - 1];
#pragma unroll
    for (uint32_t i = LANE_QUADS - 1; i > 0; i--)
        bytes.quads[i] = bytes.quads[i - 1];
    bytes.quads[0] = 0;
    return last;
}

template <bool UTF8, bool QUEUES> struct Walker {
    const Job &job;
    const struct automaton &automaton;
    const uint16_t *classes;
    uint32_t *hot;
    uint32_t hot_count;
    WalkScratch &scratch;

    uint32_t move;
    uint32_t reached; // the start of the last character taken
    bool uneven;
    uint32_t queued;
    uint32_t run_finding, run_length; // equal findings in a row are counted at once

    // Takes the byte at `position`. Returns whether a character starts there.
    __device__ __forceinline__ bool step(uint32_t position, uint32_t byte) {
        if (position >= job.chunk.text.size)
            return false;
        if (UTF8 && byte >= 0x80) {
            if (reached > position)
                move = automaton_step_character(&job.rules, &automaton, classes, &job.chunk.text, move,
                                                &reached, &uneven);
            return reached == position;
        }
        reached = position;
        move = automaton_step(&automaton, move, classes[byte]);
        return true;
    }

    // Adds to the totals along the chain of shorter findings, down to `least`. Returns the rest of the chain.
    __device__ __forceinline__ uint32_t add_to_totals(uint32_t number, uint32_t least, uint32_t count) const {
        for (; number >= least; number = automaton.findings[number].shorter)
            atomicAdd(&job.sink.totals[automaton.findings[number].entry], count);
        return number;
    }

    __device__ __forceinline__ void end_run() {
        uint32_t number = job.sink.totals ? add_to_totals(run_finding, hot_count, run_length) : run_finding;
        if (number >= hot_count)
            atomicAdd(&job.sink.counters[number], run_length);
        else if (number > 0)
            atomicAdd(&hot[number], run_length);
    }

    __device__ __forceinline__ void tally() {
        uint32_t number = automaton_finding(&automaton, move);
        if (number != run_finding) {
            end_run();
            run_finding = number;
            run_length = 0;
        }
        run_length++;
    }

    // The whole warp calls the next two.
    __device__ __forceinline__ void test_queued() {
        const uint32_t taken = SMALLER(queued, WARP);
        queued -= taken;
        __syncwarp();
        const Waiting waiting =
            lane_index() < taken ? scratch.queue[queued + lane_index()] : Waiting{NOWHERE, 0, 0};
        collect(job, scratch.pending, waiting.start, [&](Collector &collector) {
            if (match_may_start(&job.rules, &job.chunk.text, waiting.start))
                automaton_offer(&job.rules, &automaton, &job.chunk.text, waiting.start, waiting.finding,
                                UTF8 && waiting.uneven, Collector::take_falling, &collector);
        });
    }

    __device__ __forceinline__ void enqueue(bool found, uint32_t position) {
        const uint32_t lanes = __ballot_sync(ALL_LANES, found);
        if (found)
            scratch.queue[queued + rank_among(lanes)] = {position, automaton_finding(&automaton, move),
                                                         uneven};
        queued += __popc(lanes);
        if (queued >= WARP)
            test_queued();
    }

    // The whole warp walks in step, each lane over the segment at its `first`, counted from the origin.
    __device__ __forceinline__ void walk(uint32_t first, uint32_t segment) {
        const uint32_t origin = chunk_origin(job.chunk);
        const uint32_t mask = automaton_finding_mask(&automaton);
        uint32_t left = SMALLER(segment + automaton.reach,
                                job.chunk.text.size - origin - __shfl_sync(ALL_LANES, first, 0));
        left = static_cast<uint32_t>(round_up(left, LANE_BYTES));
        move = 0;
        reached = SMALLER(origin + first + left, job.chunk.text.size);
        uneven = false;
        while (left > 0) {
            Bytes bytes = load_bytes(job.chunk.text, origin + first + left - LANE_BYTES);
            const bool inside = left <= segment;
            uint32_t hits = 0;
#pragma unroll 1
            for (uint32_t round = 0; round < LANE_QUADS; round++) {
                const uint32_t quad = take_last_quad(bytes);
                const uint32_t before = __funnelshift_r(bytes.quads[LANE_QUADS - 1], quad, 24);
                const uint32_t after_word = job.rules.whole_words ? surely_word(before) : 0;
#pragma unroll(QUEUES ? 1 : 4)
                for (int shift = 24; shift >= 0; shift -= 8) {
                    uint32_t position = origin + first + --left;
                    bool found = step(position, quad >> shift & 0xff) && (move & mask) && inside &&
                                 chunk_owns(job.chunk, position);
                    if (QUEUES && inside)
                        enqueue(found && !(after_word >> shift & 0x80), position);
                    if (!QUEUES && found && (job.sink.outputs & OUTPUT_TALLIES))
                        tally();
                    hits |= static_cast<uint32_t>(!QUEUES && found) << left % 32;
                }
            }
            if (hits && (job.sink.outputs & OUTPUT_ANY_LINES))
                job.sink.hits[(first + left) / 32] |= hits;
        }
    }
};

template <bool UTF8, bool QUEUES>
__global__ void __launch_bounds__(MOST_THREADS_IN_BLOCK, 1)
    match_automaton(const __grid_constant__ Job job, Layout layout) {
    const struct automaton &automaton = job.automaton;
    if (automaton.replaces_below > 0 && !text_is_dense(job))
        return;
    DYNAMIC_SHARED(shared);
    WalkScratch *warps = reinterpret_cast<WalkScratch *>(shared);
    uint16_t *classes = reinterpret_cast<uint16_t *>(warps + (QUEUES ? blockDim.x / WARP : 0));
    uint32_t *hot = reinterpret_cast<uint32_t *>(classes + 256);
    for (uint32_t byte = threadIdx.x; byte < 256; byte += blockDim.x)
        classes[byte] = automaton_class(&automaton, &job.chunk.text, static_cast<uint8_t>(byte));
    for (uint32_t number = threadIdx.x; number < layout.hot_count; number += blockDim.x)
        hot[number] = 0;
    Walker<UTF8, QUEUES> walker = {
        job,   automaton, classes, hot, layout.hot_count, warps[QUEUES ? threadIdx.x / WARP : 0], 0, 0,
        false, 0,         0,       0};
    if (QUEUES)
        pending_clear(walker.scratch.pending);
    __syncthreads();

    const uint64_t segment = layout.segment;
    const uint64_t extent = round_up(chunk_extent(job.chunk), 32);
    for (uint64_t first = (grid_thread() - lane_index()) * segment; first < extent;
         first += gridDim.x * blockDim.x * segment)
        walker.walk(static_cast<uint32_t>(SMALLER(first + lane_index() * segment, extent)), layout.segment);
    if (QUEUES) {
        walker.test_queued();
        pending_flush(job, walker.scratch.pending, 1);
    }
    if (walker.run_length > 0)
        walker.end_run();
    __syncthreads();

    for (uint32_t number = threadIdx.x; number < layout.hot_count; number += blockDim.x) {
        if (hot[number] > 0 && job.sink.totals)
            walker.add_to_totals(number, 1, hot[number]);
        else if (hot[number] > 0)
            atomicAdd(&job.sink.counters[number], hot[number]);
    }
}

} // namespace

cudaError_t launch_automaton(const device_limits &limits, enum fold fold, const Job *job,
                             cudaStream_t stream) {
    auto *direct = fold == FOLD_UTF8 ? match_automaton<true, false> : match_automaton<false, false>;
    auto *queuing = fold == FOLD_UTF8 ? match_automaton<true, true> : match_automaton<false, true>;
    if (!job) {
        cudaError_t error = allow_shared_memory(limits, direct);
        return error == cudaSuccess ? allow_shared_memory(limits, queuing) : error;
    }
    const struct automaton &automaton = job->automaton;
    const bool queues = job->rules.whole_words || (job->sink.outputs & OUTPUT_ANY_MATCHES);
    auto *kernel = queues ? queuing : direct;
    size_t shared_size = (queues ? limits.threads / WARP * sizeof(WalkScratch) : 0) + 256 * sizeof(uint16_t);
    size_t hot_count = 0;
    if (!queues && (job->sink.outputs & OUTPUT_TALLIES))
        hot_count = SMALLER(SMALLER(automaton.finding_count, MOST_HOT_FINDINGS),
                            (limits.shared_size - shared_size) / sizeof(uint32_t));
    size_t extent = chunk_extent(job->chunk);
    size_t segment = divide_up(extent, static_cast<size_t>(limits.multiprocessors) * limits.threads);
    segment = SMALLER(segment, LARGER(AMPLE_SEGMENT, size_t{AMPLE_REACHES} * automaton.reach));
    segment =
        round_up(LARGER(segment, LARGER(SHORTEST_SEGMENT, size_t{FEWEST_REACHES} * automaton.reach)), 32);
    size_t blocks = SMALLER(limits.multiprocessors, divide_up(extent, segment * limits.threads));
    LAUNCH(kernel, static_cast<uint32_t>(blocks), limits.threads, shared_size + hot_count * sizeof(uint32_t),
           stream, *job, Layout{static_cast<uint32_t>(segment), static_cast<uint32_t>(hot_count)});
    return cudaGetLastError();
}

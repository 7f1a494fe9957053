// The loop of the kernels that rule out most positions cheaply, and test the survivors in full. Survivors
// are rare and scattered, so testing each where it is found would leave most lanes of a warp idle. They
// wait in a queue until there is one for every lane.
//
// Memory: the warps take tiles of the text in turn, so that a part which is rich in matches is shared by all.
// A warp's lanes hold its tile in registers. Its queue, its pending results and its saved place are a
// WarpScratch in shared memory.
#ifndef KERNELS_SWEEP_CUH
#define KERNELS_SWEEP_CUH

#include "sink.cuh"

// The last lane only lends its bytes to the one before it, whose snippets run on into them.
constexpr uint32_t TILE = (WARP - 1) * LANE_BYTES;
constexpr uint32_t PREFETCHED_TILES = 2;

// One for each warp, at the start of shared memory.
struct WarpScratch {
    PendingResults pending;
    uint32_t queue[2 * WARP];

    // The lanes' places during a test, which needs every register. Spilled, they would miss the cache.
    uint32_t survivors[WARP];
    uint32_t at, tiles, queued; // of the first lane
};

// One block on each multiprocessor, unless that leaves a block too little text to repay its start.
static inline uint32_t sweep_blocks(const device_limits &limits, uint32_t threads, const device_chunk &chunk,
                                    uint32_t end, size_t shared_size) {
    const size_t least = LARGER(size_t{threads} / WARP * TILE, shared_size / 4);
    return static_cast<uint32_t>(
        SMALLER(divide_up(end - chunk_origin(chunk), least), limits.multiprocessors));
}

// The bytes from a warp's tile to its next.
DEVICE uint32_t sweep_step() {
    return gridDim.x * (blockDim.x / WARP) * TILE;
}

// How far a lane has come.
struct Place {
    uint32_t at;        // in the next tile
    uint32_t tiles;     // that are left
    uint32_t survivors; // of the last tile, not queued yet
    uint32_t queued;
};

DEVICE Place sweep_start(const Job &job, WarpScratch &scratch, uint32_t end) {
    const uint32_t extent = end - chunk_origin(job.chunk);
    const uint32_t first = SMALLER(grid_thread() / WARP * TILE, extent);
    pending_clear(scratch.pending);
    return {chunk_origin(job.chunk) + first + lane_index() * LANE_BYTES,
            (extent - first + sweep_step() - 1) / sweep_step(), 0, 0};
}

DEVICE void save_place(WarpScratch &scratch, const Place &place) {
    scratch.survivors[lane_index()] = place.survivors;
    if (lane_index() == 0) {
        scratch.at = place.at;
        scratch.tiles = place.tiles;
        scratch.queued = place.queued;
    }
}

// The warp must have met since `save_place`, as it does in every test.
DEVICE Place restore_place(const WarpScratch &scratch) {
    return {scratch.at + lane_index() * LANE_BYTES, scratch.tiles, scratch.survivors[lane_index()],
            scratch.queued};
}

// A part gives, for each tile in turn,
//     uint32_t find_survivors(uint32_t at)   a bit for each group of starts among the lane's bytes;
// and for a start of such a group in each lane, or NOWHERE,
//     void test(PendingResults &pending, uint32_t start, bool is_last).
// Bit i stands for the 2^group_shift starts from at + skew + i. The sweep covers the chunk up to `end`.
template <class Part>
DEVICE void sweep(const Job &job, WarpScratch &scratch, uint32_t end, uint32_t group_shift, uint32_t skew,
                  Part &part) {
    const uint32_t groups_per_test = WARP >> group_shift;
    Place place = sweep_start(job, scratch, end);
    const uint32_t step = sweep_step();
    for (bool is_last = false; !is_last;) {
        while (place.queued < groups_per_test) {
            uint32_t lanes = __ballot_sync(ALL_LANES, place.survivors);
            for (; !lanes && place.tiles > 0; place.tiles--, place.at += step) {
                prefetch(job.chunk.text, place.at + PREFETCHED_TILES * step);
                place.survivors = part.find_survivors(place.at) & (lane_index() < WARP - 1 ? ~0U : 0);
                lanes = __ballot_sync(ALL_LANES, place.survivors);
            }
            if (!lanes)
                break;
            if (place.survivors)
                scratch.queue[place.queued + rank_among(lanes)] =
                    place.at - step + skew + __ffs(place.survivors) - 1;
            place.survivors &= place.survivors - 1;
            place.queued += __popc(lanes);
        }
        is_last = place.queued < groups_per_test;
        uint32_t taken = SMALLER(place.queued, groups_per_test);
        place.queued -= taken;
        __syncwarp();
        uint32_t group = lane_index() >> group_shift;
        uint32_t start = group < taken
                             ? scratch.queue[place.queued + group] + lane_index() - (group << group_shift)
                             : NOWHERE;
        save_place(scratch, place);
        part.test(scratch.pending, start, is_last);
        place = restore_place(scratch);
    }
    pending_flush(job, scratch.pending, 1);
}

#endif

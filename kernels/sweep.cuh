// The loop of the kernels that rule out most positions cheaply, and test the survivors in full. Survivors
// are rare and scattered, so testing each where it is found would leave most lanes of a warp idle. They
// wait in a queue until there is one for every lane.
//
// Memory: each warp sweeps one stretch of the text, a tile at a time, which its lanes hold in registers.
// Its queue, its pending results and its saved place are a WarpScratch in shared memory.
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

struct Shape {
    uint32_t blocks;
    uint32_t stretch; // bytes for each warp
};

// One block on each multiprocessor, unless that leaves a block too little text to repay its start.
static inline Shape sweep_shape(const device_limits &limits, const device_chunk &chunk, size_t shared_size) {
    size_t warps = limits.threads / WARP;
    size_t least = LARGER(TILE, shared_size / 4 / warps);
    size_t stretch =
        round_up(LARGER(least, divide_up(chunk_extent(chunk), limits.multiprocessors * warps)), TILE);
    return {static_cast<uint32_t>(divide_up(chunk_extent(chunk), stretch * warps)),
            static_cast<uint32_t>(stretch)};
}

// How far a lane has come.
struct Place {
    uint32_t at;        // in the next tile
    uint32_t tiles;     // that are left
    uint32_t survivors; // of the last tile, not queued yet
    uint32_t queued;
};

DEVICE Place sweep_start(const Job &job, WarpScratch &scratch, uint32_t stretch) {
    const uint32_t extent = chunk_extent(job.chunk);
    const uint32_t first = SMALLER(grid_thread() / WARP * stretch, extent);
    pending_clear(scratch.pending);
    return {chunk_origin(job.chunk) + first + lane_index() * LANE_BYTES,
            (SMALLER(stretch, extent - first) + TILE - 1) / TILE, 0, 0};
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
//     bool test(PendingResults &pending, uint32_t start)   whether to go on, the same in all lanes.
// Bit i stands for the 2^group_shift starts from at + skew + i. Returns false after a test that said to stop;
// the next call then goes on from there.
template <class Part>
DEVICE bool sweep(const Job &job, WarpScratch &scratch, Place &place, uint32_t group_shift, uint32_t skew,
                  Part &part) {
    const uint32_t groups_per_test = WARP >> group_shift;
    for (;;) {
        while (place.queued < groups_per_test) {
            uint32_t lanes = __ballot_sync(ALL_LANES, place.survivors);
            for (; !lanes && place.tiles > 0; place.tiles--, place.at += TILE) {
                prefetch(job.chunk.text, place.at + PREFETCHED_TILES * TILE);
                place.survivors = part.find_survivors(place.at) & (lane_index() < WARP - 1 ? ~0U : 0);
                lanes = __ballot_sync(ALL_LANES, place.survivors);
            }
            if (!lanes)
                break;
            if (place.survivors)
                scratch.queue[place.queued + rank_among(lanes)] =
                    place.at - TILE + skew + __ffs(place.survivors) - 1;
            place.survivors &= place.survivors - 1;
            place.queued += __popc(lanes);
        }
        if (place.queued == 0)
            break;
        uint32_t taken = SMALLER(place.queued, groups_per_test);
        place.queued -= taken;
        __syncwarp();
        uint32_t group = lane_index() >> group_shift;
        uint32_t start = group < taken
                             ? scratch.queue[place.queued + group] + lane_index() - (group << group_shift)
                             : NOWHERE;
        save_place(scratch, place);
        const bool goes_on = part.test(scratch.pending, start);
        place = restore_place(scratch);
        if (!goes_on)
            return false;
    }
    pending_flush(job, scratch.pending, 1);
    return true;
}

#endif

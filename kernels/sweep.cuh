// The frame of the kernels that sift positions and test the survivors.
//
// Each warp sweeps one stretch of the text, a tile at a time. Survivors are rare and scattered over the
// lanes, so they wait in a queue until there is one for every lane.
#ifndef KERNELS_SWEEP_CUH
#define KERNELS_SWEEP_CUH

#include "sink.cuh"

// The last lane only lends its bytes to the one before it, whose keys run on into them.
constexpr uint32_t TILE = (WARP - 1) * LANE_BYTES;
constexpr uint32_t PREFETCHED_TILES = 2;

// One for each warp, at the start of shared memory.
struct Desk {
    Stage stage;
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
static inline Shape sweep_shape(const device_limits &limits, const range &range, size_t shared_size) {
    size_t warps = limits.threads / WARP;
    size_t least = LARGER(TILE, shared_size / 4 / warps);
    size_t stretch =
        round_up(LARGER(least, divide_up(range_extent(range), limits.multiprocessors * warps)), TILE);
    return {static_cast<uint32_t>(divide_up(range_extent(range), stretch * warps)),
            static_cast<uint32_t>(stretch)};
}

// How far a lane has come.
struct Place {
    uint32_t at;        // in the next tile
    uint32_t tiles;     // that are left
    uint32_t survivors; // of the last tile, not queued yet
    uint32_t queued;
};

DEVICE Place sweep_start(const Job &job, Desk &desk, uint32_t stretch) {
    const uint32_t extent = range_extent(job.range);
    const uint32_t first = SMALLER(grid_thread() / WARP * stretch, extent);
    stage_open(desk.stage);
    return {range_origin(job.range) + first + lane_index() * LANE_BYTES,
            (SMALLER(stretch, extent - first) + TILE - 1) / TILE, 0, 0};
}

DEVICE void put_down(Desk &desk, const Place &place) {
    desk.survivors[lane_index()] = place.survivors;
    if (lane_index() == 0) {
        desk.at = place.at;
        desk.tiles = place.tiles;
        desk.queued = place.queued;
    }
}

// The warp must have met since `put_down`, as it does in every test.
DEVICE Place take_up(const Desk &desk) {
    return {desk.at + lane_index() * LANE_BYTES, desk.tiles, desk.survivors[lane_index()], desk.queued};
}

// A part gives, for each tile in turn,
//     uint32_t sift(uint32_t at)   a bit for each group of starts that survives, among the lane's bytes;
// and for a start of such a group in each lane, or NOWHERE,
//     bool test(Stage &stage, uint32_t start)   whether to go on, the same in all lanes.
// Bit i stands for the 2^group_shift starts from at + skew + i. Returns false after a test that said to stop;
// the next call then goes on from there.
template <class Part>
DEVICE bool sweep(const Job &job, Desk &desk, Place &place, uint32_t group_shift, uint32_t skew, Part &part) {
    const uint32_t batch = WARP >> group_shift;
    for (;;) {
        while (place.queued < batch) {
            uint32_t lanes = __ballot_sync(ALL_LANES, place.survivors);
            for (; !lanes && place.tiles > 0; place.tiles--, place.at += TILE) {
                prefetch(job.range.text, place.at + PREFETCHED_TILES * TILE);
                place.survivors = part.sift(place.at) & (lane_index() < WARP - 1 ? ~0U : 0);
                lanes = __ballot_sync(ALL_LANES, place.survivors);
            }
            if (!lanes)
                break;
            if (place.survivors)
                desk.queue[place.queued + rank_among(lanes)] =
                    place.at - TILE + skew + __ffs(place.survivors) - 1;
            place.survivors &= place.survivors - 1;
            place.queued += __popc(lanes);
        }
        if (place.queued == 0)
            break;
        uint32_t taken = SMALLER(place.queued, batch);
        place.queued -= taken;
        __syncwarp();
        uint32_t group = lane_index() >> group_shift;
        uint32_t start = group < taken
                             ? desk.queue[place.queued + group] + lane_index() - (group << group_shift)
                             : NOWHERE;
        put_down(desk, place);
        const bool goes_on = part.test(desk.stage, start);
        place = take_up(desk);
        if (!goes_on)
            return false;
    }
    stage_flush(job, desk.stage, 1);
    return true;
}

#endif

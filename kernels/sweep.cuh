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

// A part gives, for each tile in turn,
//     uint32_t sift(uint32_t at)   a bit for each group of starts that survives, among the lane's bytes;
// and for a start of such a group in each lane, or NOWHERE,
//     void test(Stage &stage, uint32_t start).
// Bit i stands for the 2^group_shift starts from at + skew + (i << group_shift).
template <class Part>
DEVICE void sweep(const Job &job, Desk &desk, uint32_t stretch, uint32_t group_shift, uint32_t skew,
                  Part &part) {
    const uint32_t origin = range_origin(job.range);
    const uint32_t first = grid_thread() / WARP * stretch;
    if (first >= range_extent(job.range))
        return;
    const uint32_t batch = WARP >> group_shift;
    uint32_t tiles = (SMALLER(stretch, range_extent(job.range) - first) + TILE - 1) / TILE;
    uint32_t at = origin + first + lane_index() * LANE_BYTES;
    uint32_t survivors = 0;
    uint32_t queued = 0;
    stage_open(desk.stage);
    for (;;) {
        while (queued < batch) {
            uint32_t lanes = __ballot_sync(ALL_LANES, survivors);
            for (; !lanes && tiles > 0; tiles--, at += TILE) {
                prefetch(job.range.text, at + PREFETCHED_TILES * TILE);
                survivors = part.sift(at) & (lane_index() < WARP - 1 ? ~0U : 0);
                lanes = __ballot_sync(ALL_LANES, survivors);
            }
            if (!lanes)
                break;
            if (survivors)
                desk.queue[queued + rank_among(lanes)] =
                    at - TILE + skew + ((__ffs(survivors) - 1) << group_shift);
            survivors &= survivors - 1;
            queued += __popc(lanes);
        }
        if (queued == 0)
            break;
        uint32_t taken = SMALLER(queued, batch);
        queued -= taken;
        __syncwarp();
        uint32_t group = lane_index() >> group_shift;
        uint32_t start =
            group < taken ? desk.queue[queued + group] + lane_index() - (group << group_shift) : NOWHERE;
        part.test(desk.stage, start);
    }
    stage_flush(job, desk.stage, 1);
}

#endif

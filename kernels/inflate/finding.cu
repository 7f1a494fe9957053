// Finds the first place in each cell where a block or a member seems to start.
//
// A thread takes one word of the encoded bytes at a time. Bit operations rule out most of its 32 positions,
// and a table of weights rules out all but a few in a thousand of the rest. Reading a whole header takes a
// thousand times longer, so those candidates wait in a queue until the block's threads can read them side by
// side.
//
// A block of threads searches CELLS_IN_BLOCK cells. Shared memory holds a `Search`.
#include "inflate/inflate.h"
#include "warp.cuh"

namespace {

constexpr uint32_t THREADS = 256;
constexpr uint32_t CELLS_IN_BLOCK = 16;
constexpr uint32_t QUEUE_ROOM = 512;

struct Search {
    uint8_t weights[1 << WEIGHED_BITS];
    uint32_t starts[CELLS_IN_BLOCK];
    uint32_t queue[QUEUE_ROOM];
    uint32_t queued;
};

DEVICE void begin_search(Search &search) {
    for (uint32_t lengths = threadIdx.x; lengths < 1 << WEIGHED_BITS; lengths += blockDim.x)
        search.weights[lengths] = weight_in_table(lengths);
    if (threadIdx.x < CELLS_IN_BLOCK)
        search.starts[threadIdx.x] = NOWHERE;
    if (threadIdx.x == 0)
        search.queued = 0;
}

DEVICE void keep_start(Search &search, uint32_t place) {
    atomicMin(&search.starts[place_cell(place) % CELLS_IN_BLOCK], place);
}

DEVICE_COLD void try_header(const inflation &batch, Search &search, uint32_t bit) {
    if (block_is_findable(batch.encoded, bit, uint64_t{8} * batch.size))
        keep_start(search, block_place(bit));
}

// Takes the 96 bits from a possible start.
DEVICE bool has_complete_precode(const Search &search, uint32_t first, uint32_t second, uint32_t third) {
    const uint64_t bits = __funnelshift_r(first, second, PRECODE_AT) |
                          uint64_t{__funnelshift_r(second, third, PRECODE_AT)} << 32;
    return precode_is_complete(search.weights, precode_lengths(first, bits));
}

DEVICE void search_word(const inflation &batch, Search &search, uint32_t index) {
    const uint32_t *words = reinterpret_cast<const uint32_t *>(batch.encoded) + index;
    const uint32_t a = __ldg(words), b = __ldg(words + 1), c = __ldg(words + 2), d = __ldg(words + 3);
#pragma unroll
    for (uint32_t byte = 0; byte < 4; byte++)
        if (starts_like_member(__funnelshift_r(a, b, 8 * byte)) &&
            member_is_findable(batch.encoded, 4 * index + byte, batch.size))
            keep_start(search, member_place(4 * index + byte));

    for (uint32_t possible = possible_block_starts(a | uint64_t{b} << 32); possible;) {
        const uint32_t shift = 31 - __clz(possible);
        possible ^= 1U << shift;
        if (!has_complete_precode(search, __funnelshift_r(a, b, shift), __funnelshift_r(b, c, shift),
                                  __funnelshift_r(c, d, shift)))
            continue;
        const uint32_t slot = atomicAdd(&search.queued, 1);
        if (slot < QUEUE_ROOM)
            search.queue[slot] = 32 * index + shift;
        else
            try_header(batch, search, 32 * index + shift);
    }
}

__global__ void __launch_bounds__(THREADS) find_starts(const __grid_constant__ inflation batch) {
    DYNAMIC_SHARED(shared);
    Search &search = *reinterpret_cast<Search *>(shared);
    const uint32_t first_cell = blockIdx.x * CELLS_IN_BLOCK;
    const uint32_t cell_limit = SMALLER(first_cell + CELLS_IN_BLOCK, batch.cell_count);
    const uint32_t end = SMALLER(cell_limit * CELL_SIZE, batch.size);
    begin_search(search);
    __syncthreads();
    for (uint32_t index = first_cell * (CELL_SIZE / 4) + threadIdx.x; 4 * index < end; index += blockDim.x)
        search_word(batch, search, index);
    __syncthreads();
    for (uint32_t slot = threadIdx.x; slot < SMALLER(search.queued, QUEUE_ROOM); slot += blockDim.x)
        try_header(batch, search, search.queue[slot]);
    __syncthreads();
    if (const uint32_t cell = first_cell + threadIdx.x; cell < cell_limit)
        batch.starts[cell] = search.starts[cell % CELLS_IN_BLOCK];
    if (grid_thread() == 0)
        *batch.counters = {};
}

} // namespace

cudaError_t launch_finding(const inflation *inflation, cudaStream_t stream) {
    const size_t blocks = divide_up(inflation->cell_count, CELLS_IN_BLOCK);
    LAUNCH(find_starts, static_cast<uint32_t>(blocks), SMALLER(THREADS, inflation->threads), sizeof(Search),
           stream, *inflation);
    return cudaGetLastError();
}

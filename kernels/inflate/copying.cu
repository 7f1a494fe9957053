// Carries out the copies, which turns tokens into symbols.
//
// A block of threads goes through one segment in steps. In a step each warp takes a stripe, as 16 rows of one
// byte for each lane. Every byte finds its token by itself, so a long copy is no slower than a literal. A
// byte that is copied from an earlier step is loaded from `symbols`, and one from before the segment stays a
// reference. One that is copied from the same step becomes a link to its source. The threads then replace
// each link with what it leads to, which shortens all chains of links threefold in a round, until none is
// left.
//
// Shared memory holds 16 bits for each byte of the step: a symbol, which is below FIRST_LINK, or a link,
// which is FIRST_LINK plus the offset in that memory of an earlier one.
#include "inflate/inflate.h"
#include "warp.cuh"

namespace {

constexpr uint32_t THREADS = 256;
constexpr uint32_t ROWS = STRIPE_SIZE / WARP;
constexpr int32_t FIRST_LINK = 256;
constexpr uint32_t HOPS_IN_ROUND = 2;

static_assert(FIRST_LINK + THREADS * ROWS * sizeof(int16_t) <= INT16_MAX, "a link fits in 16 bits");

// A lane's bytes of one stripe: at first their tokens, and in the end their symbols.
using Column = int32_t[ROWS];

// Past the text's end, the last token goes on.
DEVICE void load_tokens(const inflation &batch, uint32_t stripe, Column &column) {
    const uint4 *starts = reinterpret_cast<const uint4 *>(batch.token_starts + stripe * ROWS);
    const uint32_t up_to_lane = ~0U >> (WARP - 1 - lane_index());
    uint32_t last_token = __ldg(batch.tokens_before + stripe) - 1;
#pragma unroll
    for (uint32_t row = 0; row < ROWS; row += 4) {
        const uint4 four = __ldg(starts + row / 4);
        const uint32_t words[] = {four.x, four.y, four.z, four.w};
#pragma unroll
        for (uint32_t i = 0; i < 4; i++) {
            column[row + i] = __ldg(batch.tokens + (last_token + __popc(words[i] & up_to_lane)));
            last_token += __popc(words[i]);
        }
    }
}

// `step` and `at`, the position of the column's first byte, count from the start of the segment.
DEVICE void find_sources(const int16_t *segment, int32_t step, int32_t at, Column &column) {
#pragma unroll
    for (uint32_t row = 0; row < ROWS; row++) {
        const int32_t token = column[row], source = at + static_cast<int32_t>(row * WARP) + token;
        if (token < 0)
            column[row] = source < 0 ? source : FIRST_LINK + 2 * (source - step);
        if (token < 0 && static_cast<uint32_t>(source) < static_cast<uint32_t>(step))
            column[row] = segment[static_cast<uint32_t>(source)];
    }
}

DEVICE void follow_links(int16_t *shared, uint32_t at, Column &column) {
    const char *targets = reinterpret_cast<const char *>(shared);
    for (;;) {
        int32_t highest = 0;
#pragma unroll
        for (uint32_t row = 0; row < ROWS; row++) {
            shared[at + row * WARP] = static_cast<int16_t>(column[row]);
            highest = LARGER(highest, column[row]);
        }
        __syncthreads();
        if (highest >= FIRST_LINK) {
#pragma unroll
            for (uint32_t hop = 0; hop < HOPS_IN_ROUND; hop++)
#pragma unroll
                for (int32_t &value : column)
                    if (value >= FIRST_LINK)
                        value = *reinterpret_cast<const int16_t *>(targets + (value - FIRST_LINK));
            highest = 0;
#pragma unroll
            for (int32_t value : column)
                highest = LARGER(highest, value);
        }
        if (!__syncthreads_or(highest >= FIRST_LINK))
            return;
    }
}

__global__ void __launch_bounds__(THREADS) copy_segments(const __grid_constant__ inflation batch) {
    DYNAMIC_SHARED(shared);
    const uint32_t first = blockIdx.x << batch.segment_shift;
    const uint32_t size = SMALLER(1U << batch.segment_shift, batch.total.text - first);
    const uint32_t stripe_in_step = threadIdx.x / WARP * STRIPE_SIZE, in_step = stripe_in_step + lane_index();
    int16_t *segment = batch.symbols + first;
    for (uint32_t step = 0; step < size; step += blockDim.x * ROWS) {
        const bool has_text = step + stripe_in_step < size;
        Column column = {};
        if (has_text)
            load_tokens(batch, (first + step + stripe_in_step) / STRIPE_SIZE, column);
        __syncthreads(); // for the symbols of the step before
        find_sources(segment, static_cast<int32_t>(step), static_cast<int32_t>(step + in_step), column);
        follow_links(reinterpret_cast<int16_t *>(shared), in_step, column);
        if (has_text) {
            int16_t *symbols = segment + (step + in_step);
#pragma unroll
            for (uint32_t row = 0; row < ROWS; row++)
                symbols[row * WARP] = static_cast<int16_t>(column[row]);
        }
    }
}

} // namespace

cudaError_t launch_copying(const inflation *inflation, cudaStream_t stream) {
    const uint32_t threads = SMALLER(THREADS, inflation->threads);
    LAUNCH(copy_segments, inflation->segment_count, threads, sizeof(int16_t) * threads * ROWS, stream,
           *inflation);
    return cudaGetLastError();
}

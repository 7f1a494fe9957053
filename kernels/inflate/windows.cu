// Fills in what the segments have copied from before their starts.
//
// The window before a segment is the tail of the one before: its last WINDOW_SIZE symbols, some of which
// refer to that one's window, and so on back to the start of the batch. A word that is copied over and over
// makes a chain through all segments, so chains are followed in two stages, and no thread takes more than a
// few dozen hops:
//
// - `segment_tails` refer only to the window before their group of segments;
// - `group_tails` refer only to the window before the batch. The last of them is the batch's tail.
//
// Once that window is known, two hops give each of the `windows` as bytes, and one more gives the text. A
// thread takes eight neighbouring symbols. There is no shared memory.
#include "inflate/inflate.h"
#include "warp.cuh"

namespace {

constexpr uint32_t THREADS = 256;
constexpr uint32_t EACH = 8;

struct Symbols {
    int32_t values[EACH];
};

DEVICE Symbols load_symbols(const int16_t *aligned) {
    const uint4 loaded = __ldg(reinterpret_cast<const uint4 *>(aligned));
    const uint32_t pairs[] = {loaded.x, loaded.y, loaded.z, loaded.w};
    Symbols symbols;
#pragma unroll
    for (uint32_t i = 0; i < EACH; i++)
        symbols.values[i] = static_cast<int16_t>(pairs[i / 2] >> i % 2 * 16);
    return symbols;
}

template <class Item> DEVICE void store_symbols(const Symbols &symbols, Item *aligned) {
    struct alignas(EACH * sizeof(Item)) {
        Item items[EACH];
    } packed;
#pragma unroll
    for (uint32_t i = 0; i < EACH; i++)
        packed.items[i] = static_cast<Item>(symbols.values[i]);
    *reinterpret_cast<decltype(packed) *>(aligned) = packed;
}

// Replaces the references with what they refer to, and tells whether any are left.
template <class Item> DEVICE bool look_back(Symbols &symbols, const Item *window_end) {
    int32_t all = 0;
#pragma unroll
    for (int32_t &value : symbols.values)
        if (value < 0)
            value = __ldg(window_end + value);
#pragma unroll
    for (int32_t value : symbols.values)
        all |= value;
    return all < 0;
}

// In a row of windows or tails, where the one of this index begins, and the one before it ends.
template <class Item> DEVICE Item *nth_window(Item *windows, uint32_t index) {
    return windows + size_t{index} * WINDOW_SIZE;
}

// The last segment may be shorter than a window, and may end anywhere.
DEVICE Symbols load_from_tail(const inflation &batch, uint32_t segment, uint32_t at) {
    const uint32_t first = segment << batch.segment_shift;
    if (segment + 1 < batch.segment_count)
        return load_symbols(batch.symbols + (first + (1U << batch.segment_shift) - WINDOW_SIZE + at));
    Symbols symbols;
#pragma unroll
    for (uint32_t i = 0; i < EACH; i++) {
        const int32_t position = static_cast<int32_t>(batch.total.text - first + at + i) - WINDOW_SIZE;
        symbols.values[i] = position < 0 ? position : batch.symbols[first + position];
    }
    return symbols;
}

__global__ void make_segment_tails(const __grid_constant__ inflation batch) {
    const uint32_t at = grid_thread() * EACH, segment = at / WINDOW_SIZE;
    if (segment >= batch.segment_count)
        return;
    Symbols symbols = load_from_tail(batch, segment, at % WINDOW_SIZE);
    for (uint32_t after = segment; after % SEGMENTS_IN_GROUP > 0; after--)
        if (!look_back(symbols, batch.symbols + (after << batch.segment_shift)))
            break;
    store_symbols(symbols, batch.segment_tails + at);
}

__global__ void make_group_tails(const __grid_constant__ inflation batch) {
    const uint32_t at = grid_thread() * EACH, group = at / WINDOW_SIZE;
    if (group * SEGMENTS_IN_GROUP >= batch.segment_count)
        return;
    const uint32_t last = SMALLER((group + 1) * SEGMENTS_IN_GROUP, batch.segment_count) - 1;
    Symbols symbols = load_symbols(nth_window(batch.segment_tails, last) + at % WINDOW_SIZE);
    for (uint32_t after = group; after > 0; after--)
        if (!look_back(symbols, nth_window(batch.segment_tails, after * SEGMENTS_IN_GROUP)))
            break;
    store_symbols(symbols, batch.group_tails + at);
    if (last + 1 == batch.segment_count)
        store_symbols(symbols, batch.tail + at % WINDOW_SIZE);
}

// A copy by the runtime would wait its turn behind the encoded bytes of other batches.
__global__ void fetch_first_window(const __grid_constant__ inflation batch) {
    if (const uint32_t at = grid_thread() * EACH; at < WINDOW_SIZE)
        *reinterpret_cast<uint64_t *>(batch.windows + at) = load_word(batch.window + at);
}

__global__ void make_later_windows(const __grid_constant__ inflation batch) {
    const uint32_t at = grid_thread() * EACH, segment = at / WINDOW_SIZE, group = segment / SEGMENTS_IN_GROUP;
    if (segment + 1 >= batch.segment_count)
        return;
    Symbols symbols = load_symbols(batch.segment_tails + at);
    if (group > 0)
        look_back(symbols, nth_window(batch.group_tails, group));
    look_back(symbols, nth_window(batch.windows, 1));
    store_symbols(symbols, nth_window(batch.windows, 1) + at);
}

// With several loads in flight, a thread keeps the memory busier.
constexpr uint32_t TEXT_TURNS = 4;

__global__ void write_text(const __grid_constant__ inflation batch) {
    const uint32_t first = (blockIdx.x * blockDim.x * TEXT_TURNS + threadIdx.x) * EACH;
    Symbols symbols[TEXT_TURNS];
#pragma unroll
    for (uint32_t turn = 0; turn < TEXT_TURNS; turn++)
        if (const uint32_t at = first + turn * blockDim.x * EACH; at < batch.total.text)
            symbols[turn] = load_symbols(batch.symbols + at);
#pragma unroll
    for (uint32_t turn = 0; turn < TEXT_TURNS; turn++) {
        if (const uint32_t at = first + turn * blockDim.x * EACH; at < batch.total.text) {
            look_back(symbols[turn], nth_window(batch.windows, (at >> batch.segment_shift) + 1));
            store_symbols(symbols[turn], batch.text + at);
        }
    }
}

cudaError_t launch_for_symbols(void (*kernel)(inflation), size_t count, const inflation *inflation,
                               cudaStream_t stream) {
    const uint32_t threads = SMALLER(THREADS, inflation->threads);
    if (count > 0)
        LAUNCH(kernel, static_cast<uint32_t>(divide_up(count, size_t{threads} * EACH)), threads, 0, stream,
               *inflation);
    return cudaGetLastError();
}

} // namespace

cudaError_t launch_tails(const inflation *inflation, cudaStream_t stream) {
    const size_t segments = inflation->segment_count, groups = divide_up(segments, SEGMENTS_IN_GROUP);
    if (cudaError_t error = launch_for_symbols(make_segment_tails, segments * WINDOW_SIZE, inflation, stream))
        return error;
    return launch_for_symbols(make_group_tails, groups * WINDOW_SIZE, inflation, stream);
}

cudaError_t launch_text(const inflation *inflation, cudaStream_t stream) {
    const size_t later = inflation->segment_count - 1;
    if (cudaError_t error = launch_for_symbols(fetch_first_window, WINDOW_SIZE, inflation, stream))
        return error;
    if (cudaError_t error = launch_for_symbols(make_later_windows, later * WINDOW_SIZE, inflation, stream))
        return error;
    return launch_for_symbols(write_text, divide_up(inflation->total.text, TEXT_TURNS), inflation, stream);
}

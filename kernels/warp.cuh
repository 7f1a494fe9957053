// What every kernel needs: its place in the grid, and aligned loads from a text of any alignment.
#ifndef KERNELS_WARP_CUH
#define KERNELS_WARP_CUH

#include "kernels.h"
#include "launch.cuh"

#define DEVICE static __device__ __forceinline__

constexpr uint32_t WARP = 32;
constexpr uint32_t ALL_LANES = 0xffffffff;
constexpr uint32_t MOST_THREADS_IN_BLOCK = 1024;

DEVICE uint32_t lane_index() {
    return threadIdx.x % WARP;
}

DEVICE uint32_t grid_thread() {
    return blockIdx.x * blockDim.x + threadIdx.x;
}

// How many of the lanes in `lanes` come before this one.
DEVICE uint32_t rank_among(uint32_t lanes) {
    return __popc(lanes & ((1U << lane_index()) - 1));
}

// Kernels count from the last position before `from` whose address is a multiple of 32, and so do the bits
// of `hits`. It may lie before the text, and is then a small negative number, wrapped around.
PORTABLE uint32_t range_origin(const range &range) {
    return range.from - 1 -
           static_cast<uint32_t>((reinterpret_cast<uintptr_t>(range.text.bytes) + range.from - 1) % 32);
}

PORTABLE uint32_t range_extent(const range &range) {
    return range.to - range_origin(range);
}

DEVICE bool range_owns(const range &range, uint32_t position) {
    return position - range.from < range.to - range.from;
}

PORTABLE_COLD uint32_t quad_near_edge(const uint8_t *bytes, uint32_t size, uint32_t at) {
    uint32_t quad = 0;
    for (uint32_t i = 0; i < 4; i++)
        if (at + i < size)
            quad |= static_cast<uint32_t>(bytes[at + i]) << 8 * i;
    return quad;
}

// These two take a position whose address is aligned, and give zeros for the bytes outside the text.
DEVICE uint32_t load_4(const text &text, uint32_t at) {
    if (at < text.size && text.size - at >= 4)
        return __ldg(reinterpret_cast<const uint32_t *>(text.bytes + at));
    return quad_near_edge(text.bytes, text.size, at);
}

DEVICE uint4 load_16(const text &text, uint32_t at) {
    if (at < text.size && text.size - at >= 16)
        return __ldg(reinterpret_cast<const uint4 *>(text.bytes + at));
    return make_uint4(
        quad_near_edge(text.bytes, text.size, at), quad_near_edge(text.bytes, text.size, at + 4),
        quad_near_edge(text.bytes, text.size, at + 8), quad_near_edge(text.bytes, text.size, at + 12));
}

// The top bit of each byte tells whether it differs from `value`. The other bits are noise.
DEVICE uint32_t differing(uint32_t quad, uint8_t value) {
    uint32_t difference = quad ^ 0x01010101U * value;
    return ((difference & 0x7f7f7f7f) + 0x7f7f7f7f) | difference;
}

// A bit for each of 16 bytes: the top bit that `test` gives it.
template <class Test> DEVICE uint32_t byte_mask(uint4 bytes, Test test) {
    auto gather = [&](uint32_t quad) { return (test(quad) & 0x80808080) * 0x00204081 >> 28; };
    return gather(bytes.x) | gather(bytes.y) << 4 | gather(bytes.z) << 8 | gather(bytes.w) << 12;
}

#endif

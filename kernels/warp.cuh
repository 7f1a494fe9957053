// A GPU reads quickly only in wide, aligned loads, but a text may start and end anywhere. So the kernels
// count positions from an aligned origin just before the chunk's first, and each lane of a warp takes 32
// bytes from there on. Bytes outside the text read as zeros.
//
// Memory: a lane holds its bytes in eight registers, called quads, with the first byte lowest. The
// functions at the end test the four bytes of a quad at once, and gather the answers into a mask with a
// bit for each byte.
#ifndef KERNELS_WARP_CUH
#define KERNELS_WARP_CUH

#include "kernels.h"
#include "launch.cuh"

#define DEVICE static __device__ __forceinline__
#define DEVICE_COLD static __device__ __attribute__((noinline))

constexpr uint32_t WARP = 32;
constexpr uint32_t ALL_LANES = 0xffffffff;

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
PORTABLE uint32_t chunk_origin(const device_chunk &chunk) {
    return chunk.from - 1 -
           static_cast<uint32_t>((reinterpret_cast<uintptr_t>(chunk.text.bytes) + chunk.from - 1) % 32);
}

PORTABLE uint32_t chunk_extent(const device_chunk &chunk) {
    return chunk.to - chunk_origin(chunk);
}

DEVICE bool chunk_owns(const device_chunk &chunk, uint32_t position) {
    return position - chunk.from < chunk.to - chunk.from;
}

// The bytes of one lane, as words of four.
constexpr uint32_t LANE_BYTES = 32;
constexpr uint32_t LANE_QUADS = LANE_BYTES / 4;

struct Bytes {
    uint32_t quads[LANE_QUADS];
};

PORTABLE_COLD uint32_t quad_near_edge(const uint8_t *bytes, uint32_t size, uint32_t at) {
    uint32_t quad = 0;
    for (uint32_t i = 0; i < 4; i++)
        if (at + i < size)
            quad |= static_cast<uint32_t>(bytes[at + i]) << 8 * i;
    return quad;
}

// Takes a position whose address is aligned, and gives zeros for the bytes outside the text.
DEVICE Bytes load_bytes(const text &text, uint32_t at) {
    if (at < text.size && text.size - at >= LANE_BYTES) {
        uint4 low = __ldg(reinterpret_cast<const uint4 *>(text.bytes + at));
        uint4 high = __ldg(reinterpret_cast<const uint4 *>(text.bytes + at) + 1);
        return {{low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w}};
    }
    Bytes bytes;
#pragma unroll
    for (uint32_t i = 0; i < LANE_QUADS; i++)
        bytes.quads[i] = quad_near_edge(text.bytes, text.size, at + 4 * i);
    return bytes;
}

// Brings a later part of the text into the second-level cache, and ties up no register meanwhile.
DEVICE void prefetch([[maybe_unused]] const text &text, [[maybe_unused]] uint32_t at) {
#ifdef __CUDA_ARCH__
    if (at < text.size)
        asm volatile("prefetch.global.L2 [%0];" ::"l"(text.bytes + at));
#endif
}

DEVICE bool has_high_bit(const Bytes &bytes) {
    uint32_t all = 0;
#pragma unroll
    for (uint32_t quad : bytes.quads)
        all |= quad;
    return all & 0x80808080;
}

// The top bit of each byte tells whether it differs from `value`. The other bits are noise.
DEVICE uint32_t differing(uint32_t quad, uint8_t value) {
    uint32_t difference = quad ^ 0x01010101U * value;
    return ((difference & 0x7f7f7f7f) + 0x7f7f7f7f) | difference;
}

// The top bit of each byte that is an ASCII letter, and so a word character under any rules.
DEVICE uint32_t surely_word(uint32_t quad) {
    uint32_t lower = (quad & 0x7f7f7f7f) | 0x20202020;
    return (lower + 0x01010101 * (0x80 - 'a')) & ~(lower + 0x01010101 * (0x7f - 'z')) & ~quad;
}

// A bit for each byte: the top bit that `test` gives it.
template <class Test> DEVICE uint32_t byte_mask(const Bytes &bytes, Test test) {
    uint32_t mask = 0;
#pragma unroll
    for (uint32_t i = LANE_QUADS; i-- > 0;)
        mask = __funnelshift_r((test(bytes.quads[i]) & 0x80808080) * 0x00204081, mask, 28);
    return mask;
}

// A bit for each byte that ends a line.
DEVICE uint32_t terminator_mask(const text &text, const Bytes &bytes) {
    return byte_mask(bytes, [&](uint32_t quad) {
        return ~(differing(quad, text.terminators[0]) & differing(quad, text.terminators[1]));
    });
}

#endif

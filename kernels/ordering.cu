// Warps append their matches in any order, but an answer has them by offset and then length. This file
// packs those two into one number of as few bits as they need, sorts the numbers with CUB, and unpacks
// them. Where only the longest match at each offset is wanted, it sorts that one first and drops the
// others.
//
// The sort is by radix. DeviceMergeSort would need no packing, but in CUDA 13.0 it has a data race on
// Hopper cards that shows when several streams sort at once.
//
// Memory: the caller's scratch holds two arrays of packed numbers, then two of entries, between which the
// sort goes back and forth. The rest is CUB's.
#include "warp.cuh"

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_select.cuh>

namespace {

constexpr uint32_t THREADS = 256;
constexpr size_t ALIGNMENT = 256;

using Packed = cub::DoubleBuffer<uint64_t>;
using Entries = cub::DoubleBuffer<uint32_t>;

struct Packing {
    uint64_t count;
    uint64_t first_offset;
    uint32_t length_bits;
    uint32_t length_flip; // all those bits, to put the longest first
};

__global__ void pack(Packing packing, const manygrep_match *matches, uint64_t *packed, uint32_t *entries) {
    for (uint64_t i = grid_thread(); i < packing.count; i += gridDim.x * blockDim.x) {
        packed[i] = (matches[i].offset - packing.first_offset) << packing.length_bits |
                    (matches[i].length ^ packing.length_flip);
        entries[i] = matches[i].entry;
    }
}

__global__ void unpack(Packing packing, const uint64_t *packed, const uint32_t *entries,
                       manygrep_match *matches) {
    for (uint64_t i = grid_thread(); i < packing.count; i += gridDim.x * blockDim.x)
        matches[i] = {(packed[i] >> packing.length_bits) + packing.first_offset,
                      static_cast<uint32_t>(packed[i] & low_bits(packing.length_bits)) ^ packing.length_flip,
                      entries[i]};
}

// A match that equals every other at its offset, so that Unique keeps the first of them.
struct Start {
    manygrep_match match;

    __host__ __device__ bool operator==(const Start &other) const {
        return match.offset == other.match.offset;
    }
};

cudaError_t unique(void *scratch, size_t &scratch_size, const ordering &ordering, cudaStream_t stream) {
    return cub::DeviceSelect::Unique(scratch, scratch_size, reinterpret_cast<const Start *>(ordering.matches),
                                     reinterpret_cast<Start *>(ordering.kept), ordering.kept_count,
                                     static_cast<int64_t>(ordering.count), stream);
}

uint32_t bit_width(uint64_t value) {
    return 64 - __builtin_clzll(value | 1);
}

// The part of the scratch memory that is not CUB's.
size_t arrays_size(uint64_t count) {
    return round_up(count, ALIGNMENT) * 2 * (sizeof(uint64_t) + sizeof(uint32_t));
}

} // namespace

cudaError_t ordering_scratch_size(uint64_t count, size_t *size) {
    size_t for_sort = 0;
    size_t for_unique = 0;
    Packed packed;
    Entries entries;
    ordering largest = {};
    largest.count = count;
    cudaError_t error = cub::DeviceRadixSort::SortPairs(nullptr, for_sort, packed, entries, count);
    if (error == cudaSuccess)
        error = unique(nullptr, for_unique, largest, nullptr);
    *size = arrays_size(count) + round_up(LARGER(for_sort, for_unique), ALIGNMENT);
    return error;
}

cudaError_t launch_ordering(const device_limits *limits, const ordering *ordering, cudaStream_t stream) {
    const uint64_t count = ordering->count;
    const uint32_t length_bits = bit_width(ordering->longest);
    const uint32_t packed_bits = length_bits + bit_width(ordering->offset_span);
    if (packed_bits > 64)
        return cudaErrorInvalidValue;
    const Packing packing = {count, ordering->first_offset, length_bits,
                             ordering->kept ? static_cast<uint32_t>(low_bits(length_bits)) : 0};
    const size_t room = round_up(count, ALIGNMENT);
    auto *packed_arrays = static_cast<uint64_t *>(ordering->scratch);
    auto *entry_arrays = reinterpret_cast<uint32_t *>(packed_arrays + 2 * room);
    Packed packed(packed_arrays, packed_arrays + room);
    Entries entries(entry_arrays, entry_arrays + room);
    void *rest = entry_arrays + 2 * room;
    size_t rest_size = ordering->scratch_size - arrays_size(count);
    const uint32_t threads = SMALLER(THREADS, limits->threads);
    const auto blocks =
        static_cast<uint32_t>(SMALLER(divide_up(count, threads), size_t{8} * limits->multiprocessors));

    LAUNCH(pack, blocks, threads, 0, stream, packing, ordering->matches, packed.Current(), entries.Current());
    cudaError_t error = cudaGetLastError();
    if (error == cudaSuccess)
        error = cub::DeviceRadixSort::SortPairs(rest, rest_size, packed, entries, count, 0,
                                                static_cast<int>(packed_bits), stream);
    if (error != cudaSuccess)
        return error;
    LAUNCH(unpack, blocks, threads, 0, stream, packing, packed.Current(), entries.Current(),
           ordering->matches);
    error = cudaGetLastError();
    return error == cudaSuccess && ordering->kept ? unique(rest, rest_size, *ordering, stream) : error;
}

// Sorting and compacting matches, with CUB. Offset and length become one key of as few bits as they need.
//
// The sort is by radix. DeviceMergeSort would need no keys, but in CUDA 13.0 it has a data race on Hopper
// cards that shows when several streams sort at once.
#include "warp.cuh"

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_select.cuh>

namespace {

constexpr uint32_t THREADS = 256;
constexpr size_t ALIGNMENT = 256;

using Keys = cub::DoubleBuffer<uint64_t>;
using Entries = cub::DoubleBuffer<uint32_t>;

struct Packing {
    uint64_t count;
    uint64_t first_offset;
    uint32_t length_bits;
    uint32_t length_flip; // all those bits, to put the longest first
};

__global__ void pack(Packing packing, const manygrep_match *matches, uint64_t *keys, uint32_t *entries) {
    for (uint64_t i = grid_thread(); i < packing.count; i += gridDim.x * blockDim.x) {
        keys[i] = (matches[i].offset - packing.first_offset) << packing.length_bits |
                  (matches[i].length ^ packing.length_flip);
        entries[i] = matches[i].entry;
    }
}

__global__ void unpack(Packing packing, const uint64_t *keys, const uint32_t *entries,
                       manygrep_match *matches) {
    for (uint64_t i = grid_thread(); i < packing.count; i += gridDim.x * blockDim.x)
        matches[i] = {(keys[i] >> packing.length_bits) + packing.first_offset,
                      static_cast<uint32_t>(keys[i] & low_bits(packing.length_bits)) ^ packing.length_flip,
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

// Scratch memory starts with two arrays of keys and two of entries, and the rest is CUB's.
size_t arrays_size(uint64_t count) {
    return round_up(count, ALIGNMENT) * 2 * (sizeof(uint64_t) + sizeof(uint32_t));
}

} // namespace

cudaError_t ordering_scratch_size(uint64_t count, size_t *size) {
    size_t for_sort = 0;
    size_t for_unique = 0;
    Keys keys;
    Entries entries;
    ordering largest = {};
    largest.count = count;
    cudaError_t error = cub::DeviceRadixSort::SortPairs(nullptr, for_sort, keys, entries, count);
    if (error == cudaSuccess)
        error = unique(nullptr, for_unique, largest, nullptr);
    *size = arrays_size(count) + round_up(LARGER(for_sort, for_unique), ALIGNMENT);
    return error;
}

cudaError_t launch_ordering(const device_limits *limits, const ordering *ordering, cudaStream_t stream) {
    const uint64_t count = ordering->count;
    const uint32_t length_bits = bit_width(ordering->longest);
    const uint32_t key_bits = length_bits + bit_width(ordering->offset_span);
    if (key_bits > 64)
        return cudaErrorInvalidValue;
    const Packing packing = {count, ordering->first_offset, length_bits,
                             ordering->kept ? static_cast<uint32_t>(low_bits(length_bits)) : 0};
    const size_t room = round_up(count, ALIGNMENT);
    auto *key_arrays = static_cast<uint64_t *>(ordering->scratch);
    auto *entry_arrays = reinterpret_cast<uint32_t *>(key_arrays + 2 * room);
    Keys keys(key_arrays, key_arrays + room);
    Entries entries(entry_arrays, entry_arrays + room);
    void *rest = entry_arrays + 2 * room;
    size_t rest_size = ordering->scratch_size - arrays_size(count);
    const uint32_t threads = SMALLER(THREADS, limits->threads);
    const auto blocks =
        static_cast<uint32_t>(SMALLER(divide_up(count, threads), size_t{8} * limits->multiprocessors));

    LAUNCH(pack, blocks, threads, 0, stream, packing, ordering->matches, keys.Current(), entries.Current());
    cudaError_t error = cudaGetLastError();
    if (error == cudaSuccess)
        error = cub::DeviceRadixSort::SortPairs(rest, rest_size, keys, entries, count, 0,
                                                static_cast<int>(key_bits), stream);
    if (error != cudaSuccess)
        return error;
    LAUNCH(unpack, blocks, threads, 0, stream, packing, keys.Current(), entries.Current(), ordering->matches);
    error = cudaGetLastError();
    return error == cudaSuccess && ordering->kept ? unique(rest, rest_size, *ordering, stream) : error;
}

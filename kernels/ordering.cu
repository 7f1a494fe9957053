// Sorting and compacting matches, with CUB.
#include "kernels.h"

#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_select.cuh>

namespace {

// A match that equals every other at its offset, so that Unique keeps the first of them.
struct Start {
    manygrep_match match;

    __host__ __device__ bool operator==(const Start &other) const {
        return match.offset == other.match.offset;
    }
};

struct Before {
    bool longest_first;

    __host__ __device__ bool operator()(const Start &a, const Start &b) const {
        if (a.match.offset != b.match.offset)
            return a.match.offset < b.match.offset;
        return longest_first ? a.match.length > b.match.length : a.match.length < b.match.length;
    }
};

cudaError_t sort(void *scratch, size_t &scratch_size, manygrep_match *matches, uint64_t count,
                 bool longest_first, cudaStream_t stream) {
    return cub::DeviceMergeSort::SortKeys(scratch, scratch_size, reinterpret_cast<Start *>(matches), count,
                                          Before{longest_first}, stream);
}

cudaError_t unique(void *scratch, size_t &scratch_size, const manygrep_match *matches, uint64_t count,
                   manygrep_match *kept, unsigned long long *kept_count, cudaStream_t stream) {
    return cub::DeviceSelect::Unique(scratch, scratch_size, reinterpret_cast<const Start *>(matches),
                                     reinterpret_cast<Start *>(kept), kept_count, static_cast<int64_t>(count),
                                     stream);
}

} // namespace

cudaError_t ordering_scratch_size(uint64_t count, size_t *size) {
    size_t for_sort = 0;
    size_t for_unique = 0;
    cudaError_t error = sort(nullptr, for_sort, nullptr, count, false, nullptr);
    if (error == cudaSuccess)
        error = unique(nullptr, for_unique, nullptr, count, nullptr, nullptr, nullptr);
    *size = LARGER(for_sort, for_unique);
    return error;
}

cudaError_t launch_sort(manygrep_match *matches, uint64_t count, void *scratch, size_t scratch_size,
                        cudaStream_t stream) {
    return sort(scratch, scratch_size, matches, count, false, stream);
}

cudaError_t launch_keep_longest(manygrep_match *matches, uint64_t count, manygrep_match *kept,
                                unsigned long long *kept_count, void *scratch, size_t scratch_size,
                                cudaStream_t stream) {
    cudaError_t error = sort(scratch, scratch_size, matches, count, true, stream);
    return error == cudaSuccess ? unique(scratch, scratch_size, matches, count, kept, kept_count, stream)
                                : error;
}

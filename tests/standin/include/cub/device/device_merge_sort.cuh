// cub::DeviceMergeSort on the host.
#ifndef STANDIN_CUB_DEVICE_MERGE_SORT_CUH
#define STANDIN_CUB_DEVICE_MERGE_SORT_CUH

#include <cuda_runtime.h>

#include <algorithm>

namespace cub {

struct DeviceMergeSort {
    template <class Key, class Count, class Less>
    static cudaError_t SortKeys(void *storage, size_t &storage_size, Key *keys, Count count, Less less,
                                cudaStream_t stream = nullptr) {
        size_t size = count * sizeof(Key);
        return standin::enqueue_with_storage("SortKeys", storage, storage_size, size + 256, stream, [=] {
            standin::expect_reachable("the keys of SortKeys", keys, size);
            // CUB does not promise to keep equal keys in order.
            if (standin::random_below(2))
                std::reverse(keys, keys + count);
            std::sort(keys, keys + count, less);
        });
    }
};

} // namespace cub

#endif

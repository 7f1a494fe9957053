// cub::DeviceSelect on the host.
#ifndef STANDIN_CUB_DEVICE_SELECT_CUH
#define STANDIN_CUB_DEVICE_SELECT_CUH

#include <cuda_runtime.h>

#include <algorithm>

namespace cub {

struct DeviceSelect {
    template <class Item, class Total>
    static cudaError_t Unique(void *storage, size_t &storage_size, const Item *in, Item *out, Total *total,
                              int64_t count, cudaStream_t stream = nullptr) {
        size_t needed = static_cast<size_t>(count) / 128 + 512;
        return standin::enqueue_with_storage("Unique", storage, storage_size, needed, stream, [=] {
            standin::expect_reachable("the input of Unique", in, count * sizeof(Item));
            standin::expect_reachable("the count of Unique", total, sizeof(Total));
            if (in < out + count && out < in + count)
                standin::misuse("the input and the output of Unique overlap");
            *total = static_cast<Total>(std::unique_copy(in, in + count, out) - out);
            standin::expect_reachable("the output of Unique", out, *total * sizeof(Item));
        });
    }
};

} // namespace cub

#endif

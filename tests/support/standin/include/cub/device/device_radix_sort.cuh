// cub::DeviceRadixSort on the host.
#ifndef STANDIN_CUB_DEVICE_RADIX_SORT_CUH
#define STANDIN_CUB_DEVICE_RADIX_SORT_CUH

#include <cuda_runtime.h>

#include <algorithm>
#include <vector>

namespace cub {

template <class Item> struct DoubleBuffer {
    Item *buffers[2] = {};
    unsigned selector = 0;

    DoubleBuffer() = default;
    DoubleBuffer(Item *current, Item *alternate) : buffers{current, alternate} {
    }
    Item *Current() const {
        return buffers[selector];
    }
};

struct DeviceRadixSort {
    // Only the bits [first_bit, end_bit) count. The result may be in either buffer.
    template <class Key, class Value>
    static cudaError_t SortPairs(void *storage, size_t &storage_size, DoubleBuffer<Key> &keys,
                                 DoubleBuffer<Value> &values, size_t count, int first_bit = 0,
                                 int end_bit = 8 * sizeof(Key), cudaStream_t stream = nullptr) {
        const Key *keys_in = keys.Current();
        const Value *values_in = values.Current();
        if (storage && count % 2) {
            keys.selector ^= 1;
            values.selector ^= 1;
        }
        auto sort = [=, keys_out = keys.Current(), values_out = values.Current()] {
            standin::expect_reachable("the keys of SortPairs", keys_out, count * sizeof(Key));
            standin::expect_reachable("the values of SortPairs", values_out, count * sizeof(Value));
            std::vector<std::pair<Key, Value>> pairs;
            for (size_t i = 0; i < count; i++)
                pairs.emplace_back(keys_in[i], values_in[i]);
            const int unused = 8 * static_cast<int>(sizeof(Key)) - end_bit;
            std::stable_sort(pairs.begin(), pairs.end(), [=](const auto &a, const auto &b) {
                return a.first << unused >> (unused + first_bit) < b.first << unused >> (unused + first_bit);
            });
            for (size_t i = 0; i < count; i++)
                std::tie(keys_out[i], values_out[i]) = pairs[i];
        };
        return standin::enqueue_with_storage("SortPairs", storage, storage_size, count / 4 + 256, stream,
                                             sort);
    }
};

} // namespace cub

#endif

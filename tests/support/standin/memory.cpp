// Device memory is host memory here. The stand-in keeps a map of it and of registered host memory, so that it
// can refuse a copy that passes an allocation or uses the wrong device.
#include "runtime.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <optional>

using namespace standin;

namespace {

constexpr size_t DEVICE_ALIGNMENT = 256;
constexpr int HOST = -1;

// Poisoning all of a large buffer would cost a short test more than its search does.
constexpr size_t MOST_POISONED = 1 << 20;

struct Region {
    size_t size;
    int device; // or HOST
};

// Regions are filed under the complements of their addresses. LeakSanitizer does not take those for pointers,
// so it finds device memory that is never freed.
struct Regions {
    std::mutex lock;
    std::map<uintptr_t, Region> by_complement;
    std::map<int, size_t> used_by_device;
};

uintptr_t complement_of(const void *pointer) {
    return ~reinterpret_cast<uintptr_t>(pointer);
}

// The rest of the region that `pointer` is in.
std::optional<Region> region_from(const void *pointer) {
    auto &regions = lasting<Regions>();
    std::lock_guard hold(regions.lock);
    auto found = regions.by_complement.lower_bound(complement_of(pointer));
    if (found == regions.by_complement.end())
        return std::nullopt;
    size_t offset = found->first - complement_of(pointer);
    if (offset >= found->second.size)
        return std::nullopt;
    return Region{found->second.size - offset, found->second.device};
}

bool remove_region(const void *pointer) {
    auto &regions = lasting<Regions>();
    std::lock_guard hold(regions.lock);
    auto found = regions.by_complement.find(complement_of(pointer));
    if (found == regions.by_complement.end())
        return false;
    regions.used_by_device[found->second.device] -= found->second.size;
    regions.by_complement.erase(found);
    return true;
}

cudaMemoryType type_of(const void *pointer) {
    std::optional<Region> region = region_from(pointer);
    if (!region)
        return cudaMemoryTypeUnregistered;
    return region->device == HOST ? cudaMemoryTypeHost : cudaMemoryTypeDevice;
}

void expect_side(const char *what, const void *pointer, size_t size, bool on_device) {
    cudaMemoryType type = type_of(pointer);
    if (on_device != (type == cudaMemoryTypeDevice))
        misuse("%s is not in %s memory", what, on_device ? "device" : "host");
    if (type != cudaMemoryTypeUnregistered)
        expect_reachable(what, pointer, size);
}

void expect_copy(const void *to, const void *from, size_t size, cudaMemcpyKind kind) {
    bool inferred = kind == cudaMemcpyDefault;
    expect_side("the target of a copy", to, size,
                inferred ? type_of(to) == cudaMemoryTypeDevice : kind != cudaMemcpyDeviceToHost);
    expect_side("the source of a copy", from, size,
                inferred ? type_of(from) == cudaMemoryTypeDevice : kind != cudaMemcpyHostToDevice);
}

// As in CUDA, a pageable source is read at once, but may arrive later even after cudaMemcpy.
cudaError_t copy(void *to, const void *from, size_t size, cudaMemcpyKind kind, cudaStream_t stream,
                 bool wait) {
    if (size == 0)
        return cudaSuccess;
    // CUDA refuses a source that runs past the end of one registration.
    if (type_of(from) == cudaMemoryTypeHost && region_from(from)->size < size)
        return set_last_error(cudaErrorInvalidValue);
    expect_copy(to, from, size, kind);
    if (type_of(from) == cudaMemoryTypeUnregistered) {
        return enqueue(stream, [to, staged = std::string(static_cast<const char *>(from), size)] {
            expect_reachable("the target of a copy", to, staged.size());
            std::memcpy(to, staged.data(), staged.size());
        });
    }
    PASS_ERROR(enqueue(stream, [=] {
        expect_copy(to, from, size, kind);
        std::memcpy(to, from, size);
    }));
    if (wait || type_of(to) == cudaMemoryTypeUnregistered)
        finish_stream(stream);
    return set_last_error(device_lost() ? cudaErrorLaunchFailure : cudaSuccess);
}

} // namespace

void standin::expect_reachable(const char *what, const void *pointer, size_t size) {
    if (size == 0)
        return;
    std::optional<Region> region = region_from(pointer);
    if (!region)
        misuse("%s is not allocated", what);
    if (region->size < size)
        misuse("%s takes %zu bytes where %zu are left", what, size, region->size);
    if (region->device != HOST && region->device != current_device())
        misuse("%s is on device %d, not %d", what, region->device, current_device());
}

cudaError_t standin::enqueue_with_storage(const char *name, void *storage, size_t &storage_size,
                                          size_t needed, cudaStream_t stream, Work work) {
    PASS_ERROR(enter(name));
    if (!storage) {
        storage_size = needed;
        return cudaSuccess;
    }
    if (storage_size < needed)
        return cudaErrorInvalidValue;
    return enqueue(stream, [storage, storage_size, needed, work = std::move(work)] {
        expect_reachable("CUB's temporary storage", storage, storage_size);
        std::memset(storage, POISON, needed);
        work();
    });
}

cudaError_t cudaMalloc(void **pointer, size_t size) {
    PASS_ERROR(enter(__func__, cudaErrorMemoryAllocation));
    *pointer = nullptr;
    if (size == 0)
        return cudaSuccess;
    auto &regions = lasting<Regions>();
    std::lock_guard hold(regions.lock);
    size_t &used = regions.used_by_device[current_device()];
    if (size > settings().memory - used || posix_memalign(pointer, DEVICE_ALIGNMENT, size) != 0)
        return set_last_error(cudaErrorMemoryAllocation);
    used += size;
    std::memset(*pointer, POISON, std::min(size, MOST_POISONED));
    regions.by_complement[complement_of(*pointer)] = {size, current_device()};
    return cudaSuccess;
}

cudaError_t cudaMemGetInfo(size_t *available, size_t *total) {
    PASS_ERROR(enter(__func__));
    auto &regions = lasting<Regions>();
    std::lock_guard hold(regions.lock);
    *total = settings().memory;
    *available = *total - regions.used_by_device[current_device()];
    return cudaSuccess;
}

// Like the other calls that release something, it does so even when it fails: a caller can do no more.
cudaError_t cudaFree(void *pointer) {
    cudaError_t error = enter(__func__);
    if (!pointer)
        return error;
    std::optional<Region> region = region_from(pointer);
    if (!region || region->device == HOST)
        misuse("cudaFree of memory that is not allocated");
    finish_device(region->device);
    if (!remove_region(pointer))
        misuse("cudaFree inside an allocation");
    std::free(pointer);
    return error;
}

cudaError_t cudaHostRegister(void *pointer, size_t size, unsigned) {
    PASS_ERROR(enter(__func__, cudaErrorMemoryAllocation));
    if (!pointer || size == 0)
        return set_last_error(cudaErrorInvalidValue);
    auto &regions = lasting<Regions>();
    std::lock_guard hold(regions.lock);
    auto nearest = regions.by_complement.lower_bound(complement_of(pointer) - (size - 1));
    if (nearest != regions.by_complement.end() &&
        nearest->first < complement_of(pointer) + nearest->second.size)
        return set_last_error(cudaErrorHostMemoryAlreadyRegistered);
    regions.used_by_device[HOST] += size;
    regions.by_complement[complement_of(pointer)] = {size, HOST};
    return cudaSuccess;
}

cudaError_t cudaHostUnregister(void *pointer) {
    cudaError_t error = enter(__func__);
    if (type_of(pointer) != cudaMemoryTypeHost || !remove_region(pointer))
        return set_last_error(cudaErrorHostMemoryNotRegistered);
    return error;
}

cudaError_t cudaHostGetDevicePointer(void **on_device, void *on_host, unsigned) {
    PASS_ERROR(enter(__func__));
    if (type_of(on_host) != cudaMemoryTypeHost)
        return set_last_error(cudaErrorInvalidValue);
    *on_device = on_host;
    return cudaSuccess;
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes *attributes, const void *pointer) {
    PASS_ERROR(enter(__func__));
    std::optional<Region> region = region_from(pointer);
    void *address = const_cast<void *>(pointer);
    if (!region)
        *attributes = {cudaMemoryTypeUnregistered, -2, nullptr, address};
    else if (region->device == HOST)
        *attributes = {cudaMemoryTypeHost, current_device(), address, address};
    else
        *attributes = {cudaMemoryTypeDevice, region->device, address, nullptr};
    return cudaSuccess;
}

cudaError_t cudaMemcpy(void *to, const void *from, size_t size, cudaMemcpyKind kind) {
    PASS_ERROR(enter(__func__));
    return copy(to, from, size, kind, nullptr, true);
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t size, cudaMemcpyKind kind,
                            cudaStream_t stream) {
    PASS_ERROR(enter(__func__));
    return copy(to, from, size, kind, stream, false);
}

cudaError_t cudaMemsetAsync(void *pointer, int value, size_t size, cudaStream_t stream) {
    PASS_ERROR(enter(__func__));
    return enqueue(stream, [=] {
        expect_reachable("the target of cudaMemsetAsync", pointer, size);
        std::fill_n(static_cast<unsigned char *>(pointer), size, static_cast<unsigned char>(value));
    });
}

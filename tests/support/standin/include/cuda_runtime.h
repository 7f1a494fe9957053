// CUDA's language extensions and intrinsics in plain C++, for kernels that run on fibres.
#ifndef STANDIN_CUDA_RUNTIME_H
#define STANDIN_CUDA_RUNTIME_H

#include "cuda_runtime_api.h"

#ifdef __cplusplus

#include "standin.h"

#include <cstring>
#include <tuple>
#include <type_traits>

#define __global__
#define __device__
#define __host__
#define __grid_constant__
#define __launch_bounds__(...)
#define __forceinline__ inline __attribute__((always_inline))

#define LAUNCH(kernel, blocks, threads, shared_size, stream, ...)                                            \
    standin::launch((kernel), (blocks), (threads), (shared_size), (stream), __VA_ARGS__)
#define DYNAMIC_SHARED(name) uint4 *const name = static_cast<uint4 *>(standin::shared_memory())

struct alignas(16) uint4 {
    unsigned x, y, z, w;
};

inline uint4 make_uint4(unsigned x, unsigned y, unsigned z, unsigned w) {
    return {x, y, z, w};
}

namespace standin {

// The arguments are copied here, as a real launch copies them.
template <class... Parameters, class... Arguments>
void launch(void (*kernel)(Parameters...), size_t blocks, size_t threads, size_t shared_size,
            cudaStream_t stream, const Arguments &...arguments) {
    enqueue_kernel(
        reinterpret_cast<const void *>(kernel), {blocks, threads, shared_size}, stream,
        [kernel, copies = std::tuple<Parameters...>(arguments...)] { std::apply(kernel, copies); });
}

inline unsigned lane() {
    return threadIdx.x % WARP_SIZE;
}

template <class Value> Value shuffle(Collective kind, unsigned mask, Value value, unsigned source) {
    static_assert(sizeof value == 4 || sizeof value == 8, "a shuffle moves 32 or 64 bits");
    uint64_t bits = 0;
    std::memcpy(&bits, &value, sizeof value);
    bits = meet_warp(kind, mask, bits).values[source < WARP_SIZE ? source : lane()];
    std::memcpy(&value, &bits, sizeof value);
    return value;
}

// Admits the types that CUDA has atomics for, and takes no part in deduction.
template <class Word>
using Atomic =
    std::enable_if_t<std::is_same_v<Word, unsigned> || std::is_same_v<Word, unsigned long long>, Word>;

template <class Word, class Change> Word change_atomically(Word *word, Change change) {
    Word old = __atomic_load_n(word, __ATOMIC_RELAXED);
    while (!__atomic_compare_exchange_n(word, &old, change(old), true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    }
    return old;
}

} // namespace standin

template <class... Parameters>
cudaError_t cudaFuncSetAttribute(void (*kernel)(Parameters...), cudaFuncAttribute attribute, int value) {
    return cudaFuncSetAttribute(reinterpret_cast<const void *>(kernel), attribute, value);
}

inline void __syncthreads() {
    standin::meet_block(false);
}

inline int __syncthreads_count(int predicate) {
    return static_cast<int>(standin::meet_block(predicate != 0));
}

inline int __syncthreads_or(int predicate) {
    return __syncthreads_count(predicate) > 0;
}

inline void __syncwarp(unsigned mask = ~0U) {
    standin::meet_warp(standin::Collective::sync, mask, 0);
}

inline unsigned __ballot_sync(unsigned mask, int predicate) {
    return standin::meet_warp(standin::Collective::ballot, mask, predicate != 0).nonzero;
}

inline int __any_sync(unsigned mask, int predicate) {
    return standin::meet_warp(standin::Collective::any, mask, predicate != 0).nonzero != 0;
}

inline unsigned __match_any_sync(unsigned mask, unsigned value) {
    const standin::Exchange &exchange = standin::meet_warp(standin::Collective::match, mask, value);
    unsigned alike = 0;
    for (unsigned lane = 0; lane < standin::WARP_SIZE; lane++)
        alike |= static_cast<unsigned>(exchange.values[lane] == value) << lane;
    return alike;
}

template <class Value> Value __shfl_sync(unsigned mask, Value value, unsigned source) {
    return standin::shuffle(standin::Collective::shuffle, mask, value, source % standin::WARP_SIZE);
}

template <class Value> Value __shfl_up_sync(unsigned mask, Value value, unsigned distance) {
    return standin::shuffle(standin::Collective::shuffle_up, mask, value, standin::lane() - distance);
}

template <class Value> Value __shfl_down_sync(unsigned mask, Value value, unsigned distance) {
    return standin::shuffle(standin::Collective::shuffle_down, mask, value, standin::lane() + distance);
}

inline int __popc(unsigned bits) {
    return __builtin_popcount(bits);
}

inline int __ffs(unsigned bits) {
    return __builtin_ffs(static_cast<int>(bits));
}

inline int __clz(unsigned bits) {
    return bits ? __builtin_clz(bits) : 32;
}

inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
    return static_cast<unsigned>((uint64_t{high} << 32 | low) >> (shift & 31));
}

inline unsigned __umulhi(unsigned a, unsigned b) {
    return static_cast<unsigned>(uint64_t{a} * b >> 32);
}

template <class Value> Value __ldg(const Value *pointer) {
    if (reinterpret_cast<uintptr_t>(pointer) % sizeof(Value) != 0)
        standin::misuse("__ldg of %zu bytes from a misaligned address", sizeof(Value));
    return *pointer;
}

template <class Word> Word atomicAdd(Word *word, standin::Atomic<Word> value) {
    return __atomic_fetch_add(word, value, __ATOMIC_RELAXED);
}

template <class Word> Word atomicOr(Word *word, standin::Atomic<Word> value) {
    return __atomic_fetch_or(word, value, __ATOMIC_RELAXED);
}

template <class Word> Word atomicXor(Word *word, standin::Atomic<Word> value) {
    return __atomic_fetch_xor(word, value, __ATOMIC_RELAXED);
}

template <class Word> Word atomicMin(Word *word, standin::Atomic<Word> value) {
    return standin::change_atomically(word, [value](Word old) { return value < old ? value : old; });
}

template <class Word> Word atomicMax(Word *word, standin::Atomic<Word> value) {
    return standin::change_atomically(word, [value](Word old) { return value > old ? value : old; });
}

#endif
#endif

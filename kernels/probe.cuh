// Probing a band's filter at the positions of a tile. The loop is unrolled, so there is a copy of it for
// each length of snippet and each stride, and a switch chooses among them.
//
// Memory: shared memory holds the filter if that fits. Otherwise the filter is read from global memory, and
// shared memory holds its gate, so that only the snippets which pass that cost a load.
#ifndef KERNELS_PROBE_CUH
#define KERNELS_PROBE_CUH

#include "list/filter.h"
#include "warp.cuh"

PORTABLE uint32_t group_starts(uint32_t stride) {
    return stride == 1 ? ~0U : stride == 2 ? 0x55555555 : 0x11111111;
}

// What shared memory holds of a filter. Without a gate, or room for it, that is a few words of all ones.
struct SharedWords {
    const uint32_t *words; // to copy, or NULL
    uint32_t count;        // a power of two, and at least 4
    bool is_filter;
};

template <enum fold FOLD> struct Prober {
    const struct filter &filter;
    const uint32_t *shared_words;
    uint32_t gate_mask;
    uint32_t last_scale;
    uint32_t variant;

    static constexpr __device__ uint32_t variant_of(bool shared, uint32_t words, uint32_t stride) {
        return shared * 12 + (words - 1) * 3 + stride / 2;
    }

    __device__ Prober(const struct filter &its_filter, const uint32_t *words, SharedWords in_shared)
        : filter(its_filter), shared_words(words), gate_mask(in_shared.count - 1),
          last_scale(filter_last_scale(&its_filter)),
          variant(variant_of(in_shared.is_filter, filter_snippet_words(&its_filter), its_filter.stride)) {
    }

    // Bit 0 tells whether the gate has this word.
    __device__ __forceinline__ uint32_t gate_test(uint32_t word, uint32_t scale) const {
        const uint32_t bit = gate_bit(word, scale);
        const uint32_t bits = shared_words[bit / 32 & gate_mask];
        return __funnelshift_r(bits, bits, bit);
    }

    template <bool SHARED, uint32_t WORDS>
    __device__ __forceinline__ bool probe_one(const uint32_t *quads, uint32_t skew) const {
        uint32_t hash = 0, gated = 1;
#pragma unroll
        for (uint32_t i = 0; i < WORDS; i++) {
            const uint32_t word = __funnelshift_r(quads[i], quads[i + 1], 8 * skew);
            const uint32_t scale = i + 1 < WORDS ? 1 : last_scale;
            hash += word * (FILTER_FACTOR(i) * scale);
            if (!SHARED)
                gated &= gate_test(word, scale);
        }
        const uint32_t index = hash >> filter.shift;
        return filter_test(SHARED ? shared_words[index] : gated ? __ldg(&filter.words[index]) : 0, hash);
    }

    template <bool SHARED, uint32_t WORDS, uint32_t STRIDE>
    __device__ __forceinline__ uint32_t probe_all(const Bytes &bytes) const {
        uint32_t quads[LANE_QUADS + WORDS];
#pragma unroll
        for (uint32_t i = 0; i < LANE_QUADS + WORDS; i++)
            quads[i] =
                i < LANE_QUADS ? bytes.quads[i] : __shfl_down_sync(ALL_LANES, quads[i - LANE_QUADS], 1);
        // More probes in a row would push the climb out of the instruction cache.
        constexpr uint32_t ROUNDS = STRIDE > 1 ? 1 : FOLD < FOLD_UTF8 ? 2 : 4;
        constexpr uint32_t ROUND_QUADS = LANE_QUADS / ROUNDS;
        uint32_t passed = 0;
#pragma unroll 1
        for (uint32_t round = 0; round < ROUNDS; round++) {
            passed >>= 4 * ROUND_QUADS % LANE_BYTES;
#pragma unroll
            for (uint32_t at = STRIDE - 1; at < 4 * ROUND_QUADS; at += STRIDE)
                if (probe_one<SHARED, WORDS>(quads + at / 4, at % 4))
                    passed += 1U << (LANE_BYTES - 4 * ROUND_QUADS + at + 1 - STRIDE);
#pragma unroll
            for (uint32_t i = ROUND_QUADS; i < LANE_QUADS + WORDS; i++)
                quads[i - ROUND_QUADS] = quads[i];
        }
        return passed;
    }

    // The whole warp calls this. Gives a bit for the first position of each group of `stride` that passes.
    __device__ __forceinline__ uint32_t probe(const Bytes &bytes) const {
#define VARIANT(shared, words, stride)                                                                       \
    case variant_of(shared, words, stride):                                                                  \
        return probe_all<shared, words, stride>(bytes);
#define STRIDES(shared, words) VARIANT(shared, words, 1) VARIANT(shared, words, 2) VARIANT(shared, words, 4)
#define SNIPPETS(shared) STRIDES(shared, 1) STRIDES(shared, 2) STRIDES(shared, 3) STRIDES(shared, 4)
        switch (variant) {
            SNIPPETS(false)
            SNIPPETS(true)
        default:
            __builtin_unreachable();
        }
#undef SNIPPETS
#undef STRIDES
#undef VARIANT
    }
};

#endif

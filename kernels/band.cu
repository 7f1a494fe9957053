// The kernel for one band of a list. A warp probes the band's filter at the positions of a tile, and the
// few that pass climb its ladder, which finds the entries that start there. sweep.cuh has the loop.
//
// FOLD_UTF8 is too slow for every position. So the kernels for it use a quick fold, and climb again by the
// full rules only where that gives up.
//
// Memory: there is at most one block on each multiprocessor, and its shared memory holds, in this order,
//
//     a WarpScratch for each warp
//     under FOLD_PAIRS, the table for two-byte characters
//     the filter, if it fits
//
// A larger filter, the ladder and the entries are read from global memory.
#include "fold.cuh"
#include "list/filter.h"
#include "list/ladder.h"
#include "parts.cuh"
#include "sweep.cuh"

namespace {

// Passes on the matches that a quick fold has not offered before it gave up.
struct Resuming {
    Collector &collector;
    uint32_t least;

    DEVICE bool skip(void *context, uint32_t length, uint32_t /* entry */) {
        static_cast<Resuming *>(context)->least = length + 1;
        return true;
    }

    DEVICE bool take(void *context, uint32_t length, uint32_t entry) {
        Resuming &self = *static_cast<Resuming *>(context);
        return length < self.least || Collector::take(&self.collector, length, entry);
    }
};

// Out of line, so that this rare path takes neither registers nor cache from the usual one. For the same
// reason `place` travels through it, and the quick climb is repeated here to learn how far it came.
template <enum fold FOLD>
DEVICE_COLD Place climb_by_full_rules(const Job &job, const band &band, PendingResults &pending,
                                      uint32_t start, Place place) {
    collect(job, pending, start, [&](Collector &collector) {
        Resuming resuming = {collector, 0};
        const struct climb quick = {&job.rules, FOLD, &job.entries, &job.chunk.text, start};
        if (!job.rules.has_tails && (job.sink.outputs & (OUTPUT_ALL | OUTPUT_TALLIES)))
            climb_ladder(&quick, &band, Resuming::skip, &resuming);
        const struct climb climb = {&job.rules, FOLD_UTF8, &job.entries, &job.chunk.text, start};
        climb_ladder(&climb, &band, Resuming::take, &resuming);
    });
    return place;
}

PORTABLE uint32_t group_starts(uint32_t stride) {
    return stride == 1 ? ~0U : stride == 2 ? 0x55555555 : 0x11111111;
}

DEVICE uint32_t continuations(uint32_t quad) {
    return quad & ~(quad << 1);
}

// Beyond ASCII, half of a group's starts or more lie inside characters, and would leave their lanes idle.
PORTABLE bool queues_single_starts(enum fold fold) {
    return fold == FOLD_PAIRS;
}

template <enum fold FOLD> struct BandPart {
    const Job &job;
    const struct band &band;
    const uint32_t *shared_filter; // or NULL
    const uint16_t *pair_flips;
    uint32_t last_mask;
    uint32_t variant;
    uint32_t unfinished; // the start at which the last test gave up, or NOWHERE

    template <bool SHARED, uint32_t WORDS, uint32_t STRIDE>
    __device__ __forceinline__ uint32_t probe(const Bytes &bytes) const {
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
#pragma unroll
            for (uint32_t at = STRIDE - 1; at < 4 * ROUND_QUADS; at += STRIDE) {
                uint32_t hash = 0;
#pragma unroll
                for (uint32_t i = 0; i < WORDS; i++) {
                    uint32_t word = __funnelshift_r(quads[at / 4 + i], quads[at / 4 + i + 1], 8 * (at % 4));
                    hash += (i + 1 < WORDS ? word : word & last_mask) * FILTER_FACTOR(i);
                }
                uint32_t index = hash >> band.filter.shift;
                uint32_t word = SHARED ? shared_filter[index] : __ldg(&band.filter.words[index]);
                passed = __funnelshift_r(passed, filter_test(word, hash), STRIDE);
            }
#pragma unroll
            for (uint32_t i = ROUND_QUADS; i < LANE_QUADS + WORDS; i++)
                quads[i - ROUND_QUADS] = quads[i];
        }
        return passed & group_starts(STRIDE);
    }

    static constexpr __device__ uint32_t variant_of(bool shared, uint32_t words, uint32_t stride) {
        return shared * 12 + (words - 1) * 3 + stride / 2;
    }

    __device__ __forceinline__ uint32_t probe_variant(const Bytes &bytes) const {
#define VARIANT(shared, words, stride)                                                                       \
    case variant_of(shared, words, stride):                                                                  \
        return probe<shared, words, stride>(bytes);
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

    __device__ __forceinline__ uint32_t find_survivors(uint32_t at) const {
        const Folded folded = load_folded<FOLD>(job.rules, pair_flips, job.chunk.text, at);
        uint32_t survivors = probe_variant(folded.bytes);
        // A snippet that holds an uneven character cannot be judged here.
        if (fold_may_give_up(FOLD) && (__ballot_sync(ALL_LANES, folded.uneven) >> lane_index() & 3))
            survivors = group_starts(band.filter.stride);
        if (queues_single_starts(FOLD)) {
            survivors *= (1U << band.filter.stride) - 1;
            if (job.rules.starts_characters && band.filter.stride > 1 && survivors)
                survivors &= ~byte_mask(folded.bytes, continuations);
        }
        if (job.rules.whole_words && (band.filter.stride == 1 || queues_single_starts(FOLD)))
            survivors &= ~(byte_mask(folded.bytes, surely_word) << 1);
        return survivors;
    }

    // Returns false if the full rules must go on.
    __device__ __forceinline__ bool climb(uint32_t start, Collector &collector) const {
        const struct climb climb = {&job.rules, FOLD, &job.entries, &job.chunk.text, start};
        if (!match_may_start(&job.rules, &job.chunk.text, start))
            return true;
        if (!(fold_may_give_up(FOLD) && job.rules.has_tails) &&
            climb_ladder(&climb, &band, Collector::take, &collector))
            return true;
        // A start has one longest match, so the search for that begins again.
        collector.longest.length = 0;
        return false;
    }

    __device__ __forceinline__ bool test(PendingResults &pending, uint32_t start) {
        bool finished = true;
        collect(job, pending, start, [&](Collector &collector) { finished = climb(start, collector); });
        unfinished = finished ? NOWHERE : start;
        return !fold_may_give_up(FOLD) || !__any_sync(ALL_LANES, !finished);
    }
};

PORTABLE size_t size_before_filter(enum fold fold, uint32_t threads) {
    return threads / WARP * sizeof(WarpScratch) + (fold == FOLD_PAIRS ? PAIR_CODES * sizeof(uint16_t) : 0);
}

template <enum fold FOLD>
__global__ void __launch_bounds__(MOST_THREADS_IN_BLOCK, 1)
    match_band(const __grid_constant__ Job job, const __grid_constant__ band band, uint32_t stretch,
               uint32_t shared_words) {
    DYNAMIC_SHARED(shared);
    WarpScratch *warps = reinterpret_cast<WarpScratch *>(shared);
    uint16_t *pair_flips = reinterpret_cast<uint16_t *>(warps + blockDim.x / WARP);
    uint4 *filter = shared + size_before_filter(FOLD, blockDim.x) / sizeof(uint4);
    for (uint32_t code = threadIdx.x; code < PAIR_CODES && FOLD == FOLD_PAIRS; code += blockDim.x)
        pair_flips[code] = job.rules.case_flips[CASED_CODES + code];
    for (uint32_t i = threadIdx.x; i < shared_words / 4; i += blockDim.x)
        filter[i] = __ldg(reinterpret_cast<const uint4 *>(band.filter.words) + i);
    __syncthreads();
    uint32_t variant =
        BandPart<FOLD>::variant_of(shared_words > 0, filter_snippet_words(&band.filter), band.filter.stride);
    BandPart<FOLD> part = {job,
                           band,
                           reinterpret_cast<const uint32_t *>(filter),
                           pair_flips,
                           filter_last_mask(&band.filter),
                           variant,
                           NOWHERE};
    WarpScratch &scratch = warps[threadIdx.x / WARP];
    Place place = sweep_start(job, scratch, stretch);
    const uint32_t group_shift = queues_single_starts(FOLD) ? 0 : band.filter.stride / 2;
    while (!sweep(job, scratch, place, group_shift, 0, part))
        place = climb_by_full_rules<FOLD>(job, band, scratch.pending, part.unfinished, place);
}

} // namespace

cudaError_t launch_band(const device_limits &limits, const rules &rules, const band &band, const Job *job,
                        cudaStream_t stream) {
    const enum fold fold = rules.fold != FOLD_UTF8  ? rules.fold
                           : rules.only_ascii_cased ? FOLD_LETTERS
                                                    : FOLD_PAIRS;
    auto *kernel = fold == FOLD_NONE      ? match_band<FOLD_NONE>
                   : fold == FOLD_ASCII   ? match_band<FOLD_ASCII>
                   : fold == FOLD_LETTERS ? match_band<FOLD_LETTERS>
                                          : match_band<FOLD_PAIRS>;
    if (!job)
        return allow_shared_memory(limits, kernel);
    size_t shared_size = size_before_filter(fold, limits.threads);
    size_t shared_words = filter_word_count(&band.filter);
    if (shared_size + shared_words * sizeof(uint32_t) > limits.shared_size)
        shared_words = 0;
    shared_size += shared_words * sizeof(uint32_t);
    Shape shape = sweep_shape(limits, job->chunk, shared_size);
    LAUNCH(kernel, shape.blocks, limits.threads, shared_size, stream, *job, band, shape.stretch,
           static_cast<uint32_t>(shared_words));
    return cudaGetLastError();
}

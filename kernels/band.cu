// The kernel for one band of a list. A warp probes the band's filter at the positions of a tile (probe.cuh),
// and the few that pass are looked up in its tables (climb.cuh). sweep.cuh has the loop.
//
// FOLD_UTF8 is too slow for every position. So the kernels for it use a quick fold, and go by the full rules
// only where that gives up.
//
// Memory: there is at most one block on each multiprocessor, and its shared memory holds, in this order,
//
//     a BandScratch for each warp
//     under FOLD_PAIRS, the table for two-byte characters
//     the filter, or its gate
#include "climb.cuh"
#include "fold.cuh"
#include "parts.cuh"
#include "probe.cuh"
#include "sweep.cuh"

namespace {

struct BandScratch {
    WarpScratch sweep;
    Parking parking;
};

DEVICE uint32_t continuations(uint32_t quad) {
    return quad & ~(quad << 1);
}

DEVICE bool wants_word_starts(const rules &rules, const band &band) {
    return rules.whole_words && !band.links;
}

// Half of a group's starts or more may lie inside characters or words, and would take a lane each in vain.
DEVICE bool queues_single_starts(enum fold fold, const rules &rules, const band &band) {
    return fold == FOLD_PAIRS || wants_word_starts(rules, band);
}

template <enum fold FOLD> struct BandPart : Climbs<FOLD> {
    Prober<FOLD> prober;

    __device__ __forceinline__ uint32_t find_survivors(uint32_t at) const {
        const rules &rules = this->job.rules;
        const uint32_t stride = this->band.filter.stride;
        const Folded folded = load_folded<FOLD>(rules, this->pair_flips, this->job.chunk.text, at);
        uint32_t survivors = prober.probe(folded.bytes);
        // A snippet that holds an uneven character cannot be judged here.
        if (FOLD > FOLD_UTF8 && (__ballot_sync(ALL_LANES, folded.uneven) >> lane_index() & 3))
            survivors = group_starts(stride);
        if (!queues_single_starts(FOLD, rules, this->band) || !survivors)
            return survivors;
        survivors *= (1U << stride) - 1;
        if (FOLD == FOLD_PAIRS && rules.starts_characters && stride > 1)
            survivors &= ~byte_mask(folded.bytes, continuations);
        if (wants_word_starts(rules, this->band))
            survivors &= ~(byte_mask(folded.bytes, surely_word) << 1);
        return survivors;
    }
};

PORTABLE size_t size_before_filter(enum fold fold, uint32_t threads) {
    return threads / WARP * sizeof(BandScratch) + (fold == FOLD_PAIRS ? PAIR_CODES * sizeof(uint16_t) : 0);
}

template <enum fold FOLD>
__global__ void __launch_bounds__(MOST_THREADS_IN_BLOCK, 1)
    match_band(const __grid_constant__ Job job, const __grid_constant__ band band, SharedWords in_shared) {
    if (is_replaceable(&job.automaton, &band) && text_is_dense(job))
        return;
    DYNAMIC_SHARED(shared);
    BandScratch *warps = reinterpret_cast<BandScratch *>(shared);
    uint16_t *pair_flips = reinterpret_cast<uint16_t *>(warps + blockDim.x / WARP);
    uint4 *words = shared + size_before_filter(FOLD, blockDim.x) / sizeof(uint4);
    for (uint32_t code = threadIdx.x; code < PAIR_CODES && FOLD == FOLD_PAIRS; code += blockDim.x)
        pair_flips[code] = job.rules.case_flips[CASED_CODES + code];
    for (uint32_t i = threadIdx.x; i < in_shared.count / 4; i += blockDim.x)
        words[i] = in_shared.words ? __ldg(reinterpret_cast<const uint4 *>(in_shared.words) + i)
                                   : uint4{~0U, ~0U, ~0U, ~0U};
    __syncthreads();
    BandScratch &scratch = warps[threadIdx.x / WARP];
    BandPart<FOLD> part = {{job, band, pair_flips, scratch.parking, 0, 0},
                           {band.filter, reinterpret_cast<const uint32_t *>(words), in_shared}};
    const uint32_t group_shift = queues_single_starts(FOLD, job.rules, band) ? 0 : band.filter.stride / 2;
    sweep(job, scratch.sweep, anchors_end(job.chunk, band), group_shift, 0, part);
}

// A filter in shared memory is worth up to half of the block's threads, whose scratch then makes room for it.
// Returns 0 if that is not enough.
uint32_t threads_beside(const device_limits &limits, enum fold fold, size_t words) {
    for (uint32_t threads = limits.threads; 2 * threads >= limits.threads; threads -= WARP)
        if (size_before_filter(fold, threads) + words * sizeof(uint32_t) <= limits.shared_size)
            return threads;
    return 0;
}

static_assert(MOST_THREADS_IN_BLOCK / 2 / WARP * sizeof(BandScratch) + PAIR_CODES * sizeof(uint16_t) +
                      64 * KIB <=
                  99 * KIB,
              "a filter or a gate of 64 KiB must fit the many cards that give a block 99 KiB");

SharedWords choose_shared_words(const device_limits &limits, enum fold fold, const filter &filter) {
    if (threads_beside(limits, fold, filter_word_count(&filter)))
        return {filter.words, static_cast<uint32_t>(filter_word_count(&filter)), true};
    if (filter.gate && threads_beside(limits, fold, GATE_WORDS))
        return {filter.gate, GATE_WORDS, false};
    return {nullptr, 4, false};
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
    const SharedWords in_shared = choose_shared_words(limits, fold, band.filter);
    const uint32_t threads = threads_beside(limits, fold, in_shared.count);
    const size_t shared_size = size_before_filter(fold, threads) + in_shared.count * sizeof(uint32_t);
    const uint32_t blocks =
        sweep_blocks(limits, threads, job->chunk, anchors_end(job->chunk, band), shared_size);
    LAUNCH(kernel, blocks, threads, shared_size, stream, *job, band, in_shared);
    return cudaGetLastError();
}

/* A filter looks at every position of a block, and leaves a bitmap of those where an entry may start.
 * Bands with few entries get the byte-shuffle filter of cpu/teddy.h, and the others their Bloom filter,
 * probed for a vector of positions at a time. A Bloom filter that fits the cache is called near, and is
 * probed at once. The words of a far one are prefetched, and tested some positions later. */
#ifndef CPU_SIMD_FILTERS_H
#define CPU_SIMD_FILTERS_H

#include "cpu/scan.h"
#include "cpu/simd/vector.h"
#include "list/filter.h"

/* The stages take turns, which would leave the memory idle during most of them. So the one that computes
 * the most fetches the next block's text. */
PORTABLE const uint8_t *text_to_prefetch(const struct scan *scan, const struct block *block) {
    bool more = scan->text.size - block->from >= 2 * block->words * 64;
    return scan->text.bytes + block->from + (more ? block->words * 64 : 0);
}

PORTABLE void run_teddy_tests(const struct scan *scan, const struct block *block, const struct teddy *teddy,
                              uint32_t depth, enum teddy_kind kind, uint64_t *restrict bits) {
    const uint8_t *bytes = block->bytes;
    const uint8_t *ahead = text_to_prefetch(scan, block);
    for (size_t i = 0, words = block->words; i < words; i++, bytes += 64) {
        __builtin_prefetch(ahead + i * 64);
        uint64_t passed = 0;
        EACH_VECTOR(at) {
            byte_vector buckets = teddy_buckets(teddy, 0, kind, bytes + at);
            UNROLLED for (uint32_t k = 1; k < depth; k++) {
                buckets &= teddy_buckets(teddy, k, kind, bytes + at);
            }
            passed |= nonzero_bytes(buckets) << at;
        }
        bits[i] = passed;
    }
}

/* A constant depth keeps the tables in registers. */
static void run_teddy(const struct scan *scan, const struct block *block, const struct teddy *teddy,
                      uint32_t depth, uint64_t *bits) {
    UNROLLED for (uint32_t constant = 1; constant <= TEDDY_DEEPEST; constant++) {
        if (depth != constant)
            continue;
        if (VECTOR_SIZE == 64 && teddy->kind == TEDDY_BY_PAIRS)
            run_teddy_tests(scan, block, teddy, constant, TEDDY_BY_PAIRS, bits);
        else if (VECTOR_SIZE < 64 && teddy->kind == TEDDY_BY_LOW_HALVES)
            run_teddy_tests(scan, block, teddy, constant, TEDDY_BY_LOW_HALVES, bits);
        else
            run_teddy_tests(scan, block, teddy, constant, TEDDY_BY_BYTES, bits);
    }
}

/* A vector loaded at some byte holds a word of the snippets at every fourth position from there. So the Bloom
 * filter takes 4 / stride such phases, and needs no shuffle. */
struct probing {
    const uint32_t *words;
    uint32_t shift, last_scale;
    uint32_t snippet_words, stride; /* constants in the loops */
};

#define EACH_PHASE(phase, stride) UNROLLED for (uint32_t phase = 0; (phase) < 4; (phase) += (stride))

/* As filter_hash. */
PORTABLE word_vector hash_snippets(struct probing probing, const uint8_t *bytes) {
    const uint8_t *snippets = bytes + probing.stride - 1;
    word_vector hashes = {0};
    UNROLLED for (uint32_t i = 0; i < probing.snippet_words; i++) {
        word_vector words = (word_vector)load_vector(snippets + (size_t)4 * i);
        hashes += words * (FILTER_FACTOR(i) * (i + 1 < probing.snippet_words ? 1 : probing.last_scale));
    }
    return hashes;
}

/* As filter_test. A snippet that passes makes the byte of its phase's first position 1. */
PORTABLE word_vector test_snippets(struct probing probing, word_vector hashes, uint32_t phase) {
    word_vector words = gather(probing.words, hashes >> probing.shift);
    static const uint8_t single_bits[16] = {1, 2, 4, 8, 16, 32, 64, 128};
    word_vector numbers = hashes * FILTER_BIT_FACTOR >> 16;
    numbers = (numbers | numbers << 8) & 0x00770077;
    numbers = (numbers | numbers << 4) & 0x07070707;
    const word_vector bits = (word_vector)shuffle(single_bits, (byte_vector)numbers);
    return (word_vector)((bits & ~words) == 0) & 1U << 8 * phase;
}

PORTABLE void probe_near(struct probing probing, const struct block *block, const uint8_t *ahead,
                         uint64_t *restrict bits) {
    const uint8_t *bytes = block->bytes;
    for (size_t i = 0, words = block->words; i < words; i++, bytes += 64) {
        __builtin_prefetch(ahead + i * 64);
        uint64_t found = 0;
        for (size_t at = 0; at < 64; at += VECTOR_SIZE) {
            word_vector passed = {0};
            EACH_PHASE(phase, probing.stride)
            passed |= test_snippets(probing, hash_snippets(probing, bytes + at + phase), phase);
            found |= nonzero_bytes((byte_vector)passed) << at;
        }
        bits[i] = found * low_bits(probing.stride);
    }
}

/* Hashes the snippets of 64 positions, and starts to fetch their words. */
PORTABLE void start_probes(struct probing probing, const uint8_t *bytes, word_vector *hashes) {
    for (size_t at = 0; at < 64; at += VECTOR_SIZE) {
        EACH_PHASE(phase, probing.stride) {
            uint32_t indices[VECTOR_WORDS];
            *hashes = hash_snippets(probing, bytes + at + phase);
            store_words(indices, *hashes++ >> probing.shift);
            UNROLLED for (size_t i = 0; i < VECTOR_WORDS; i++) {
                __builtin_prefetch(probing.words + indices[i]);
            }
        }
    }
}

PORTABLE uint64_t finish_probes(struct probing probing, const word_vector *hashes) {
    uint64_t found = 0;
    for (size_t at = 0; at < 64; at += VECTOR_SIZE) {
        word_vector passed = {0};
        EACH_PHASE(phase, probing.stride)
        passed |= test_snippets(probing, *hashes++, phase);
        found |= nonzero_bytes((byte_vector)passed) << at;
    }
    return found * low_bits(probing.stride);
}

PORTABLE void probe_far(struct probing probing, const struct block *block, const uint8_t *ahead,
                        uint64_t *restrict bits) {
    word_vector ring[PROBES_AHEAD / VECTOR_WORDS] = {0};
    size_t vectors = 64 / probing.stride / VECTOR_WORDS; /* for each word of the bitmap */
    size_t lag = COUNT_OF(ring) / vectors;
    for (size_t i = 0, words = block->words; i < words + lag; i++) {
        word_vector *hashes = ring + i % lag * vectors;
        if (i >= lag)
            bits[i - lag] = finish_probes(probing, hashes);
        if (i < words) {
            __builtin_prefetch(ahead + i * 64);
            start_probes(probing, block->bytes + i * 64, hashes);
        }
    }
}

PORTABLE bool is_near(const struct filter *filter) {
    return filter_word_count(filter) * sizeof(uint32_t) <= NEAR_FILTER_BYTES;
}

PORTABLE void probe_with_stride(const struct filter *filter, uint32_t stride, const struct block *block,
                                const uint8_t *ahead, uint64_t *bits) {
    struct probing probing = {filter->words, filter->shift, filter_last_scale(filter), 0, stride};
    UNROLLED for (probing.snippet_words = 1; probing.snippet_words <= LONGEST_SNIPPET / 4;
                  probing.snippet_words++) {
        if (probing.snippet_words != filter_snippet_words(filter))
            continue;
        if (is_near(filter))
            probe_near(probing, block, ahead, bits);
        else
            probe_far(probing, block, ahead, bits);
    }
}

_Static_assert(WIDEST_STRIDE == 4, "a stride must divide a word of a vector");

static void run_bloom_filter(const struct scan *scan, const struct block *block, const struct filter *filter,
                             uint64_t *bits) {
    const uint8_t *ahead = text_to_prefetch(scan, block);
    if (filter->stride == 1)
        probe_with_stride(filter, 1, block, ahead, bits);
    else if (filter->stride == 2)
        probe_with_stride(filter, 2, block, ahead, bits);
    else
        probe_with_stride(filter, 4, block, ahead, bits);
}

PORTABLE uint32_t probe_listed(struct probing probing, const uint8_t *bytes, uint16_t *positions,
                               uint32_t count) {
    uint32_t left = 0;
    for (uint32_t done = 0; done < count; done += 64) {
        uint32_t hashes[64];
        const uint32_t size = SMALLER(count - done, 64);
        memset(hashes + (size - 1) / VECTOR_WORDS * VECTOR_WORDS, 0, VECTOR_SIZE);
        for (uint32_t i = 0; i < size; i++) {
            hashes[i] = filter_hash(bytes + positions[done + i], probing.snippet_words, probing.last_scale);
            __builtin_prefetch(probing.words + (hashes[i] >> probing.shift));
        }
        uint64_t passed = 0;
        for (uint32_t i = 0; i < size; i += VECTOR_WORDS)
            passed |= nonzero_words(test_snippets(probing, (word_vector)load_vector(hashes + i), 0)) << i;
        for (passed &= low_bits(size); passed; passed &= passed - 1)
            positions[left++] = positions[done + lowest_bit(passed)];
    }
    return left;
}

/* Keeps the listed positions of `bytes` at which the filter has the snippet, and returns how many they are.
 */
static uint32_t probe_positions(const struct filter *filter, const uint8_t *bytes, uint16_t *positions,
                                uint32_t count) {
    struct probing probing = {filter->words, filter->shift, filter_last_scale(filter), 0, 1};
    UNROLLED for (probing.snippet_words = 1; probing.snippet_words <= LONGEST_SNIPPET / 4;
                  probing.snippet_words++) {
        if (probing.snippet_words == filter_snippet_words(filter))
            return probe_listed(probing, bytes, positions, count);
    }
    return count;
}

#endif

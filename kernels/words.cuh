// Hashing the text at a position, and comparing it with an entry, as list/entries.h does. These are the
// versions for the usual case, which a band's kernel spends much of its time in: the bytes lie well inside
// the text, so that no load needs a check, and a quick fold will do.
//
// Memory: a GPU has only aligned loads, so each word is put together from two, of which one is kept for the
// next word.
#ifndef KERNELS_WORDS_CUH
#define KERNELS_WORDS_CUH

#include "fold.cuh"
#include "list/entries.h"

// Whether a WordReader may take `length` bytes from there.
DEVICE bool lies_well_inside(const text &text, uint32_t at, uint32_t length) {
    return at >= 8 && at + length + 16 <= text.size;
}

// Gives the folded bytes from an address on, eight at a time.
template <enum fold FOLD> struct WordReader {
    const unsigned long long *next;
    uint64_t held;
    uint32_t skew;  // in bits
    uint32_t spill; // FOLD_PAIRS: the bits to flip in the next word's first byte
    bool given_up;

    __device__ explicit WordReader(const uint8_t *bytes)
        // NOLINTNEXTLINE(performance-no-int-to-ptr): the address is rounded down to a word's
        : next(reinterpret_cast<const unsigned long long *>(reinterpret_cast<uintptr_t>(bytes) &
                                                            ~uintptr_t{7})),
          held(__ldg(next)), skew(8 * static_cast<uint32_t>(reinterpret_cast<uintptr_t>(bytes) & 7)),
          spill(0), given_up(false) {
    }

    __device__ __forceinline__ uint64_t read_unfolded() {
        const uint64_t low = held;
        held = __ldg(++next);
        const auto half = [](uint64_t word, bool is_high) {
            return static_cast<uint32_t>(is_high ? word >> 32 : word);
        };
        const bool late = skew >= 32;
        const uint32_t middle = late ? half(held, false) : half(low, true);
        return uint64_t{__funnelshift_r(middle, half(held, late), skew)} << 32 |
               __funnelshift_r(half(low, late), middle, skew);
    }

    __device__ __forceinline__ uint64_t read(const uint16_t *pair_flips) {
        const uint64_t word = read_unfolded();
        if (FOLD == FOLD_PAIRS && (word & EVERY_BYTE(0x80))) {
            const FoldedWord folded = fold_pairs(pair_flips, word, static_cast<uint8_t>(held >> skew));
            const uint64_t flipped = folded.word ^ spill;
            spill = folded.spill;
            given_up |= folded.given_up;
            return flipped;
        }
        if (FOLD == FOLD_LETTERS && (word & EVERY_BYTE(0x80)))
            given_up |= holds_letter_alias(word, word >> 8 | (held >> skew) << 56);
        return FOLD == FOLD_NONE ? word : fold_ascii(word);
    }

    // Equals hash_bytes.
    __device__ __forceinline__ uint64_t hash(const uint16_t *pair_flips, uint64_t state, uint32_t length) {
#pragma unroll 1
        for (uint32_t done = 8;; done += 8) {
            const uint64_t word = read(pair_flips);
            if (done >= length)
                return hash_finish(state, word, length);
            state = hash_mix(state, word);
        }
    }

    __device__ __forceinline__ bool equals(const uint16_t *pair_flips, const uint8_t *entry,
                                           uint32_t length) {
        WordReader<FOLD_NONE> wanted(entry);
#pragma unroll 1
        for (uint32_t done = 8;; done += 8) {
            const uint64_t difference = read(pair_flips) ^ wanted.read_unfolded();
            if (done >= length)
                return length == 0 || !(difference << (-length & 7) * 8);
            if (difference)
                return false;
        }
    }
};

#endif

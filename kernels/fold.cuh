// A filter holds the entries with their case folded, so the text must be folded before each probe, and
// decoding it a character at a time would be too slow. Here a lane folds its bytes several at a time:
// ASCII by arithmetic, two-byte characters through a table, and only the rare longer ones singly. A
// character whose length would change is left as it is and flagged, and the caller lets the starts near it
// pass.
//
// Memory: the bytes stay in registers, and neighbouring lanes exchange what crosses between them by
// shuffles. The caller keeps the table for two-byte characters in shared memory.
#ifndef KERNELS_FOLD_CUH
#define KERNELS_FOLD_CUH

#include "warp.cuh"

// The top bit of each byte that may lead a cased character of three or four bytes: E1, E2, or EA and up. The
// scripts of East Asia, from E3 to E9, have no case. The other bits are noise.
DEVICE uint64_t leads_with_case(uint64_t word) {
    uint64_t low = word & EVERY_BYTE(0x7f);
    uint64_t early = (low + EVERY_BYTE(0x100 - 0xe1)) & ~(low + EVERY_BYTE(0x100 - 0xe3));
    return word & (early | (low + EVERY_BYTE(0x100 - 0xea)));
}

// Whether an ı (C4 B1) or a ſ (C5 BF) starts in `word`. `following` is the same from one byte later.
DEVICE bool holds_letter_alias(uint64_t word, uint64_t following) {
    uint64_t second = EVERY_BYTE(0xb1) ^ (word & EVERY_BYTE(1)) * (0xb1 ^ 0xbf);
    uint64_t difference = ((word ^ EVERY_BYTE(0xc4)) & EVERY_BYTE(0xfe)) | (following ^ second);
    return (difference - EVERY_BYTE(1)) & ~difference & EVERY_BYTE(0x80);
}

// The bits to flip in one half of `pairs`: none unless that is a character of two bytes.
DEVICE uint32_t flips_of_pair(const uint16_t *pair_flips, uint32_t pairs, uint32_t half) {
    const uint32_t payload = pairs ^ 0x80c080c0;
#ifdef __CUDA_ARCH__
    const uint32_t offset = __dp4a(payload, 0x0280U << 16 * half, 0U);
#else
    const uint32_t offset = 0x80 * (payload >> 16 * half & 0xff) + 2 * (payload >> 16 * half >> 8 & 0xff);
#endif
    // In bytes, and with no branch.
    return *reinterpret_cast<const uint16_t *>(reinterpret_cast<const uint8_t *>(pair_flips) +
                                               (payload & 0xc0e0U << 16 * half ? 0 : offset));
}

// The bits to flip in five bytes, to fold the two-byte characters that start in the first four. `following`
// is the last four. A top bit in the result means that a character is uneven, and cannot be folded so.
DEVICE uint64_t flips_of_pairs(const uint16_t *pair_flips, uint32_t quad, uint32_t following) {
    // Each half holds at most one start: its second byte if that is a lead, or else its first.
    uint32_t late = (quad & quad << 1 & 0x80008000) / 0x8000 * 0xffff;
    uint32_t pairs = (following & late) | (quad & ~late);
    uint32_t flips = flips_of_pair(pair_flips, pairs, 0) | flips_of_pair(pair_flips, pairs, 1) << 16;
    return (flips & ~late) | uint64_t{flips & late} << 8;
}

struct FoldedWord {
    uint64_t word;
    uint8_t spill; // the bits to flip in the next word's first byte
    bool given_up;
};

// FOLD_PAIRS for a word and the byte after it.
DEVICE FoldedWord fold_pairs(const uint16_t *pair_flips, uint64_t word, uint32_t after) {
    uint64_t high = flips_of_pairs(pair_flips, static_cast<uint32_t>(word >> 32),
                                   static_cast<uint32_t>(word >> 40) | after << 24);
    uint64_t flips =
        flips_of_pairs(pair_flips, static_cast<uint32_t>(word), static_cast<uint32_t>(word >> 8)) ^ high
                                                                                                        << 32;
    const FoldedWord folded = {fold_ascii(word) ^ flips, static_cast<uint8_t>(high >> 32),
                               ((leads_with_case(word) | flips) & EVERY_BYTE(0x80)) != 0};
    return folded;
}

struct Folded {
    Bytes bytes;
    bool uneven; // some character here has another length when folded, and was left as it is
};

// Quad i from its second byte on. `after` is the next lane's first quad.
DEVICE uint32_t one_byte_on(const Bytes &bytes, uint32_t after, uint32_t i) {
    return __funnelshift_r(bytes.quads[i], i + 1 < LANE_QUADS ? bytes.quads[i + 1] : after, 8);
}

DEVICE void fold_lane_pairs(const uint16_t *pair_flips, const Bytes &bytes, Folded &folded) {
    const uint32_t after = __shfl_down_sync(ALL_LANES, bytes.quads[0], 1);
    uint32_t seen = 0;
    uint32_t carried = 0;
#pragma unroll
    for (uint32_t i = 0; i < LANE_QUADS; i++) {
        uint64_t flips = flips_of_pairs(pair_flips, bytes.quads[i], one_byte_on(bytes, after, i));
        seen |= static_cast<uint32_t>(flips);
        folded.bytes.quads[i] ^= static_cast<uint32_t>(flips) ^ carried;
        carried = static_cast<uint32_t>(flips >> 32);
    }
    carried = __shfl_up_sync(ALL_LANES, carried, 1);
    folded.bytes.quads[0] ^= lane_index() > 0 ? carried : 0;
    folded.uneven = seen & 0x80808080;
}

DEVICE uint32_t long_leads(uint32_t quad) {
    return static_cast<uint32_t>(leads_with_case(quad));
}

// Bit i of `leads` stands for the position at + i - 4.
DEVICE void fold_long(const rules &rules, const text &text, uint32_t at, uint64_t leads, Folded &folded) {
    for (; leads; leads &= leads - 1) {
        uint32_t index = lowest_bit(leads);
        uint32_t position = at + index - 4;
        struct folded character =
            fold_character(rules.case_flips, text.bytes + position, text.size - position);
        folded.uneven |= character.length != character.text_length;
        uint64_t flip = (character.bytes ^ text_word(&text, position)) & low_bits(8 * character.length);
        flip <<= 8 * (index % 4);
#pragma unroll
        for (uint32_t i = 0; i < LANE_QUADS; i++)
            folded.bytes.quads[i] ^= static_cast<uint32_t>(index / 4 == i + 1 ? flip
                                                           : index / 4 == i   ? flip >> 32
                                                                              : 0);
    }
}

// The whole warp calls this. A character that starts before the first lane is left as it is: no match starts
// inside one.
DEVICE void fold_beyond_ascii(const rules &rules, const uint16_t *pair_flips, const text &text, uint32_t at,
                              const Bytes &bytes, Folded &folded) {
    fold_lane_pairs(pair_flips, bytes, folded);
    uint32_t leads = 0;
#pragma unroll
    for (uint32_t quad : bytes.quads)
        leads |= quad & quad << 1 & quad << 2;
    if (!__any_sync(ALL_LANES, leads & 0x80808080))
        return;
    uint32_t own = byte_mask(bytes, long_leads);
    uint32_t before = __shfl_up_sync(ALL_LANES, own, 1) >> 28;
    fold_long(rules, text, at, uint64_t{own} << 4 | (lane_index() > 0 ? before : 0), folded);
}

// The whole warp calls this.
DEVICE bool lane_holds_letter_alias(const Bytes &bytes) {
    const uint32_t after = __shfl_down_sync(ALL_LANES, bytes.quads[0], 1);
    uint32_t leads = 0;
#pragma unroll
    for (uint32_t quad : bytes.quads)
        leads |= ~differing(quad | 0x01010101, 0xc5);
    if (!(leads & 0x80808080))
        return false;
    bool found = false;
#pragma unroll
    for (uint32_t i = 0; i < LANE_QUADS; i++)
        found |= holds_letter_alias(bytes.quads[i], one_byte_on(bytes, after, i));
    return found;
}

// The bytes at position `at`, folded. The whole warp calls this, for positions in a row.
template <enum fold FOLD>
DEVICE Folded load_folded(const rules &rules, const uint16_t *pair_flips, const text &text, uint32_t at) {
    const Bytes bytes = load_bytes(text, at);
    Folded folded = {bytes, false};
#pragma unroll
    for (uint32_t i = 0; i < LANE_QUADS; i++) {
        if (FOLD != FOLD_NONE)
            folded.bytes.quads[i] = static_cast<uint32_t>(fold_ascii(bytes.quads[i]));
    }
    if (FOLD == FOLD_LETTERS && __any_sync(ALL_LANES, has_high_bit(bytes)))
        folded.uneven = lane_holds_letter_alias(bytes);
    if (FOLD == FOLD_PAIRS && __any_sync(ALL_LANES, has_high_bit(bytes)))
        fold_beyond_ascii(rules, pair_flips, text, at, bytes, folded);
    return folded;
}

#endif

// Folding the case of a lane's bytes in registers, for the filter.
#ifndef KERNELS_FOLD_CUH
#define KERNELS_FOLD_CUH

#include "warp.cuh"

struct Folded {
    Bytes bytes;
    bool uneven; // some character here has another length when folded, and was left as it is
};

// A lane's bytes, with four on either side.
using Around = uint32_t[LANE_QUADS + 2];

DEVICE void fold_pairs(const uint16_t *pair_flips, const Around &around, Folded &folded) {
    uint32_t seen = 0;
    uint32_t carried = 0;
#pragma unroll
    for (uint32_t i = 0; i <= LANE_QUADS; i++) {
        uint64_t flips = flips_of_pairs(pair_flips, around[i], __funnelshift_r(around[i], around[i + 1], 8));
        seen |= static_cast<uint32_t>(flips);
        if (i > 0)
            folded.bytes.quads[i - 1] ^= static_cast<uint32_t>(flips) ^ carried;
        carried = static_cast<uint32_t>(flips >> 32);
    }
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

DEVICE void fold_beyond_ascii(const rules &rules, const uint16_t *pair_flips, const text &text, uint32_t at,
                              const Bytes &bytes, Folded &folded) {
    Around around;
#pragma unroll
    for (uint32_t i = 0; i < LANE_QUADS; i++)
        around[i + 1] = bytes.quads[i];
    around[0] = load_quad(text, at - 4);
    around[LANE_QUADS + 1] = load_quad(text, at + LANE_BYTES);
    uint32_t pair_leads = 0;
    uint32_t other_leads = 0;
#pragma unroll
    for (uint32_t i = 0; i <= LANE_QUADS; i++) {
        uint32_t leads = around[i] & around[i] << 1;
        pair_leads |= leads & ~(around[i] << 2);
        other_leads |= leads & around[i] << 2;
    }
    if (pair_leads & 0x80808080)
        fold_pairs(pair_flips, around, folded);
    if (other_leads & 0x80808080)
        fold_long(rules, text, at,
                  uint64_t{byte_mask(bytes, long_leads)} << 4 | byte_mask({{around[0]}}, long_leads), folded);
}

// The bytes at position `at`, folded.
template <enum fold FOLD>
DEVICE Folded load_folded(const rules &rules, const uint16_t *pair_flips, const text &text, uint32_t at) {
    const Bytes bytes = load_bytes(text, at);
    Folded folded = {bytes, false};
#pragma unroll
    for (uint32_t i = 0; i < LANE_QUADS; i++) {
        if (FOLD != FOLD_NONE)
            folded.bytes.quads[i] = static_cast<uint32_t>(fold_ascii(bytes.quads[i]));
    }
    if (FOLD == FOLD_UTF8 && has_high_bit(bytes))
        fold_beyond_ascii(rules, pair_flips, text, at, bytes, folded);
    return folded;
}

#endif

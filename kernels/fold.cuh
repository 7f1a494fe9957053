// Folding the case of a lane's bytes in registers, for the filter.
#ifndef KERNELS_FOLD_CUH
#define KERNELS_FOLD_CUH

#include "warp.cuh"

// Two-byte characters are most of the cased text beyond ASCII. A table in shared memory gives, for each of
// their codes, the bits to flip in the two bytes, or UNEVEN.
constexpr uint32_t PAIR_COUNT = 2048;
constexpr uint32_t UNEVEN = 0x80;

DEVICE void fill_pair_flips(const rules &rules, uint16_t *pair_flips) {
    for (uint32_t code = threadIdx.x; code < PAIR_COUNT; code += blockDim.x) {
        uint32_t flip = code < 0x80 ? 0 : rules.case_flips[code];
        pair_flips[code] =
            static_cast<uint16_t>(flip && (code ^ flip) < 0x80 ? UNEVEN : flip >> 6 | (flip & 63) << 8);
    }
}

struct Folded {
    Bytes bytes;
    bool uneven; // some character here has another length when folded, and was left as it is
};

// A lane's bytes, with four on either side.
using Around = uint32_t[LANE_QUADS + 2];

DEVICE void fold_pairs(const uint16_t *pair_flips, const Around &around, Folded &folded) {
    uint32_t seen = 0;
#pragma unroll
    for (uint32_t at = 3; at < LANE_BYTES + 4; at++) {
        uint32_t pair = __funnelshift_r(around[at / 4], around[at / 4 + 1], 8 * (at % 4));
        uint32_t flip = (pair & 0xc0e0) == 0x80c0 ? pair_flips[(pair & 31) << 6 | (pair >> 8 & 63)] : 0;
        seen |= flip;
        if (at >= 4)
            folded.bytes.quads[at / 4 - 1] ^= flip << 8 * (at % 4);
        if (at % 4 == 3 && at < LANE_BYTES + 3)
            folded.bytes.quads[at / 4] ^= flip >> 8;
    }
    folded.uneven = seen & UNEVEN;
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

// The bytes at position `at`, folded.
template <enum fold FOLD>
DEVICE Folded load_folded(const rules &rules, const uint16_t *pair_flips, const text &text, uint32_t at) {
    const Bytes bytes = load_bytes(text, at);
    Folded folded = {bytes, false};
    if (FOLD == FOLD_NONE)
        return folded;
    Around around;
#pragma unroll
    for (uint32_t i = 0; i < LANE_QUADS; i++) {
        folded.bytes.quads[i] = static_cast<uint32_t>(fold_ascii(bytes.quads[i]));
        around[i + 1] = bytes.quads[i];
    }
    if (FOLD != FOLD_UTF8 || !has_high_bit(bytes))
        return folded;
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
    return folded;
}

#endif

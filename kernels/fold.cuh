// Folding the case of 16 bytes in registers, for the filter.
#ifndef KERNELS_FOLD_CUH
#define KERNELS_FOLD_CUH

#include "warp.cuh"

// Two-byte characters are most of the cased text beyond ASCII. A table in shared memory gives, for the 11
// bits that differ among them, the bits to flip in the two bytes, or UNEVEN.
constexpr uint32_t PAIR_COUNT = 2048;
constexpr uint32_t UNEVEN = 0x80;

DEVICE void fill_pair_flips(const rules &rules, uint16_t *pair_flips) {
    for (uint32_t index = threadIdx.x; index < PAIR_COUNT; index += blockDim.x) {
        uint32_t code = (index & 31) << 6 | index >> 5;
        uint32_t flip = code < 0x80 ? 0 : rules.case_flips[code];
        pair_flips[index] =
            static_cast<uint16_t>(flip && (code ^ flip) < 0x80 ? UNEVEN : flip >> 6 | (flip & 63) << 8);
    }
}

struct Folded {
    uint32_t quads[4];
    bool uneven; // some character here has another length when folded, and was left as it is
};

DEVICE uint32_t fold_ascii_quad(uint32_t quad) {
    return static_cast<uint32_t>(fold_ascii(quad));
}

// `around` is the 16 bytes with 4 on either side.
DEVICE void fold_pairs(const uint16_t *pair_flips, const uint32_t (&around)[6], Folded &folded) {
    uint32_t seen = 0;
#pragma unroll
    for (int at = 3; at < 20; at++) {
        uint32_t pair = __funnelshift_r(around[at / 4], around[at / 4 + 1], 8 * (at % 4));
        uint32_t flip = (pair & 0xc0e0) == 0x80c0 ? pair_flips[(pair & 31) | (pair >> 3 & 0x7e0)] : 0;
        seen |= flip;
        if (at >= 4)
            folded.quads[at / 4 - 1] ^= flip << 8 * (at % 4);
        if (at % 4 == 3 && at < 19)
            folded.quads[at / 4] ^= flip >> 8;
    }
    folded.uneven = seen & UNEVEN;
}

// The top bit of each byte that may lead a cased character of three or four bytes: E1, E2, EA, EF or F0.
// The scripts of East Asia, from E3 to E9, have no case.
DEVICE uint32_t long_leads(uint32_t quad) {
    uint32_t low = quad & 0x7f7f7f7f;
    auto from = [low](uint32_t byte) { return low + 0x01010101 * (0x100 - byte); };
    return quad & ((from(0xe1) & ~from(0xe3)) | from(0xea));
}

DEVICE void fold_long(const rules &rules, const text &text, uint32_t at, const uint32_t (&around)[6],
                      Folded &folded) {
    uint32_t leads = byte_mask(make_uint4(around[0], around[1], around[2], around[3]), long_leads) |
                     byte_mask(make_uint4(around[4], 0, 0, 0), long_leads) << 16;
    for (leads &= ~1U; leads; leads &= leads - 1) {
        uint32_t index = lowest_bit(leads);
        uint32_t position = at + index - 4;
        struct folded character =
            fold_character(rules.case_flips, text.bytes + position, text.size - position);
        folded.uneven |= character.length != character.text_length;
        uint64_t flip = (character.bytes ^ text_word(&text, position)) & low_bits(8 * character.length);
        flip <<= 8 * (index % 4);
#pragma unroll
        for (uint32_t i = 0; i < 4; i++)
            folded.quads[i] ^= static_cast<uint32_t>(index / 4 == i + 1 ? flip
                                                     : index / 4 == i   ? flip >> 32
                                                                        : 0);
    }
}

// `bytes` are those at position `at`.
template <enum fold FOLD>
DEVICE Folded fold_16(const rules &rules, const uint16_t *pair_flips, const text &text, uint32_t at,
                      uint4 bytes) {
    if (FOLD == FOLD_NONE)
        return {{bytes.x, bytes.y, bytes.z, bytes.w}, false};
    Folded folded = {{fold_ascii_quad(bytes.x), fold_ascii_quad(bytes.y), fold_ascii_quad(bytes.z),
                      fold_ascii_quad(bytes.w)},
                     false};
    if (FOLD == FOLD_UTF8 && ((bytes.x | bytes.y | bytes.z | bytes.w) & 0x80808080)) {
        const uint32_t around[6] = {load_4(text, at - 4), bytes.x, bytes.y, bytes.z, bytes.w,
                                    load_4(text, at + 16)};
        fold_pairs(pair_flips, around, folded);
        if ((long_leads(around[0]) | long_leads(bytes.x) | long_leads(bytes.y) | long_leads(bytes.z) |
             long_leads(bytes.w)) &
            0x80808080)
            fold_long(rules, text, at, around, folded);
    }
    return folded;
}

#endif

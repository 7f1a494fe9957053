// A block's two Huffman codes as tables that a warp builds together, and a reader with which each lane
// decodes tokens from a position of its own.
//
// The tables lie in shared memory. The next few bits index a table of entries (codec/gzip/entries.h), and a
// code that is longer is found by its rank among all codes.
#ifndef KERNELS_INFLATE_CODES_CUH
#define KERNELS_INFLATE_CODES_CUH

#include "codec/gzip/entries.h"
#include "inflate/inflate.h"
#include "warp.cuh"

template <uint32_t INDEX_BITS, uint32_t SYMBOLS> struct Code {
    uint32_t by_bits[1 << INDEX_BITS];
    uint32_t by_rank[SYMBOLS];
    ranking ranks;
    uint32_t counts[LONGEST_CODE + 1]; // for each length, while building: of codes, and then the next rank

    // The lengths must not ask for more codes than there are.
    template <class Entry> __device__ void build(const uint8_t *lengths, uint32_t count, Entry entry) {
        count_codes(lengths, count);
        assign_codes();
        rank_symbols(lengths, count, entry);
        index_short_codes();
    }

    __device__ __forceinline__ uint32_t look_up(uint32_t bits) const {
        const uint32_t entry = by_bits[bits % (1 << INDEX_BITS)];
        return entry != IS_LONGER ? entry : longer_entry(&ranks, by_rank, INDEX_BITS, bits);
    }

  private:
    __device__ uint32_t entry_of(uint32_t padded, uint32_t length) const {
        return by_rank[ranks.offsets[length] + (padded >> (LONGEST_CODE - length))];
    }

    __device__ void count_codes(const uint8_t *lengths, uint32_t count) {
        if (lane_index() <= LONGEST_CODE)
            counts[lane_index()] = 0;
        __syncwarp();
        for (uint32_t symbol = lane_index(); symbol < count; symbol += WARP)
            atomicAdd(&counts[lengths[symbol]], 1);
        __syncwarp();
    }

    // Each lane sees to one length.
    __device__ void assign_codes() {
        const uint32_t length = lane_index() % (LONGEST_CODE + 1), count = counts[length];
        uint32_t code = 0, rank = 0;
        for (uint32_t shorter = 1; shorter < length; shorter++) {
            code = 2 * (code + counts[shorter]);
            rank += counts[shorter];
        }
        __syncwarp();
        if (lane_index() == length) {
            ranks.limits[length] = (code + count) << (LONGEST_CODE - length);
            ranks.offsets[length] = rank - code;
            counts[length] = rank;
        }
        __syncwarp();
    }

    template <class Entry> __device__ void rank_symbols(const uint8_t *lengths, uint32_t count, Entry entry) {
        for (uint32_t first = 0; first < count; first += WARP) {
            const uint32_t symbol = first + lane_index(), length = symbol < count ? lengths[symbol] : 0;
            const uint32_t next_rank = counts[length], alike = __match_any_sync(ALL_LANES, length);
            __syncwarp();
            if (length > 0)
                by_rank[next_rank + rank_among(alike)] = entry(symbol, length);
            if (rank_among(alike) == 0)
                counts[length] = next_rank + __popc(alike);
            __syncwarp();
        }
    }

    // Each lane takes a range of codes, in which the lengths only grow.
    __device__ void index_short_codes() {
        constexpr uint32_t EACH = (1 << INDEX_BITS) / WARP;
        for (uint32_t i = 0, length = 1; i < EACH; i++) {
            const uint32_t code = lane_index() * EACH + i, padded = code << (LONGEST_CODE - INDEX_BITS);
            while (length <= INDEX_BITS && padded >= ranks.limits[length])
                length++;
            by_bits[reverse_bits(code, INDEX_BITS)] =
                length <= INDEX_BITS ? entry_of(padded, length) : uint32_t{IS_LONGER};
        }
        __syncwarp();
    }
};

constexpr uint32_t RING_WORDS = 16;

struct Codes {
    Code<10, FIXED_LITERAL_SYMBOLS> literals;
    Code<8, FIXED_DISTANCE_SYMBOLS> distances;
    code_lengths header;
    mutable uint32_t rings[RING_WORDS][WARP]; // a column for each lane's TokenReader
};

DEVICE uint32_t block_type(const inflation &batch, uint32_t bit) {
    return bits_at(batch.encoded, bit) >> 1 & 3;
}

// Builds the codes of the fixed or dynamic block at `bit`. Returns the bit of its first token, or NOWHERE if
// its header is not valid.
DEVICE uint32_t read_codes(const inflation &batch, uint32_t bit, Codes &codes) {
    code_lengths &header = codes.header;
    uint32_t first_token = bit + BLOCK_HEADER_BITS;
    __syncwarp();
    if (block_type(batch, bit) == BLOCK_FIXED) {
        for (uint32_t index = lane_index(); index < sizeof header.lengths; index += WARP)
            header.lengths[index] = fixed_code_length(index);
        if (lane_index() == 0)
            header.literal_count = FIXED_LITERAL_SYMBOLS, header.distance_count = FIXED_DISTANCE_SYMBOLS;
    } else if (lane_index() == 0) {
        uint64_t at = bit;
        const bool valid = read_dynamic_header(batch.encoded, &at, uint64_t{8} * batch.size, &header);
        first_token = valid ? static_cast<uint32_t>(at) : NOWHERE;
    }
    __syncwarp();
    first_token = __shfl_sync(ALL_LANES, first_token, 0);
    if (first_token != NOWHERE) {
        codes.literals.build(header.lengths, header.literal_count,
                             [](uint32_t symbol, uint32_t length) { return literal_entry(symbol, length); });
        codes.distances.build(
            header.lengths + header.literal_count, header.distance_count,
            [](uint32_t symbol, uint32_t length) { return distance_entry(symbol, length); });
    }
    return first_token;
}

// A literal, a copy, the block's end, or bits that mean nothing.
struct Token {
    uint32_t flags;
    uint32_t length; // of its text
    int32_t value;   // a byte, or minus a distance

    __device__ bool has_text() const {
        return !(flags & (IS_END | IS_INVALID));
    }
};

// In almost every step, one of a warp's lanes would miss the cache, and all would wait for it. So the lanes
// load their bits at the same time, some tokens before they need them, and keep them in a ring. A lane has
// one reader at a time.
class TokenReader {
  public:
    __device__ TokenReader(const inflation &batch, const Codes &block_codes, uint32_t bit)
        : codes(block_codes), quads(reinterpret_cast<const uint4 *>(batch.encoded)), at(bit),
          filled(bit / 128 * 4), coming(__ldg(quads + bit / 128)) {
        fill_ring();
        low = word(at / 32), high = word(at / 32 + 1), next = word(at / 32 + 2);
    }

    __device__ uint32_t position() const {
        return at;
    }

    __device__ __forceinline__ Token read() {
        if (++token_count % TOKENS_PER_FILL == 0)
            fill_ring();
        uint32_t bits = peek();
        const uint32_t first = codes.literals.look_up(bits), value = entry_value(first, bits);
        drop(entry_bits(first));
        if (!(first & IS_COPY))
            return {first, 1, static_cast<int32_t>(value)};
        bits = peek();
        const uint32_t second = codes.distances.look_up(bits);
        drop(entry_bits(second));
        return {second, value, -static_cast<int32_t>(entry_value(second, bits))};
    }

  private:
    // A token takes from 1 to 48 bits.
    static constexpr uint32_t TOKENS_PER_FILL = 4, WORDS_AHEAD = TOKENS_PER_FILL * 48 / 32 + 3;
    static_assert(WORDS_AHEAD + 3 <= RING_WORDS, "filling overwrites no word that is still needed");
    static_assert(48 / 8 + 4 * (WORDS_AHEAD + 3) + sizeof(uint4) <= DEVICE_SLACK, "loads stay in the batch");

    const Codes &codes;
    const uint4 *quads;
    uint32_t at, token_count = 0;
    uint32_t filled;          // the first word that is not in the ring
    uint4 coming;             // that word, and the three after it
    uint32_t low, high, next; // the word that holds `at`, and the two after it

    __device__ uint32_t &word(uint32_t index) const {
        return codes.rings[index % RING_WORDS][lane_index()];
    }

    __device__ __forceinline__ void fill_ring() {
        while (filled < at / 32 + WORDS_AHEAD) {
            word(filled) = coming.x, word(filled + 1) = coming.y;
            word(filled + 2) = coming.z, word(filled + 3) = coming.w;
            filled += 4;
            coming = __ldg(quads + filled / 4);
        }
    }

    __device__ uint32_t peek() const {
        return __funnelshift_r(low, high, at);
    }

    __device__ void drop(uint32_t count) {
        const uint32_t before = at;
        at += count;
        if ((at ^ before) & 32)
            low = high, high = next, next = word(at / 32 + 2);
    }
};

#endif

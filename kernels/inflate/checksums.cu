// Computes the CRC-32 of each member's text, and compares it and the size with the member's trailer.
//
// A CRC is linear: that of a text is the exclusive or of those of its parts, each multiplied by x^8 for every
// byte that follows the part. So each thread takes BYTES_IN_THREAD bytes of the text, and for each member
// that has a part in them, adds that part's term to the member's word in `crcs`. The text after the last
// member's end counts as one more member.
//
// Shared memory holds four tables of 256 words, which take a CRC through four bytes at once.
#include "inflate/inflate.h"
#include "warp.cuh"

namespace {

constexpr uint32_t THREADS = 128;
constexpr uint32_t BYTES_IN_THREAD = 1024;

// tables[i][byte] is the byte shifted through i + 1 bytes.
using Tables = uint32_t[4][256];

// values[i] is x^8 to the power of 2^i.
struct Powers {
    uint32_t values[32];
};

PORTABLE uint32_t crc_multiply(uint32_t a, uint32_t b) {
    uint32_t product = 0;
    for (uint32_t bit = 0; bit < 32; bit++)
        product = crc_shift(product, 1) ^ (a >> bit & 1 ? b : 0);
    return product;
}

Powers make_powers() {
    Powers powers = {{crc_shift(1U << 31, 8)}};
    for (size_t i = 1; i < COUNT_OF(powers.values); i++)
        powers.values[i] = crc_multiply(powers.values[i - 1], powers.values[i - 1]);
    return powers;
}

DEVICE uint32_t followed_by(uint32_t crc, uint32_t bytes, const Powers &powers) {
    for (uint32_t i = 0; bytes > 0; i++, bytes /= 2)
        if (bytes % 2)
            crc = crc_multiply(crc, powers.values[i]);
    return crc;
}

DEVICE uint32_t add_byte(const Tables &tables, uint32_t crc, uint8_t byte) {
    return crc >> 8 ^ tables[0][(crc ^ byte) & 255];
}

DEVICE uint32_t add_quad(const Tables &tables, uint32_t crc, uint32_t quad) {
    crc ^= quad;
    return tables[3][crc & 255] ^ tables[2][crc >> 8 & 255] ^ tables[1][crc >> 16 & 255] ^
           tables[0][crc >> 24];
}

DEVICE uint32_t crc_of(const Tables &tables, const uint8_t *text, uint32_t at, uint32_t end) {
    uint32_t crc = UINT32_MAX;
    for (; at < end && at % sizeof(uint4) > 0; at++)
        crc = add_byte(tables, crc, text[at]);
#pragma unroll 4
    for (; at + sizeof(uint4) <= end; at += sizeof(uint4)) {
        const uint4 quads = __ldg(reinterpret_cast<const uint4 *>(text + at));
        crc = add_quad(tables, add_quad(tables, crc, quads.x), quads.y);
        crc = add_quad(tables, add_quad(tables, crc, quads.z), quads.w);
    }
    for (; at < end; at++)
        crc = add_byte(tables, crc, text[at]);
    return ~crc;
}

DEVICE uint32_t end_of_member(const inflation &batch, uint32_t member) {
    return member < batch.total.member_ends ? batch.member_ends[member].text : batch.total.text;
}

DEVICE uint32_t member_holding(const inflation &batch, uint32_t at) {
    uint32_t low = 0, high = batch.total.member_ends;
    while (low < high) {
        const uint32_t middle = (low + high) / 2;
        if (end_of_member(batch, middle) > at)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

__global__ void add_up_crcs(const __grid_constant__ inflation batch, const __grid_constant__ Powers powers) {
    DYNAMIC_SHARED(shared);
    Tables &tables = *reinterpret_cast<Tables *>(shared);
    for (uint32_t byte = threadIdx.x; byte < 256; byte += blockDim.x)
        for (uint32_t i = 0, crc = byte; i < 4; i++)
            tables[i][byte] = crc = crc_shift(crc, 8);
    __syncthreads();

    const uint32_t limit = SMALLER((grid_thread() + 1) * BYTES_IN_THREAD, batch.total.text);
    for (uint32_t at = grid_thread() * BYTES_IN_THREAD; at < limit;) {
        const uint32_t member = member_holding(batch, at);
        const uint32_t member_end = end_of_member(batch, member), end = SMALLER(member_end, limit);
        atomicXor(&batch.crcs[member],
                  followed_by(crc_of(tables, batch.text, at, end), member_end - end, powers));
        at = end;
    }
}

DEVICE bool matches_trailer(const inflation &batch, uint32_t member) {
    const member_end end = batch.member_ends[member];
    const member_trailer trailer = read_member_trailer(batch.encoded, end.encoded);
    const uint32_t start = member > 0 ? end_of_member(batch, member - 1) : 0;
    return trailer.crc == batch.crcs[member] && trailer.size == end.text - start;
}

__global__ void check_members(const __grid_constant__ inflation batch, uint32_t known) {
    const uint32_t member = grid_thread();
    const bool is_whole = member < batch.total.member_ends && (member > 0 || is_member_place(batch.from));
    if ((is_whole && !matches_trailer(batch, member)) || (member == 0 && batch.counters->reach > known))
        batch.verdict->sound = false;
    if (member == 0) {
        batch.verdict->first_crc = batch.crcs[0];
        batch.verdict->last_crc = batch.crcs[batch.total.member_ends];
    }
}

} // namespace

cudaError_t launch_checksums(const inflation *inflation, uint32_t known, cudaStream_t stream) {
    static const Powers powers = make_powers();
    const uint32_t threads = SMALLER(THREADS, inflation->threads), members = inflation->total.member_ends + 1;
    if (cudaError_t error = cudaMemsetAsync(inflation->crcs, 0, members * sizeof(uint32_t), stream))
        return error;
    LAUNCH(add_up_crcs, inflation->total.text / (threads * BYTES_IN_THREAD) + 1, threads, sizeof(Tables),
           stream, *inflation, powers);
    if (cudaError_t error = cudaGetLastError())
        return error;
    LAUNCH(check_members, static_cast<uint32_t>(divide_up(members, threads)), threads, 0, stream, *inflation,
           known);
    return cudaGetLastError();
}

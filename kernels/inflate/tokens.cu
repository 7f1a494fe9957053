// Decodes the strips again, now that each knows its place in the text, and writes their tokens.
//
// A token is 16 bits: a literal byte, or minus the distance of a copy. Lengths are not written. Instead
// `token_starts` has a bit for each byte of text, set where a token begins, and `tokens_before` counts those
// bits up to each stripe. So the token for any byte can be found by counting a few bits.
//
// A block of threads is one warp, for one job. Shared memory holds the `Codes` of its block.
#include "inflate/codes.cuh"

namespace {

// Notes where consecutive tokens begin. The first and the last word of bits may be shared with other lanes.
class StartWriter {
  public:
    __device__ StartWriter(const inflation &to, uint32_t text, uint32_t token)
        : batch(to), at(text), tokens(token) {
    }

    __device__ uint32_t position() const {
        return at;
    }

    __device__ uint32_t token_index() const {
        return tokens;
    }

    __device__ __forceinline__ void add(uint32_t length) {
        static_assert(uint32_t{LONGEST_COPY} < STRIPE_SIZE, "a token skips no stripe");
        const uint32_t next = at + length;
        bits |= 1U << at % 32;
        tokens++;
        if ((next ^ at) >= 32)
            flush();
        if ((next ^ at) >= STRIPE_SIZE)
            batch.tokens_before[next / STRIPE_SIZE] = tokens;
        at = next;
    }

    __device__ __forceinline__ void flush() {
        atomicOr(&batch.token_starts[at / 32], bits);
        bits = 0;
    }

  private:
    const inflation &batch;
    uint32_t at, tokens, bits = 0;
};

// Returns the earliest position in the text that is copied from, or a later one of its own.
DEVICE int32_t write_strip(const inflation &batch, const Codes &codes, const strip &strip,
                           const amounts &before) {
    TokenReader reader(batch, codes, strip.bit);
    StartWriter starts(batch, before.text + strip.text, before.tokens + strip.token);
    int32_t earliest = INT32_MAX;
    const auto next_token = [&]() -> uint32_t {
        const Token token = reader.read();
        earliest = SMALLER(earliest, static_cast<int32_t>(starts.position()) + token.value);
        starts.add(token.length);
        return static_cast<uint16_t>(token.value);
    };

    // The lanes write far apart, so a store costs as much for four tokens as for one.
    const uint32_t end = starts.token_index() + strip.token_count;
    const auto write_singly = [&](uint32_t limit) {
        for (uint32_t index = starts.token_index(); index < limit; index++)
            batch.tokens[index] = static_cast<int16_t>(next_token());
    };
    write_singly(SMALLER((starts.token_index() + 3) / 4 * 4, end));
    for (uint32_t index = starts.token_index(); index + 4 <= end; index += 4) {
        uint64_t four = 0;
#pragma unroll
        for (uint32_t i = 0; i < 4; i++)
            four |= uint64_t{next_token()} << 16 * i;
        *reinterpret_cast<uint64_t *>(batch.tokens + index) = four;
    }
    write_singly(end);
    starts.flush();
    return earliest;
}

DEVICE void write_strips(const inflation &batch, const job &job, const amounts &before) {
    DYNAMIC_SHARED(shared);
    Codes &codes = *reinterpret_cast<Codes *>(shared);
    read_codes(batch, job.at, codes);
    if (lane_index() >= job.count)
        return;
    const int32_t earliest = write_strip(batch, codes, batch.strips[job.first + lane_index()], before);
    if (before.member_start == NOWHERE && earliest < 0)
        atomicMax(&batch.counters->reach, static_cast<uint32_t>(-earliest));
    if (before.member_start != NOWHERE && earliest < static_cast<int32_t>(before.member_start))
        atomicMax(&batch.counters->reach, NOWHERE);
}

// Every byte is a token. The lanes take them in turn, so that their loads and stores are side by side.
DEVICE void write_stored(const inflation &batch, const job &job, const amounts &before) {
#pragma unroll 8
    for (uint32_t i = lane_index(); i < job.count; i += WARP)
        batch.tokens[before.tokens + i] = __ldg(batch.encoded + job.at + i);
    const uint32_t end = before.text + job.count;
    for (uint32_t word = before.text / 32 + lane_index(); 32 * word < end; word += WARP) {
        const uint32_t from = LARGER(32 * word, before.text), to = SMALLER(32 * word + 32, end);
        atomicOr(&batch.token_starts[word], static_cast<uint32_t>(low_bits(to - from) << from % 32));
        if (to % STRIPE_SIZE == 0)
            batch.tokens_before[to / STRIPE_SIZE] = before.tokens + (to - before.text);
    }
}

__global__ void __launch_bounds__(WARP) write_tokens(const __grid_constant__ inflation batch) {
    const job job = batch.jobs[blockIdx.x];
    const run run = batch.runs[job.cell];
    if (grid_thread() == 0)
        batch.tokens_before[0] = 0;
    // A run may have left jobs in a block that it then could not prove.
    if (run.before.text == NOWHERE || (job.kind != JOB_MEMBER_END && job.before.text >= run.size.text))
        return;
    const amounts before = add_amounts(run.before, job.before);
    if (job.kind == JOB_STRIPS)
        write_strips(batch, job, before);
    else if (job.kind == JOB_STORED)
        write_stored(batch, job, before);
    else if (lane_index() == 0)
        batch.member_ends[before.member_ends] =
            batch.host_member_ends[before.member_ends] = {job.at, before.text};
}

} // namespace

cudaError_t launch_tokens(const inflation *inflation, cudaStream_t stream) {
    const size_t size = round_up(inflation->total.text + 1, STRIPE_SIZE) / 8;
    if (cudaError_t error = cudaMemsetAsync(inflation->token_starts, 0, size, stream))
        return error;
    LAUNCH(write_tokens, inflation->job_count, WARP, sizeof(Codes), stream, *inflation);
    return cudaGetLastError();
}

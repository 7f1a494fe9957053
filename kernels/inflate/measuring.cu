// Decodes from each start to the next, to learn where the run ends and how much text it holds.
//
// One warp takes a run, and cuts each block into 32 strips of bits. Only the first lane knows where a token
// begins. But a Huffman decoder that starts anywhere soon falls into step, so every other lane starts a
// little before its strip, and guesses that it is in step on arrival. A lane whose guess is not where its
// neighbour ended decodes again from there, until all agree. Nothing is believed that does not follow from
// the first lane.
//
// A block of threads is one warp, for one cell. Shared memory holds the `Codes` of its present block. All
// lanes keep the same `Walk`, and the first one writes the jobs.
#include "inflate/codes.cuh"

namespace {

// In bits. Blocks in the fixed code tend to be short, and the next start says little about them.
constexpr uint32_t SHORTEST_STRIP = 256, LONGEST_STRIP = 16384, LONGEST_FIXED_STRIP = 1024;
constexpr uint32_t LEAD_IN = 512;

// A run that finds no start would keep the whole batch waiting for one warp, which is slower than a CPU core.
// So it stops after some milliseconds. The unit of effort is the time in which a lane decodes one bit.
constexpr uint32_t MOST_EFFORT = 1 << 19;
constexpr uint32_t BLOCK_EFFORT = MOST_EFFORT / MOST_BLOCKS_IN_RUN, CODES_EFFORT = 1024;
constexpr uint32_t LONGEST_SKIP = 1 << 17; // bytes of a member's header, or of padding

struct Walk {
    uint32_t cell;
    uint32_t place;
    amounts size;
    uint32_t job_limit;
    uint32_t effort;
};

// Takes `count` items for the warp, and returns the index of the first.
DEVICE uint32_t reserve(uint32_t *counter, uint32_t count) {
    return __shfl_sync(ALL_LANES, lane_index() == 0 ? atomicAdd(counter, count) : 0, 0);
}

DEVICE uint32_t sum_up_to_lane(uint32_t value) {
#pragma unroll
    for (uint32_t distance = 1; distance < WARP; distance *= 2) {
        const uint32_t earlier = __shfl_up_sync(ALL_LANES, value, distance);
        value += lane_index() >= distance ? earlier : 0;
    }
    return value;
}

// Here and below, false means that the run cannot go on.
DEVICE bool add_job(const inflation &batch, Walk &walk, job_kind kind, uint32_t at, uint32_t first,
                    uint32_t count) {
    const uint32_t index = reserve(&batch.counters->jobs, 1);
    if (index >= batch.job_room)
        return false;
    if (lane_index() == 0)
        batch.jobs[index] = {kind, walk.cell, at, first, count, walk.size};
    walk.job_limit = index + 1;
    return true;
}

DEVICE bool add_text(const inflation &batch, Walk &walk, uint32_t text, uint32_t tokens) {
    walk.size.text += text;
    walk.size.tokens += tokens;
    return text_room(walk.size) <= batch.most_text_room;
}

// The tokens that begin in one strip, up to the block's end or a fault.
struct Count {
    uint32_t from, to; // bits
    uint32_t text, tokens;
    uint32_t ending; // IS_END, IS_INVALID or 0
};

DEVICE Count count_strip(const inflation &batch, const Codes &codes, uint32_t from, uint32_t limit) {
    Count count = {from, 0, 0, 0, 0};
    TokenReader reader(batch, codes, from);
    while (reader.position() < limit) {
        const Token token = reader.read();
        if (!token.has_text()) {
            count.ending = token.flags & (IS_END | IS_INVALID);
            break;
        }
        count.text += token.length;
        count.tokens++;
    }
    count.to = reader.position();
    return count;
}

DEVICE uint32_t guess_first_token(const inflation &batch, const Codes &codes, uint32_t known, uint32_t edge) {
    TokenReader reader(batch, codes, edge - SMALLER(edge - known, LEAD_IN));
    while (reader.position() < edge)
        reader.read();
    return reader.position();
}

// Strips are best if they just cover the rest of the block, which probably ends at the next start.
DEVICE uint32_t choose_strip_bits(const inflation &batch, uint32_t bit, uint32_t longest) {
    static_assert(CELLS_AHEAD == WARP, "a lane looks at one cell");
    const uint32_t cell = bit / 8 / CELL_SIZE + lane_index();
    const uint32_t start = cell < batch.cell_count ? batch.starts[cell] : NOWHERE;
    const uint32_t ahead = __ballot_sync(ALL_LANES, start != NOWHERE && place_bit(start) > bit);
    const uint32_t end = ahead ? place_bit(__shfl_sync(ALL_LANES, start, __ffs(ahead) - 1)) : 8 * batch.size;
    return SMALLER(LARGER((end - bit) / WARP + 1, SHORTEST_STRIP), longest);
}

// Counts 32 strips from `bit`, which is not past the data's end. Only the lanes up to `last` count.
DEVICE Count agree_on_strips(const inflation &batch, const Codes &codes, Walk &walk, uint32_t bit,
                             uint32_t strip_bits, uint32_t &last) {
    const uint32_t edge = SMALLER(bit + lane_index() * strip_bits, 8 * batch.size);
    const uint32_t limit = SMALLER(edge + strip_bits, 8 * batch.size);
    uint32_t from = guess_first_token(batch, codes, bit, edge);
    Count count = {};
    // Each turn puts at least the first wrong lane right.
    for (bool is_wrong = true;;) {
        __syncwarp();
        if (is_wrong)
            count = count_strip(batch, codes, from, limit);
        walk.effort += strip_bits;
        const uint32_t ended = __ballot_sync(ALL_LANES, count.ending);
        from = __shfl_up_sync(ALL_LANES, count.to, 1);
        is_wrong = lane_index() > 0 && !(ended >> (lane_index() - 1) & 1) && from != count.from;
        last = ended ? __ffs(ended) - 1 : WARP - 1;
        if (!__any_sync(ALL_LANES, is_wrong && lane_index() <= last))
            return count;
    }
}

DEVICE bool add_strips(const inflation &batch, Walk &walk, const Count &count, uint32_t last) {
    const uint32_t text = sum_up_to_lane(count.text), tokens = sum_up_to_lane(count.tokens);
    const uint32_t all_text = __shfl_sync(ALL_LANES, text, last);
    if (all_text == 0)
        return true;
    const uint32_t first = reserve(&batch.counters->strips, last + 1);
    if (first + last >= batch.strip_room)
        return false;
    if (lane_index() <= last)
        batch.strips[first + lane_index()] = {count.from, text - count.text, tokens - count.tokens,
                                              count.tokens};
    return add_job(batch, walk, JOB_STRIPS, place_bit(walk.place), first, last + 1) &&
           add_text(batch, walk, all_text, __shfl_sync(ALL_LANES, tokens, last));
}

// This and the next move `bit` past the block that starts there.
DEVICE bool pass_coded_block(const inflation &batch, Codes &codes, Walk &walk, uint32_t &bit) {
    const uint32_t longest = block_type(batch, bit) == BLOCK_FIXED ? LONGEST_FIXED_STRIP : LONGEST_STRIP;
    walk.effort += CODES_EFFORT;
    bit = read_codes(batch, bit, codes);
    while (bit < 8 * batch.size && walk.effort < MOST_EFFORT) {
        uint32_t last;
        const Count count =
            agree_on_strips(batch, codes, walk, bit, choose_strip_bits(batch, bit, longest), last);
        const uint32_t ending = __shfl_sync(ALL_LANES, count.ending, last);
        bit = __shfl_sync(ALL_LANES, count.to, last);
        if (ending == IS_INVALID || bit > 8 * batch.size || !add_strips(batch, walk, count, last))
            return false;
        if (ending == IS_END)
            return true;
    }
    return false;
}

DEVICE bool pass_stored_block(const inflation &batch, Walk &walk, uint32_t &bit) {
    size_t first;
    uint32_t size;
    if (!read_stored_block(batch.encoded, bit, uint64_t{8} * batch.size, &first, &size))
        return false;
    bit = 8 * static_cast<uint32_t>(first + size);
    return size == 0 || (add_job(batch, walk, JOB_STORED, static_cast<uint32_t>(first), 0, size) &&
                         add_text(batch, walk, size, size));
}

// With the trailer, if it is the member's last.
DEVICE bool pass_block(const inflation &batch, Codes &codes, Walk &walk) {
    uint32_t bit = place_bit(walk.place);
    const bool is_last = bits_at(batch.encoded, bit) & 1;
    const uint32_t type = block_type(batch, bit);
    walk.effort += BLOCK_EFFORT;
    if (type > BLOCK_DYNAMIC || !(type == BLOCK_STORED ? pass_stored_block(batch, walk, bit)
                                                       : pass_coded_block(batch, codes, walk, bit)))
        return false;
    if (!is_last) {
        walk.place = block_place(bit);
        return true;
    }
    const uint32_t end = (bit + 7) / 8 + MEMBER_TRAILER_SIZE;
    if (end > batch.size || !add_job(batch, walk, JOB_MEMBER_END, end, 0, 0))
        return false;
    walk.size.member_ends++;
    walk.place = member_place(end);
    return true;
}

// Passes some padding, or else a member's header.
DEVICE bool pass_between_members(const inflation &batch, Walk &walk) {
    const uint32_t from = place_byte(walk.place), end = SMALLER(from + LONGEST_SKIP, batch.size);
    size_t at = from;
    while (at < end && batch.encoded[at] == 0)
        at++;
    if (at > from) {
        walk.place = member_place(static_cast<uint32_t>(at));
    } else if (read_member_header(batch.encoded, &at, end)) {
        walk.place = block_place(8 * static_cast<uint32_t>(at));
        walk.size.member_start = walk.size.text;
    }
    walk.effort += 2 * static_cast<uint32_t>(at - from);
    return at > from && place_byte(walk.place) == at;
}

// Whether another run goes on from here, in this batch or the next.
DEVICE bool is_taken_over(const inflation &batch, const Walk &walk) {
    const uint32_t cell = place_cell(walk.place);
    if (place_byte(walk.place) < batch.owned)
        return cell > walk.cell && batch.starts[cell] == walk.place;
    return boundary_is_findable(batch.encoded, place_boundary(walk.place), batch.size);
}

DEVICE uint32_t start_of_run(const inflation &batch, uint32_t cell) {
    if (cell == 0 && batch.from != NOWHERE)
        return batch.from;
    return place_byte(batch.starts[cell]) < batch.owned ? batch.starts[cell] : NOWHERE;
}

__global__ void __launch_bounds__(WARP) measure_runs(const __grid_constant__ inflation batch) {
    DYNAMIC_SHARED(shared);
    Codes &codes = *reinterpret_cast<Codes *>(shared);
    const uint32_t cell = blockIdx.x, from = start_of_run(batch, cell);
    Walk proven = {cell, from, {0, 0, 0, NOWHERE}, 0, 0};
    while (from != NOWHERE && proven.effort < MOST_EFFORT && !is_taken_over(batch, proven)) {
        Walk walk = proven;
        if (!(is_member_place(walk.place) ? pass_between_members(batch, walk)
                                          : pass_block(batch, codes, walk)))
            break;
        proven = walk;
    }
    if (lane_index() > 0)
        return;
    if (from == NOWHERE)
        batch.runs[cell].from = NOWHERE;
    else
        batch.runs[cell] = {from, proven.place, proven.job_limit, proven.size, {NOWHERE, 0, 0, 0}};
}

} // namespace

cudaError_t launch_measuring(const inflation *inflation, cudaStream_t stream) {
    LAUNCH(measure_runs, static_cast<uint32_t>(divide_up(inflation->owned, CELL_SIZE)), WARP, sizeof(Codes),
           stream, *inflation);
    return cudaGetLastError();
}

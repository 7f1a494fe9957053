// Thousands of warps append their matches to one array, and an atomic add for each match would make them
// queue at its counter. So a warp gathers its results, and appends them with one add once it has 32 or
// more. A Collector takes the matches at one start, and turns them into what the request asks for:
// results, counts, or a bit for the line.
//
// Memory: each warp has its PendingResults in shared memory. The counter, the bitmap of hits and the array
// are those of struct sink.
#ifndef KERNELS_SINK_CUH
#define KERNELS_SINK_CUH

#include "warp.cuh"

// What a matching kernel is given besides its part of the list.
struct Job {
    struct rules rules;
    struct entries entries;
    struct device_chunk chunk;
    struct sink sink;
    struct automaton automaton;
};

// A match; or a tally, with its subject in `entry`.
struct Result {
    uint32_t start, length, entry;
};

// The results that a warp has not appended yet.
struct alignas(16) PendingResults {
    static constexpr uint32_t ROOM = 2 * WARP;
    uint32_t count;
    Result results[ROOM];
};

DEVICE void store_result(const Job &job, unsigned long long index, Result result) {
    if (index >= job.sink.capacity)
        return;
    if (job.sink.outputs & OUTPUT_TALLIES)
        job.sink.tallies[index] = {result.entry, 1};
    else
        job.sink.matches[index] = {job.chunk.offset + result.start, result.length, result.entry};
}

DEVICE void pending_clear(PendingResults &pending) {
    if (lane_index() == 0)
        pending.count = 0;
    __syncwarp();
}

// Lanes may call this on their own. `pending` overflows only where each start has several matches.
DEVICE void pending_add(const Job &job, PendingResults &pending, Result result) {
    uint32_t index = atomicAdd(&pending.count, 1);
    if (index < PendingResults::ROOM)
        pending.results[index] = result;
    else
        store_result(job, atomicAdd(job.sink.count, 1), result);
}

// The whole warp calls this. Appends the pending results if there are at least `least`.
DEVICE void pending_flush(const Job &job, PendingResults &pending, uint32_t least) {
    __syncwarp();
    uint32_t count = SMALLER(pending.count, PendingResults::ROOM);
    __syncwarp();
    if (count < least)
        return;
    unsigned long long first = 0;
    if (lane_index() == 0) {
        first = atomicAdd(job.sink.count, count);
        pending.count = 0;
    }
    first = __shfl_sync(ALL_LANES, first, 0);
#pragma unroll 1
    for (uint32_t i = lane_index(); i < count; i += WARP)
        store_result(job, first + i, pending.results[i]);
    __syncwarp();
}

DEVICE bool keeps_only_longest(const Job &job) {
    return (job.sink.outputs & OUTPUT_ANY_MATCHES) == OUTPUT_LONGEST;
}

DEVICE void note_hit(const Job &job, uint32_t start) {
    const uint32_t index = start - chunk_origin(job.chunk);
    if (job.sink.outputs & OUTPUT_ANY_LINES)
        atomicOr(&job.sink.hits[index / 32], 1U << index % 32);
}

// Appends a match, or counts it. Returns whether the request wants more than the first one at a start.
DEVICE bool add_result(const Job &job, PendingResults &pending, Result match) {
    const sink &sink = job.sink;
    if (match.length == 0 || !(sink.outputs & OUTPUT_ANY_RESULTS))
        return sink.outputs & OUTPUT_ANY_RESULTS;
    const uint32_t subject = job.automaton.finding_count + match.entry;
    if (sink.totals)
        atomicAdd(&sink.totals[match.entry], 1);
    else if ((sink.outputs & OUTPUT_TALLIES) && subject < sink.counter_count)
        atomicAdd(&sink.counters[subject], 1);
    else
        pending_add(job, pending,
                    {match.start, match.length, sink.outputs & OUTPUT_TALLIES ? subject : match.entry});
    return true;
}

DEVICE bool report(const Job &job, PendingResults &pending, Result match) {
    note_hit(job, match.start);
    return add_result(job, pending, match);
}

// Takes the matches at one start.
struct Collector {
    const Job &job;
    PendingResults &pending;
    Result longest; // its length is 0 until there is one
    bool hit;

    __device__ Collector(const Job &its_job, PendingResults &its_pending, uint32_t start)
        : job(its_job), pending(its_pending), longest{start, 0, 0}, hit(false) {
    }

    // A match_taker, for matches in any order.
    DEVICE bool take(void *context, uint32_t length, uint32_t entry) {
        Collector &self = *static_cast<Collector *>(context);
        const Result match = {self.longest.start, length, entry};
        self.hit = true;
        if (!keeps_only_longest(self.job))
            return add_result(self.job, self.pending, match);
        self.longest = length > self.longest.length ? match : self.longest;
        return true;
    }

    // A match_taker, for the longest first.
    DEVICE bool take_falling(void *context, uint32_t length, uint32_t entry) {
        return take(context, length, entry) &&
               (static_cast<Collector *>(context)->job.sink.outputs & (OUTPUT_ALL | OUTPUT_TALLIES));
    }
};

// The whole warp calls this, each lane with a start or NOWHERE. `test` offers that start's matches.
template <class Test>
DEVICE void collect(const Job &job, PendingResults &pending, uint32_t start, Test test) {
    if (chunk_owns(job.chunk, start)) {
        Collector collector(job, pending, start);
        test(collector);
        if (collector.longest.length > 0)
            pending_add(job, pending, collector.longest);
        if (collector.hit)
            note_hit(job, start);
    }
    pending_flush(job, pending, WARP);
}

#endif

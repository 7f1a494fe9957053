// Recording matches. A warp gathers its records in shared memory, and appends them to the global array with
// one atomic add for 32 or more.
#ifndef KERNELS_SINK_CUH
#define KERNELS_SINK_CUH

#include "warp.cuh"

// What a matching kernel is given besides its part of the list.
struct Job {
    struct rules rules;
    struct entries entries;
    struct range range;
    struct sink sink;
    uint32_t first_entry_key; // of tallies
};

// A match; or a tally, with its key in `entry`.
struct Record {
    uint32_t start, length, entry;
};

// One for each warp.
struct alignas(16) Stage {
    static constexpr uint32_t ROOM = 2 * WARP;
    uint32_t count;
    Record records[ROOM];
};

DEVICE void store_record(const Job &job, unsigned long long index, Record record) {
    if (index >= job.sink.capacity)
        return;
    if (job.sink.outputs & OUTPUT_TALLIES)
        job.sink.tallies[index] = {record.entry, 1};
    else
        job.sink.matches[index] = {job.range.offset + record.start, record.length, record.entry};
}

DEVICE void stage_open(Stage &stage) {
    if (lane_index() == 0)
        stage.count = 0;
    __syncwarp();
}

// Lanes may call this on their own. The stage overflows only where each start has several matches.
DEVICE void stage_add(const Job &job, Stage &stage, Record record) {
    uint32_t index = atomicAdd(&stage.count, 1);
    if (index < Stage::ROOM)
        stage.records[index] = record;
    else
        store_record(job, atomicAdd(job.sink.count, 1), record);
}

// The whole warp calls this. Appends the staged records if there are at least `least`.
DEVICE void stage_flush(const Job &job, Stage &stage, uint32_t least) {
    __syncwarp();
    uint32_t count = SMALLER(stage.count, Stage::ROOM);
    __syncwarp();
    if (count < least)
        return;
    unsigned long long first = 0;
    if (lane_index() == 0) {
        first = atomicAdd(job.sink.count, count);
        stage.count = 0;
    }
    first = __shfl_sync(ALL_LANES, first, 0);
#pragma unroll 1
    for (uint32_t i = lane_index(); i < count; i += WARP)
        store_record(job, first + i, stage.records[i]);
    __syncwarp();
}

// Takes the matches at one start.
struct Collector {
    const Job &job;
    Stage &stage;
    Record longest; // its length is 0 until there is one
    bool hit;

    __device__ Collector(const Job &its_job, Stage &its_stage, uint32_t start)
        : job(its_job), stage(its_stage), longest{start, 0, 0}, hit(false) {
    }

    // A match_taker, for matches in any order.
    DEVICE bool take(void *context, uint32_t length, uint32_t entry) {
        Collector &self = *static_cast<Collector *>(context);
        const sink &sink = self.job.sink;
        self.hit = true;
        if (length == 0 || !(sink.outputs & OUTPUT_ANY_RESULTS))
            return sink.outputs & OUTPUT_ANY_RESULTS;
        uint32_t key = self.job.first_entry_key + entry;
        if (sink.outputs & OUTPUT_ALL)
            stage_add(self.job, self.stage, {self.longest.start, length, entry});
        else if (sink.outputs & OUTPUT_LONGEST)
            self.longest =
                length > self.longest.length ? Record{self.longest.start, length, entry} : self.longest;
        else if (sink.totals)
            atomicAdd(&sink.totals[entry], 1);
        else if (key < sink.counter_count)
            atomicAdd(&sink.counters[key], 1);
        else
            stage_add(self.job, self.stage, {0, 0, key});
        return true;
    }

    // A match_taker, for the longest first.
    DEVICE bool take_falling(void *context, uint32_t length, uint32_t entry) {
        return take(context, length, entry) &&
               (static_cast<Collector *>(context)->job.sink.outputs & (OUTPUT_ALL | OUTPUT_TALLIES));
    }
};

// The whole warp calls this, each lane with a start or NOWHERE. `test` offers that start's matches.
template <class Test> DEVICE void collect(const Job &job, Stage &stage, uint32_t start, Test test) {
    if (range_owns(job.range, start)) {
        Collector collector(job, stage, start);
        test(collector);
        if (collector.longest.length > 0)
            stage_add(job, stage, collector.longest);
        const uint32_t index = start - range_origin(job.range);
        if (collector.hit && (job.sink.outputs & OUTPUT_ANY_LINES))
            atomicOr(&job.sink.hits[index / 32], 1U << index % 32);
    }
    stage_flush(job, stage, WARP);
}

#endif

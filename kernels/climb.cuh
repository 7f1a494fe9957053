// Testing the positions that pass a band's filter. Most need one lookup and some need ten, and a warp whose
// lanes each climbed to the end would wait for the slowest of them at every turn. So the climb is cut into
// equal steps: one lookup, and a comparison if that names an entry. When too few lanes have another step to
// take, they park their climbs until there are enough to fill the warp.
//
// A step takes the usual way only. What is rare, such as a character that the quick fold gives up at, is
// finished by the plain functions of src/list.
//
// Memory: each warp has room in shared memory for a climb from each lane. The ladder, the links and the
// entries are read from global memory.
#ifndef KERNELS_CLIMB_CUH
#define KERNELS_CLIMB_CUH

#include "list/anchors.h"
#include "sink.cuh"

// How far the climb from one position has come.
struct alignas(16) Climber {
    uint32_t position;    // a start, or an anchor
    uint32_t length : 26; // of the prefix to look up next
    uint32_t rung : 6;
    uint32_t branch;  // the high half of that rung's slot, or 0 before it is known; or the next link
    uint32_t longest; // under OUTPUT_LONGEST: the entry found last, or NO_ENTRY
};

// A climb that comes back from its parking hashes its prefix anew, which must not take long.
constexpr uint32_t LONGEST_PARKED = 128;

// The end of the positions at which a band can find the chunk's matches.
PORTABLE uint32_t anchors_end(const device_chunk &chunk, const band &band) {
    return SMALLER(chunk.to + band.reach, chunk.text.size);
}

constexpr __device__ enum fold full_fold(enum fold fold) {
    return fold > FOLD_UTF8 ? FOLD_UTF8 : fold;
}

// Passes on the matches that a climb has not reported yet.
struct Resuming {
    Collector &collector;
    uint32_t least; // folded bytes

    DEVICE bool take(void *context, uint32_t length, uint32_t entry) {
        Resuming &self = *static_cast<Resuming *>(context);
        return span_length(self.collector.job.entries.spans[entry]) < self.least ||
               Collector::take(&self.collector, length, entry);
    }
};

// Out of line, so that this rare path takes neither registers nor cache from the usual one.
template <enum fold FOLD>
DEVICE_COLD void finish_by_full_rules(const Job &job, const band &band, PendingResults &pending,
                                      Climber climber) {
    struct climb climb = {&job.rules, FOLD, &job.entries, &job.chunk.text, climber.position};
    if (band.links) {
        uint32_t end;
        for (uint32_t number = climber.branch ? climber.branch : find_links(&climb, &band); number != NO_LINK;
             number = band.links[number].next)
            if (link_matches(&climb, band.links[number], climber.position, &end) &&
                chunk_owns(job.chunk, climb.start))
                report(job, pending, {climb.start, end - climb.start, band.links[number].entry});
        return;
    }
    Collector collector(job, pending, climber.position);
    Resuming resuming = {collector, keeps_only_longest(job) ? 0 : uint32_t{climber.length}};
    climb_ladder(&climb, &band, Resuming::take, &resuming);
    collector.finish();
}

template <enum fold FOLD> struct Climbs {
    const Job &job;
    const struct band &band;
    Climber *parked;
    uint32_t parked_count;

    enum Outcome {
        GOES_ON,
        ENDS,
        NEEDS_FULL_RULES
    };

    __device__ __forceinline__ bool may_begin(uint32_t position) const {
        const device_chunk &chunk = job.chunk;
        if (position - chunk.from >= anchors_end(chunk, band) - chunk.from ||
            band.rungs[0].length > chunk.text.size - position)
            return false;
        return band.links || match_may_start(&job.rules, &chunk.text, position);
    }

    // Moves on to the next length at which the branch has an entry, or to the next rung.
    __device__ __forceinline__ Outcome advance(Climber &climber, uint32_t from) const {
        const rung &rung = band.rungs[climber.rung];
        const uint32_t length = next_ending(&rung, climber.branch, from);
        if (length == rung.next_length) {
            if (!(climber.branch & BRANCH_GOES_ON))
                return ENDS;
            climber.rung++;
            climber.branch = 0;
        }
        climber.length = length;
        return length <= job.chunk.text.size - climber.position ? GOES_ON : ENDS;
    }

    __device__ __forceinline__ Outcome step(PendingResults &pending, Climber &climber, prefix &prefix) const {
        struct climb climb = {&job.rules, FOLD, &job.entries, &job.chunk.text, climber.position};
        const bool is_whole = climber.branch && !band.links;
        uint64_t slot = uint64_t{climber.branch} << 32;
        if (!climber.branch || is_whole) {
            const uint64_t hash = prefix_hash(&job.rules, FOLD, climb.text, &prefix, climber.length);
            if (fold_may_give_up(FOLD) && (prefix.cursor.uneven || job.rules.has_tails))
                return NEEDS_FULL_RULES;
            const slots table = is_whole ? job.entries.ends : band.rungs[climber.rung].slots;
            slot = slot_find(&table, hash);
        }
        uint32_t entry = slot_payload(slot), next_link = NO_LINK;
        bool names_entry = slot && !(slot & SLOT_BRANCH);
        if (names_entry && band.links) {
            const struct link link = band.links[entry];
            climber.branch = entry;
            entry = link.entry;
            next_link = link.next;
            climb.start = link_start(&job.rules, FOLD, climb.text, link, climber.position);
            names_entry =
                chunk_owns(job.chunk, climb.start) && match_may_start(&job.rules, climb.text, climb.start);
        }
        if (names_entry) {
            const uint64_t span = job.entries.spans[entry];
            uint32_t end = 0;
            const bool stands =
                entry_matches(&job.rules, FOLD, &job.entries, climb.text, climb.start, span, &end);
            // Among whole entries, another may have the same fingerprint.
            if ((fold_may_give_up(FOLD) && end == GIVEN_UP) ||
                (is_whole && (!stands || span_length(span) != climber.length)))
                return NEEDS_FULL_RULES;
            if (stands && climb_accepts(&climb, end)) {
                if (keeps_only_longest(job) && !band.links)
                    climber.longest = entry;
                else if (!report(job, pending, {climb.start, end - climb.start, entry}) && !band.links)
                    return ENDS;
            }
        }
        if (band.links) {
            climber.branch = next_link;
            return next_link != NO_LINK ? GOES_ON : ENDS;
        }
        if (!is_whole && !(slot & SLOT_BRANCH))
            return ENDS;
        climber.branch = is_whole ? climber.branch : slot_payload(slot);
        return advance(climber, climber.length + is_whole);
    }

    // Returns whether there is another step to take.
    __device__ __forceinline__ bool step_or_end(PendingResults &pending, Climber &climber,
                                                prefix &prefix) const {
        const Outcome outcome = step(pending, climber, prefix);
        if (outcome == NEEDS_FULL_RULES)
            finish_by_full_rules<full_fold(FOLD)>(job, band, pending, climber);
        else if (outcome == ENDS && climber.longest != NO_ENTRY)
            report(job, pending,
                   {climber.position, span_length(job.entries.spans[climber.longest]), climber.longest});
        return outcome == GOES_ON;
    }

    // The whole warp calls this, each lane with a position or NOWHERE. The last call leaves nothing parked.
    __device__ __forceinline__ void test(PendingResults &pending, uint32_t position, bool is_last) {
        Climber climber = {position, band.rungs[0].length, 0, 0, NO_ENTRY};
        struct prefix prefix = {};
        for (bool climbs = may_begin(position), is_new = climbs;;) {
            if (is_new)
                prefix = prefix_at(&job.rules, FOLD, &job.entries, &job.chunk.text, climber.position);
            if (climbs)
                climbs = step_or_end(pending, climber, prefix);
            pending_flush(job, pending, WARP);
            const uint32_t lanes = __ballot_sync(ALL_LANES, climbs);
            const uint32_t waiting = __popc(lanes) + parked_count;
            if (waiting == 0)
                return;
            if (waiting < WARP && !is_last &&
                !__any_sync(ALL_LANES, climbs && climber.length > LONGEST_PARKED)) {
                if (climbs)
                    parked[parked_count + rank_among(lanes)] = climber;
                parked_count = waiting;
                return;
            }
            is_new = !climbs && rank_among(~lanes) < parked_count;
            if (is_new)
                climber = parked[parked_count - 1 - rank_among(~lanes)];
            climbs |= is_new;
            parked_count = waiting - SMALLER(waiting, WARP);
        }
    }
};

#endif

// Testing the positions that pass a band's filter. Most need one lookup and some need ten, and a warp whose
// lanes each climbed to the end would wait for the slowest of them at every turn. So the work is cut into two
// kinds of equal step: a lookup, and the comparison of an entry that a lookup has named. When too few lanes
// have a step of one kind to take, they park it until there are enough to fill the warp.
//
// The steps serve the usual case only. What is rare, such as a very long entry, the edge of the text or a
// character that the quick fold gives up at, is left to the plain functions of src/list.
//
// Memory: each warp has a Parking in shared memory. The ladder, the links and the entries are read from
// global memory.
#ifndef KERNELS_CLIMB_CUH
#define KERNELS_CLIMB_CUH

#include "list/anchors.h"
#include "sink.cuh"
#include "words.cuh"

// How far the lookups from one position have come.
struct Climber {
    uint32_t position; // a start, or an anchor
    uint32_t
        endings;   // bit i: an entry may end i bytes after the last rung. In an anchored band, the next link
    uint32_t rung; // the next one, and LAST_RUNG if no entry goes on to it
};

constexpr uint32_t LAST_RUNG = 0x100;

// From this length on, the lengths between two rungs do not fit `endings`.
constexpr uint32_t HIGHEST_RUNG = 128;

// An entry to compare.
struct Suspect {
    uint32_t start, entry;
    uint32_t length; // at which it was found among the whole entries, or 0
};

struct Parking {
    Climber climbers[WARP];
    Suspect suspects[WARP];
};

// The end of the positions at which a band can find the chunk's matches.
PORTABLE uint32_t anchors_end(const device_chunk &chunk, const band &band) {
    return SMALLER(chunk.to + band.reach, chunk.text.size);
}

// The whole warp calls this, each lane with an item if it `holds` one. If those and the parked ones fill the
// warp, or there are any and it `must`, the idle lanes take parked items and it returns true. Otherwise the
// lanes park theirs.
template <class Item> DEVICE bool regroup(Item &item, bool &holds, Item *parked, uint32_t &count, bool must) {
    __syncwarp();
    const uint32_t lanes = __ballot_sync(ALL_LANES, holds);
    const uint32_t waiting = __popc(lanes) + count;
    if (waiting < (must ? 1 : WARP)) {
        if (holds)
            parked[count + rank_among(lanes)] = item;
        count = waiting;
        return false;
    }
    if (!holds && rank_among(~lanes) < count) {
        item = parked[count - 1 - rank_among(~lanes)];
        holds = true;
    }
    count = waiting - SMALLER(waiting, WARP);
    return true;
}

// Reports the matches at one start whose entries have a length in [least, most].
struct Reporter {
    const Job &job;
    PendingResults &pending;
    uint32_t start, least, most;

    DEVICE bool take(void *context, uint32_t length, uint32_t entry) {
        const Reporter &self = *static_cast<Reporter *>(context);
        return span_length(self.job.entries.spans[entry]) - self.least > self.most - self.least ||
               report(self.job, self.pending, {self.start, length, entry});
    }
};

// The plain functions below are out of line, so that they take neither registers nor cache from the usual
// way. That needs a call through a pointer: the function then saves the registers that it uses. Around a
// direct call, the compiler would keep the caller's values in memory.
template <class Function> DEVICE Function *far_call(Function *function) {
#ifdef __CUDA_ARCH__
    asm("" : "+l"(function));
#endif
    return function;
}

template <enum fold FOLD>
DEVICE_COLD void climb_plainly(const Job &job, const band &band, PendingResults &pending, uint32_t start,
                               uint32_t least, uint32_t most) {
    const struct climb climb = {&job.rules, FOLD, &job.entries, &job.chunk.text, start};
    Reporter reporter = {job, pending, start, least, most};
    if (match_may_start(&job.rules, &job.chunk.text, start))
        climb_ladder(&climb, &band, Reporter::take, &reporter);
}

template <enum fold FOLD>
DEVICE_COLD uint32_t find_links_plainly(const Job &job, const band &band, uint32_t anchor) {
    const struct climb climb = {&job.rules, FOLD, &job.entries, &job.chunk.text, anchor};
    return find_links(&climb, &band);
}

// Returns where the entry ends if it stands at `start`, or else NOWHERE.
template <enum fold FOLD>
DEVICE_COLD uint32_t compare_plainly(const Job &job, uint32_t start, uint64_t span) {
    uint32_t end;
    return entry_matches(&job.rules, FOLD, &job.entries, &job.chunk.text, start, span, &end) ? end : NOWHERE;
}

template <enum fold FOLD> struct Climbs {
    static constexpr enum fold FULL_FOLD = FOLD > FOLD_UTF8 ? FOLD_UTF8 : FOLD;

    const Job &job;
    const struct band &band;
    const uint16_t *pair_flips;
    Parking &parking;
    uint32_t climber_count, suspect_count; // that are parked

    // Returns false unless the usual way can hash so many bytes from there.
    __device__ __forceinline__ bool hash_at(uint32_t position, uint32_t length, uint64_t &hash) const {
        if (!lies_well_inside(job.chunk.text, position, length))
            return false;
        WordReader<FOLD> reader(job.chunk.text.bytes + position);
        hash = reader.hash(pair_flips, job.entries.seed, length);
        return !reader.given_up;
    }

    // Each of the next two takes a step, may name a suspect, and returns whether there is another step.
    __device__ __forceinline__ bool climb(PendingResults &pending, Climber &climber, Suspect &suspect,
                                          bool &suspects) const {
        const bool is_whole = climber.endings != 0;
        const rung &rung = band.rungs[climber.rung % LAST_RUNG - is_whole];
        const uint32_t length = rung.length + (is_whole ? __ffs(climber.endings) - 1 : 0);
        uint64_t hash = 0;
        if (length >= HIGHEST_RUNG || (FOLD > FOLD_UTF8 && job.rules.has_tails) ||
            !hash_at(climber.position, length, hash)) {
            far_call(climb_plainly<FULL_FOLD>)(job, band, pending, climber.position, length, UINT32_MAX);
            return false;
        }
        const slots table = is_whole ? job.entries.ends : rung.slots;
        const uint64_t slot = slot_find(&table, hash);
        suspects = (slot & (SLOT_USED | SLOT_BRANCH)) == SLOT_USED;
        suspect = {climber.position, slot_payload(slot), is_whole ? length : 0};
        if (is_whole) {
            climber.endings &= climber.endings - 1;
        } else {
            const uint32_t branch = slot & SLOT_BRANCH ? slot_payload(slot) : 0;
            climber.endings = (branch & ~BRANCH_GOES_ON) |
                              (rung.next_length - length > LENGTH_BITS ? branch << LENGTH_BITS : 0);
            climber.rung += branch & BRANCH_GOES_ON ? 1 : 1 + LAST_RUNG;
        }
        return climber.endings != 0 || climber.rung < LAST_RUNG;
    }

    __device__ __forceinline__ bool follow_link(Climber &climber, Suspect &suspect, bool &suspects) const {
        if (climber.endings == NO_LINK) {
            uint64_t hash = 0;
            climber.endings = hash_at(climber.position, band.rungs[0].length, hash)
                                  ? slot_payload(slot_find(&band.rungs[0].slots, hash))
                                  : far_call(find_links_plainly<FULL_FOLD>)(job, band, climber.position);
        }
        if (climber.endings == NO_LINK)
            return false;
        const struct link link = band.links[climber.endings];
        suspect = {link_start(&job.rules, FOLD, &job.chunk.text, link, climber.position), link.entry, 0};
        suspects = chunk_owns(job.chunk, suspect.start);
        climber.endings = link.next;
        return link.next != NO_LINK;
    }

    __device__ __forceinline__ void compare(PendingResults &pending, Suspect suspect) const {
        const struct climb climb = {&job.rules, FULL_FOLD, &job.entries, &job.chunk.text, suspect.start};
        const uint64_t span = job.entries.spans[suspect.entry];
        const uint32_t length = span_length(span);
        uint32_t end = NOWHERE;
        bool is_usual = length <= LONG_ENTRY && lies_well_inside(job.chunk.text, suspect.start, length);
        if (is_usual) {
            WordReader<FOLD> reader(job.chunk.text.bytes + suspect.start);
            if (reader.equals(pair_flips, job.entries.bytes + span_start(span), length))
                end = suspect.start + length;
            is_usual = !reader.given_up;
        }
        if (!is_usual)
            end = far_call(compare_plainly<FULL_FOLD>)(job, suspect.start, span);
        // Among whole entries, another may have the same fingerprint.
        if (suspect.length > 0 && (end == NOWHERE || length != suspect.length))
            far_call(climb_plainly<FULL_FOLD>)(job, band, pending, suspect.start, suspect.length,
                                               suspect.length);
        else if (end != NOWHERE && match_may_start(&job.rules, climb.text, suspect.start) &&
                 climb_accepts(&climb, end))
            report(job, pending, {suspect.start, end - suspect.start, suspect.entry});
    }

    // The whole warp calls this, each lane with a position or NOWHERE. The last call leaves nothing parked.
    __device__ __forceinline__ void test(PendingResults &pending, uint32_t position, bool is_last) {
        Climber climber = {position, 0, 0};
        bool climbs = position - job.chunk.from < anchors_end(job.chunk, band) - job.chunk.from;
        for (bool goes_on = true; goes_on;) {
            Suspect suspect = {};
            bool suspects = false;
            if (climbs)
                climbs = band.links ? follow_link(climber, suspect, suspects)
                                    : climb(pending, climber, suspect, suspects);
            goes_on = regroup(climber, climbs, parking.climbers, climber_count, is_last);
            for (; regroup(suspect, suspects, parking.suspects, suspect_count, is_last && !goes_on);
                 suspects = false) {
                if (suspects)
                    compare(pending, suspect);
                pending_flush(job, pending, WARP);
            }
        }
    }
};

#endif

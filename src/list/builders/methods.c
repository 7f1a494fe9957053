/* Bands serve most entries, and this file finds the exceptions. One kind is very short, so that it may match
 * at nearly every position. The other starts with a run, such as indentation or padding: a pattern that
 * repeats, and that therefore stands at position after position of a text that has such runs too.
 *
 * An entry that has rare bytes after its run can be found by those, which is the work of anchors.c. The
 * automaton is for the other runs, and for the short entries. */
#include "list/builders/build.h"

#include "base/threads.h"
#include "list/entries.h"

enum {
    /* A pattern makes a run from so many repeats on. */
    FEWEST_REPEATS = 4,
    /* Even many short entries are not worth an automaton, if the list's bytes in random order would hold one
     * only in so many. Real text repeats itself, and holds several times as many. */
    BYTES_PER_RARE_SHORT = 256,
    /* If they would hold one in so few, bands for a long list would probably be built in vain. */
    BYTES_PER_SURE_SHORT = 2,
    /* From this length on, a ladder that is climbed at each repeat of a run costs much. */
    LONG_RUN = 64,
    /* Shorter runs do little harm in a band, so they get an automaton only if it is small. */
    MOST_BYTES_OF_SHORTER_RUNS = 256 * KIB,
    /* Where one entry in so many is short, the others probably match densely too. */
    CONTAGIOUS_ONE_IN = 256,
    /* Where one in so many is a run, the others are not worth a pass of their own. */
    PREVAILING_ONE_IN = 4,
    /* A longer entry joins only for its own sake: every walk must start that far ahead. */
    LONGEST_JOINING = 1024
};

uint32_t run_length(const uint8_t *bytes, uint32_t length) {
    uint32_t longest = 0;
    /* Many patterns may each go far and then fail. It stops at a bound on that work, and may miss a run. */
    for (uint32_t period = 1, work = 0; period <= length / FEWEST_REPEATS && work < 4 * length; period++) {
        /* Every run has at least three bytes after its first pattern. */
        if ((load_word(bytes) ^ load_word(bytes + period)) & low_bits(24))
            continue;
        uint32_t end = period;
        while (end + 8 <= length && load_word(bytes + end) == load_word(bytes + end - period))
            end += 8;
        while (end < length && bytes[end] == bytes[end - period])
            end++;
        if (end >= period * FEWEST_REPEATS)
            longest = LARGER(longest, end);
        work += end - period;
        /* The patterns in between are repeats of this one, or end sooner. */
        period = LARGER(period, end - period);
    }
    return longest;
}

struct census {
    struct build *build;
    atomic_size_t short_count, run_count;
    atomic_bool has_ineligible;
};

/* An empty entry and one with a tail are for the ladder alone. */
static bool is_eligible(uint64_t span) {
    return span_length(span) > 0 && span_tail(span) == 0;
}

static void mark_exceptions(void *context, size_t from, size_t to) {
    struct census *census = context;
    const struct entries *entries = &census->build->tables->entries;
    size_t short_count = 0, run_count = 0;
    for (size_t entry = from; entry < to; entry++) {
        const uint32_t length = span_length(entries->spans[entry]);
        if (!is_eligible(entries->spans[entry])) {
            census->has_ineligible = true;
        } else if (length <= LONGEST_SHORT) {
            census->build->places[entry] = PLACE_NEEDY;
            short_count++;
        } else {
            const uint32_t run = run_length(entry_bytes(entries, entry), length);
            if (run == 0)
                continue;
            census->build->places[entry] = PLACE_RUN;
            census->build->run_lengths[entry] = run;
            run_count++;
        }
    }
    census->short_count += short_count;
    census->run_count += run_count;
}

/* Goes by the guess that the text has the list's bytes, each about as often. */
static double short_matches_per_byte(const struct build *build) {
    const struct entries *entries = &build->tables->entries;
    const struct byte_counts *all = &build->sample.all;
    double matches_per_byte = 0;
    for (size_t entry = 0; entry < entries->count; entry++) {
        const uint32_t length = span_length(entries->spans[entry]);
        double chance = length > 0 && length <= LONGEST_SHORT;
        for (uint32_t at = 0; at < length && chance > 0; at++)
            chance *= (double)all->counts[entry_bytes(entries, entry)[at]] / LARGER(all->total, 1);
        matches_per_byte += chance;
    }
    return matches_per_byte;
}

/* Marks the runs without an anchor that are better off in the automaton. Returns their number, or 0 if they
 * are too few to matter. */
static size_t mark_needy_runs(const struct build *build) {
    const struct subset *runs = &build->runs;
    size_t crowded_bytes = 0, needy = 0;
    for (size_t i = 0; i < runs->count; i++)
        if (build->places[subset_entry(runs, i)] == PLACE_CROWDED)
            crowded_bytes += span_length(build->tables->entries.spans[subset_entry(runs, i)]);
    bool has_very_long = false;
    for (size_t i = 0; i < runs->count; i++) {
        const uint32_t entry = subset_entry(runs, i), run = build->run_lengths[entry];
        const uint8_t place = build->places[entry];
        if (!(place & (PLACE_RUN | PLACE_CROWDED)))
            continue;
        const bool is_needy =
            run >= LONG_RUN || (place == PLACE_CROWDED && crowded_bytes <= MOST_BYTES_OF_SHORTER_RUNS);
        build->places[entry] = is_needy ? PLACE_NEEDY : PLACE_OPEN;
        needy += is_needy;
        has_very_long |= run > VERY_LONG_RUN;
    }
    return needy > FEW_NEEDY || has_very_long ? needy : 0;
}

static bool has_automaton(const struct build *build) {
    return build->tables->automaton.state_count > 0;
}

/* Builds the automaton of the entries that are in one of `places` and have such a length, if they fit. With
 * `keeps_bands`, they stay open for the bands as well. */
static manygrep_status try_automaton(struct build *build, unsigned places, uint32_t shortest, uint32_t limit,
                                     bool keeps_bands) {
    struct subset members;
    TRY(pick_entries(build, NULL, places, shortest, limit, &members));
    const manygrep_status status = build_automaton(build, &members);
    if (has_automaton(build) && keeps_bands)
        build->tables->automaton.replaces_below = limit;
    for (size_t i = 0; i < members.count && has_automaton(build) && !keeps_bands; i++)
        build->places[subset_entry(&members, i)] = PLACE_DONE;
    subset_free(&members);
    return status;
}

/* Tries the automaton with all the entries that may join the needy ones. */
static manygrep_status try_with_all(struct build *build, bool keeps_bands) {
    const struct entries *entries = &build->tables->entries;
    for (size_t entry = 0; entry < entries->count; entry++) {
        const uint64_t span = entries->spans[entry];
        if (build->places[entry] == PLACE_OPEN && is_eligible(span) && span_length(span) <= LONGEST_JOINING)
            build->places[entry] = PLACE_JOINING;
        keeps_bands &= build->places[entry] != PLACE_OPEN;
    }
    return try_automaton(build, PLACE_NEEDY | PLACE_JOINING, 0, UINT32_MAX, keeps_bands);
}

manygrep_status choose_methods(struct build *build) {
    const size_t count = build->list->count;
    struct census census = {.build = build};
    parallel_for(build->threads, count, (size_t)4 * BUILD_GRAIN, mark_exceptions, &census);
    size_t needy_runs = 0;
    if (census.run_count > 0) {
        TRY(pick_entries(build, NULL, PLACE_RUN, 0, UINT32_MAX, &build->runs));
        TRY(build_anchored_bands(build));
        needy_runs = mark_needy_runs(build);
    }
    const double matches_per_byte = census.short_count > FEW_NEEDY ? short_matches_per_byte(build) : 0;
    const bool has_common_short = matches_per_byte * BYTES_PER_RARE_SHORT > 1;
    if (needy_runs > 0 || has_common_short) {
        /* Short entries need the automaton only in a text that is full of them, so they get bands too. */
        const bool keeps_bands = needy_runs == 0 && !census.has_ineligible;
        const bool others_join = (has_common_short && census.short_count >= count / CONTAGIOUS_ONE_IN) ||
                                 (needy_runs > 0 && needy_runs >= count / PREVAILING_ONE_IN);
        if (others_join && build->tables->entries.size <= MOST_MOVE_BYTES / 8)
            TRY(try_with_all(
                build, keeps_bands && (count <= BUILD_GRAIN || matches_per_byte * BYTES_PER_SURE_SHORT < 1)));
        if (!has_automaton(build))
            TRY(try_automaton(build, PLACE_NEEDY, 0, needy_runs > 0 ? UINT32_MAX : LONGEST_SHORT + 1,
                              keeps_bands));
        /* Of the two kinds, only the runs are more than a little slower without it. */
        if (!has_automaton(build) && census.short_count > 0 && needy_runs > 0)
            TRY(try_automaton(build, PLACE_NEEDY, LONGEST_SHORT + 1, UINT32_MAX, false));
    }
    for (size_t entry = 0; entry < count && census.short_count + census.run_count > 0; entry++)
        if (build->places[entry] != PLACE_DONE)
            build->places[entry] = PLACE_OPEN;
    return MANYGREP_OK;
}

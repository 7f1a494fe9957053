/* The entries that the automaton has not taken are split into bands by length. Each band costs a pass over
 * the text, but a short entry shortens the snippets of its whole band, so that more positions pass the
 * filter. A model of both costs finds the cheapest split, on the guess that the text is written in the
 * alphabet of the list.
 *
 * Where an entry's snippet would be nothing but a run, the entry goes to an anchored band instead. Those
 * are split in the same way. */
#include "list/builders/build.h"

#include "base/threads.h"

#include <math.h>
#include <stdatomic.h>

/* Relative times, each about a picosecond on a large GPU. A CPU's are in much the same proportions. */
#define PASS_COST 0.3        /* for each byte of a pass */
#define SMALL_PROBE_COST 0.7 /* of a filter in shared memory */
#define LARGE_PROBE_COST 3.5 /* of one in the second-level cache, behind its gate */
#define HUGE_PROBE_COST 20.0 /* of one in main memory */
#define CLIMB_COST 15.0      /* for each position that passes */

/* How many entries of each length are in some places. The last item takes all longer entries too. */
struct lengths {
    const struct build *build;
    unsigned places;
    atomic_size_t counts[LONG_ENOUGH + 1];
    atomic_uint shortest_long;

    /* Each snippet of an anchor must reach past the run, so the bytes that follow that limit the stride. */
    atomic_uint widest_strides[LONG_ENOUGH + 1];
};

static void count_lengths(void *context, size_t from, size_t to) {
    struct lengths *lengths = context;
    const struct entries *entries = &lengths->build->tables->entries;
    size_t counts[LONG_ENOUGH + 1] = {0};
    unsigned shortest_long = UINT32_MAX;
    for (size_t entry = from; entry < to; entry++) {
        if (!(lengths->build->places[entry] & lengths->places))
            continue;
        const uint32_t length = span_length(entries->spans[entry]);
        counts[SMALLER(length, LONG_ENOUGH)]++;
        shortest_long = length >= LONG_ENOUGH ? SMALLER(shortest_long, length) : shortest_long;
        if (lengths->places == PLACE_ANCHORED)
            lower_to(&lengths->widest_strides[SMALLER(length, LONG_ENOUGH)],
                     length - lengths->build->run_lengths[entry]);
    }
    for (size_t length = 0; length <= LONG_ENOUGH; length++)
        lengths->counts[length] += counts[length];
    lower_to(&lengths->shortest_long, shortest_long);
}

/* A way to make a band's filter, and what a byte of text then costs. */
struct filter_shape {
    double cost;
    uint32_t snippet_length, stride;
};

static struct filter_shape cheapest_shape(const struct list_sample *sample, double count, uint32_t shortest,
                                          uint32_t widest_stride) {
    struct filter_shape best = {INFINITY, 0, 1};
    for (uint32_t stride = 1; stride <= SMALLER(LARGER(shortest, 1), widest_stride); stride *= 2) {
        uint32_t snippet_length = SMALLER(shortest + 1 - stride, LONGEST_SNIPPET);
        double snippets = count * stride;
        size_t words = filter_words_for(snippets);
        double probe = words <= SMALL_FILTER_WORDS   ? SMALL_PROBE_COST
                       : words <= LARGE_FILTER_WORDS ? LARGE_PROBE_COST
                                                     : HUGE_PROBE_COST;
        /* Words are unevenly full, as if each had one snippet more. */
        double fill = 1 - exp(-(snippets / (double)words + 1) / 8);
        double passing = pow(fill, 4) + stride * chance_of_snippet(sample, count, shortest, snippet_length);
        double cost = PASS_COST + probe / stride + CLIMB_COST * SMALLER(passing, 1.0);
        if (cost < best.cost)
            best = (struct filter_shape){cost, snippet_length, stride};
    }
    return best;
}

/* The best way to cover all lengths from some length on, with at most some number of bands. */
struct choice {
    double cost;
    struct filter_shape first;
    uint32_t next; /* where the second band starts; past LONG_ENOUGH if there is none */
};

static void choose(const struct lengths *lengths, struct choice choices[LONG_ENOUGH + 1][MOST_BANDS]) {
    const uint32_t replaced = lengths->build->tables->automaton.replaces_below;
    for (uint32_t shortest = LONG_ENOUGH + 1; shortest-- > 0;) {
        for (size_t more = 0; more < MOST_BANDS; more++)
            choices[shortest][more].cost = INFINITY;
        double count = 0;
        uint32_t widest_stride = WIDEST_STRIDE;
        for (uint32_t next = shortest + 1; next <= LONG_ENOUGH + 1 && lengths->counts[shortest] > 0; next++) {
            /* The automaton replaces a band as a whole. */
            if (shortest < replaced && next > replaced && lengths->counts[next - 1] > 0)
                break;
            count += (double)lengths->counts[next - 1];
            widest_stride = SMALLER(widest_stride, lengths->widest_strides[next - 1]);
            bool last = next > LONG_ENOUGH;
            if (!last && lengths->counts[next] == 0)
                continue;
            struct filter_shape shape =
                cheapest_shape(&lengths->build->sample, count, shortest, widest_stride);
            for (size_t more = !last; more < MOST_BANDS; more++) {
                double cost = shape.cost + (last ? 0 : choices[next][more - 1].cost);
                if (cost < choices[shortest][more].cost)
                    choices[shortest][more] = (struct choice){cost, shape, next};
            }
        }
    }
}

struct plan {
    uint32_t count;
    struct planned_band {
        uint32_t shortest, limit;
        struct filter_shape shape;
    } bands[MOST_BANDS];
};

static struct plan plan_bands(const struct build *build, unsigned places, size_t most_bands) {
    struct lengths lengths = {.build = build, .places = places, .shortest_long = UINT32_MAX};
    for (size_t length = 0; length <= LONG_ENOUGH; length++)
        lengths.widest_strides[length] = WIDEST_STRIDE;
    parallel_for(build->threads, build->list->count, (size_t)8 * BUILD_GRAIN, count_lengths, &lengths);
    struct choice choices[LONG_ENOUGH + 1][MOST_BANDS];
    choose(&lengths, choices);
    uint32_t shortest = 0;
    while (shortest <= LONG_ENOUGH && lengths.counts[shortest] == 0)
        shortest++;
    struct plan plan = {0};
    for (size_t more = most_bands - 1; shortest <= LONG_ENOUGH; more--) {
        const struct choice *choice = &choices[shortest][more];
        plan.bands[plan.count++] =
            (struct planned_band){shortest == LONG_ENOUGH ? lengths.shortest_long : shortest,
                                  choice->next > LONG_ENOUGH ? UINT32_MAX : choice->next, choice->first};
        shortest = choice->next;
    }
    return plan;
}

/* Marks the entries whose snippet under the plan is a run that something follows. Returns whether there were
 * any. */
static bool mark_anchored(const struct build *build, const struct plan *plan) {
    const struct entries *entries = &build->tables->entries;
    bool marked = false;
    for (size_t i = 0; i < build->runs.count; i++) {
        const uint32_t entry = subset_entry(&build->runs, i);
        if (build->places[entry] != PLACE_RUN)
            continue;
        const uint32_t length = span_length(entries->spans[entry]);
        const uint32_t run = build->run_lengths[entry];
        const struct planned_band *band = plan->bands;
        while (length >= band->limit)
            band++;
        if (run >= band->shape.snippet_length && run < length) {
            build->places[entry] = PLACE_ANCHORED;
            marked = true;
        }
    }
    return marked;
}

static manygrep_status name_members(struct build *build, const struct subset *members, struct band *band) {
    uint32_t *named = block_allocate(members->count * sizeof *named);
    TRY(list_keep(build->list, named, members->count * sizeof *named));
    for (size_t i = 0; i < members->count; i++)
        named[i] = subset_entry(members, i);
    band->members = named;
    return MANYGREP_OK;
}

static struct filter empty_filter(struct filter_shape shape) {
    return (struct filter){.snippet_length = shape.snippet_length, .stride = shape.stride};
}

static manygrep_status fill_band(struct build *build, enum place place, const struct planned_band *planned,
                                 const struct subset *members, struct band *band) {
    band->count = (uint32_t)members->count;
    band->filter = empty_filter(planned->shape);
    if (members->count <= MOST_NAMED_MEMBERS)
        TRY(name_members(build, members, band));
    TRY(place == PLACE_ANCHORED ? build_links(build, members, band)
                                : build_ladder(build, members, planned->shortest, band));
    return build_filter(build, members, band);
}

/* Adds a band of the entries in `place` that it is planned for, if there are any. */
static manygrep_status add_band(struct build *build, enum place place, const struct planned_band *planned,
                                struct band *bands, uint32_t *count) {
    struct subset members;
    TRY(pick_entries(build, NULL, place, planned->shortest, planned->limit, &members));
    const manygrep_status status =
        members.count > 0 ? fill_band(build, place, planned, &members, &bands[(*count)++]) : MANYGREP_OK;
    subset_free(&members);
    return status;
}

static manygrep_status choose_anchors_for(struct build *build, const struct planned_band *planned) {
    const struct filter filter = empty_filter(planned->shape);
    struct subset members;
    TRY(pick_entries(build, NULL, PLACE_ANCHORED, planned->shortest, planned->limit, &members));
    const manygrep_status status = choose_anchors(build, &members, &filter);
    subset_free(&members);
    return status;
}

static void move_runs(const struct build *build, enum place from, enum place to) {
    for (size_t i = 0; i < build->runs.count; i++)
        if (build->places[subset_entry(&build->runs, i)] == from)
            build->places[subset_entry(&build->runs, i)] = to;
}

/* A few crowded entries would get no automaton, and the ladder would look each up at every repeat of a run.
 * So they keep their anchors. Where most entries are crowded, the others are not worth a pass of their own.
 */
static void settle_crowded(const struct build *build) {
    size_t anchored = 0, crowded = 0;
    bool has_very_long = false;
    for (size_t i = 0; i < build->runs.count; i++) {
        const uint32_t entry = subset_entry(&build->runs, i);
        anchored += build->places[entry] == PLACE_ANCHORED;
        crowded += build->places[entry] == PLACE_CROWDED;
        has_very_long |= build->places[entry] == PLACE_CROWDED && build->run_lengths[entry] > VERY_LONG_RUN;
    }
    if (crowded <= FEW_NEEDY && !has_very_long)
        move_runs(build, PLACE_CROWDED, PLACE_ANCHORED);
    else if (crowded > 2 * anchored)
        move_runs(build, PLACE_ANCHORED, PLACE_CROWDED);
}

manygrep_status build_anchored_bands(struct build *build) {
    /* Without the entries that have left them, the other bands may have shorter snippets. */
    bool has_any = false;
    for (struct plan plan;
         plan = plan_bands(build, PLACE_OPEN | PLACE_RUN, MOST_BANDS), mark_anchored(build, &plan);)
        has_any = true;
    if (!has_any)
        return MANYGREP_OK;
    TRY(drop_repeats(build, PLACE_ANCHORED));
    const struct plan plan = plan_bands(build, PLACE_ANCHORED, MOST_ANCHORED_BANDS);
    for (uint32_t i = 0; i < plan.count; i++)
        TRY(choose_anchors_for(build, &plan.bands[i]));
    settle_crowded(build);
    for (uint32_t i = 0; i < plan.count; i++)
        TRY(add_band(build, PLACE_ANCHORED, &plan.bands[i], build->tables->anchored,
                     &build->tables->anchored_count));
    return MANYGREP_OK;
}

manygrep_status build_bands(struct build *build) {
    const struct plan plan = plan_bands(build, PLACE_OPEN, MOST_BANDS);
    for (uint32_t i = 0; i < plan.count; i++)
        TRY(add_band(build, PLACE_OPEN, &plan.bands[i], build->tables->bands, &build->tables->band_count));
    return MANYGREP_OK;
}

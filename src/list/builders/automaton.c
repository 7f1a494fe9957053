/* Bands are slow on two kinds of entry: very short ones, which no filter can rule out, and periodic ones,
 * for which a ladder is climbed anew at each repeat. This file finds them, decides whether they are worth
 * an automaton, and whether the other entries should join them in it.
 *
 * The automaton grows from the reversed entries one depth at a time. A new state starts with a copy of its
 * fallback's moves, so every row is complete as soon as its depth is, and no second pass is needed. If the
 * rows outgrow their limit, the entries are left to the bands. */
#include "list/builders/build.h"

#include "base/threads.h"

#include <stdatomic.h>

/* Past this the moves miss every cache, and a filter does better even on dense lists. */
#define MOST_MOVE_BYTES (96 * MIB)

enum {
    /* No filter tells much from so few bytes, */
    LONGEST_SHORT = 3,
    /* but a few such entries are probably rare ones, for which it is still the faster way. */
    FEW_SHORT = 32,
    /* So are more, if the list's bytes in random order would hold one only in so many. Real text repeats
     * itself, and holds several times as many. */
    BYTES_PER_RARE_SHORT = 256,
    SAMPLED_ENTRIES = 4096,
    SAMPLED_BYTES = 64,
    /* A prefix this long that repeats itself this often would make a ladder climb again at each repeat. */
    PERIODIC_LENGTH = 64,
    PERIODIC_REPEATS = 16,
    /* That cost is bounded for a few entries of moderate length, such as a hash that is all zeros, and they
     * are not worth a pass of the automaton over every text. */
    FEW_PERIODIC = 4,
    MODERATE_LENGTH = 256,
    /* Where one entry in so many needs the automaton, the others probably match densely too. */
    CONTAGIOUS_ONE_IN = 256,
    /* A longer entry joins only for its own sake: every walk must start that far ahead. */
    LONGEST_JOINING = 1024,
    /* Entries between the prefetch of a move and its use. */
    DESCENTS_AHEAD = 24
};

static bool is_periodic(const uint8_t *bytes, uint32_t length) {
    if (length < PERIODIC_LENGTH)
        return false;
    for (uint32_t period = 1; period <= length / PERIODIC_REPEATS; period++)
        if (load_word(bytes) == load_word(bytes + period) &&
            memcmp(bytes, bytes + period, LARGER(PERIODIC_LENGTH, period * PERIODIC_REPEATS) - period) == 0)
            return true;
    return false;
}

/* An empty entry and one with a tail are for the ladder alone. */
static bool is_eligible(uint64_t span) {
    return span_length(span) > 0 && span_tail(span) == 0;
}

static bool may_join(const struct build *build, uint32_t entry) {
    uint64_t span = build->tables->entries.spans[entry];
    return build->places[entry] == PLACE_NEEDY || (is_eligible(span) && span_length(span) <= LONGEST_JOINING);
}

struct census {
    struct build *build;
    atomic_size_t short_count, periodic_count;
    atomic_bool long_periodic;
};

static void mark_needy(void *context, size_t from, size_t to) {
    struct census *census = context;
    const struct entries *entries = &census->build->tables->entries;
    size_t short_count = 0;
    size_t periodic_count = 0;
    for (size_t entry = from; entry < to; entry++) {
        uint32_t length = span_length(entries->spans[entry]);
        bool is_short = length <= LONGEST_SHORT;
        if (is_eligible(entries->spans[entry]) &&
            (is_short || is_periodic(entry_bytes(entries, entry), length))) {
            census->build->places[entry] = PLACE_NEEDY;
            short_count += is_short;
            periodic_count += !is_short;
            if (length > MODERATE_LENGTH)
                census->long_periodic = true;
        }
    }
    census->short_count += short_count;
    census->periodic_count += periodic_count;
}

/* Goes by the guess that the text has the list's bytes, each about as often. */
static bool short_entries_are_common(const struct entries *entries) {
    double counts[256] = {0}, total = 0, matches_per_byte = 0;
    for (size_t entry = 0; entry < entries->count; entry += divide_up(entries->count, SAMPLED_ENTRIES))
        for (uint32_t at = SMALLER(span_length(entries->spans[entry]), SAMPLED_BYTES); at > 0; at--, total++)
            counts[entry_bytes(entries, entry)[at - 1]]++;
    for (size_t entry = 0; entry < entries->count; entry++) {
        const uint32_t length = span_length(entries->spans[entry]);
        double chance = length > 0 && length <= LONGEST_SHORT;
        for (uint32_t at = 0; at < length && chance > 0; at++)
            chance *= counts[entry_bytes(entries, entry)[at]] / LARGER(total, 1);
        matches_per_byte += chance;
    }
    return matches_per_byte * BYTES_PER_RARE_SHORT > 1;
}

/* An entry on its way down the trie. */
struct descent {
    uint32_t entry;
    uint32_t state;
};

struct trie {
    struct automaton shape;
    uint32_t most_states;
    uint32_t *moves;
    uint16_t *classes;
    uint32_t *longest;
    struct finding *findings;
    uint32_t *fallbacks; /* each state's longest proper suffix that is a state too */
    struct descent *descents;
    size_t descent_count;
};

/* Takes the entries, and sizes the trie for them. Returns false if they cannot fit. */
static bool size_trie(const struct build *build, const struct subset *members, struct trie *trie) {
    const struct entries *entries = &build->tables->entries;
    size_t total = 1;
    for (size_t i = 0; i < members->count; i++) {
        uint32_t entry = subset_entry(members, i);
        if (!may_join(build, entry))
            continue;
        uint32_t length = span_length(entries->spans[entry]);
        const uint8_t *bytes = entry_bytes(entries, entry);
        for (uint32_t at = 0; at < length; at++)
            trie->classes[bytes[at]] = 1;
        total += length;
        trie->shape.reach = LARGER(trie->shape.reach, longest_match(&build->tables->rules, length));
        trie->descents[trie->descent_count++] = (struct descent){entry, 0};
    }
    trie->shape.class_count = 1;
    for (unsigned byte = 0; byte < 256; byte++)
        if (trie->classes[byte])
            trie->classes[byte] = (uint16_t)trie->shape.class_count++;
    for (unsigned byte = 'A'; byte <= 'Z' && build->tables->rules.fold != FOLD_NONE; byte++)
        trie->classes[byte] = trie->classes[byte - 'A' + 'a'];
    trie->most_states =
        (uint32_t)SMALLER(total, MOST_MOVE_BYTES / sizeof(uint32_t) / trie->shape.class_count);
    trie->shape.finding_bits = (uint32_t)__builtin_clz(trie->most_states);
    return trie->descent_count > 0;
}

static uint32_t *next_move(const struct entries *entries, const struct trie *trie, struct descent descent,
                           uint32_t depth) {
    uint8_t byte = entry_bytes(entries, descent.entry)[span_length(entries->spans[descent.entry]) - depth];
    return &trie->moves[descent.state * trie->shape.class_count + trie->classes[byte]];
}

/* Takes each entry one byte deeper. The states from `first_new` on are those of the new depth, so a move to
 * an earlier one was inherited, and its target is the fallback of the child that replaces it. */
static bool descend(const struct build *build, struct trie *trie, uint32_t depth) {
    const struct entries *entries = &build->tables->entries;
    struct automaton *shape = &trie->shape;
    uint32_t first_new = shape->state_count;
    size_t kept = 0;
    for (size_t i = 0; i < trie->descent_count; i++) {
        struct descent descent = trie->descents[i];
        uint32_t length = span_length(entries->spans[descent.entry]);
        if (i + DESCENTS_AHEAD < trie->descent_count)
            __builtin_prefetch(next_move(entries, trie, trie->descents[i + DESCENTS_AHEAD], depth), 1);
        uint32_t *move = next_move(entries, trie, descent, depth);
        uint32_t state = *move >> shape->finding_bits;
        if (state < first_new) {
            if (shape->state_count == trie->most_states)
                return false;
            trie->fallbacks[shape->state_count] = state;
            trie->longest[shape->state_count] = trie->longest[state];
            state = shape->state_count++;
        }
        if (length > depth) {
            trie->descents[kept++] = (struct descent){descent.entry, state};
        } else if (trie->findings[trie->longest[state]].length == length) {
            list_note_repeated(build->list, descent.entry, trie->findings[trie->longest[state]].entry);
        } else {
            trie->findings[shape->finding_count] =
                (struct finding){descent.entry, length, trie->longest[state]};
            trie->longest[state] = shape->finding_count++;
        }
        *move = state << shape->finding_bits | SMALLER(trie->longest[state], (1U << shape->finding_bits) - 1);
    }
    trie->descent_count = kept;
    return true;
}

struct rows {
    const struct trie *trie;
    uint32_t first;
};

/* A new state moves as its fallback does, until it gets children. */
static void inherit_rows(void *context, size_t from, size_t to) {
    const struct rows *rows = context;
    const struct trie *trie = rows->trie;
    size_t row = trie->shape.class_count;
    for (size_t state = rows->first + from; state < rows->first + to; state++)
        memcpy(trie->moves + state * row, trie->moves + trie->fallbacks[state] * row, row * sizeof(uint32_t));
}

static bool grow_trie(const struct build *build, struct trie *trie) {
    size_t grain =
        2 * MIB / sizeof(uint32_t) / trie->shape.class_count; /* a huge page for each thread to fault in */
    trie->shape.state_count = trie->shape.finding_count = 1;
    for (uint32_t depth = 1; trie->descent_count > 0; depth++) {
        struct rows rows = {trie, trie->shape.state_count};
        if (!descend(build, trie, depth))
            return false;
        parallel_for(build->threads, trie->shape.state_count - rows.first, grain, inherit_rows, &rows);
    }
    return true;
}

/* Builds the automaton of these entries, unless it would be too large. */
static manygrep_status try_automaton(struct build *build, const struct subset *members) {
    if (members->count >= MOST_FINDINGS)
        return MANYGREP_OK;
    uint16_t classes[256] = {0};
    struct trie trie = {.classes = classes,
                        .descents = block_allocate(members->count * sizeof(struct descent))};
    if (!trie.descents)
        return FAIL_MEMORY();
    manygrep_status status = MANYGREP_OK;
    if (size_trie(build, members, &trie)) {
        size_t states = trie.most_states;
        size_t moves = states * trie.shape.class_count;
        size_t findings = SMALLER(trie.descent_count + 1, states);
        size_t size =
            (moves + states) * sizeof(uint32_t) + findings * sizeof(struct finding) + sizeof classes;
        trie.moves = block_allocate(size);
        trie.fallbacks = block_allocate(states * sizeof(uint32_t));
        if (trie.moves && trie.fallbacks) {
            trie.longest = trie.moves + moves;
            trie.findings = (struct finding *)(trie.longest + states);
        } else {
            status = FAIL_MEMORY();
        }
        if (status == MANYGREP_OK && grow_trie(build, &trie)) {
            trie.shape.moves = trie.moves;
            trie.shape.longest = trie.longest;
            trie.shape.findings = trie.findings;
            trie.shape.classes = memcpy(trie.findings + findings, classes, sizeof classes);
            build->tables->automaton = trie.shape;
            status = list_keep(build->list, trie.moves, size);
        } else {
            block_free(trie.moves, size);
        }
        block_free(trie.fallbacks, states * sizeof(uint32_t));
    }
    block_free(trie.descents, members->count * sizeof(struct descent));
    for (size_t i = 0; i < members->count && build->tables->automaton.state_count > 0; i++)
        if (may_join(build, subset_entry(members, i)))
            build->places[subset_entry(members, i)] = PLACE_DONE;
    return status;
}

static manygrep_status try_needy(struct build *build, uint32_t shortest, uint32_t limit) {
    struct subset needy;
    TRY(pick_entries(build, NULL, PLACE_NEEDY, shortest, limit, &needy));
    manygrep_status status = try_automaton(build, &needy);
    subset_free(&needy);
    return status;
}

manygrep_status build_automaton(struct build *build) {
    size_t count = build->list->count;
    struct census census = {.build = build};
    parallel_for(build->threads, count, (size_t)4 * BUILD_GRAIN, mark_needy, &census);
    size_t needy = census.short_count + census.periodic_count;
    const uint32_t *built = &build->tables->automaton.state_count;
    const bool has_common_short =
        census.short_count > FEW_SHORT && short_entries_are_common(&build->tables->entries);
    if (has_common_short || census.periodic_count > FEW_PERIODIC || census.long_periodic) {
        bool may_fit = build->tables->entries.size <= MOST_MOVE_BYTES / 8;
        if (needy < count && needy >= count / CONTAGIOUS_ONE_IN && may_fit)
            TRY(try_automaton(build, &(struct subset){NULL, count}));
        if (!*built)
            TRY(try_needy(build, 0, UINT32_MAX));
        /* Of the two kinds, only the periodic one is more than a little slower without it. */
        if (!*built && census.short_count > 0 && census.periodic_count > 0)
            TRY(try_needy(build, PERIODIC_LENGTH, UINT32_MAX));
    }
    for (size_t entry = 0; entry < count && needy > 0; entry++)
        if (build->places[entry] == PLACE_NEEDY)
            build->places[entry] = PLACE_OPEN;
    return MANYGREP_OK;
}

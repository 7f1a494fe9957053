/* The automaton grows from the reversed entries one depth at a time. A new state starts with a copy of its
 * fallback's moves, so every row is complete as soon as its depth is, and no second pass is needed. If the
 * rows outgrow their limit, there is no automaton. */
#include "list/builders/build.h"

#include "base/threads.h"

enum {
    /* Entries between the prefetch of a move and its use. */
    DESCENTS_AHEAD = 24
};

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

/* Takes the entries, and sizes the trie for them. Returns false if there are none. */
static bool size_trie(const struct build *build, const struct subset *members, struct trie *trie) {
    const struct entries *entries = &build->tables->entries;
    size_t total = 1;
    for (size_t i = 0; i < members->count; i++) {
        uint32_t entry = subset_entry(members, i);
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

manygrep_status build_automaton(struct build *build, const struct subset *members) {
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
    return status;
}

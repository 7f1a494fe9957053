/* Each step of the automaton is a load that depends on the one before, so a single walk mostly waits. This
 * file walks several stretches of the text at once, backwards, and keeps the move at each position. Those
 * with a finding become candidates.
 *
 * Where only lines are wanted and most of them match, it is quicker to walk each line alone and leave it
 * at its first match. A lane tries that, and gives it up for a while when it takes too many steps. */
#ifndef CPU_SIMD_WALK_H
#define CPU_SIMD_WALK_H

#include "cpu/simd/fold.h"
#include "list/automaton.h"

enum {
    /* A walk needs a run-up as long as the automaton's reach, and covers this many times as much. */
    REACHES_PER_WALK = 4,
    /* Positions whose moves are held only so that there can be several walks. */
    MOST_INTERLEAVED = 256 * KIB
};

/* The text from some position on, as the automaton takes it. */
struct trail {
    struct automaton automaton; /* a copy, which no store can change */
    const uint16_t *classes;
    const uint8_t *bytes;
    uint32_t size; /* with the run-up, as far as the text has it */
};

PORTABLE uint32_t trail_step(const struct trail *trail, uint32_t move, size_t at) {
    return automaton_step(&trail->automaton, move, trail->classes[trail->bytes[at]]);
}

/* The classes fold ASCII; the rest takes a copy. That is of no use if it sets scan->uneven. */
static manygrep_status lay_trail(struct scan *scan, uint32_t from, uint32_t count, struct trail *trail) {
    const struct automaton *automaton = &scan->tables->automaton;
    *trail =
        (struct trail){*automaton, scan->derived->classes[scan->chunk->line_ends], scan->text.bytes + from,
                       SMALLER(count + automaton->reach, scan->text.size - from)};
    if (scan->tables->rules.fold == FOLD_UTF8) {
        struct buffer *folded = &scan->lane->folded;
        size_t words = divide_up(trail->size, 64);
        TRY(buffer_reserve(folded, words * 64 + UTF8_LONGEST));
        scan->uneven = fold_text(scan, from, words, folded->bytes, NULL);
        trail->bytes = folded->bytes;
    }
    return MANYGREP_OK;
}

static bool may_leave_start_state(const struct scan *scan, const struct trail *trail) {
    if (trail->size < 64)
        return true;
    for (uint32_t at = 0; at < trail->size; at += 64)
        if (find_bytes(trail->bytes + SMALLER(at, trail->size - 64), &scan->derived->last_bytes))
            return true;
    return false;
}

static void walk_alone(struct trail trail, uint32_t from, uint32_t to, uint32_t *moves) {
    uint32_t move = 0;
    for (uint32_t at = trail.size; at-- > to;)
        move = trail_step(&trail, move, at);
    for (uint32_t at = to; at-- > from;)
        moves[at] = move = trail_step(&trail, move, at);
}

/* The trail has a full run-up after `count`. The stretches overlap a little, because a power of two between
 * them would put all their stores in one set of the cache. */
static void walk_together(struct trail trail, uint32_t count, uint32_t *restrict moves) {
    size_t spacing = count / WALKS - (count % 1024 ? 0 : 4);
    size_t length = count - (WALKS - 1) * spacing;
    uint32_t current[WALKS] = {0};
    for (size_t at = length + trail.automaton.reach; at-- > length;)
        UNROLLED for (size_t walk = 0; walk < WALKS; walk++) {
            current[walk] = trail_step(&trail, current[walk], at + walk * spacing);
        }
    for (size_t at = length; at-- > 0;)
        UNROLLED for (size_t walk = 0; walk < WALKS; walk++) {
            moves[at + walk * spacing] = current[walk] =
                trail_step(&trail, current[walk], at + walk * spacing);
        }
}

static void walk_by_characters(const struct scan *scan, const struct trail *trail, uint32_t from,
                               uint32_t count, uint32_t *moves) {
    memset(moves, 0, count * sizeof *moves);
    bool uneven = false;
    uint32_t move = 0;
    for (uint32_t at = from + trail->size; at > from;) {
        move = automaton_step_character(&scan->tables->rules, &trail->automaton, trail->classes, &scan->text,
                                        move, &at, &uneven);
        if (at - from < count)
            moves[at - from] = move;
    }
}

/* Gives the lane the moves for the block. A far-reaching automaton goes on past it, to stay linear. */
static manygrep_status walk_ahead(struct scan *scan, const struct block *block) {
    size_t reach = scan->tables->automaton.reach;
    size_t wanted =
        LARGER(REACHES_PER_WALK * reach, SMALLER(reach * REACHES_PER_WALK * WALKS, MOST_INTERLEAVED));
    uint32_t count = SMALLER(LARGER(block->count, wanted), scan->chunk->to - block->from);
    struct trail trail;
    TRY(lay_trail(scan, block->from, count, &trail));
    scan->walked_from = block->from;
    scan->walked_to = block->from + count;
    scan->walk_is_empty = !scan->uneven && !may_leave_start_state(scan, &trail);
    if (scan->walk_is_empty)
        return MANYGREP_OK;
    TRY(buffer_reserve(&scan->lane->moves, (count + (size_t)64) * sizeof(uint32_t)));
    uint32_t *moves = (uint32_t *)scan->lane->moves.bytes;
    if (scan->uneven) {
        walk_by_characters(scan, &trail, block->from, count, moves);
        return MANYGREP_OK;
    }
    uint32_t shared = trail.size >= (WALKS / 2 + 1) * reach ? trail.size - reach : 0;
    if (shared > 0)
        walk_together(trail, shared, moves);
    if (shared < count)
        walk_alone(trail, shared, count, moves);
    return MANYGREP_OK;
}

PORTABLE const uint32_t *moves_of_block(const struct scan *scan, const struct block *block) {
    return (const uint32_t *)scan->lane->moves.bytes + (block->from - scan->walked_from);
}

/* Adds the positions that have a finding to the candidates. Returns through `moves` the block's moves, or
 * NULL if there is no finding. */
static manygrep_status add_findings(struct scan *scan, const struct block *block, const uint32_t **moves) {
    if (block->from + block->count > scan->walked_to)
        TRY(walk_ahead(scan, block));
    if (scan->walk_is_empty)
        return MANYGREP_OK;
    const uint32_t *next = *moves = moves_of_block(scan, block);
    uint32_t mask = automaton_finding_mask(&scan->tables->automaton);
    for (uint32_t i = 0; i < block->words; i++, next += 64) {
        uint64_t found = 0;
        UNROLLED for (uint32_t at = 0; at < 64; at += VECTOR_WORDS) {
            found |= nonzero_words((word_vector)load_vector(next + at) & mask) << at;
        }
        scan->lane->scratch.candidates[i] |= found;
    }
    return MANYGREP_OK;
}

static bool note_hit(void *context, uint32_t length, uint32_t entry) {
    (void)length, (void)entry;
    *(bool *)context = true;
    return false;
}

static bool finding_stands(const struct scan *scan, uint32_t start, uint32_t move) {
    const struct tables *tables = scan->tables;
    bool hit = false;
    if (match_may_start(&tables->rules, &scan->text, start))
        automaton_offer(&tables->rules, &tables->automaton, &scan->text, start,
                        automaton_finding(&tables->automaton, move), false, note_hit, &hit);
    return hit;
}

/* Walks each line from its end to its first match, which becomes a hit. Returns the steps that it took. */
static uint32_t walk_each_line(const struct scan *scan, const struct block *block, struct trail trail) {
    struct scratch *scratch = &scan->lane->scratch;
    bool any_finding_stands = scan->derived->findings_stand;
    uint32_t mask = automaton_finding_mask(&trail.automaton);
    uint32_t count =
        list_positions(scratch->terminators, scratch->terminators, block->words, scratch->positions);
    uint32_t steps = 0;
    for (uint32_t line = 0, start = 0; line <= count && start < block->count; line++) {
        uint32_t end = line < count ? scratch->positions[line] : trail.size;
        uint32_t at = end;
        for (uint32_t move = 0; at > start;) {
            move = trail_step(&trail, move, --at);
            if ((move & mask) && at < block->count &&
                (any_finding_stands ||
                 (has_bit(scratch->starts, at) && finding_stands(scan, block->from + at, move)))) {
                set_bit(scratch->hits, at);
                break;
            }
        }
        steps += end - at;
        start = end + 1;
    }
    return steps;
}

/* Where only lines are wanted and most of them match early, this does the automaton's part of a block. */
static manygrep_status try_leaving_lines_early(struct scan *scan, const struct block *block, bool *done) {
    struct method_choices *choices = &scan->lane->choices;
    if (!wants_only_lines(scan) || !scan->text.by_lines || block->from < scan->walked_to ||
        scan->tables->automaton.reach > BLOCK_SIZE / LONE_STEP_COST)
        return MANYGREP_OK;
    if (choices->fully_walked_blocks > 0) {
        choices->fully_walked_blocks--;
        return MANYGREP_OK;
    }
    struct trail trail;
    TRY(lay_trail(scan, block->from, block->count, &trail));
    *done = !scan->uneven;
    if (*done && may_leave_start_state(scan, &trail) &&
        walk_each_line(scan, block, trail) > block->count / LONE_STEP_COST)
        choices->fully_walked_blocks = RETRY_BLOCKS;
    return MANYGREP_OK;
}

#endif

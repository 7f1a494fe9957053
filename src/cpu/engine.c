/* The CPU engine: its lanes, and the pass over each block's candidates. */
#include "cpu/engine.h"

#include "cpu/block.h"
#include "engine/lines.h"
#include "list/automaton.h"
#include "list/ladder.h"
#include "list/whole_line.h"

#include <stdlib.h>

struct cpu_lane {
    struct lane base;
    struct answer answer;
    struct buffer lines, matches, tallies, findings;
    uint32_t *counters; /* of the lowest tally keys; all 0 between requests */
    struct block_bits bits;
};

struct cpu_engine {
    struct engine base;
    const struct tables *tables;
    const struct vector_routines *routines;
    size_t counter_count;
    struct cpu_lane *lanes[];
};

/* One request in progress. */
struct scan {
    struct cpu_lane *lane;
    const struct cpu_engine *engine;
    const struct chunk *chunk;
    struct text text;
    unsigned outputs;
    manygrep_status status;

    uint32_t walked_from, walked_to; /* the positions whose findings the lane holds */
    bool uneven;

    uint32_t start;     /* the position under test */
    size_t first_match; /* the index of its first match */
    bool hit;
};

static void count_key(struct scan *scan, uint32_t key) {
    struct cpu_lane *lane = scan->lane;
    if (key < scan->engine->counter_count && lane->counters[key] > 0) {
        lane->counters[key]++;
        return;
    }
    struct tally tally = {key, 1};
    if (buffer_append(&lane->tallies, &tally, sizeof tally) != MANYGREP_OK)
        scan->status = MANYGREP_ERROR_MEMORY;
    else if (key < scan->engine->counter_count)
        lane->counters[key] = 1;
}

/* Keeps the matches of the position under test in order, or only the longest. */
static void add_match(struct scan *scan, uint32_t length, uint32_t entry) {
    struct buffer *buffer = &scan->lane->matches;
    manygrep_match match = {scan->chunk->offset + scan->start, length, entry};
    size_t at = buffer->size / sizeof match;
    if (buffer->capacity - buffer->size < sizeof match &&
        buffer_reserve(buffer, sizeof match) != MANYGREP_OK) {
        scan->status = MANYGREP_ERROR_MEMORY;
        return;
    }
    manygrep_match *matches = (manygrep_match *)buffer->bytes;
    if (!(scan->outputs & OUTPUT_ALL) && at > scan->first_match) {
        if (length > matches[at - 1].length)
            matches[at - 1] = match;
        return;
    }
    matches[at] = match;
    buffer->size += sizeof match;
}

static inline bool take(void *context, uint32_t length, uint32_t entry) {
    struct scan *scan = context;
    scan->hit = true;
    if (length > 0 && (scan->outputs & OUTPUT_ANY_MATCHES))
        add_match(scan, length, entry);
    else if (length > 0 && (scan->outputs & OUTPUT_TALLIES))
        count_key(scan, scan->engine->tables->automaton.finding_count + entry);
    return scan->outputs & OUTPUT_ANY_RECORDS;
}

static bool take_falling(void *context, uint32_t length, uint32_t entry) {
    return take(context, length, entry) &&
           (((struct scan *)context)->outputs & (OUTPUT_ALL | OUTPUT_TALLIES));
}

static void test_finding(struct scan *scan, uint32_t finding) {
    const struct tables *tables = scan->engine->tables;
    if ((scan->outputs & OUTPUT_TALLIES) && !tables->rules.whole_words) {
        scan->hit = true;
        count_key(scan, finding);
        return;
    }
    automaton_offer(&tables->rules, &tables->automaton, &scan->text, scan->start, finding, scan->uneven,
                    take_falling, scan);
    manygrep_match *matches = (manygrep_match *)scan->lane->matches.bytes;
    for (size_t low = scan->first_match, high = scan->lane->matches.size / sizeof *matches; low + 1 < high;) {
        manygrep_match swapped = matches[low];
        matches[low++] = matches[--high];
        matches[high] = swapped;
    }
}

/* The parts leave a position's matches nearly in order. */
static void order_matches(const struct scan *scan) {
    manygrep_match *matches = (manygrep_match *)scan->lane->matches.bytes;
    for (size_t next = scan->first_match + 1; next < scan->lane->matches.size / sizeof *matches; next++) {
        manygrep_match match = matches[next];
        size_t at = next;
        for (; at > scan->first_match && matches[at - 1].length > match.length; at--)
            matches[at] = matches[at - 1];
        matches[at] = match;
    }
}

/* `index` is that of scan->start in its block. */
PORTABLE void test_position(struct scan *scan, enum fold fold, uint32_t index) {
    const struct tables *tables = scan->engine->tables;
    const struct rules *rules = &tables->rules;
    scan->first_match = scan->lane->matches.size / sizeof(manygrep_match);
    scan->hit = false;
    if (rules->whole_lines) {
        if (whole_line_may_start(rules, &scan->text, scan->start))
            probe_whole_line(rules, fold, &tables->entries, &scan->text, scan->start, take, scan);
        return;
    }
    if (!match_may_start(rules, &scan->text, scan->start))
        return;
    if (tables->automaton.state_count > 0) {
        uint32_t finding = ((const uint32_t *)scan->lane->findings.bytes)[scan->start - scan->walked_from];
        if (finding)
            test_finding(scan, finding);
    }
    struct climb climb = {rules, fold, &tables->entries, &scan->text, scan->start};
    for (uint32_t band = 0; band < tables->band_count; band++)
        if (scan->lane->bits.bands[band][index / 64] >> index % 64 & 1)
            climb_ladder(&climb, &tables->bands[band], take, scan);
    order_matches(scan);
}

/* Adds the automaton's candidates. It walks several times its reach at once, to stay linear. */
static manygrep_status add_findings(struct scan *scan, uint32_t from, uint32_t to) {
    const struct tables *tables = scan->engine->tables;
    struct buffer *buffer = &scan->lane->findings;
    if (to > scan->walked_to) {
        scan->walked_from = from;
        scan->walked_to = SMALLER(scan->chunk->to, LARGER(to, from + 4 * tables->automaton.reach));
        TRY(buffer_reserve(buffer, (scan->walked_to - from) * sizeof(uint32_t)));
        scan->uneven = walk_automaton(tables, &scan->text, from, scan->walked_to, (uint32_t *)buffer->bytes);
    }
    const uint32_t *findings = (const uint32_t *)buffer->bytes + (from - scan->walked_from);
    for (uint32_t i = 0; i < to - from; i++)
        scan->lane->bits.any[i / 64] |= (uint64_t)(findings[i] != 0) << i % 64;
    return MANYGREP_OK;
}

/* Counts the lines that end among the 32 positions from `at`. */
static void count_lines(struct scan *scan, uint32_t at, uint32_t terminators, uint32_t hits) {
    struct answer *answer = &scan->lane->answer;
    uint32_t matched = matched_terminators(terminators, hits, &answer->open_line_matched);
    if (answer->line_count == 0 && (matched & terminators & -terminators))
        answer->first_line_matched = true;
    struct line *line = answer->matched + answer->matched_count;
    for (uint32_t bits = matched; bits && (scan->outputs & OUTPUT_LINES); bits &= bits - 1) {
        uint32_t bit = lowest_bit(bits);
        *line++ = (struct line){at + bit - scan->chunk->from,
                                answer->line_count + count_bits(terminators & low_bits(bit))};
    }
    answer->matched_count += count_bits(matched);
    answer->line_count += count_bits(terminators);
}

static bool is_full(const struct scan *scan) {
    const struct cpu_lane *lane = scan->lane;
    size_t capacity = scan->engine->base.sizes.capacity;
    return lane->matches.size / sizeof(manygrep_match) >= capacity ||
           lane->tallies.size / sizeof(struct tally) >= capacity ||
           ((scan->outputs & OUTPUT_LINES) && lane->answer.matched_count >= capacity);
}

/* Tests a block's candidates. Returns where it stopped, which is short of `to` once the records are many. */
PORTABLE uint32_t test_block(struct scan *scan, enum fold fold, uint32_t from, uint32_t to) {
    const struct block_bits *bits = &scan->lane->bits;
    bool lines_only = !(scan->outputs & OUTPUT_ANY_RECORDS);
    for (uint32_t at = from; at < to; at += 64) {
        uint64_t candidates = bits->any[(at - from) / 64];
        uint64_t terminators = scan->outputs & OUTPUT_ANY_LINES ? bits->terminators[(at - from) / 64] : 0;
        uint64_t hits = 0;
        /* x ^ (x - 1) covers the rest of a line, which needs no test once it has a hit. */
        if (lines_only && scan->lane->answer.open_line_matched)
            candidates &= ~(terminators ^ (terminators - 1));
        for (; candidates; candidates &= candidates - 1) {
            uint32_t bit = lowest_bit(candidates);
            scan->start = at + bit;
            test_position(scan, fold, scan->start - from);
            if (!scan->hit)
                continue;
            hits |= (uint64_t)1 << bit;
            uint64_t ahead = terminators & ~low_bits(bit);
            if (lines_only) {
                candidates = (candidates & ~(ahead ^ (ahead - 1))) | (uint64_t)1 << bit;
            } else if (is_full(scan)) {
                to = scan->start + 1;
                break;
            }
        }
        if (scan->outputs & OUTPUT_ANY_LINES) {
            terminators &= low_bits(to - at);
            count_lines(scan, at, (uint32_t)terminators, (uint32_t)hits);
            count_lines(scan, at + 32, (uint32_t)(terminators >> 32), (uint32_t)(hits >> 32));
        }
    }
    return to;
}

static manygrep_status search_block(struct scan *scan, uint32_t from, uint32_t *to) {
    const struct tables *tables = scan->engine->tables;
    struct cpu_lane *lane = scan->lane;
    if (scan->outputs & OUTPUT_LINES) {
        lane->lines.size = lane->answer.matched_count * sizeof(struct line);
        TRY(buffer_reserve(&lane->lines, (1 + *to - from) * sizeof(struct line)));
        lane->answer.matched = (struct line *)lane->lines.bytes + 1;
    }
    sift_block(scan->engine->routines, tables, &scan->text, from, *to, &lane->bits);
    if (tables->automaton.state_count > 0)
        TRY(add_findings(scan, from, *to));
    *to = tables->rules.fold == FOLD_NONE    ? test_block(scan, FOLD_NONE, from, *to)
          : tables->rules.fold == FOLD_ASCII ? test_block(scan, FOLD_ASCII, from, *to)
                                             : test_block(scan, FOLD_UTF8, from, *to);
    if ((scan->outputs & OUTPUT_ANY_LINES) && lane->answer.first_nul == NOWHERE) {
        const uint8_t *nul = memchr(scan->text.bytes + from, 0, *to - from);
        if (nul)
            lane->answer.first_nul = (uint32_t)(nul - scan->text.bytes) - scan->chunk->from;
    }
    return scan->status;
}

static void collect_records(struct cpu_lane *lane, size_t counter_count) {
    struct answer *answer = &lane->answer;
    answer->matches = (manygrep_match *)lane->matches.bytes;
    answer->tallies = (struct tally *)lane->tallies.bytes;
    size_t tally_count = lane->tallies.size / sizeof(struct tally);
    answer->record_count = (uint32_t)(lane->matches.size / sizeof(manygrep_match) + tally_count);
    for (size_t i = 0; i < tally_count; i++) {
        uint32_t key = answer->tallies[i].key;
        if (key < counter_count) {
            answer->tallies[i].count = lane->counters[key];
            lane->counters[key] = 0;
        }
    }
}

static manygrep_status submit(struct lane *base, const struct chunk *chunk, unsigned outputs) {
    struct cpu_lane *lane = (struct cpu_lane *)base;
    const struct cpu_engine *engine = (const struct cpu_engine *)base->engine;
    if ((outputs & OUTPUT_TALLIES) && !lane->counters &&
        !(lane->counters = block_allocate(engine->counter_count * sizeof(uint32_t))))
        return FAIL_MEMORY();
    struct scan scan = {
        .lane = lane, .engine = engine, .chunk = chunk, .text = chunk_text(chunk), .outputs = outputs};
    lane->answer = (struct answer){.to = chunk->from, .first_nul = NOWHERE};
    lane->matches.size = lane->tallies.size = 0;
    /* A block that is cut short is sifted again, so a small capacity takes small ones. */
    uint32_t step = (uint32_t)SMALLER(BLOCK_SIZE / 64, engine->base.sizes.capacity) * 64;
    manygrep_status status = MANYGREP_OK;
    while (status == MANYGREP_OK && lane->answer.to < chunk->to && !is_full(&scan)) {
        uint32_t from = lane->answer.to;
        lane->answer.to = SMALLER(from + step, chunk->to);
        status = search_block(&scan, from, &lane->answer.to);
    }
    collect_records(lane, engine->counter_count);
    return status;
}

static manygrep_status wait_for_answer(struct lane *lane, struct answer *answer) {
    *answer = ((struct cpu_lane *)lane)->answer;
    return MANYGREP_OK;
}

static void cancel(struct lane *lane) {
    (void)lane;
}

static manygrep_status find_lane(struct engine *base, unsigned index, struct lane **found) {
    struct cpu_engine *engine = (struct cpu_engine *)base;
    if (!engine->lanes[index]) {
        struct cpu_lane *lane = calloc(1, sizeof *lane);
        if (!lane || !(lane->base.text = block_allocate(base->sizes.text))) {
            free(lane);
            return FAIL_MEMORY();
        }
        lane->base.engine = base;
        engine->lanes[index] = lane;
    }
    *found = &engine->lanes[index]->base;
    return MANYGREP_OK;
}

static void release(struct engine *base) {
    struct cpu_engine *engine = (struct cpu_engine *)base;
    for (unsigned index = 0; index < base->sizes.lanes; index++) {
        struct cpu_lane *lane = engine->lanes[index];
        if (!lane)
            continue;
        block_free(lane->base.text, base->sizes.text);
        block_free(lane->counters, engine->counter_count * sizeof(uint32_t));
        buffer_free(&lane->lines);
        buffer_free(&lane->matches);
        buffer_free(&lane->tallies);
        buffer_free(&lane->findings);
        free(lane);
    }
    free(engine);
}

manygrep_status cpu_engine_create(const manygrep_list *list, const struct engine_sizes *sizes,
                                  struct engine **engine) {
    struct cpu_engine *made = calloc(1, sizeof *made + sizes->lanes * sizeof(struct cpu_lane *));
    if (!made)
        return FAIL_MEMORY();
    made->base = (struct engine){*sizes, false, find_lane, submit, wait_for_answer, cancel, release};
    made->tables = &list->tables;
    made->routines = vector_routines();
    made->counter_count = SMALLER(list->tables.automaton.finding_count + list->count, COUNTED_KEYS);
    *engine = &made->base;
    return MANYGREP_OK;
}

const char *cpu_instruction_set(void) {
    return vector_routines()->name;
}

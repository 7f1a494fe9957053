/* The CPU engine searches a chunk on the thread that submits it. It cuts the chunk into blocks that stay
 * in the cache, and searches one after another until the chunk is done or the answer is full. The search
 * of a block exists once for each instruction set, in simd/, and the best one that the processor has is
 * chosen at first use. */
#include "cpu/engine.h"

#include "base/processor.h"
#include "cpu/scan.h"
#include "engine/tallies.h"
#include "list/density.h"

#include <stdlib.h>

struct cpu_engine {
    struct engine base;
    const struct tables *tables;
    struct derived_tables *derived;
    const struct instruction_set *set;
    size_t counter_count;
    struct cpu_lane *lanes[];
};

static const struct instruction_set *instruction_set(void) {
#ifdef __x86_64__
    if (processor_level() >= LEVEL_AVX2)
        return processor_level() == LEVEL_AVX512 ? &avx512_set : &avx2_set;
#endif
    return &portable_set;
}

static void collect_results(struct cpu_lane *lane, size_t counter_count) {
    struct answer *answer = &lane->answer;
    answer->matches = (manygrep_match *)lane->matches.bytes;
    answer->tallies = (struct tally *)lane->tallies.bytes;
    answer->result_count = (uint32_t)result_count(lane);
    for (size_t i = 0; i < lane->tallies.size / sizeof(struct tally); i++) {
        uint32_t subject = answer->tallies[i].subject;
        if (subject < counter_count) {
            answer->tallies[i].count = lane->counters[subject];
            lane->counters[subject] = 0;
        }
    }
}

/* The positions for the next block, or 0 if the answer is full. What lies past a block's last result that
 * fits is filtered in vain, so the block ends about where that is due. */
static uint32_t next_block_size(const struct scan *scan) {
    const struct answer *answer = &scan->lane->answer;
    size_t results =
        LARGER(result_count(scan->lane), scan->outputs & OUTPUT_LINES ? answer->matched_count : 0);
    if (results >= scan->capacity)
        return 0;
    size_t room = SMALLER(scan->capacity - results, UINT32_MAX);
    size_t due = results ? room * (answer->to - scan->chunk->from) / results + 1 : room * 64;
    return (uint32_t)SMALLER(round_up(SMALLER(due, BLOCK_SIZE), 64), scan->chunk->to - answer->to);
}

static bool text_is_dense(const struct scan *scan) {
    const struct chunk *chunk = scan->chunk;
    uint32_t matching = 0;
    for (uint32_t sample = density_sample_count(chunk->from, chunk->to); sample-- > 0;)
        matching +=
            density_sample_matches(&scan->tables->automaton, &scan->text, chunk->from, chunk->to, sample);
    return is_dense(matching, chunk->from, chunk->to);
}

static void choose_parts(struct scan *scan) {
    const struct tables *tables = scan->tables;
    const struct automaton *automaton = &tables->automaton;
    const bool replaces = automaton->replaces_below > 0 && text_is_dense(scan);
    scan->uses_automaton = replaces || (automaton->state_count > 0 && automaton->replaces_below == 0);

    while (replaces && scan->first_band < tables->band_count &&
           is_replaceable(automaton, &tables->bands[scan->first_band]))
        scan->first_band++;
}

static manygrep_status submit(struct lane *base, const struct chunk *chunk, unsigned outputs) {
    struct cpu_lane *lane = (struct cpu_lane *)base;
    const struct cpu_engine *engine = (const struct cpu_engine *)base->engine;
    if ((outputs & OUTPUT_TALLIES) && !lane->counters &&
        !(lane->counters = block_allocate(engine->counter_count * sizeof(uint32_t))))
        return FAIL_MEMORY();
    struct scan scan = {.lane = lane,
                        .tables = engine->tables,
                        .derived = engine->derived,
                        .chunk = chunk,
                        .text = chunk_text(chunk),
                        .outputs = outputs,
                        .capacity = engine->base.sizes.capacity,
                        .counter_count = engine->counter_count,
                        .anchored_to = chunk->from};
    choose_parts(&scan);
    lane->answer = (struct answer){.to = chunk->from, .first_nul = NOWHERE};
    lane->matches.size = lane->tallies.size = lane->anchored.size = 0;
    manygrep_status status = MANYGREP_OK;
    for (uint32_t size; status == MANYGREP_OK && (size = next_block_size(&scan)) > 0;)
        status = engine->set->search_block(&scan, lane->answer.to + size);
    collect_results(lane, engine->counter_count);
    return status;
}

static manygrep_status wait_for_answer(struct lane *lane, struct answer *answer) {
    *answer = ((struct cpu_lane *)lane)->answer;
    return MANYGREP_OK;
}

static void cancel(struct lane *lane) {
    (void)lane;
}

static void start_choices(struct teddy_choice *choices, const struct teddy *teddies, size_t count) {
    for (size_t i = 0; i < count; i++)
        choices[i].depth = SMALLER(FIRST_TEDDY_DEPTH, teddies[i].test_count);
}

static manygrep_status find_lane(struct engine *base, unsigned index, struct lane **found) {
    struct cpu_engine *engine = (struct cpu_engine *)base;
    if (!engine->lanes[index]) {
        struct cpu_lane *lane = aligned_alloc(CACHE_LINE, sizeof *lane);
        uint8_t *text = lane ? block_allocate(base->sizes.text) : NULL;
        if (!text) {
            free(lane);
            return FAIL_MEMORY();
        }
        memset(lane, 0, offsetof(struct cpu_lane, scratch));
        lane->base = (struct lane){base, text};
        start_choices(lane->choices.teddies, engine->derived->teddies, MOST_BANDS);
        start_choices(lane->choices.anchor_teddies, engine->derived->anchor_teddies, MOST_ANCHORED_BANDS);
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
        buffer_free(&lane->found);
        buffer_free(&lane->anchored);
        buffer_free(&lane->moves);
        buffer_free(&lane->folded);
        free(lane);
    }
    free(engine);
}

manygrep_status cpu_engine_create(const manygrep_list *list, const struct engine_sizes *sizes,
                                  struct engine **engine) {
    struct derived_tables *derived = derived_tables_for(list);
    struct cpu_engine *made =
        derived ? calloc(1, sizeof *made + sizes->lanes * sizeof(struct cpu_lane *)) : NULL;
    if (!made)
        return FAIL_MEMORY();
    made->base = (struct engine){*sizes, false, ON_HOST, find_lane, submit, wait_for_answer, cancel, release};
    made->tables = &list->tables;
    made->derived = derived;
    made->set = instruction_set();
    made->counter_count = tallies_counter_count(list);
    *engine = &made->base;
    return MANYGREP_OK;
}

const char *cpu_instruction_set(void) {
    return instruction_set()->name;
}

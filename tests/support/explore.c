/* Chooses options, texts and sizes, so that seams and overflows are crossed in a bounded number of steps. */
#include "support/explore.h"

#include "support/check.h"
#include "support/trial.h"

#include <stdlib.h>

enum {
    CPU_ROUNDS_FACTOR = 4,
    MOST_TEXTS = 3,
    MOST_MATCHES = 300 * 1000,
    TRIALS_PER_TEXT = 3
};

/* Texts that share a searcher. A step is a chunk or a return for more results: a round trip to the GPU. */
struct series {
    size_t texts;
    size_t least_size, most_size;
    size_t most_steps; /* 0: default sizes */
};

static const struct series tiny_texts = {MOST_TEXTS, 0, 150, 100};
static const struct series medium_text = {1, KIB, 20 * KIB, 20};
static const struct series large_text = {1, 100 * KIB, 400 * KIB, 4};
static const struct series large_text_at_default_sizes = {1, 100 * KIB, 400 * KIB, 0};

/* Plain matching comes most often, because it has the most methods. */
static const unsigned rotation[] = {
    0,
    WITH_UTF8 | WITH_IGNORE_CASE,
    WITH_WHOLE_WORDS,
    WITH_UTF8,
    WITH_WHOLE_LINES,
    WITH_UTF8 | WITH_IGNORE_CASE | WITH_WHOLE_WORDS,
    WITH_IGNORE_CASE,
    0,
    WITH_UTF8 | WITH_WHOLE_WORDS,
    WITH_UTF8 | WITH_IGNORE_CASE | WITH_WHOLE_LINES,
    WITH_IGNORE_CASE | WITH_WHOLE_WORDS,
};

struct problem {
    struct buffer bytes;
    struct string text;
    enum line_ends line_ends;
    struct expected expected;
};

struct list_options options_from(unsigned bits) {
    const char *word_chars = bits & WITH_UTF8 ? ".-·😀" : ".-";
    return (struct list_options){
        .utf8 = bits & WITH_UTF8,
        .ignore_case = bits & WITH_IGNORE_CASE,
        .whole_words = bits & WITH_WHOLE_WORDS,
        .whole_lines = bits & WITH_WHOLE_LINES,
        .strict_lines = bits & WITH_STRICT_LINES,
        .word_chars = bits & WITH_WORD_CHARS ? word_chars : NULL,
    };
}

static void pose_problem(const struct sample *sample, const struct contest *contest, size_t size,
                         struct problem *problem) {
    static const enum line_ends line_ends[] = {LINES_NONE, LINES_LF, LINES_LF, LINES_NUL, LINES_LF_OR_NUL};
    *problem = (struct problem){.line_ends = line_ends[random_below(COUNT_OF(line_ends))]};
    sample_write_text(sample, size, &problem->bytes);
    problem->text = (struct string){problem->bytes.bytes, problem->bytes.size};
    while (
        !oracle_search(contest->oracle, problem->text, problem->line_ends, MOST_MATCHES, &problem->expected))
        problem->text.size /= 2;
}

/* The least that takes `amount` in `most_steps` half of the time, and otherwise up to all of it. */
static size_t any_step(size_t amount, size_t most_steps) {
    size_t least = amount / most_steps + 1;
    return random_one_in(2) ? least : least + (random_between(0, amount) >> random_below(4));
}

/* Under compute-sanitizer each step takes many milliseconds, and so does each KiB of text. */
static size_t affordable(size_t amount, const char *variable) {
    const char *cap = getenv(variable);
    return cap ? SMALLER(amount, LARGER(strtoul(cap, NULL, 10), 1)) : amount;
}

static void choose_sizes(struct contest *contest, const struct series *series,
                         const struct problem *problems) {
    if (series->most_steps == 0) {
        contest_use_sizes(contest, 0, 0);
        return;
    }
    size_t size = 0;
    size_t results = 0;
    for (size_t i = 0; i < series->texts; i++) {
        size = LARGER(size, problems[i].text.size);
        results = LARGER(results, LARGER(problems[i].expected.all_count, problems[i].expected.line_count));
    }
    const size_t steps = affordable(series->most_steps, "MANYGREP_TEST_STEPS");
    size_t chunk_size = any_step(size, steps);
    contest_use_sizes(contest, chunk_size, any_step(results, steps));
}

/* Takes the sets of outputs in turn, by a stride that mixes lines, matches and tallies within one text. */
static void solve(const struct contest *contest, const struct problem *problem, size_t *turn) {
    for (size_t i = 0; i < TRIALS_PER_TEXT; i++) {
        size_t set = problem->line_ends == LINES_NONE ? i % LINELESS_OUTPUT_SETS : (*turn += 4) % OUTPUT_SETS;
        run_trial(contest, problem->text, problem->line_ends, output_sets[set], &problem->expected);
    }
}

static void run_series(const struct sample *sample, struct contest *contest, const struct series *series,
                       size_t *turn) {
    struct problem problems[MOST_TEXTS];
    const size_t count = series->texts;
    for (size_t i = 0; i < count; i++) {
        const size_t size = random_between(series->least_size, series->most_size);
        pose_problem(sample, contest, affordable(size, "MANYGREP_TEST_TEXT_SIZE"), &problems[i]);
    }
    choose_sizes(contest, series, problems);
    for (size_t i = 0; i < count; i++) {
        solve(contest, &problems[i], turn);
        expected_free(&problems[i].expected);
        buffer_free(&problems[i].bytes);
    }
}

static void run_round(const struct shape *shape, unsigned round, unsigned options, size_t *turn) {
    struct sample sample = {.options = options_from(options), .alphabet = shape->alphabet};
    sample.options.threads = (unsigned)random_between(1, 3);
    if (sample.alphabet == ALPHABET_ANY)
        sample.alphabet = random_one_in(4) ? ALPHABET_WORDS : random_between(ALPHABET_TWO, ALPHABET_INVALID);
    shape->write_list(&sample);
    if (random_one_in(2))
        sample_shuffle(&sample);
    check_note("round %u, with alphabet %d", round, (int)sample.alphabet);

    struct contest contest;
    contest_open(&contest, sample.entries, sample.count, &sample.options);
    run_series(&sample, &contest, &tiny_texts, turn);
    run_series(&sample, &contest, &medium_text, turn);
    if (round % 4 == 0)
        run_series(&sample, &contest, round % 8 ? &large_text : &large_text_at_default_sizes, turn);
    contest_close(&contest);
    sample_free(&sample);
}

void explore(struct shape shape) {
    bool on_cpu = check_engine() == MANYGREP_ENGINE_CPU;
    unsigned rounds =
        check_rounds(on_cpu && shape.rounds > 1 ? CPU_ROUNDS_FACTOR * shape.rounds : shape.rounds);
    size_t first = random_below(COUNT_OF(rotation));
    size_t turn = random_below(OUTPUT_SETS);
    run_round(&shape, 0, shape.options, &turn);
    for (unsigned round = 1; round < rounds; round++) {
        unsigned options = rotation[(first + round) % COUNT_OF(rotation)];
        options |= (unsigned)random_word() & (WITH_STRICT_LINES | WITH_WORD_CHARS);
        run_round(&shape, round, shape.options | options, &turn);
    }
}

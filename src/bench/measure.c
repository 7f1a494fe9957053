/* Timing a row: choosing how much text fits its budget, repeating, and taking the median. */
#include "bench/bench.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

/* Smaller gets through the slowest baseline sooner; larger says more in the first run. */
#define FIRST_SIZE (64 * KIB)

enum {
    MOST_GROWTH = 16, /* from one trial size to the next: the start of a text may be unlike the rest */
    LEAST_RUNS = 3,
    MOST_RUNS = 200,
    FILE_BUDGETS = 3 /* what one run over the file may take, so that it is seldom cut short */
};

bool give_up(struct row *row, enum state state, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(row->note, sizeof row->note, format, arguments);
    va_end(arguments);
    row->state = state;
    return false;
}

bool library_failed(struct row *row) {
    return give_up(row, STATE_FAILED, "%s", manygrep_last_error());
}

void give_up_rows(struct job *job, enum row_id first, enum row_id last, enum state state, const char *why) {
    for (enum row_id id = first; id <= last; id++)
        if (is_wanted(job, id))
            give_up(&job->rows[id], state, "%s", why);
}

/* Sizes are powers of two, or the whole, so that rows often share one and its check. */
static size_t next_size(const struct pass *pass, size_t most, double seconds) {
    const double affordable = (double)pass->size * seconds / pass->seconds;
    if (affordable >= (double)most)
        return most;
    size_t size = pass->size;
    while ((double)size * 2 <= affordable && size < pass->size * MOST_GROWTH)
        size *= 2;
    return size;
}

/* Ends with a run of the chosen size, which is the warm-up. A size is found too slow twice before it is kept,
 * because the first run may have started threads or loaded kernels. */
static bool choose_size(struct row *row, size_t most, double seconds, pass_function *run, void *context) {
    row->bytes = SMALLER(FIRST_SIZE, most);
    for (bool was_slow = false;;) {
        struct pass pass = {.size = row->bytes};
        if (!run(context, row, &pass))
            return false;
        row->answer = pass.answer;
        row->bytes = next_size(&pass, most, seconds);
        const bool is_slow = row->bytes == pass.size;
        if (pass.size == most || (is_slow && was_slow))
            return true;
        was_slow = is_slow;
    }
}

static bool take_digests(struct row *row, pass_function *run, void *context) {
    struct pass pass = {.size = row->bytes, .digest = true};
    if (!run(context, row, &pass))
        return false;
    row->answer = pass.answer;
    return true;
}

static int compare_rates(const void *a, const void *b) {
    const double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

static bool time_runs(struct row *row, double budget, pass_function *run, void *context) {
    double rates[MOST_RUNS];
    unsigned runs = 0;
    for (const double end = seconds_now() + budget;
         runs < LEAST_RUNS || (runs < MOST_RUNS && seconds_now() < end);) {
        struct pass pass = {.size = row->bytes};
        if (!run(context, row, &pass))
            return false;
        if (pass.answer.count != row->answer.count) {
            row->check = CHECK_DIFFERENT;
            return give_up(row, STATE_FAILED, "one run found %" PRIu64 ", and another %" PRIu64,
                           row->answer.count, pass.answer.count);
        }
        rates[runs++] = (double)pass.size / pass.seconds / 1e9;
    }
    qsort(rates, runs, sizeof *rates, compare_rates);
    row->runs = runs;
    row->rate = (rates[(runs - 1) / 2] + rates[runs / 2]) / 2;
    row->low_rate = rates[runs / 4];
    row->high_rate = rates[runs - 1 - runs / 4];
    row->state = STATE_MEASURED;
    return true;
}

bool measure(const struct job *job, enum row_id id, size_t most, pass_function *run, void *context) {
    struct row *row = &job->rows[id];
    const double budget = job->options.budget;
    const bool only_counts = row->result == RESULT_LINES || row->result == RESULT_NONE;
    show_progress(job, "measuring: %s", row_kinds[id].label);
    return choose_size(row, most, only_counts ? budget * FILE_BUDGETS : budget / LEAST_RUNS, run, context) &&
           (only_counts || take_digests(row, run, context)) && time_runs(row, budget, run, context);
}

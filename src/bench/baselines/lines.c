/* There are two ways to count the matching lines of a block. One searches the whole block, and then each line
 * that was marked again alone, since a match in the block may have crossed lines. The other searches line by
 * line and stops at a line's first match, which wins where most lines match. The first blocks, which belong
 * to the warm-up, take turns at both, and the faster way is kept. */
#include "bench/baselines/lines.h"

#include <string.h>

enum {
    MOST_TRIALS = 16,
    MOST_TRIAL_SECONDS = 1
};

/* In a block, the anchors of the subject have to hold at every line. */
char *with_line_anchors(const struct literal *expression) {
    char *const copy = allocate(expression->length + 1, 1);
    char *out = copy;
    for (const char *at = (const char *)expression->bytes; *at; at++) {
        const bool is_escape = at[0] == '\\' && at[1];
        if (is_escape && strchr("AZz", at[1])) {
            *out++ = *++at == 'A' ? '^' : '$';
            continue;
        }
        if (is_escape)
            *out++ = *at++;
        *out++ = *at;
    }
    return copy;
}

static size_t line_end(const struct block *block, size_t at) {
    const uint8_t *newline = memchr(block->text + at, '\n', block->size - at);
    return newline ? (size_t)(newline - block->text) : block->size;
}

/* Moves `*start` to the next line. */
static int count_line(struct counter *counter, struct block *block, size_t *start) {
    const size_t end = line_end(block, *start);
    const int found = counter->line_matches(counter, block->text + *start, end - *start);
    block->answer.count += found > 0;
    *start = end + 1;
    return SMALLER(found, 0);
}

static int count_by_line(struct counter *counter, struct block *block, size_t start) {
    int error = 0;
    while (!error && start < block->to)
        error = count_line(counter, block, &start);
    return error;
}

static int count_by_block(struct counter *counter, struct block *block, size_t first) {
    counter->last_mark = block->to - 1 - first;
    int error = counter->mark_lines(counter, block->text + first, line_end(block, block->to - 1) - first);
    size_t start = first;
    for (size_t word = 0; word <= counter->last_mark / 64; word++) {
        for (uint64_t *marks = &counter->marks[word]; *marks && !error; *marks &= *marks - 1) {
            const size_t at = first + 64 * word + (size_t)__builtin_ctzll(*marks);
            if (at < start)
                continue;
            const uint8_t *newline = memrchr(block->text + start, '\n', at - start);
            start = newline ? (size_t)(newline + 1 - block->text) : start;
            error = count_line(counter, block, &start);
        }
    }
    return error;
}

/* A block owns the lines that start in it. */
int count_matching_lines(const void *tables, void *scratch, struct block *block) {
    static int (*const ways[WAY_COUNT])(struct counter *, struct block *, size_t) = {count_by_block,
                                                                                     count_by_line};
    (void)tables;
    struct counter *counter = scratch;
    const size_t first = block->from ? line_end(block, block->from - 1) + 1 : 0;
    if (first >= block->to)
        return 0;
    double *rates = counter->best_rates;
    if (counter->trials == MOST_TRIALS ||
        (counter->trials >= WAY_COUNT && counter->trial_seconds > MOST_TRIAL_SECONDS))
        return ways[rates[BY_LINE] > rates[BY_BLOCK] ? BY_LINE : BY_BLOCK](counter, block, first);

    const unsigned way = counter->trials++ % WAY_COUNT;
    const double start = seconds_now();
    const int error = ways[way](counter, block, first);
    const double seconds = seconds_now() - start;
    counter->trial_seconds += seconds;
    rates[way] = LARGER(rates[way], (double)(block->to - first) / seconds);
    return error;
}

/* With -P the job is to count the lines that some expression matches, each line taken alone. A baseline says
 * which lines of a block may match, and whether one line does. lines.c makes the count of that. */
#ifndef BENCH_BASELINES_LINES_H
#define BENCH_BASELINES_LINES_H

#include "bench/baselines/baseline.h"

enum way {
    BY_BLOCK,
    BY_LINE,
    WAY_COUNT
};

/* The first member of a baseline's scratch. Both functions return the library's negative number for an
 * error. */
struct counter {
    /* Calls `mark_line` for every line that matches, and perhaps for others. Returns 0. */
    int (*mark_lines)(struct counter *counter, const uint8_t *lines, size_t size);
    /* Returns 1 or 0. The line comes without its newline. */
    int (*line_matches)(struct counter *counter, const uint8_t *line, size_t size);

    unsigned trials;
    double trial_seconds;
    double best_rates[WAY_COUNT];

    size_t last_mark; /* an offset in the block's last line, which may run on past the marks */
    uint64_t marks[LARGEST_BLOCK / 64];
};

/* A newline belongs to the line that it ends. */
static inline void mark_line(struct counter *counter, size_t offset) {
    offset = SMALLER(offset, counter->last_mark);
    counter->marks[offset / 64] |= 1ULL << offset % 64;
}

/* lines.c */
int count_matching_lines(const void *tables, void *scratch, struct block *block);
char *with_line_anchors(const struct literal *expression); /* a new string */

/* pcre2_expressions.c, which also serves where Hyperscan refuses an expression. A matcher is one thread's. */
struct expressions {
    struct expression **items;
    size_t count;
};

struct expression *compile_expression(const struct literal *literal, struct row *row); /* or gives up */
struct matcher *make_matcher(void);
int expression_matches(const struct expression *expression, const struct matcher *matcher,
                       const uint8_t *line, size_t size);
int any_matches(const struct expressions *expressions, const struct matcher *matcher, const uint8_t *line,
                size_t size);
int mark_for_each(const struct expressions *expressions, const struct matcher *matcher,
                  struct counter *counter, const uint8_t *lines, size_t size);

#endif

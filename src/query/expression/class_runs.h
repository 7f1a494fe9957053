/* An expression with no literal mostly needs a run of some class, as [0-9a-f]{32} does. The host finds such
 * runs itself, with one quick pass for each class, however many expressions have it. */
#ifndef EXPRESSION_CLASS_RUNS_H
#define EXPRESSION_CLASS_RUNS_H

#include "query/expression/filter.h"

/* It has all bytes beyond ASCII, or none. */
struct run_class {
    struct byte_set bytes;
    uint32_t shortest; /* run that matters */
};

struct class_run {
    size_t from, to;
    uint32_t class;
};

/* Appends the runs in [from, to) of a text, in order, each as long as it can be there. */
manygrep_status find_class_runs(const struct run_class *class, uint32_t number, const uint8_t *text,
                                size_t from, size_t to, struct buffer *runs);

#endif

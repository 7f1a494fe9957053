/* A search of JSON Lines must not pass a text as clean that it has not understood. An audit follows the
 * pieces for two signs of that: lines that are not JSON, and a field that no record has. */
#ifndef SEARCH_AUDIT_H
#define SEARCH_AUDIT_H

#include "search/selection.h"

#include <stdatomic.h>

/* Of one search. */
struct audit {
    const struct record_options *options; /* NULL unless the records are JSON */
    _Atomic uint64_t found_paths;         /* for any thread */
    struct buffer first_paths;            /* those of the first input with a record */
};

static inline struct audit audit_of(const struct record_options *records) {
    return (struct audit){.options = records->kind == RECORDS_JSONL ? records : NULL};
}

/* Of one input. Starts as all zeros. */
struct input_audit {
    uint64_t fault_count;
    uint64_t first_fault; /* its line, from 1 */
    struct buffer fault;  /* a string: what is wrong with that line */
    struct buffer
        first_paths; /* a string: those that the first record has, if there is one and they may be needed */
};

/* Takes an input's next piece, before its selection does. Lines past those that the selection needs are no
 * fault, since how far they are read depends on the size of the chunks. */
manygrep_status audit_take(struct audit *audit, struct input_audit *own, const struct piece *piece,
                           const struct selection *selection, const struct selection_options *selecting);

/* A bit for each path that no record has had so far. */
static inline uint64_t audit_absent_paths(const struct audit *audit) {
    return audit->options ? low_bits((uint32_t)audit->options->paths.count) & ~audit->found_paths : 0;
}

/* Only reading on can tell a field that is rare from one that is mistyped. */
static inline bool audit_lets_stop(const struct audit *audit) {
    return !audit_absent_paths(audit);
}

/* Takes the inputs one at a time, in their order, and frees what each holds. */
void audit_end_input(struct audit *audit, struct input_audit *own);

/* After the last input: a bit for each path that no record has had, unless there was no record. */
static inline uint64_t audit_mistyped_paths(const struct audit *audit) {
    return audit->first_paths.size > 0 ? audit_absent_paths(audit) : 0;
}

/* These put the two signs into words. The first is for an input that has a fault, and the second takes the
 * number of a mistyped path. */
struct audit_message {
    char text[400];
};

struct audit_message audit_describe_faults(const struct input_audit *own);
struct audit_message audit_describe_absence(const struct audit *audit, unsigned path);

void audit_free(struct audit *audit);

#endif

/* A search of JSON Lines must not pass a text as clean that it has not understood. An audit follows the
 * pieces for two signs of that: lines that are not JSON, and a field that no record has. */
#ifndef SEARCH_AUDIT_H
#define SEARCH_AUDIT_H

#include "search/selection.h"

#include <stdatomic.h>

/* Of one search, and for any thread. Starts as all zeros but for the first member. */
struct audit {
    const struct record_options *options; /* or NULL */
    _Atomic uint64_t found_paths;
};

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

/* These put the two signs into words. The first is for an input that has a fault. The second takes the number
 * of an absent path, and the `first_paths` of the first input with a record. */
struct audit_message {
    char text[400];
};

struct audit_message audit_describe_faults(const struct input_audit *own);
struct audit_message audit_describe_absence(const struct audit *audit, unsigned path,
                                            const struct buffer *keys);

void input_audit_free(struct input_audit *own);

#endif

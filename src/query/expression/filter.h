/* A filter tells where an expression could match. Every match holds one of its literals, or else a run of its
 * class. It also knows what can lie between the start of the match and that spot, so PCRE2 has to try only a
 * few starts, however long the line is.
 *
 *     [a-z]{2,8}\.(example|test)       ".example" or ".test", after 2 to 8 bytes from a to z
 *     key=|[0-9a-f]{32}                "key=" or a run of 32, at the start
 *
 * A literal's *lead* is often narrower still. It leaves out what stands before the literals of other
 * branches, and an optional head such as \w*. If any match holds the literal, some match starts within its
 * lead. */
#ifndef EXPRESSION_FILTER_H
#define EXPRESSION_FILTER_H

#include "query/expression/chances.h"

struct byte_set {
    uint64_t bits[4];
};

static inline bool has_byte(const struct byte_set *set, uint8_t byte) {
    return set->bits[byte / 64] >> byte % 64 & 1;
}

/* What a part of a match can be. */
struct reach {
    struct byte_set bytes;
    uint32_t least, most; /* characters; the second may be UNBOUNDED */
};

/* Of some literals in a row. */
struct lead {
    struct reach before;
    uint32_t literal_count;
};

struct expression_filter {
    double cost;
    struct reach before;
    struct literals literals;
    uint32_t first_lead,
        lead_count; /* in the maker; one that filter_choose gives has leads for all its literals */
    struct byte_set run_bytes;
    uint32_t run_length; /* or 0 */
    uint32_t behind;     /* characters by which a look-behind may put the spot earlier than `before` says */
};

static inline bool is_filter(const struct expression_filter *filter) {
    return filter->literals.count > 0 || filter->run_length > 0;
}

/* Starts as all zeros but for the census and what a store needs, and keeps its memory. */
struct filter_maker {
    const struct census *census;
    struct literal_store store;
    struct buffer facts;
    struct buffer leads;
    bool keeps_head; /* matches must start at the start of the line, whatever the tree says */
};

/* The tree has a root. The filter's literals and leads are in the maker until its next use. */
manygrep_status filter_choose(struct filter_maker *maker, const struct tree *tree,
                              struct expression_filter *filter);

void filter_maker_free(struct filter_maker *maker);

#endif

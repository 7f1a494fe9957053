/* Sets of literals, each of which says how some part of an expression can start. A literal is open if it is
 * all of that part, so that what follows can be added to it.
 *
 *     ab[cd]?      ab abc abd, all open        ab+c       ab, closed
 *
 * All sets of one expression lie in one store, and none is freed before the store is used again. */
#ifndef EXPRESSION_LITERALS_H
#define EXPRESSION_LITERALS_H

#include "query/expression/characters.h"

enum {
    LONGEST_LITERAL = 30
};

/* A literal's case may be folded only for the sake of other expressions. These have a bit for each of its
 * ASCII letters that must have one case all the same. */
struct cases {
    uint32_t upper, lower;
};

struct literal {
    uint8_t bytes[LONGEST_LITERAL];
    uint8_t length;
    bool is_open;
    struct cases cases;
};

struct literals {
    uint32_t first, count;
};

/* Starts as all zeros but for the first two members. */
struct literal_store {
    bool utf8;
    const manygrep_list *folding; /* by which the literals' case is folded, or NULL */
    struct buffer literals;
    bool lacks_memory; /* the sets are then of no use */
};

static inline struct literal *literal_at(const struct literal_store *store, struct literals set,
                                         uint32_t index) {
    return (struct literal *)store->literals.bytes + set.first + index;
}

/* Each of these makes a new set. */

/* The empty literal alone. Closed, it says nothing. */
struct literals literals_of_nothing(struct literal_store *store, bool is_open);
struct literals literals_of_characters(struct literal_store *store, const struct characters *set);
struct literals literals_copy(struct literal_store *store, struct literals set);

/* Each open one followed by each of `next`. Where those would be too many, or more than `most`, the open ones
 * are only closed. */
struct literals literals_joined(struct literal_store *store, struct literals set, struct literals next,
                                uint32_t most);

/* The rest change a set. */

/* As literals_joined, for a `next` of one literal. */
void literals_extend(struct literal_store *store, struct literals set, struct literals next);
void literals_close(struct literal_store *store, struct literals set);

/* `*set` must be the newest. It starts as literals_none. */
void literals_add(struct literal_store *store, struct literals *set, struct literals more);

static inline struct literals literals_none(const struct literal_store *store) {
    return (struct literals){(uint32_t)(store->literals.size / sizeof(struct literal)), 0};
}

bool literals_have_open(const struct literal_store *store, struct literals set);

#endif

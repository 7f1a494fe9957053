/* Entries as regular expressions. The literals of their filters are the keys, so an engine does most of the
 * search, however many expressions there are. PCRE2 then judges the few places that the hits point to.
 *
 *     entry ─► posix.h ─► pattern ─► tree.h ─► filter.h ─► literals ─► keys
 *                            └─► program.h ─► judge.h ◄─ line.h ◄─ confirm.c ◄─ hits, and class_runs.h
 *
 * For src/query alone. */
#ifndef EXPRESSION_EXPRESSIONS_H
#define EXPRESSION_EXPRESSIONS_H

#include "query/confirm.h"
#include "query/expression/class_runs.h"
#include "query/expression/judge.h"

struct expression {
    struct program program;
    struct reach before;         /* its literal or run */
    uint32_t run_length, behind; /* as in its filter */
    bool is_anchored;
};

struct owner {
    uint32_t entry;
    struct cases cases; /* of a key */
    uint32_t lead;      /* from 1, or 0 if the key's is no narrower than the expression's `before` */
};

/* For each of some numbered things, the expressions that it points to. */
struct owners {
    uint32_t *firsts; /* for each thing, and one more: where its expressions start in `each` */
    struct owner *each;
    size_t thing_count, count;
};

struct expressions {
    struct dialect dialect;
    struct expression *each; /* for each entry */
    struct owners of_keys;
    struct buffer leads; /* struct reach */

    struct buffer classes; /* struct run_class */
    struct owners of_classes;
    struct buffer unfiltered; /* uint32_t: those that must see every line */
    struct buffer keyless;    /* uint32_t: those, and the ones that need a run */

    _Atomic uint64_t *nanoseconds; /* for each entry, as far as they are measured; or NULL */
};

static inline struct expression_text text_of_expression(const struct query *query, size_t entry) {
    struct expression_text text = {.dialect = &query->expressions->dialect};
    text.bytes = list_entry(query->entries, entry, &text.size);
    return text;
}

/* The query has its entries. This gives it its `expressions` and its keys. */
manygrep_status expressions_build(struct query *query, const struct query_options *options);
void expressions_free(struct query *query);

manygrep_status expressions_confirm(const struct query *query, const struct hits *hits,
                                    struct confirmed *confirmed);
void expressions_free_scratch(struct confirmed *confirmed);

#endif

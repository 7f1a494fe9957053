/* An input may be searched to its end and still hide matches. It may be an archive that was not opened, or
 * have another encoding than the one named. Or its lines end with CRLF, where an expression such as "done$"
 * finds nothing, as in grep. None of these is an error, so each gets a warning. Both fronts take the rules,
 * the words and the codes from here. */
#ifndef SEARCH_CAUTIONS_H
#define SEARCH_CAUTIONS_H

#include "query/query.h"
#include "search/search.h"

#define ZIP_END_WARNING "the members of a split or self-unpacking zip are not searched; unpack it first"

/* Of one search. */
struct cautions {
    const struct query *query; /* NULL unless it has expressions that get to see the CR of a CRLF */
    enum line_ends line_ends;
    bool has_met_cr; /* in an input that has ended */
};

static inline struct cautions cautions_of(const struct query *query, const struct record_options *records,
                                          bool may_miss_at_cr) {
    return (struct cautions){may_miss_at_cr ? query : NULL, .line_ends = records->line_ends};
}

/* Whether the first line of an input's first piece ends with a CR that expressions see. For any thread. */
bool cautions_meet_cr(const struct cautions *cautions, const struct piece *first);

/* What a front knows about an input that has ended. */
struct ended_input {
    const struct input *input;
    bool is_skipped; /* as binary */
    bool meets_cr;
};

typedef void caution_callback(void *context, const char *code, const char *text);

/* Takes the inputs one at a time, in their order. */
void cautions_tell(struct cautions *cautions, struct ended_input ended, caution_callback *warn,
                   void *context);

#endif

/* The expansion of entries into keys. Keys overlap, so none is copied: each entry has one text, normalised
 * and with its case folded, and a key is a place in that. For src/query alone. */
#ifndef QUERY_EXPANSION_H
#define QUERY_EXPANSION_H

#include "query/query.h"

/* The query has its `entries`. This sets its `first_keys` and what is skipped, and fills an empty draft. */
manygrep_status expand_entries(struct query *query, const struct passages *passages,
                               const struct query_options *options, struct draft *keys);

/* What an entry is searched by, as it was given. */
const uint8_t *passage_of(const struct query *query, const struct passages *passages, size_t entry,
                          size_t *size);

#endif

/* An engine's tally may stand for a whole chain of entries, each a prefix of the one before: see struct
 * tally. These functions turn tallies into a count for each entry. */
#ifndef ENGINE_TALLIES_H
#define ENGINE_TALLIES_H

#include "engine/request.h"
#include "list/list.h"

/* How many of the lowest subjects an engine counts in an array. */
static inline uint32_t tallies_counter_count(const manygrep_list *list) {
    return (uint32_t)SMALLER(list->tables.automaton.finding_count + list->count, COUNTED_SUBJECTS);
}

/* How many subjects stand for more than an entry: the length of a `pending` array. May be 0. */
size_t tallies_pending_count(const manygrep_list *list);

/* Adds results to `tallies`, which has a count for each entry. With a `pending` array, zeroed at first,
 * part of the sum waits there, which is faster for much text. Not atomic. */
void tallies_add(const manygrep_list *list, const struct tally *results, size_t count, uint64_t *tallies,
                 uint64_t *pending);

/* Moves what waits in `pending` to `tallies`, and leaves it zeroed. */
void tallies_flush(const manygrep_list *list, uint64_t *pending, uint64_t *tallies);

#endif

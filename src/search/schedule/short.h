/* The policy for a short text in memory: it is searched on the calling thread, with no lock, clock or
 * allocation, because it is done before a second thread could help. Both functions are called without the
 * lock. */
#ifndef SCHEDULE_SHORT_H
#define SCHEDULE_SHORT_H

#include "search/schedule/state.h"

bool is_short_text(const struct searcher *searcher, const struct input *input);

/* As searcher_run_one. */
manygrep_status search_short_text(struct searcher *searcher, const struct search *search,
                                  struct input *input);

#endif

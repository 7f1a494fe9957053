/* --count-entries and --unmatched print entries instead of lines, once the whole search is over. */
#ifndef CLI_PRINT_TALLIES_H
#define CLI_PRINT_TALLIES_H

#include "cli/options.h"

/* `tallies` has the occurrences of each entry. Returns whether it printed any entry. */
bool print_tallies(const struct options *options, const struct query *query, const uint64_t *tallies);

#endif

/* The output of --count-entries and --unmatched. */
#ifndef CLI_TALLIES_H
#define CLI_TALLIES_H

#include "cli/options.h"

/* `tallies` has the occurrences of each entry. Returns whether it printed any entry. */
bool print_tallies(const struct options *options, const manygrep_list *list, const uint64_t *tallies);

#endif

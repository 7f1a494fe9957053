/* What the command says about the engines: --list-devices and --stats. */
#ifndef CLI_ENGINES_H
#define CLI_ENGINES_H

#include "cli/lists.h"
#include "cli/options.h"

/* Each GPU, or why there is none. Returns whether one is usable. */
bool print_devices(void);

/* On standard error. */
void print_statistics(const struct searcher *searcher, const struct loaded_list *loaded, double list_seconds,
                      double total_seconds);

#endif

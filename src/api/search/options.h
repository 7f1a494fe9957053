/* The options of manygrep_search and manygrep_replace_column. */
#ifndef API_SEARCH_OPTIONS_H
#define API_SEARCH_OPTIONS_H

#include "api/scanner.h"
#include "search/replacing.h"

/* Copies the caller's options to `known`, and refuses those that do not go together or with the scanner. */
manygrep_status import_search_options(const manygrep_scanner *scanner, const manygrep_search_options *options,
                                      manygrep_search_options *known);

/* The name of one that only manygrep_search takes, or NULL. */
const char *option_for_inputs(const manygrep_search_options *options);

/* For checked options that have `on_text`. */
struct replacements replacements_of(const struct listing *listing, const manygrep_search_options *options);

#endif

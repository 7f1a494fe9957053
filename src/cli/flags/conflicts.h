/* Some flags make no sense together, or without another. They are refused with a message that names both. */
#ifndef CLI_FLAGS_CONFLICTS_H
#define CLI_FLAGS_CONFLICTS_H

#include "base/status.h"
#include "cli/flags/flags.h"
#include "load/recipe.h"

/* `given` has a member for each flag. A failure names both flags. */
manygrep_status check_conflicts(const bool *given, const struct recipe *recipe);

/* `earlier` is the value that the flag has had before, or NULL. A failure names both values. */
manygrep_status check_repetition(enum flag_id id, const char *earlier, const char *value);

#endif

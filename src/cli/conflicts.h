/* Flags that make no sense together, or without another. */
#ifndef CLI_CONFLICTS_H
#define CLI_CONFLICTS_H

#include "base/status.h"
#include "cli/flags.h"

/* `given` has a member for each flag. A failure names both flags. */
manygrep_status check_conflicts(const bool *given);

#endif

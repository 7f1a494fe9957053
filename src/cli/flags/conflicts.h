/* Some flags make no sense together, or without another. They are refused with a message that names both. */
#ifndef CLI_FLAGS_CONFLICTS_H
#define CLI_FLAGS_CONFLICTS_H

#include "base/status.h"
#include "cli/flags/flags.h"

/* `given` has a member for each flag. A failure names both flags. */
manygrep_status check_conflicts(const bool *given);

/* The same for what only the value of a flag shows: that records are sequences, or the format of the list. */
manygrep_status check_sequences(const bool *given);
manygrep_status check_fasta_list(const bool *given);
manygrep_status check_feed_list(const bool *given);
manygrep_status check_jsonl_list(const bool *given);

#endif

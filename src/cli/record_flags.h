/* The flags for records and keys mean different things together: what a field is depends on the kind of
 * record, and n-grams need a normal form. This part works that out once all flags are known. */
#ifndef CLI_RECORD_FLAGS_H
#define CLI_RECORD_FLAGS_H

#include "cli/options.h"

/* The other options are complete, and it may change them. `given` has an item for each flag. */
manygrep_status derive_records(struct options *options, const bool *given);

#endif

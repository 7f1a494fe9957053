/* Reading all of a list file into memory. */
#ifndef CLI_LIST_CONTENTS_H
#define CLI_LIST_CONTENTS_H

#include "codec/format.h"
#include "list/draft.h"

/* Appends to `bytes`, on up to `threads` threads (0: the usable cores). `arrival` lets it refuse a list past
 * a limit early; it is NULL for a table, whose lines are not entries. */
manygrep_status read_list_contents(unsigned threads, int descriptor, bool decode, struct buffer *bytes,
                                   struct draft_arrival *arrival, enum format *format);

#endif

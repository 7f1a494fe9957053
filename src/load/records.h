/* Lists that are made of records: test sets in JSON Lines, and sequences in FASTA. They are read with the
 * parsers that texts are searched with. A list must be whole, so any fault refuses it. */
#ifndef LOAD_RECORDS_H
#define LOAD_RECORDS_H

#include "load/table.h"

/* Adds the entries of one file, whose contents it may change. The notes start as all zeros. */
manygrep_status load_records(struct loader *loader, struct buffer *contents, struct table_notes *notes);

#endif

/* Finding the places between records. A text is read in chunks that are cut anywhere, and by many threads at
 * once, so most such places must be found without knowing what came before.
 *
 * That is easy for lines and for FASTA. In FASTQ a line of qualities may start with @ as a header does. But
 * then the next line is a header, and starts with @ too. So four lines are surely a record if they look like
 * one and their sequence starts with neither @ nor +, unless the file is broken before their end. */
#ifndef RECORD_FRAMING_H
#define RECORD_FRAMING_H

#include "record/record.h"

/* All of these take text with VECTOR_SLACK after it. */

/* The last sure place between records in a text that starts anywhere, or 0. */
size_t framing_last_end(const struct record_options *options, const uint8_t *bytes, size_t size);

/* The end of the whole records in a text that starts with one, or 0. Before `fresh` an earlier call found
 * none. A record that is broken already counts as whole. */
size_t framing_known_end(const struct record_options *options, const uint8_t *bytes, size_t size,
                         size_t fresh);

enum framing_outcome {
    FRAMING_FOUND,
    FRAMING_NEEDS_MORE,
    FRAMING_UNSURE /* many lines have gone by without a sure place */
};

/* For sequences: the first sure place between records after the first line end of a text. */
enum framing_outcome framing_first_end(enum record_kind kind, const uint8_t *bytes, size_t size, size_t *end);

#endif

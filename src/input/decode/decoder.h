/* A codec as a layer of a source. */
#ifndef INPUT_DECODER_H
#define INPUT_DECODER_H

#include "input/decode/ahead.h"

/* Puts a decoder under `intake`, which from then on gives the decoded bytes of what it held and had still to
 * read. A failure leaves it as it was. `help` must outlive the decoder. */
manygrep_status decoder_insert(struct intake *intake, const struct codec *codec, struct help *help);

/* compress.c: the same for the one format that has no step. */
manygrep_status compress_insert(struct intake *intake, const struct help *help);

#endif

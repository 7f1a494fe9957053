/* A codec as a layer of a source. */
#ifndef INPUT_DECODER_H
#define INPUT_DECODER_H

#include "codec/codec.h"
#include "input/feed.h"

#include <stdatomic.h>

/* Puts a decoder under `feed`, which from then on gives the decoded bytes of what it held and had still to
 * read. A failure leaves it as it was. */
manygrep_status decoder_insert(struct feed *feed, const struct codec *codec, atomic_int *spare_threads);

#endif

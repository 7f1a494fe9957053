/* The little that must be done for each batch in order: passing on a member's history from one to the next.
 */
#ifndef CODEC_GZIP_CHAIN_H
#define CODEC_GZIP_CHAIN_H

#include "codec/gzip/serial.h"

/* For a batch that is decoded and not yet resolved: sets the size and the window of the history after it. */
void batch_pass_window(const struct batch *batch, const struct history *before, struct history *after);

/* For a resolved batch: sets the rest of the history after it. False if the batch is not sound, or if it ends
 * a member that began before it, and the trailer does not agree. */
bool batch_pass_crc(const struct batch *batch, const struct history *before, struct history *after);

/* Inflates all of a sound batch's text again on this thread, for when its device has been lost. */
manygrep_status batch_inflate_again(const struct batch *batch, const struct history *before, uint8_t *text);

#endif

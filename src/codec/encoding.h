/* Text in another encoding, converted to UTF-8 by iconv. The codecs are in codec.h. */
#ifndef CODEC_ENCODING_H
#define CODEC_ENCODING_H

#include "base/status.h"

/* Fails, with a message that names it, unless text can be converted from this encoding. */
manygrep_status encoding_check(const char *name);

/* Whether a text starts with a byte order mark that is none in this encoding, and so is probably in another.
 */
bool encoding_contradicts_mark(const char *name, const uint8_t *head, size_t size);

#endif

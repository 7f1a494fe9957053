/* Text in another encoding, converted to UTF-8 by iconv. The codecs are in codec.h. */
#ifndef CODEC_ENCODING_H
#define CODEC_ENCODING_H

#include "base/status.h"

/* Fails, with a message that names it, unless text can be converted from this encoding. */
manygrep_status encoding_check(const char *name);

#endif

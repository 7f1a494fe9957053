/* Knowing an input's format by its first bytes. */
#ifndef CODEC_FORMAT_H
#define CODEC_FORMAT_H

#include "base/portable.h"

enum format {
    FORMAT_PLAIN,
    FORMAT_GZIP,
    FORMAT_ZSTD,
    FORMAT_UTF16LE,
    FORMAT_UTF16BE,
    /* These are recognised, and passed on as they are. */
    FORMAT_XZ,
    FORMAT_BZIP2,
    FORMAT_LZ4,
    FORMAT_ZIP,
    FORMAT_UTF32
};

enum {
    FORMAT_HEAD_SIZE = 16 /* no magic is longer */
};

/* `head` is the whole input, or at least its first FORMAT_HEAD_SIZE bytes. */
enum format format_detect(const uint8_t *head, size_t size);

/* Whether more bytes after these could still change what `format_detect` says. */
bool format_is_undecided(const uint8_t *head, size_t size);

/* Whether a source turns this format into other bytes. */
bool format_is_decoded(enum format format);

/* Whether it is recognised but not decoded, so that a search of its bytes would miss its text. */
static inline bool format_is_unsupported(enum format format) {
    return format != FORMAT_PLAIN && !format_is_decoded(format);
}

const char *format_name(enum format format);

/* What a user must do with an unsupported format, as words for a message. */
const char *format_remedy(enum format format);

#endif

/* The formats that an input may come in. Each is known by its first bytes, never by its file's name, and
 * all that the program knows about one stands in its row of the table in format.c. To add a format, give it
 * a number here, a row there, and a codec if it is to be decoded. */
#ifndef CODEC_FORMAT_H
#define CODEC_FORMAT_H

#include "base/portable.h"

enum format {
    FORMAT_PLAIN,
    FORMAT_GZIP,
    FORMAT_ZSTD,
    FORMAT_UTF16LE,
    FORMAT_UTF16BE,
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

/* How a format is turned into other bytes. */
struct decoding {
    const struct codec *codec; /* NULL if the bytes are passed on as they are */
    size_t mark_size;          /* of a byte order mark, which is dropped before the codec starts */
    bool decompresses;         /* what comes out may be in any format again; otherwise it is text */
};

const struct decoding *format_decoding(enum format format);

static inline bool format_is_decoded(enum format format) {
    return format_decoding(format)->codec != NULL;
}

/* Whether it is recognised but not decoded, so that a search of its bytes would miss its text. */
static inline bool format_is_unsupported(enum format format) {
    return format != FORMAT_PLAIN && !format_is_decoded(format);
}

const char *format_name(enum format format);

/* What a user must do with an unsupported format, as words for a message. */
const char *format_remedy(enum format format);

/* Whether a file's name ends with `ending`, in any case, perhaps before that of a format that is decoded:
 * both a.csv and a.csv.gz end with ".csv". */
bool name_has_ending(const char *name, const char *ending);

#endif

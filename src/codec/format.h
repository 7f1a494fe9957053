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
    FORMAT_XZ,
    FORMAT_LZMA,
    FORMAT_LZIP,
    FORMAT_BZIP2,
    FORMAT_LZ4,
    FORMAT_COMPRESS,
    FORMAT_UTF16LE,
    FORMAT_UTF16BE,
    FORMAT_UTF32,
    FORMAT_TAR,
    FORMAT_CPIO,
    FORMAT_ZIP,
    FORMAT_7Z,
    FORMAT_PARQUET
};

enum {
    FORMAT_HEAD_SIZE = 512 /* no header that is tested is longer */
};

/* `head` is the whole input, or at least its first FORMAT_HEAD_SIZE bytes. */
enum format format_detect(const uint8_t *head, size_t size);

/* Whether more bytes after these could still change what `format_detect` says. That leaves out tar, cpio and
 * a rare kind of lzma, which any line of text could be the start of. */
bool format_is_undecided(const uint8_t *head, size_t size);

/* Whether these bytes are too few to tell, and fit this format so far. */
bool format_could_start(enum format format, const uint8_t *head, size_t size);

/* How a format is turned into other bytes. */
struct decoding {
    const struct codec *codec; /* NULL if the bytes are passed on as they are */
    size_t mark_size;          /* of a byte order mark, which is dropped before the codec starts */
    bool decompresses;         /* what comes out may be in any format again; otherwise it is text */
    bool is_encoding;          /* of characters; one that the user has named takes its place */
    bool is_archive;           /* it has members */
    bool shows_text;           /* a search of its bytes finds what is in members that are not compressed */
};

const struct decoding *format_decoding(enum format format);

static inline bool format_is_decoded(enum format format) {
    return format_decoding(format)->codec != NULL;
}

/* Whether it is recognised but not decoded, so that a search of its bytes would miss its text. */
static inline bool format_is_unsupported(enum format format) {
    return format != FORMAT_PLAIN && !format_is_decoded(format);
}

/* Whether the library refuses it, since nobody may be there to read a warning. It searches the bytes of a
 * tar, as grep does. */
static inline bool format_hides_text(enum format format) {
    return format_is_unsupported(format) && !format_decoding(format)->shows_text;
}

const char *format_name(enum format format);

/* What a user must do with an unsupported format, as words for a message. */
const char *format_remedy(enum format format);

/* The warning for a list or a text in such a format, whose bytes are used all the same. */
struct format_warning {
    char text[240];
};

struct format_warning format_warning(enum format format, bool is_text);

#define BGZF_WARNING "BGZF data lacks its closing block, so it may be cut short"

/* The decoded format that a file's name suggests, or FORMAT_PLAIN. */
enum format format_of_name(const char *name);

/* Whether a file's name ends with `ending`, in any case, perhaps before that of a format that is decoded:
 * both a.csv and a.csv.gz end with ".csv". */
bool name_has_ending(const char *name, const char *ending);

#endif

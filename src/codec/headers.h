/* Tests of whole headers, for the formats whose magic alone would also fit other data. format.c says how many
 * bytes each gets. */
#ifndef CODEC_HEADERS_H
#define CODEC_HEADERS_H

#include "base/portable.h"

enum {
    LZMA_HEADER_SIZE = 14, /* with the first byte of the data */
    TAR_HEADER_SIZE = 512,
    CPIO_HEADER_SIZE = 110, /* of the longest kind */
    ZIP_END_SIZE = 22,
    BGZF_HEADER_SIZE = 16,
    COMPRESS_START_SIZE = 64
};

bool is_lzma_header(const uint8_t *head);
bool is_tar_header(const uint8_t *head);
bool is_cpio_header(const uint8_t *head);

/* Whether a stream of `compress` starts here. Its own codes look like that about once in 10^12 bytes. Only
 * at the end of the data may `size` be less than COMPRESS_START_SIZE. */
bool starts_like_compress(const uint8_t *head, size_t size);

/* Whether the last bytes of a file hold the end of a zip, with its comment. */
bool ends_like_zip(const uint8_t *tail, size_t size);

/* Whether gzip data begins with a block of BGZF. */
bool starts_like_bgzf(const uint8_t *head, size_t size);

#endif

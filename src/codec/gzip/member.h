/* What gzip (RFC 1952) puts around a DEFLATE stream, for the inflaters on the CPU and on the GPU.
 *
 * A file is a row of members, with any number of zero bytes after each. A member is a header, the blocks, and
 * from the next whole byte a trailer: the CRC-32 of its text, and the text's size modulo 2^32. As in
 * deflate.h, a function may read DEFLATE_SLACK bytes past the end. */
#ifndef CODEC_GZIP_MEMBER_H
#define CODEC_GZIP_MEMBER_H

#include "codec/gzip/deflate.h"

enum {
    MEMBER_HEADER_SIZE = 10, /* without the optional fields */
    MEMBER_TRAILER_SIZE = 8,

    MEMBER_HAS_HEADER_CRC = 2,
    MEMBER_HAS_EXTRA = 4,
    MEMBER_HAS_NAME = 8,
    MEMBER_HAS_COMMENT = 16
};

struct member_trailer {
    uint32_t crc, size;
};

/* A CRC is a polynomial over the bits, with x^0 in the highest. This multiplies it by x^count. */
PORTABLE uint32_t crc_shift(uint32_t crc, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
    return crc;
}

/* Whether four bytes are the magic number, the method DEFLATE, and flags of which none is reserved. */
PORTABLE bool starts_like_member(uint32_t first_bytes) {
    return (first_bytes & 0xe0ffffff) == 0x00088b1f;
}

/* Whether a search finds a member at the byte `at`. Other bytes pass about once in 128 MiB. */
PORTABLE bool member_is_findable(const uint8_t *bytes, size_t at, size_t size) {
    return at + MEMBER_HEADER_SIZE <= size && starts_like_member((uint32_t)load_word(bytes + at));
}

/* The position after the next zero byte, which is past `size` if there is none. */
PORTABLE size_t skip_member_string(const uint8_t *bytes, size_t at, size_t size) {
    while (at < size && bytes[at] != 0)
        at++;
    return at + 1;
}

/* Takes the byte at which a member starts, and moves it to the first block. False unless zlib accepts the
 * header, and it lies within `size` bytes. */
PORTABLE bool read_member_header(const uint8_t *bytes, size_t *at, size_t size) {
    if (!member_is_findable(bytes, *at, size))
        return false;
    const uint8_t flags = bytes[*at + 3];
    size_t end = *at + MEMBER_HEADER_SIZE;
    if (flags & MEMBER_HAS_EXTRA)
        end += 2 + (size_t)(uint16_t)load_word(bytes + end);
    if (flags & MEMBER_HAS_NAME)
        end = skip_member_string(bytes, end, size);
    if (flags & MEMBER_HAS_COMMENT)
        end = skip_member_string(bytes, end, size);
    if (flags & MEMBER_HAS_HEADER_CRC) {
        if (end + 2 > size)
            return false;
        uint32_t crc = UINT32_MAX;
        for (size_t i = *at; i < end; i++)
            crc = crc_shift(crc ^ bytes[i], 8);
        if ((uint16_t)~crc != (uint16_t)load_word(bytes + end))
            return false;
        end += 2;
    }
    *at = end;
    return end <= size;
}

/* The trailer of the member that ends before the byte `end`. */
PORTABLE struct member_trailer read_member_trailer(const uint8_t *bytes, size_t end) {
    const uint64_t word = load_word(bytes + end - MEMBER_TRAILER_SIZE);
    const struct member_trailer trailer = {(uint32_t)word, (uint32_t)(word >> 32)};
    return trailer;
}

#endif

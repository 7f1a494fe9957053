/* Strict UTF-8: no overlong form, no surrogate, nothing past U+10FFFF. */
#ifndef BASE_UTF8_H
#define BASE_UTF8_H

#include "base/portable.h"

enum {
    UTF8_BOM_SIZE = 3,
    UTF8_LONGEST = 4
};

PORTABLE bool utf8_is_continuation(uint8_t byte) {
    return (byte & 0xc0) == 0x80;
}

PORTABLE bool utf8_starts_with_bom(const uint8_t *bytes, size_t size) {
    return size >= UTF8_BOM_SIZE && bytes[0] == 0xef && bytes[1] == 0xbb && bytes[2] == 0xbf;
}

PORTABLE uint32_t utf8_length(uint32_t code) {
    return code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
}

/* The length of the character that opens `size` bytes (at least one), or 0 if none does. */
PORTABLE uint32_t utf8_decode(const uint8_t *bytes, size_t size, uint32_t *code) {
    uint32_t value = bytes[0];
    *code = value;
    if (value < 0x80)
        return 1;
    uint32_t length = value < 0xe0 ? 2 : value < 0xf0 ? 3 : 4;
    if (value < 0xc2 || value > 0xf4 || size < length)
        return 0;
    value &= 0x7fU >> length;
    for (uint32_t i = 1; i < length; i++) {
        if (!utf8_is_continuation(bytes[i]))
            return 0;
        value = value << 6 | (bytes[i] & 0x3f);
    }
    if (utf8_length(value) != length || value > 0x10ffff || value >> 11 == 0xd800 >> 11)
        return 0;
    *code = value;
    return length;
}

/* The bytes of a character, the first one lowest. */
PORTABLE uint32_t utf8_encode(uint32_t code) {
    uint32_t length = utf8_length(code);
    if (length == 1)
        return code;
    uint32_t bytes = 0;
    for (uint32_t i = 1; i < length; i++, code >>= 6)
        bytes = (bytes | 0x80 | (code & 0x3f)) << 8;
    return bytes | (0xf00U >> length & 0xff) | code;
}

PORTABLE bool utf8_is_valid(const uint8_t *bytes, size_t size) {
    for (size_t at = 0; at < size;) {
        uint32_t code;
        bool ascii_word = size - at >= 8 && !(load_word(bytes + at) & EVERY_BYTE(0x80));
        uint32_t length = ascii_word ? 8 : utf8_decode(bytes + at, size - at, &code);
        if (length == 0)
            return false;
        at += length;
    }
    return true;
}

#endif

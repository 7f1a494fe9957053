/* A view is a row of strings, each ended by a NUL, so that an engine takes each for a line. A NUL inside a
 * string is therefore spelt with two bytes that UTF-8 never uses, in the text and in the keys alike. */
#ifndef RECORD_CHARACTERS_H
#define RECORD_CHARACTERS_H

#include "base/utf8.h"

/* Words for a message. With such line ends, a whole file would pass for one line. */
#define OLD_LINE_ENDS "holds a CR that no LF follows; convert such line ends with tr '\\r' '\\n'"

/* Writes a character, and returns its end. It may change four bytes. */
static inline uint8_t *store_character(uint8_t *out, uint32_t code) {
    const uint32_t bytes = utf8_encode(code);
    memcpy(out, &bytes, sizeof bytes);
    return out + utf8_length(code);
}

static inline bool is_inner_nul(const uint8_t *bytes) {
    return bytes[0] == 0xc0 && bytes[1] == 0x80;
}

static inline uint8_t *store_inner_nul(uint8_t *out) {
    out[0] = 0xc0;
    out[1] = 0x80;
    return out + 2;
}

/* Files that were joined may have a BOM before any line. The line has its terminator. */
static inline const uint8_t *after_bom(const uint8_t *line) {
    return utf8_starts_with_bom(line, UTF8_BOM_SIZE) ? line + UTF8_BOM_SIZE : line;
}

#endif

/* Some characters cannot be seen: white space, format characters such as the zero-width space, and controls.
 * At the edge of an entry they make it miss, and in a message they can hide or forge text. This part knows
 * them, in UTF-8 and whatever the locale. */
#ifndef BASE_INVISIBLE_H
#define BASE_INVISIBLE_H

#include "base/ascii.h"
#include "base/utf8.h"

/* Ctrl-Z, with which DOS ended a file. */
#define DOS_END_MARK 0x1a

/* Unicode's property White_Space. */
bool is_white_space(uint32_t code);

/* Unicode's category Cf. */
bool is_format_character(uint32_t code);

/* Whether the first two bytes of a longer character show that it is none of these. For most letters they do.
 */
static inline bool starts_visible(const uint8_t *bytes) {
    const uint8_t lead = bytes[0];
    return (lead >= 0xc3 && lead <= 0xd7) || (lead >= 0xe4 && lead <= 0xee) || lead == 0xd9 ||
           (lead == 0xd8 && bytes[1] > 0x9c) || (lead == 0xe0 && bytes[1] > 0xa3) ||
           (lead == 0xe3 && bytes[1] > 0x80);
}

/* A quick way to tell that neither edge is invisible, which works for nearly every entry. `size` is not 0. */
static inline bool has_plain_edges(const uint8_t *bytes, size_t size) {
    const uint8_t *end = bytes + size;
    if (!ascii_is_visible(bytes[0]) && (size < 2 || !starts_visible(bytes)))
        return false;
    return ascii_is_visible(end[-1]) ||
           (size >= 3 && end[-1] >= 0x80 && starts_visible(end - 2 - utf8_is_continuation(end[-2])));
}

/* Narrows the bytes to what lies between the white space at their edges. */
void strip_white_space(const uint8_t **bytes, size_t *size);

/* The first or else the last character, if it is a format character, a DOS end mark, or white space other
 * than a space, a tab or a line end. Otherwise 0. */
uint32_t invisible_edge(const uint8_t *bytes, size_t size);

/* The most that one byte becomes in escape_invisible. */
#define ESCAPED_PER_BYTE 4

/* Makes a string in which controls, format characters and line separators are spelt out, as in \n, \x1b or
 * \u202e. `out` has room for ESCAPED_PER_BYTE * size + 1 bytes, and is returned. */
char *escape_invisible(char *out, const void *text, size_t size);

#endif

/* Some characters cannot be seen: white space, format characters such as the zero-width space, and controls.
 * At the edge of an entry they make it miss, and in a message they can hide or forge text. This part knows
 * them, in UTF-8 and whatever the locale. */
#ifndef BASE_INVISIBLE_H
#define BASE_INVISIBLE_H

#include "base/portable.h"

/* Ctrl-Z, with which DOS ended a file. */
#define DOS_END_MARK 0x1a

/* Unicode's property White_Space. */
bool is_white_space(uint32_t code);

/* Unicode's category Cf. */
bool is_format_character(uint32_t code);

/* Whether both edges are printable ASCII other than a space, as nearly all are. `size` is not 0. */
static inline bool has_plain_edges(const uint8_t *bytes, size_t size) {
    return (uint8_t)(bytes[0] - '!') <= '~' - '!' && (uint8_t)(bytes[size - 1] - '!') <= '~' - '!';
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

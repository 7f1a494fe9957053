/* The classes and the case of ASCII's characters. Those of <ctype.h> and <strings.h> follow the program's
 * locale: in Latin-1 the bytes of "é" count as letters, and in Turkish "I" is not the capital of "i". These
 * follow none, and nothing beyond ASCII is in any class. */
#ifndef BASE_ASCII_H
#define BASE_ASCII_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

static inline bool ascii_is_digit(uint32_t code) {
    return code - '0' < 10;
}

static inline bool ascii_is_upper(uint32_t code) {
    return code - 'A' < 26;
}

static inline bool ascii_is_lower(uint32_t code) {
    return code - 'a' < 26;
}

static inline bool ascii_is_letter(uint32_t code) {
    return ascii_is_lower(code | 0x20);
}

static inline bool ascii_is_alphanumeric(uint32_t code) {
    return ascii_is_letter(code) || ascii_is_digit(code);
}

static inline bool ascii_is_hex_digit(uint32_t code) {
    return ascii_is_digit(code) || (code | 0x20) - 'a' < 6;
}

static inline bool ascii_is_blank(uint32_t code) {
    return code == ' ' || code == '\t';
}

static inline bool ascii_is_space(uint32_t code) {
    return code == ' ' || (code >= '\t' && code <= '\r');
}

static inline bool ascii_is_control(uint32_t code) {
    return code < ' ' || code == 0x7f;
}

static inline bool ascii_is_printable(uint32_t code) {
    return code >= ' ' && code <= '~';
}

static inline bool ascii_is_visible(uint32_t code) {
    return code > ' ' && code <= '~';
}

static inline bool ascii_is_punctuation(uint32_t code) {
    return ascii_is_visible(code) && !ascii_is_alphanumeric(code);
}

static inline uint32_t ascii_to_lower(uint32_t code) {
    return ascii_is_upper(code) ? code | 0x20 : code;
}

/* Whether the bytes start with a word, in any case. None is read past the first that differs. */
static inline bool ascii_starts_with(const void *bytes, size_t size, const char *word) {
    for (size_t i = 0; word[i]; i++)
        if (i == size || ascii_to_lower(((const uint8_t *)bytes)[i]) != ascii_to_lower((uint8_t)word[i]))
            return false;
    return true;
}

#endif

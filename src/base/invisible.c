/* The two classes are short enough to be written out. They are those of Unicode 15 and 16. */
#include "base/invisible.h"

#include <stdio.h>

#define NOT_A_CHARACTER 0xfffd

static const struct {
    uint32_t first, last;
} format_characters[] = {
    {0xad, 0xad},       {0x600, 0x605},     {0x61c, 0x61c},     {0x6dd, 0x6dd},     {0x70f, 0x70f},
    {0x890, 0x891},     {0x8e2, 0x8e2},     {0x180e, 0x180e},   {0x200b, 0x200f},   {0x202a, 0x202e},
    {0x2060, 0x2064},   {0x2066, 0x206f},   {0xfeff, 0xfeff},   {0xfff9, 0xfffb},   {0x110bd, 0x110bd},
    {0x110cd, 0x110cd}, {0x13430, 0x1343f}, {0x1bca0, 0x1bca3}, {0x1d173, 0x1d17a}, {0xe0001, 0xe0001},
    {0xe0020, 0xe007f},
};

bool is_white_space(uint32_t code) {
    if (code < 0x1680)
        return code == ' ' || (code >= '\t' && code <= '\r') || code == 0x85 || code == 0xa0;
    return code == 0x1680 || (code >= 0x2000 && code <= 0x200a) || code == 0x2028 || code == 0x2029 ||
           code == 0x202f || code == 0x205f || code == 0x3000;
}

bool is_format_character(uint32_t code) {
    for (size_t i = 0; i < COUNT_OF(format_characters) && format_characters[i].first <= code; i++)
        if (code <= format_characters[i].last)
            return true;
    return false;
}

/* This and the next take at least one byte. */
static inline uint32_t first_character(const uint8_t *bytes, size_t size) {
    uint32_t code;
    return utf8_decode(bytes, size, &code) > 0 ? code : NOT_A_CHARACTER;
}

static inline uint32_t last_character(const uint8_t *bytes, size_t size) {
    size_t length = 1;
    while (length < SMALLER(size, UTF8_LONGEST) && utf8_is_continuation(bytes[size - length]))
        length++;
    uint32_t code;
    return utf8_decode(bytes + size - length, length, &code) == length ? code : NOT_A_CHARACTER;
}

void strip_white_space(const uint8_t **bytes, size_t *size) {
    for (uint32_t code; *size > 0 && is_white_space(code = first_character(*bytes, *size));) {
        *bytes += utf8_length(code);
        *size -= utf8_length(code);
    }
    for (uint32_t code; *size > 0 && is_white_space(code = last_character(*bytes, *size));)
        *size -= utf8_length(code);
}

static inline bool is_invisible(uint32_t code) {
    if (code < 0x80)
        return code == '\v' || code == '\f' || code == DOS_END_MARK;
    return is_white_space(code) || is_format_character(code);
}

uint32_t invisible_edge(const uint8_t *bytes, size_t size) {
    if (size == 0)
        return 0;
    const uint32_t first = first_character(bytes, size);
    if (is_invisible(first))
        return first;
    const uint32_t last = last_character(bytes, size);
    return is_invisible(last) ? last : 0;
}

char *escape_invisible(char *out, const void *text, size_t size) {
    static const char letters[' '] = {['\t'] = 't', ['\n'] = 'n', ['\r'] = 'r'};
    const uint8_t *bytes = text;
    char *at = out;
    for (size_t done = 0, length; done < size; done += length) {
        /* A stray byte counts as the code that it is, since a terminal may take it for that control. */
        uint32_t code;
        length = utf8_decode(bytes + done, size - done, &code);
        length = LARGER(length, 1);
        const size_t room = ESCAPED_PER_BYTE * length + 1;
        const bool is_control = code < ' ' || (code >= 0x7f && code < 0xa0);
        if (code < ' ' && letters[code])
            at += snprintf(at, room, "\\%c", letters[code]);
        else if (is_control && length == 1)
            at += snprintf(at, room, "\\x%02x", code);
        else if (length > 1 && (is_control || is_format_character(code) || code == 0x2028 || code == 0x2029))
            at += snprintf(at, room, code > 0xffff ? "\\U%08x" : "\\u%04x", code);
        else
            at = (char *)memcpy(at, bytes + done, length) + length;
    }
    *at = '\0';
    return out;
}

/* What ends a line. Readers, engines and printers must all agree on that, so the rule stands here, in a form
 * that kernels can use too. The functions that search for terminators serve the few places where no engine
 * has done so. */
#ifndef BASE_LINES_H
#define BASE_LINES_H

#include "base/portable.h"

/* The terminators of lines. No match holds one. */
enum line_ends {
    LINES_NONE, /* a match may hold any byte; whole-line matching goes by LF */
    LINES_LF,
    LINES_NUL,
    LINES_LF_OR_NUL
};

/* The byte that ends a line which lacks a terminator. */
PORTABLE uint8_t usual_terminator(enum line_ends ends) {
    return ends == LINES_NUL ? '\0' : '\n';
}

/* The same again where there is only one. */
PORTABLE uint8_t other_terminator(enum line_ends ends) {
    return ends == LINES_LF_OR_NUL ? '\0' : usual_terminator(ends);
}

PORTABLE bool is_line_end(uint8_t byte, enum line_ends ends) {
    return byte == usual_terminator(ends) || byte == other_terminator(ends);
}

/* Whether a text that ends with these bytes needs a terminator added. */
PORTABLE bool lacks_terminator(const uint8_t *bytes, size_t size, enum line_ends ends) {
    return ends != LINES_NONE && size > 0 && !is_line_end(bytes[size - 1], ends);
}

/* Adds that terminator, for which there must be room, and returns the new size. */
PORTABLE size_t end_last_line(uint8_t *bytes, size_t size, enum line_ends ends) {
    if (lacks_terminator(bytes, size, ends))
        bytes[size++] = usual_terminator(ends);
    return size;
}

/* The position of the first terminator, or `size`. */
size_t first_terminator(const uint8_t *bytes, size_t size, enum line_ends ends);

/* The position after the last terminator, or 0. */
size_t after_last_terminator(const uint8_t *bytes, size_t size, enum line_ends ends);

size_t count_terminators(const uint8_t *bytes, size_t size, enum line_ends ends);

#endif

/* Finding and counting the terminators of lines, for the few places where no engine does it. */
#ifndef SEARCH_LINES_H
#define SEARCH_LINES_H

#include "engine/request.h"

/* Whether a text that ends with these bytes needs a terminator added. */
static inline bool lacks_terminator(const uint8_t *bytes, size_t size, enum line_ends ends) {
    return ends != LINES_NONE && size > 0 && !is_line_end(bytes[size - 1], ends);
}

/* Adds that terminator, for which there must be room, and returns the new size. */
static inline size_t end_last_line(uint8_t *bytes, size_t size, enum line_ends ends) {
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

/* Finding and counting terminators, by the byte searches of the C library and the vectors of the compiler. */
#include "base/lines.h"

size_t first_terminator(const uint8_t *bytes, size_t size, enum line_ends ends) {
    const uint8_t *found = memchr(bytes, usual_terminator(ends), size);
    size_t position = found ? (size_t)(found - bytes) : size;
    return ends == LINES_LF_OR_NUL ? first_terminator(bytes, position, LINES_NUL) : position;
}

size_t after_last_terminator(const uint8_t *bytes, size_t size, enum line_ends ends) {
    const uint8_t *found = memrchr(bytes, usual_terminator(ends), size);
    size_t after = found ? (size_t)(found - bytes) + 1 : 0;
    if (ends == LINES_LF_OR_NUL)
        after += after_last_terminator(bytes + after, size - after, LINES_NUL);
    return after;
}

typedef uint8_t byte_vector __attribute__((vector_size(16)));

size_t count_terminators(const uint8_t *bytes, size_t size, enum line_ends ends) {
    const uint8_t usual = usual_terminator(ends);
    const uint8_t other = other_terminator(ends);
    size_t count = 0;
    size_t at = 0;
    while (size - at >= sizeof(byte_vector)) {
        byte_vector sums = {0};
        for (size_t steps = SMALLER((size - at) / sizeof sums, UINT8_MAX); steps > 0; steps--) {
            byte_vector block;
            memcpy(&block, bytes + at, sizeof block);
            sums -= (byte_vector)((block == usual) | (block == other));
            at += sizeof block;
        }
        for (size_t i = 0; i < sizeof sums; i++)
            count += sums[i];
    }
    for (; at < size; at++)
        count += is_line_end(bytes[at], ends);
    return count;
}

/* All output is put into buffers. Any buffer grows, except standard output's, which is written out when it is
 * full. Nothing here returns a failure: without memory, or after a failed write, no correct output can
 * follow, so the program ends at once with EXIT_TROUBLE. */
#ifndef CLI_PRINT_OUTPUT_H
#define CLI_PRINT_OUTPUT_H

#include "base/memory.h"

/* From this size on, bytes go to standard output from where they are: a system call costs less than the copy.
 */
#define WRITTEN_IN_PLACE_FROM (16 * KIB)

/* Where the runs of text that go out unchanged are this long on average, they are not worth copying, even in
 * parallel. */
#define LONG_RUN (2 * WRITTEN_IN_PLACE_FROM)

/* For one thread at a time. */
struct buffer *standard_output(void);

void output_flush(void);

/* Flushes, and learns of the write errors that a file system reports only on closing. */
void output_close(void);

_Noreturn void exit_without_memory(void);

/* The slow paths of the two functions below. */
void make_room(struct buffer *out, size_t size);
void put_large(struct buffer *out, const void *bytes, size_t size);

/* Where up to `size` bytes, at least 1, may be stored; `put_end` then tells how far they reach. */
static inline uint8_t *put_start(struct buffer *out, size_t size) {
    if (size > out->capacity - out->size)
        make_room(out, size);
    return out->bytes + out->size;
}

static inline void put_end(struct buffer *out, const uint8_t *end) {
    out->size = (size_t)(end - out->bytes);
}

static inline void put_bytes(struct buffer *out, const void *bytes, size_t size) {
    if (size >= WRITTEN_IN_PLACE_FROM)
        put_large(out, bytes, size);
    else if (size > 0)
        put_end(out, store_bytes(put_start(out, size), bytes, size));
}

static inline void put_byte(struct buffer *out, uint8_t byte) {
    put_bytes(out, &byte, 1);
}

static inline void put_string(struct buffer *out, const char *string) {
    put_bytes(out, string, strlen(string));
}

/* Too slow for lines and matches. */
void put_formatted(struct buffer *out, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif

/* Memory for tables and chunks, and a growing run of bytes. */
#ifndef BASE_MEMORY_H
#define BASE_MEMORY_H

#include "base/portable.h"
#include "base/status.h"

/* Zeroed memory aligned to 16 bytes, or NULL. A large block is page-aligned, costs nothing until it
 * is touched, and asks for huge pages. Free it with the size it has. */
void *block_allocate(size_t size);
void block_free(void *block, size_t size);

/* Moves a block, which may be NULL, to a larger size; NULL leaves the old one in place. A large
 * block is not copied. */
void *block_grow(void *block, size_t size, size_t new_size);

/* Starts as all zeros. */
struct buffer {
    uint8_t *bytes;
    size_t size;
    size_t capacity;
};

/* Makes room for `more` bytes after the present ones. */
manygrep_status buffer_reserve(struct buffer *buffer, size_t more);
manygrep_status buffer_append(struct buffer *buffer, const void *bytes, size_t size);
void buffer_drop_front(struct buffer *buffer, size_t size);

/* Leaves the buffer empty and usable. */
void buffer_free(struct buffer *buffer);

/* Unlike mempcpy, which strict C11 does not know, this is inlined for a constant size. */
static inline uint8_t *store_bytes(uint8_t *at, const void *bytes, size_t size) {
    return (uint8_t *)memcpy(at, bytes, size) + size;
}

#endif

/* Small blocks come from the heap, large ones straight from the kernel. */
#include "base/memory.h"

#include <stdlib.h>
#include <sys/mman.h>

#define MAPPED_FROM (128 * KIB)

/* Below this, clearing a huge page costs more than the TLB misses that it saves. */
#define HUGE_PAGES_FROM (2 * MIB)

static void *advise(void *block, size_t size) {
    if (block == MAP_FAILED)
        return NULL;
    if (size >= HUGE_PAGES_FROM)
        madvise(block, size, MADV_HUGEPAGE);
    return block;
}

void *block_allocate(size_t size) {
    if (size < MAPPED_FROM)
        return calloc(1, LARGER(size, 1));
    return advise(mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), size);
}

void block_free(void *block, size_t size) {
    if (size < MAPPED_FROM)
        free(block);
    else if (block)
        munmap(block, size);
}

void *block_grow(void *block, size_t size, size_t new_size) {
#ifndef __SANITIZE_THREAD__ /* ThreadSanitizer does not follow mremap. */
    if (block && size >= MAPPED_FROM)
        return advise(mremap(block, size, new_size, MREMAP_MAYMOVE), new_size);
#endif
    void *grown = block_allocate(new_size);
    if (grown && block) {
        memcpy(grown, block, size);
        block_free(block, size);
    }
    return grown;
}

manygrep_status buffer_reserve(struct buffer *buffer, size_t more) {
    if (buffer->bytes && more <= buffer->capacity - buffer->size)
        return MANYGREP_OK;
    if (more > SIZE_MAX / 4 - buffer->size)
        return FAIL_MEMORY();
    size_t capacity = LARGER(buffer->size + more, buffer->capacity + buffer->capacity / 2 + 64);
    uint8_t *bytes = block_grow(buffer->bytes, buffer->capacity, capacity);
    if (!bytes)
        return FAIL_MEMORY();
    buffer->bytes = bytes;
    buffer->capacity = capacity;
    return MANYGREP_OK;
}

manygrep_status buffer_append(struct buffer *buffer, const void *bytes, size_t size) {
    if (size == 0)
        return MANYGREP_OK;
    TRY(buffer_reserve(buffer, size));
    memcpy(buffer->bytes + buffer->size, bytes, size);
    buffer->size += size;
    return MANYGREP_OK;
}

void buffer_drop_front(struct buffer *buffer, size_t size) {
    if (size == 0)
        return;
    buffer->size -= size;
    memmove(buffer->bytes, buffer->bytes + size, buffer->size);
}

void buffer_free(struct buffer *buffer) {
    block_free(buffer->bytes, buffer->capacity);
    *buffer = (struct buffer){0};
}

/* A chunk is the text of one request to an engine: readers cut them, and engines search them. Chunks overlap,
 * so that each can be searched alone. Every position of a text is owned by one chunk, and that chunk also
 * holds the bytes around it that decide whether a match starts there.
 *
 *     bytes   from                            to              size
 *       |-------|==============================|---------------|
 *     look-behind             owned                look-ahead            */
#ifndef BASE_CHUNK_H
#define BASE_CHUNK_H

#include "base/lines.h"
#include "base/utf8.h"

enum {
    LOOK_BEHIND = 4 /* one character, or a BOM and the terminator before it */
};

enum {
    ON_HOST = -1 /* in place of a device's number */
};

/* What the host will read of a chunk's text. */
enum text_use {
    USES_ALL_TEXT,
    USES_MATCHED_LINES, /* and the chunk's first and last, which may be parts of lines that match elsewhere */
    USES_NO_TEXT
};

/* Bytes that a chunk must see after the ones it owns: a match, and the character that follows it. */
PORTABLE size_t look_ahead(uint32_t longest_match) {
    return (size_t)longest_match + UTF8_LONGEST;
}

/* A chunk owns the matches that start in [from, to), which is not empty. It holds LOOK_BEHIND bytes before
 * them and the look-ahead after them, except where the text, or a line that `line_ends` ends, starts or
 * ends sooner. An engine reads nothing outside it. */
struct chunk {
    const uint8_t *bytes;
    uint32_t size; /* at most 1 GiB */
    uint32_t from, to;
    enum line_ends line_ends;
    uint64_t offset; /* of bytes[0] in the text */

    /* Unless this is NULL, the text is here, on the engine's device. `bytes` is then room in the lane, and by
     * the time of its answer the engine has copied there as much as the host uses. */
    const uint8_t *on_device;
    enum text_use use;
};

/* Leaves the chunk owning what it did from `from` on. */
PORTABLE void chunk_skip_to(struct chunk *chunk, uint32_t from) {
    const uint32_t passed = from > LOOK_BEHIND ? from - LOOK_BEHIND : 0;
    chunk->bytes += passed;
    if (chunk->on_device)
        chunk->on_device += passed;
    chunk->offset += passed;
    chunk->size -= passed;
    chunk->from = from - passed;
    chunk->to -= passed;
}

#endif

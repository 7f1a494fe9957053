/* A list can be a sample of pieces of its own text, such as its identifiers. Each distinct piece has the same
 * chance, however often it occurs. */
#include "bench/generator/generator.h"

#include <stdlib.h>

/* A hash table of the pieces that have been seen, which is never more than half full. */
struct pieces {
    struct span *slots; /* a free one has no bytes */
    size_t slot_count;  /* a power of two */
    size_t count;
};

enum {
    FIRST_SLOTS = 1024
};

/* The slot that has this piece, or else the free one where it belongs. The hash is FNV-1a. */
static struct span *slot_for(const struct pieces *pieces, struct span piece) {
    uint64_t hash = 0xcbf29ce484222325;
    for (size_t i = 0; i < piece.size; i++)
        hash = (hash ^ (uint8_t)piece.bytes[i]) * 0x100000001b3;
    for (hash = scramble(hash);; hash++) {
        struct span *slot = &pieces->slots[hash & (pieces->slot_count - 1)];
        if (!slot->bytes || (slot->size == piece.size && memcmp(slot->bytes, piece.bytes, piece.size) == 0))
            return slot;
    }
}

static manygrep_status grow(struct pieces *pieces) {
    struct pieces larger = {NULL, LARGER(2 * pieces->slot_count, FIRST_SLOTS), pieces->count};
    if (!(larger.slots = calloc(larger.slot_count, sizeof *larger.slots)))
        return FAIL_MEMORY();
    for (size_t i = 0; i < pieces->slot_count; i++)
        if (pieces->slots[i].bytes)
            *slot_for(&larger, pieces->slots[i]) = pieces->slots[i];
    free(pieces->slots);
    *pieces = larger;
    return MANYGREP_OK;
}

/* Leaves the distinct pieces in the first `count` slots. */
static manygrep_status collect(struct pieces *pieces, const struct buffer *text, cut_piece *cut) {
    const char *at = (const char *)text->bytes, *end = at + text->size;
    while (at < end) {
        struct span piece = {0};
        at = cut(at, &piece);
        if (!piece.bytes)
            continue;
        if (2 * pieces->count >= pieces->slot_count)
            TRY(grow(pieces));
        struct span *slot = slot_for(pieces, piece);
        pieces->count += !slot->bytes;
        *slot = piece;
    }
    for (size_t from = 0, to = 0; from < pieces->slot_count; from++)
        if (pieces->slots[from].bytes)
            pieces->slots[to++] = pieces->slots[from];
    return MANYGREP_OK;
}

static manygrep_status draw(const struct job *job, const struct pieces *pieces, uint32_t most,
                            struct buffer *list) {
    for (uint32_t i = 0; i < SMALLER(most, pieces->count); i++) {
        const struct span piece = pieces->slots[shuffled(job->seed, FOR_SAMPLE, (uint32_t)pieces->count, i)];
        TRY(buffer_append(list, piece.bytes, piece.size));
        TRY(buffer_append(list, "\n", 1));
    }
    return MANYGREP_OK;
}

manygrep_status write_sample(const struct job *job, const char *path, uint32_t most,
                             const struct sampling *sampling) {
    struct pieces pieces = {0};
    struct buffer list = {0};
    manygrep_status status = collect(&pieces, sampling->text, sampling->cut);
    if (status == MANYGREP_OK && pieces.count == 0)
        status = FAIL(MANYGREP_ERROR_IO, "%s: has no %s", sampling->text_name, sampling->piece_name);
    if (status == MANYGREP_OK)
        status = draw(job, &pieces, most, &list);
    if (status == MANYGREP_OK)
        status = write_file(path, list.bytes, list.size);
    buffer_free(&list);
    free(pieces.slots);
    return status;
}

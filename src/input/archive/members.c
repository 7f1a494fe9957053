/* The stream of a member. It gives what has been copied to memory, and then what the library still has. A
 * large member that lies in a file as it is gets a window on that file instead. */
#include "input/archive/state.h"

#ifdef HAVE_ARCHIVE
#include <stdlib.h>

/* A larger member keeps the workers busy by itself. */
#define LARGEST_COPY (4 * MIB)

struct member {
    struct stream stream;
    struct unpacker *unpacker; /* for as long as it has more */
    uint32_t sum;
    struct failure failure; /* that comes after the copy */

    atomic_size_t *held;
    struct buffer copy;
    size_t taken;
};

static manygrep_status read_from_library(struct member *self, struct delivery *delivery) {
    struct unpacker *unpacker = self->unpacker;
    TRY(supply_read(&unpacker->supply, delivery));
    if (!unpacker->has_sum)
        return MANYGREP_OK;
    for (size_t i = 0; i < delivery->size; i++)
        self->sum += delivery->bytes[i];
    if (delivery->ended && self->sum != unpacker->stated_sum)
        return FAIL(MANYGREP_ERROR_DATA, "cpio data is damaged (the checksum is wrong)");
    return MANYGREP_OK;
}

static manygrep_status read_member(struct stream *stream, struct delivery *delivery,
                                   struct patience *patience) {
    (void)patience;
    struct member *self = (struct member *)stream;
    delivery->size = SMALLER(delivery->capacity, self->copy.size - self->taken);
    if (delivery->size > 0) {
        memcpy(delivery->bytes, self->copy.bytes + self->taken, delivery->size);
        self->taken += delivery->size;
        return MANYGREP_OK;
    }
    if (self->unpacker)
        return read_from_library(self, delivery);
    delivery->ended = true;
    return failure_raise(&self->failure);
}

static void close_member(struct stream *stream) {
    struct member *self = (struct member *)stream;
    if (self->unpacker)
        self->unpacker->is_lent = false;
    *self->held -= self->copy.size;
    buffer_free(&self->copy);
    free(self);
}

/* A zip may state a size only after the member, so the copy grows as it must. */
static void copy_start(struct member *self, size_t stated_size) {
    while (self->unpacker && self->copy.size <= LARGEST_COPY) {
        struct delivery delivery = {0};
        manygrep_status status = buffer_reserve(&self->copy, self->copy.size == 0 ? stated_size + 1 : 1);
        if (status == MANYGREP_OK) {
            delivery.bytes = self->copy.bytes + self->copy.size;
            delivery.capacity = self->copy.capacity - self->copy.size;
            status = read_from_library(self, &delivery);
        }
        self->copy.size += delivery.size;
        failure_keep(&self->failure, status);
        if (status != MANYGREP_OK || delivery.ended)
            self->unpacker = NULL;
    }
    *self->held += self->copy.size;
}

static bool lies_in_file(const struct unpacker *unpacker, uint64_t size) {
    const struct supply *supply = &unpacker->supply;
    const uint64_t file_size = supply->intake->stream->file_size;
    return (supply->format == FORMAT_TAR || supply->format == FORMAT_CPIO) && !unpacker->has_sum &&
           libarchive.archive_entry_sparse_count(unpacker->entry) == 0 &&
           size <= file_size - SMALLER(supply_position(supply), file_size);
}

struct stream *unpacker_take(struct unpacker *unpacker) {
    const struct supply *supply = &unpacker->supply;
    const uint64_t size = (uint64_t)libarchive.archive_entry_size(unpacker->entry);
    if (size > LARGEST_COPY && lies_in_file(unpacker, size))
        return stream_of_window(supply->intake->stream, supply_position(supply), size, &unpacker->windows);

    struct member *self = malloc(sizeof *self);
    if (!self)
        return NULL;
    *self = (struct member){
        .stream = {.read = read_member, .close = close_member}, .unpacker = unpacker, .held = unpacker->held};
    if (libarchive.archive_entry_is_encrypted(unpacker->entry)) {
        failure_keep(&self->failure,
                     FAIL(MANYGREP_ERROR_DATA, "is encrypted; unpack it with its password first"));
        self->unpacker = NULL;
    } else if (size == 0 && libarchive.archive_entry_hardlink(unpacker->entry)) {
        failure_keep(&self->failure, FAIL(MANYGREP_ERROR_DATA,
                                          "is a hard link to %.200s, which is left out; include that too",
                                          libarchive.archive_entry_hardlink(unpacker->entry)));
        self->unpacker = NULL;
    } else if (size == 0 && supply->format == FORMAT_ZIP &&
               libarchive.archive_entry_size_is_set(unpacker->entry)) {
        self->unpacker = NULL; /* the library fails on an empty member in lzma */
    } else if (size <= LARGEST_COPY) {
        copy_start(self, size);
    }
    unpacker->is_lent = self->unpacker != NULL;
    return &self->stream;
}

const uint8_t *member_bytes(const struct stream *member, size_t *size) {
    const struct member *self = (const struct member *)member;
    if (member->read != read_member || self->unpacker || self->failure.status != MANYGREP_OK)
        return NULL;
    *size = self->copy.size;
    return self->copy.bytes;
}
#endif

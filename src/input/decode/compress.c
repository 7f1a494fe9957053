/* The format of `compress`, as a layer of a source. libarchive decodes it, and cannot be told to come back
 * later, so a read here waits for a pipe however little patience the caller has.
 *
 * A stream has no end mark. So where `cat` has joined two, the library would take the second for more of the
 * first, and make nonsense of it. It is given the bytes only up to the next place where a stream starts. */
#include "base/library.h"
#include "codec/headers.h"
#include "input/archive/supply.h"
#include "input/decode/decoder.h"

#ifdef HAVE_ARCHIVE
#include <stdlib.h>

struct layer {
    struct stream stream;
    struct intake intake;
    struct supply supply;
};

static size_t own_size(struct supply *supply, size_t size) {
    for (size_t at = supply->given == supply->start; at < size; at++) {
        const uint8_t *bytes = supply_peek(supply, supply->given, size);
        const uint8_t *magic = memchr(bytes + at, 0x1f, size - at);
        if (!magic)
            break;
        at = (size_t)(magic - bytes);
        const uint64_t position = supply->given + at;
        supply_peek(supply, position, COMPRESS_START_SIZE);
        if (starts_like_compress(supply_peek(supply, position, 1), supply->intake->pulled - position))
            return at;
    }
    return size;
}

/* To the library, the text is the one entry of an archive. An empty text is none. */
static manygrep_status begin(struct supply *supply) {
    TRY(supply_open(supply));
    struct archive_entry *entry;
    supply->result = supply_next_entry(supply, &entry);
    return MANYGREP_OK;
}

static manygrep_status read_decoded(struct stream *stream, struct delivery *delivery,
                                    struct patience *patience) {
    (void)patience;
    struct layer *self = (struct layer *)stream;
    struct supply *supply = &self->supply;
    for (;;) {
        if (!supply->library)
            TRY(begin(supply));
        TRY(supply_read(supply, delivery));
        if (!delivery->ended)
            return MANYGREP_OK;
        supply_close(supply);
        intake_skip(&self->intake, supply->given - intake_position(&self->intake));
        if (!supply_peek(supply, supply->given, 1))
            return failure_raise(&self->intake.failure);
    }
}

static void close_layer(struct stream *stream) {
    struct layer *self = (struct layer *)stream;
    supply_close(&self->supply);
    intake_close(&self->intake);
    free(self);
}

manygrep_status compress_insert(struct intake *intake, const struct help *help) {
    struct layer *self = calloc(1, sizeof *self);
    if (!self)
        return FAIL_MEMORY();
    self->stream = (struct stream){.read = read_decoded, .close = close_layer};
    self->intake = *intake;
    self->supply.intake = &self->intake;
    self->supply.format = FORMAT_COMPRESS;
    self->supply.stopping = help->stopping;
    self->supply.own_size = own_size;
    *intake = (struct intake){.stream = &self->stream};
    return MANYGREP_OK;
}

#else
manygrep_status compress_insert(struct intake *intake, const struct help *help) {
    (void)intake, (void)help;
    return fail_without_library(compress_codec.name, "libarchive");
}
#endif

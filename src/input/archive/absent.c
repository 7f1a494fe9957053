/* A build without libarchive refuses each archive by name. It has no unpacker, so only the first of these is
 * ever called. */
#include "base/library.h"
#include "input/archive/unpacker.h"

#ifndef HAVE_ARCHIVE
#include <stdlib.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"

manygrep_status unpacker_open(struct intake *intake, enum format format, const atomic_bool *stopping,
                              atomic_size_t *held, struct unpacker **opened) {
    *opened = NULL;
    return fail_without_library(format_name(format), "libarchive");
}

struct member_names unpacker_next(struct unpacker *unpacker) {
    abort();
}

struct stream *unpacker_take(struct unpacker *unpacker) {
    abort();
}

bool unpacker_is_busy(const struct unpacker *unpacker) {
    abort();
}

bool unpacker_has_ended(const struct unpacker *unpacker) {
    abort();
}

manygrep_status unpacker_status(const struct unpacker *unpacker) {
    abort();
}

void unpacker_close(struct unpacker *unpacker) {
    abort();
}

const uint8_t *member_bytes(const struct stream *member, size_t *size) {
    abort();
}
#endif

/* Reading ahead in a stream. */
#include "input/decode/intake.h"

#include "base/threads.h"
#include "input/decode/tuning.h"

/* A read grows with what came before it: small files need little memory, and large ones few system calls. */
#define SMALLEST_READ (16 * KIB)
#define LARGEST_READ (256 * KIB)

static void stop(struct intake *intake, manygrep_status status) {
    intake->stopped = true;
    failure_keep(&intake->failure, status);
}

static void pull(struct intake *intake, struct delivery *delivery, struct patience *patience) {
    manygrep_status status = intake->stream->read(intake->stream, delivery, patience);
    if (status != MANYGREP_OK || delivery->ended)
        stop(intake, status);
    delivery->ended = false;
    intake->pulled += delivery->size;
}

bool intake_extend(struct intake *intake, struct patience *patience) {
    if (intake->stopped)
        return false;
    /* Not sooner, or a long look-ahead would be moved again for every read. */
    if (intake->taken >= intake_size(intake)) {
        buffer_drop_front(&intake->held, intake->taken);
        intake->taken = 0;
    }
    size_t wanted = LARGER(SMALLEST_READ, SMALLER(intake->pulled, LARGEST_READ));
    manygrep_status status = buffer_reserve(&intake->held, wanted);
    if (status != MANYGREP_OK) {
        stop(intake, status);
        return true;
    }
    struct delivery delivery = {.bytes = intake->held.bytes + intake->held.size, .capacity = wanted};
    pull(intake, &delivery, patience);
    intake->held.size += delivery.size;
    return delivery.size > 0 || intake->stopped;
}

void intake_read(struct intake *intake, struct delivery *delivery, struct patience *patience) {
    delivery->size = SMALLER(delivery->capacity, intake_size(intake));
    if (delivery->size > 0) {
        memcpy(delivery->bytes, intake_bytes(intake), delivery->size);
        intake->taken += delivery->size;
    } else if (!intake->stopped) {
        pull(intake, delivery, patience);
    }
}

manygrep_status intake_unread(struct intake *intake, const uint8_t *bytes, size_t size) {
    if (size > intake->taken) {
        size_t rest = intake_size(intake);
        TRY(buffer_reserve(&intake->held, size - intake->taken));
        memmove(intake->held.bytes + size, intake->held.bytes + intake->taken, rest);
        intake->held.size = size + rest;
        intake->taken = size;
    }
    intake->taken -= size;
    if (size > 0)
        memcpy(intake->held.bytes + intake->taken, bytes, size);
    return MANYGREP_OK;
}

void intake_close(struct intake *intake) {
    intake->stream->close(intake->stream);
    buffer_free(&intake->held);
}

struct reach intake_reach(struct intake *intake, uint64_t position, int patience) {
    if (intake->stream->file_size > 0)
        return (struct reach){intake->stream->file_size, true};
    const double deadline = seconds_now() + GRACE_MILLISECONDS * 1e-3;
    while (
        intake->pulled < position && intake_size(intake) < MOST_HELD_AHEAD && seconds_now() < deadline &&
        intake_extend(intake, &(struct patience){.milliseconds = patience == 0 ? 0 : SILENCE_MILLISECONDS}))
        continue;
    return (struct reach){intake->pulled, intake->stopped};
}

struct excerpt intake_excerpt(const struct intake *intake, uint64_t position, uint8_t *bytes, size_t size) {
    if (intake->stream->file_size > 0)
        return (struct excerpt){intake->stream, position, bytes, size};
    memcpy(bytes, intake_bytes(intake) + (position - intake_position(intake)), size);
    return (struct excerpt){NULL, position, bytes, size};
}

bool excerpt_load(const struct excerpt *excerpt) {
    return !excerpt->file || stream_read_at(excerpt->file, excerpt->position, excerpt->bytes, excerpt->size);
}

void intake_skip(struct intake *intake, uint64_t size) {
    const size_t held = SMALLER(size, intake_size(intake));
    intake->taken += held;
    if (size > held) {
        stream_skip(intake->stream, size - held);
        intake->pulled += size - held;
    }
}

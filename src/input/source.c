/* A source looks at its first bytes and stacks decoders until they are no longer encoded. */
#include "input/source.h"

#include "codec/encoding.h"
#include "input/decode/decoder.h"

#include <stdlib.h>

enum {
    MOST_NESTING = 4 /* layers of compression; an archive can be made to hold itself */
};

/* Of a layer. If it turns out to be encoded, those bytes are copied once more. */
#define FIRST_READ (128 * KIB)

#define READ_ALL_ROOM (64 * KIB)
#define LEAST_UNCHECKED (16 * MIB)

struct source {
    struct intake intake; /* of the top layer */
    const struct stream *bottom;
    struct help help;
    bool complete; /* no more layers will be added */
    unsigned nesting;
    enum format outer, format; /* the second as source_format says */
    enum archives archives;
    bool awaits_whole_head; /* it never decides on fewer bytes than any format may need */
    bool has_other_mark;
    struct failure failure; /* to add a layer */
};

manygrep_status source_open_stream(struct stream *stream, const struct source_options *options,
                                   struct source **source) {
    *source = stream ? malloc(sizeof **source) : NULL;
    if (!*source) {
        if (stream)
            stream->close(stream);
        return FAIL_MEMORY();
    }
    **source =
        (struct source){.intake.stream = stream,
                        .bottom = stream,
                        .help = {.crew = options->crew,
                                 .may_stall = options->may_stall,
                                 .stopping = options->stopping,
                                 .encoding = options->encoding},
                        .complete = !options->decode,
                        .archives = options->archives,
                        .awaits_whole_head = options->archives != ARCHIVES_AS_BYTES || stream->file_size > 0};
    return MANYGREP_OK;
}

manygrep_status source_open(int descriptor, const struct source_options *options, struct source **source) {
    return source_open_stream(stream_of_descriptor(descriptor, options->position, options->file_size),
                              options, source);
}

manygrep_status source_open_memory(const uint8_t *bytes, size_t size, struct source **source) {
    return source_open_stream(stream_of_memory(bytes, size), &(struct source_options){.decode = true},
                              source);
}

static enum format detect(const struct source *source, const uint8_t *head, size_t size) {
    const enum format format = format_detect(head, size);
    return source->help.encoding && format_decoding(format)->is_encoding ? FORMAT_PLAIN : format;
}

static bool is_undecided(const struct source *source, const uint8_t *head, size_t size) {
    return source->awaits_whole_head ? size < FORMAT_HEAD_SIZE : format_is_undecided(head, size);
}

/* Acts on the format of the top layer. Unless that passes unchanged, its first bytes are in the intake. */
static manygrep_status take_format(struct source *source, enum format format) {
    if (source->nesting == 0)
        source->outer = format;
    if (source->nesting == 0 || format_is_unsupported(format))
        source->format = format;
    const struct decoding *decoding = format_decoding(format);
    source->complete = !decoding->decompresses;
    if (decoding->decompresses && ++source->nesting > MOST_NESTING)
        return FAIL(MANYGREP_ERROR_LIMIT, "data is compressed more than %d times over", MOST_NESTING);
    if (source->complete && (passes_unchanged(source->archives, source->help.encoding, format) ||
                             is_withheld(source->archives, format)))
        return MANYGREP_OK;
    if (source->complete && source->help.encoding)
        source->has_other_mark = encoding_contradicts_mark(
            source->help.encoding, intake_bytes(&source->intake), intake_size(&source->intake));
    source->intake.taken += decoding->mark_size;
    return decoder_insert(&source->intake, decoding->codec ? decoding->codec : &named_encoding_codec,
                          &source->help);
}

/* Adds layers until the source is complete or patience runs out. Each layer's first read goes to the caller's
 * memory, where it can stay if it turns out plain. */
static manygrep_status add_layers(struct source *source, struct delivery *delivery,
                                  struct patience *patience) {
    struct intake *intake = &source->intake;
    while (!source->complete) {
        if (intake_size(intake) == 0) {
            struct delivery first = {.bytes = delivery->bytes,
                                     .capacity = SMALLER(delivery->capacity, FIRST_READ)};
            intake_read(intake, &first, patience);
            const size_t size = first.size;
            const enum format format = detect(source, delivery->bytes, size);
            if (size == 0 && !intake->stopped)
                return MANYGREP_OK;
            if (passes_unchanged(source->archives, source->help.encoding, format) &&
                !is_undecided(source, delivery->bytes, size)) {
                delivery->size = size;
                return take_format(source, format);
            }
            TRY(intake_unread(intake, delivery->bytes, size));
        }
        while (!intake->stopped && is_undecided(source, intake_bytes(intake), intake_size(intake)))
            if (!intake_extend(intake, patience))
                return MANYGREP_OK;
        TRY(take_format(source, detect(source, intake_bytes(intake), intake_size(intake))));
    }
    return MANYGREP_OK;
}

manygrep_status source_deliver(struct source *source, struct delivery *delivery, int patience) {
    struct patience left = {.milliseconds = patience};
    if (source->failure.status == MANYGREP_OK)
        failure_keep(&source->failure, add_layers(source, delivery, &left));
    TRY(failure_raise(&source->failure));
    if (!source->complete)
        return MANYGREP_OK;
    if (is_withheld(source->archives, source->format)) {
        delivery->ended = true;
        /* A fault in the head may have hidden an archive. */
        return source_archive(source) ? MANYGREP_OK : failure_raise(&source->intake.failure);
    }
    if (delivery->size == 0)
        intake_read(&source->intake, delivery, &left);
    if (delivery->size > 0 || delivery->loan)
        return MANYGREP_OK;
    TRY(failure_raise(&source->intake.failure));
    delivery->ended = source->intake.stopped;
    return MANYGREP_OK;
}

manygrep_status source_read(struct source *source, uint8_t *bytes, size_t capacity, int patience,
                            size_t *size, bool *ended) {
    struct delivery delivery = {.bytes = bytes, .capacity = capacity};
    const manygrep_status status = source_deliver(source, &delivery, patience);
    *size = delivery.size;
    *ended = delivery.ended;
    return status;
}

void source_set_behind(struct source *source, bool is_behind) {
    source->help.is_behind = is_behind;
}

enum format source_format(const struct source *source) {
    return source->format;
}

enum format source_outer_format(const struct source *source) {
    return source->outer;
}

bool source_is_decoded(const struct source *source) {
    return source->intake.stream != source->bottom;
}

bool source_has_other_mark(const struct source *source) {
    return source->has_other_mark;
}

struct intake *source_archive(struct source *source) {
    return source->archives != ARCHIVES_AS_BYTES && format_decoding(source->format)->is_archive
               ? &source->intake
               : NULL;
}

bool source_lacks_closing_block(const struct source *source) {
    return source->help.lacks_closing_block;
}

uint64_t source_bytes_read(const struct source *source) {
    return source->bottom->bytes_read;
}

void source_close(struct source *source) {
    if (!source)
        return;
    intake_close(&source->intake);
    free(source);
}

manygrep_status source_read_checked(struct source *source, struct buffer *buffer, size_t limit,
                                    manygrep_status (*check)(void *context), void *context) {
    size_t checked = buffer->size;
    for (bool ended = false; !ended;) {
        /* A check may pass over all the bytes, so the steps grow with them. */
        if (check && buffer->size - checked > LARGER(checked / 2, LEAST_UNCHECKED)) {
            TRY(check(context));
            checked = buffer->size;
        }
        size_t allowed = limit - SMALLER(limit, buffer->size);
        TRY(buffer_reserve(buffer, READ_ALL_ROOM));
        /* At the limit, one more byte tells whether the source goes on. */
        size_t capacity = SMALLER(buffer->capacity - buffer->size, LARGER(allowed, 1));
        size_t size;
        TRY(source_read(source, buffer->bytes + buffer->size, capacity, WAIT_FOREVER, &size, &ended));
        if (size > allowed)
            return FAIL(MANYGREP_ERROR_LIMIT, "larger than the limit of %zu bytes", limit);
        buffer->size += size;
    }
    return MANYGREP_OK;
}

/* Drives a codec over an intake. Before each step it asks whether the text that comes next has been decoded
 * ahead, and if so passes that on instead. */
#include "input/decode/decoder.h"

#include "codec/gzip/serial.h"

#include <stdlib.h>

struct decoder {
    struct stream stream;
    struct intake intake;
    const struct codec *codec;
    struct codec_state state;
    uint64_t produced; /* by the codec's steps */

    struct help *help;
    struct ahead *ahead; /* NULL until it may pay */
    struct loan *loan;   /* that is next to be delivered */
    size_t loan_taken;

    /* Bytes that were decoded for a caller with less room than a step needs, and how that read ended. */
    struct buffer staged;
    size_t staged_taken;
    bool ended;
    struct failure failure;
};

static struct ahead *begin_ahead(const struct decoder *decoder) {
    const struct help *help = decoder->help;
    if (!help->crew || decoder->produced < help->crew->serial_text)
        return NULL;
    if (decoder->codec == &gzip_codec)
        return gzip_ahead(help, (double)decoder->produced / (double)(intake_position(&decoder->intake) + 1));
    return decoder->codec->measure ? frames_ahead(help, decoder->codec) : NULL;
}

static bool has_loan(struct decoder *decoder, const struct patience *patience) {
    if (!decoder->ahead)
        decoder->ahead = begin_ahead(decoder);
    if (decoder->ahead && !decoder->loan)
        decoder->loan =
            decoder->ahead->next(decoder->ahead, &decoder->intake, &decoder->state, patience->milliseconds);
    return decoder->loan;
}

/* As a whole if the caller takes loans, and else as a copy. */
static manygrep_status deliver_loan(struct decoder *decoder, struct delivery *delivery) {
    struct loan *loan = decoder->loan;
    if (delivery->takes_loan && decoder->loan_taken == 0) {
        delivery->loan = loan;
        decoder->loan = NULL;
        return MANYGREP_OK;
    }
    const size_t size = SMALLER(delivery->capacity, loan->size - decoder->loan_taken);
    TRY(loan_copy(loan, decoder->loan_taken, size, delivery->bytes));
    delivery->size = size;
    decoder->loan_taken += size;
    if (decoder->loan_taken == loan->size) {
        loan_return(loan);
        decoder->loan = NULL;
        decoder->loan_taken = 0;
    }
    return MANYGREP_OK;
}

/* The intake has stopped, and the codec can do no more. */
static manygrep_status check_end(const struct decoder *decoder) {
    TRY(failure_raise(&decoder->intake.failure));
    if (decoder->state.in_unit || intake_size(&decoder->intake) > 0)
        return FAIL(MANYGREP_ERROR_DATA, "%s data is cut short", decoder->codec->name);
    decoder->help->lacks_closing_block |=
        decoder->codec == &gzip_codec && gzip_lacks_closing_block(&decoder->state);
    return MANYGREP_OK;
}

/* Adds to what the delivery holds. */
static manygrep_status step(struct decoder *decoder, struct delivery *delivery, bool *moved) {
    struct intake *intake = &decoder->intake;
    const size_t room = delivery->capacity - delivery->size;
    struct transfer transfer = {intake_bytes(intake), intake_size(intake), delivery->bytes + delivery->size,
                                room};
    decoder->state.has_all_input = intake->stopped;
    manygrep_status status = codec_step(decoder->codec, &decoder->state, &transfer, moved);
    intake->taken = intake->held.size - transfer.input_size;
    delivery->size += room - transfer.room;
    decoder->produced += room - transfer.room;
    return status;
}

static manygrep_status decode(struct decoder *decoder, struct delivery *delivery, struct patience *patience) {
    for (;;) {
        if (has_loan(decoder, patience))
            return delivery->size > 0 ? MANYGREP_OK : deliver_loan(decoder, delivery);
        bool moved = false;
        TRY(step(decoder, delivery, &moved));
        if (delivery->capacity - delivery->size < decoder->codec->least_room ||
            (!moved && delivery->size > 0))
            return MANYGREP_OK;
        if (!moved && !intake_extend(&decoder->intake, patience))
            break;
    }
    delivery->ended = decoder->intake.stopped;
    return delivery->ended ? check_end(decoder) : MANYGREP_OK;
}

static manygrep_status read_decoded(struct stream *stream, struct delivery *delivery,
                                    struct patience *patience) {
    struct decoder *decoder = (struct decoder *)stream;
    struct buffer *staged = &decoder->staged;
    if (decoder->staged_taken == staged->size) {
        if (delivery->capacity >= decoder->codec->least_room)
            return decode(decoder, delivery, patience);
        staged->size = decoder->staged_taken = 0;
        TRY(buffer_reserve(staged, decoder->codec->least_room));
        struct delivery roomy = {.bytes = staged->bytes, .capacity = staged->capacity};
        failure_keep(&decoder->failure, decode(decoder, &roomy, patience));
        staged->size = roomy.size;
        decoder->ended = roomy.ended;
    }
    delivery->size = SMALLER(delivery->capacity, staged->size - decoder->staged_taken);
    memcpy(delivery->bytes, staged->bytes + decoder->staged_taken, delivery->size);
    decoder->staged_taken += delivery->size;
    if (decoder->staged_taken < staged->size)
        return MANYGREP_OK;
    delivery->ended = decoder->ended;
    return failure_raise(&decoder->failure);
}

static void close_decoder(struct stream *stream) {
    struct decoder *decoder = (struct decoder *)stream;
    loan_return(decoder->loan);
    if (decoder->ahead)
        decoder->ahead->close(decoder->ahead);
    if (decoder->help->crew)
        decoder->help->crew->decoders--;
    codec_release(decoder->codec, &decoder->state);
    buffer_free(&decoder->staged);
    intake_close(&decoder->intake);
    free(decoder);
}

manygrep_status decoder_insert(struct intake *intake, const struct codec *codec, struct help *help) {
    if (codec == &compress_codec)
        return compress_insert(intake, help);
    struct decoder *decoder = malloc(sizeof *decoder);
    if (!decoder)
        return FAIL_MEMORY();
    *decoder = (struct decoder){.stream = {.read = read_decoded, .close = close_decoder},
                                .intake = *intake,
                                .codec = codec,
                                .state.encoding = help->encoding,
                                .help = help};
    if (help->crew)
        help->crew->decoders++;
    *intake = (struct intake){.stream = &decoder->stream};
    return MANYGREP_OK;
}

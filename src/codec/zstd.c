/* zstd (RFC 8878), through libzstd. */
#include "codec/codec.h"
#include "codec/format.h"
#include "codec/units.h"

#include <stdlib.h>
#include <zstd.h>
#include <zstd_errors.h>

struct decompressor {
    ZSTD_DCtx *zstd;
    bool may_hold_output;
};

static void release(void *context) {
    struct decompressor *decompressor = context;
    ZSTD_freeDCtx(decompressor->zstd);
    free(decompressor);
}

static manygrep_status make_context(struct codec_state *state) {
    if (!state->context) {
        struct decompressor *decompressor = calloc(1, sizeof *decompressor);
        if (!decompressor)
            return FAIL_MEMORY();
        decompressor->zstd = ZSTD_createDCtx();
        if (!decompressor->zstd) {
            free(decompressor);
            return FAIL_MEMORY();
        }
        /* The default refuses anything above --long=27. */
        ZSTD_DCtx_setParameter(decompressor->zstd, ZSTD_d_windowLogMax,
                               ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
        state->context = decompressor;
    }
    return MANYGREP_OK;
}

static manygrep_status fail_with(size_t error) {
    switch (ZSTD_getErrorCode(error)) {
    case ZSTD_error_memory_allocation:
        return FAIL(MANYGREP_ERROR_MEMORY, "out of memory for the window of a zstd frame");
    case ZSTD_error_frameParameter_windowTooLarge:
        return fail_damaged(FORMAT_ZSTD, "it asks for a window of more than 2 GiB");
    case ZSTD_error_dictionary_wrong:
        return FAIL(MANYGREP_ERROR_DATA, "zstd data needs a dictionary; decode it with zstd -dc -D FILE");
    case ZSTD_error_dstSize_tooSmall: /* the same damage, if no earlier frame has left a larger window */
        return fail_damaged(FORMAT_ZSTD, ZSTD_getErrorString(ZSTD_error_corruption_detected));
    default:
        return fail_damaged(FORMAT_ZSTD, ZSTD_getErrorName(error));
    }
}

/* A call that fails does not say what it wrote before. So each call either takes input, with no room, which
 * stops it after one block; or hands that block over, with no input, which cannot fail. A call that can do
 * neither is left out, since libzstd takes a run of those for an error. */
static manygrep_status step_frame(struct codec_state *state, struct transfer *transfer) {
    struct decompressor *decompressor = state->context;
    const size_t room = transfer->room;
    while (state->in_unit && transfer->room == room &&
           (decompressor->may_hold_output || transfer->input_size > 0)) {
        bool hand_over = decompressor->may_hold_output;
        ZSTD_inBuffer input = {transfer->input, hand_over ? 0 : transfer->input_size, 0};
        ZSTD_outBuffer output = {transfer->output, hand_over ? room : 0, 0};
        size_t result = ZSTD_decompressStream(decompressor->zstd, &output, &input);
        if (ZSTD_isError(result))
            return fail_with(result);
        transfer_advance(transfer, input.pos, output.pos);
        state->in_unit = result != 0;
        decompressor->may_hold_output = state->in_unit && output.pos == output.size;
    }
    return MANYGREP_OK;
}

static manygrep_status step(struct codec_state *state, struct transfer *transfer) {
    if (state->in_unit)
        return step_frame(state, transfer);
    state->in_unit = format_detect(transfer->input, transfer->input_size) == FORMAT_ZSTD;
    if (state->in_unit)
        return make_context(state);
    if (format_could_start(FORMAT_ZSTD, transfer->input, transfer->input_size))
        return MANYGREP_OK;
    return fail_followed(FORMAT_ZSTD);
}

enum {
    MAGIC_SIZE = 4,
    SKIPPABLE_HEADER_SIZE = 8,
    BLOCK_HEADER_SIZE = 3,
    CHECKSUM_SIZE = 4,
    WINDOW_OF_2_GIB = (31 - 10) << 3,
    MOST_BLOCKS = 4096 /* keeps measuring cheap, since a partial frame is measured again as it grows */
};

enum block_type {
    BLOCK_RAW,
    BLOCK_RUN,
    BLOCK_COMPRESSED
};

static const struct unit partial = {.extent = UNIT_PARTIAL}, unknown = {.extent = UNIT_UNKNOWN};

static bool is_too_large(size_t size, uint64_t decoded_size) {
    return decoded_size > LARGEST_UNIT || size + decoded_size > LARGEST_UNIT;
}

static struct unit unit_of(struct peeker *frame, size_t size, uint64_t decoded_size) {
    if (is_too_large(size, decoded_size))
        return unknown;
    return frame->peek(frame, size - 1, 1) ? (struct unit){UNIT_WHOLE, size, decoded_size} : partial;
}

/* Walks the block headers. Where the frame does not state its decoded size, they bound it. */
static struct unit measure_frame(struct peeker *frame, uint8_t descriptor) {
    static const uint8_t dictionary_id_widths[] = {0, 1, 2, 4};
    bool single_segment = descriptor & 0x20, has_checksum = descriptor & 0x04;
    size_t stated_width = descriptor >> 6 ? (size_t)1 << (descriptor >> 6) : single_segment;
    size_t at = MAGIC_SIZE + 1 + !single_segment + dictionary_id_widths[descriptor & 3] + stated_width;
    const uint8_t *bytes = frame->peek(frame, 0, at);
    if (!bytes)
        return partial;
    /* Decoding all at once would accept a window that the serial decoder refuses. */
    if (!single_segment && bytes[MAGIC_SIZE + 1] > WINDOW_OF_2_GIB)
        return unknown;
    uint64_t decoded_size = load_number(bytes + at - stated_width, stated_width);
    if (stated_width == 2)
        decoded_size += 256;

    for (unsigned count = 0; count < MOST_BLOCKS && !is_too_large(at, decoded_size); count++) {
        bytes = frame->peek(frame, at, BLOCK_HEADER_SIZE);
        if (!bytes)
            return partial;
        uint64_t header = load_number(bytes, BLOCK_HEADER_SIZE);
        uint64_t last = header & 1, type = header >> 1 & 3, block_size = header >> 3;
        at += BLOCK_HEADER_SIZE + (type == BLOCK_RUN ? 1 : block_size);
        if (stated_width == 0)
            decoded_size += type == BLOCK_COMPRESSED ? ZSTD_BLOCKSIZE_MAX : block_size;
        if (last)
            return unit_of(frame, at + (has_checksum ? CHECKSUM_SIZE : 0), decoded_size);
    }
    return unknown;
}

static struct unit measure(struct peeker *frame) {
    const uint8_t *bytes = frame->peek(frame, 0, SKIPPABLE_HEADER_SIZE); /* no frame is shorter */
    if (!bytes)
        return partial;
    if (format_detect(bytes, SKIPPABLE_HEADER_SIZE) != FORMAT_ZSTD)
        return unknown;
    if (load_number(bytes, MAGIC_SIZE) == ZSTD_MAGICNUMBER)
        return measure_frame(frame, bytes[MAGIC_SIZE]);
    return unit_of(frame, SKIPPABLE_HEADER_SIZE + load_number(bytes + MAGIC_SIZE, 4), 0);
}

/* Unlike the streaming calls, this one writes straight to the output. */
static bool decode_units(struct codec_state *state, struct transfer *transfer) {
    if (make_context(state) != MANYGREP_OK)
        return false;
    const struct decompressor *decompressor = state->context;
    const size_t size = ZSTD_decompressDCtx(decompressor->zstd, transfer->output, transfer->room,
                                            transfer->input, transfer->input_size);
    if (!ZSTD_isError(size))
        transfer_advance(transfer, transfer->input_size, size);
    return !ZSTD_isError(size);
}

const struct codec zstd_codec = {"zstd", 1, step, release, measure, decode_units};

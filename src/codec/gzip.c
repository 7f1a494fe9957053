/* gzip (RFC 1952), and the block sizes of its variant BGZF. zlib reads each member's header; the rest goes
 * to ISA-L where the build has it, and else to zlib too. */
#include "codec/codec.h"
#include "codec/format.h"

#include <stdlib.h>

#define ZLIB_CONST
#include <zlib.h>

#ifdef HAVE_ISAL
#include <isa-l/igzip_lib.h>
#endif

/* Both libraries count in 32 bits. */
#define LARGEST_STEP GIB

#define GZIP_WRAPPER_ONLY 16 /* added to zlib's window bits */

struct inflater {
    z_stream zlib;
#ifdef HAVE_ISAL
    bool in_body;
    struct inflate_state isal;
    struct inflate_state isal_before; /* the last step */
#endif
};

static manygrep_status fail_damaged(const char *cause) {
    return FAIL(MANYGREP_ERROR_DATA, "gzip data is damaged (%s)", cause);
}

static manygrep_status step_zlib(struct codec_state *state, struct transfer *transfer, int flush) {
    z_stream *zlib = &((struct inflater *)state->context)->zlib;
    zlib->next_in = transfer->input;
    zlib->avail_in = (uInt)SMALLER(transfer->input_size, LARGEST_STEP);
    zlib->next_out = transfer->output;
    zlib->avail_out = (uInt)SMALLER(transfer->room, LARGEST_STEP);
    int result = inflate(zlib, flush);
    transfer_advance(transfer, (size_t)(zlib->next_in - transfer->input),
                     (size_t)(zlib->next_out - transfer->output));
    state->in_unit = result != Z_STREAM_END;
    /* Z_BUF_ERROR only says that nothing could be done without more input. */
    if (result == Z_OK || result == Z_STREAM_END || result == Z_BUF_ERROR)
        return MANYGREP_OK;
    return result == Z_MEM_ERROR ? FAIL_MEMORY() : fail_damaged(zlib->msg ? zlib->msg : zError(result));
}

#ifdef HAVE_ISAL

/* ISA-L decodes ahead into a buffer of its own, and at a fault drops what it cannot hand over at once. */
#define LEAST_ROOM sizeof(((struct inflate_state *)NULL)->tmp_out_buffer)

#define ZLIB_BEFORE_BLOCK 128 /* in data_type */

/* More than ISA-L reads ahead of the symbol that it is decoding. */
#define CAREFUL_BYTES 32

static int run_isal(struct inflate_state *isal, struct transfer *transfer, size_t most_input) {
    isal->next_in = (uint8_t *)transfer->input;
    isal->avail_in = (uint32_t)SMALLER(transfer->input_size, most_input);
    isal->next_out = transfer->output;
    isal->avail_out = (uint32_t)SMALLER(transfer->room, LARGEST_STEP);
    int result = isal_inflate(isal);
    transfer_advance(transfer, (size_t)(isal->next_in - transfer->input),
                     (size_t)(isal->next_out - transfer->output));
    return result;
}

/* ISA-L's fast loop counts a copy as output before it checks the distance, so after a bad one the output
 * ends with bytes that were never written. This repeats a step that failed after `consumed` bytes, and
 * gives the last of them one at a time, which keeps ISA-L out of that loop. */
static void redo_up_to_fault(struct inflate_state *isal, struct transfer *transfer, size_t consumed) {
    int result = run_isal(isal, transfer, consumed - SMALLER(consumed, CAREFUL_BYTES));
    for (size_t i = 0; i < CAREFUL_BYTES && result >= 0; i++)
        result = run_isal(isal, transfer, 1);
}

static manygrep_status step_isal(struct codec_state *state, struct transfer *transfer) {
    struct inflater *inflater = state->context;
    struct inflate_state *isal = &inflater->isal;
    const struct transfer before = *transfer;
    inflater->isal_before = *isal;
    int result = run_isal(isal, transfer, LARGEST_STEP);
    if (result == ISAL_INVALID_SYMBOL || result == ISAL_INVALID_LOOKBACK) {
        size_t consumed = before.input_size - transfer->input_size;
        *transfer = before;
        redo_up_to_fault(&inflater->isal_before, transfer, consumed);
    }
    state->in_unit = inflater->in_body = isal->block_state != ISAL_BLOCK_FINISH;
    if (result >= 0)
        return MANYGREP_OK;
    return fail_damaged(result == ISAL_INCORRECT_CHECKSUM ? "incorrect data check" : "invalid deflate data");
}

static manygrep_status step_member(struct codec_state *state, struct transfer *transfer) {
    struct inflater *inflater = state->context;
    if (inflater->in_body)
        return step_isal(state, transfer);
    /* Z_BLOCK makes zlib stop right after the header. */
    TRY(step_zlib(state, transfer, Z_BLOCK));
    if (inflater->zlib.data_type & ZLIB_BEFORE_BLOCK) {
        isal_inflate_init(&inflater->isal);
        inflater->isal.crc_flag = ISAL_GZIP_NO_HDR_VER;
        inflater->in_body = true;
    }
    return MANYGREP_OK;
}

#else

#define LEAST_ROOM 1

static manygrep_status step_member(struct codec_state *state, struct transfer *transfer) {
    return step_zlib(state, transfer, Z_NO_FLUSH);
}

#endif

static manygrep_status start_member(struct codec_state *state) {
    struct inflater *inflater = state->context;
    if (inflater) {
        inflateReset(&inflater->zlib);
    } else {
        inflater = calloc(1, sizeof *inflater);
        if (!inflater || inflateInit2(&inflater->zlib, MAX_WBITS + GZIP_WRAPPER_ONLY) != Z_OK) {
            free(inflater);
            return FAIL_MEMORY();
        }
        state->context = inflater;
    }
    state->in_unit = true;
    return MANYGREP_OK;
}

static manygrep_status step(struct codec_state *state, struct transfer *transfer) {
    if (state->in_unit)
        return step_member(state, transfer);
    /* Tapes and block devices pad a member with zeros. */
    while (transfer->input_size > 0 && transfer->input[0] == 0)
        transfer_advance(transfer, 1, 0);
    if (format_detect(transfer->input, transfer->input_size) == FORMAT_GZIP)
        return start_member(state);
    if (format_is_undecided(transfer->input, transfer->input_size))
        return MANYGREP_OK;
    return FAIL(MANYGREP_ERROR_DATA, "gzip data is followed by bytes that are not gzip");
}

static void release(void *context) {
    struct inflater *inflater = context;
    inflateEnd(&inflater->zlib);
    free(inflater);
}

/* A BGZF block is a member whose header has one extra field, "BC", with the member's size less one. */
static struct unit measure(const uint8_t *bytes, size_t size) {
    static const uint8_t start[] = {0x1f, 0x8b, Z_DEFLATED, 4}, field[] = {6, 0, 'B', 'C', 2, 0};
    enum {
        FIELD_AT = 10,
        SIZE_AT = 16,
        HEADER_SIZE = 18,
        TRAILER_SIZE = 8,
        LARGEST_DECODED = 65536
    };
    if (size < HEADER_SIZE)
        return (struct unit){.extent = UNIT_PARTIAL};
    size_t member_size = load_number(bytes + SIZE_AT, 2) + 1;
    if (memcmp(bytes, start, sizeof start) != 0 || memcmp(bytes + FIELD_AT, field, sizeof field) != 0 ||
        member_size < HEADER_SIZE + TRAILER_SIZE)
        return (struct unit){.extent = UNIT_UNKNOWN};
    if (size < member_size)
        return (struct unit){.extent = UNIT_PARTIAL};
    size_t decoded_size = load_number(bytes + member_size - 4, 4);
    return (struct unit){decoded_size <= LARGEST_DECODED ? UNIT_WHOLE : UNIT_UNKNOWN, member_size,
                         decoded_size};
}

const struct codec gzip_codec = {"gzip", LEAST_ROOM, step, release, measure};

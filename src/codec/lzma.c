/* xz, lzma and lzip, which are three wrappings of one method, through liblzma. */
#include "base/library.h"
#include "codec/units.h"

#ifdef HAVE_LZMA
#include <lzma.h>
#include <stdlib.h>

#if LZMA_VERSION >= 50040002
#define FOR_LZIP(each) each(lzma_lzip_decoder)
#else
#define FOR_LZIP(each)
#endif
#define FUNCTIONS(each)                                                                                      \
    each(lzma_stream_decoder) each(lzma_alone_decoder) each(lzma_code) each(lzma_end) FOR_LZIP(each)

static struct { LIBRARY_POINTERS(FUNCTIONS) } calls;
static struct library liblzma = {"liblzma.so.5", LIBRARY_NAMES(FUNCTIONS), &calls, false};

/* The same as zstd's window may take. xz writes none above 1.5 GiB. */
#define MOST_MEMORY (2 * GIB)

static void release_context(void *context) {
    calls.lzma_end(context);
    free(context);
}

static manygrep_status status_of(enum format format, lzma_ret result) {
    switch (result) {
    case LZMA_OK:
    case LZMA_STREAM_END:
    case LZMA_BUF_ERROR: /* only says that it needs more input */
        return MANYGREP_OK;
    case LZMA_MEM_ERROR:
        return FAIL(MANYGREP_ERROR_MEMORY, "out of memory for the dictionary of %s data",
                    format_name(format));
    case LZMA_MEMLIMIT_ERROR:
        return fail_damaged(format, "it asks for a dictionary of 2 GiB or more");
    case LZMA_OPTIONS_ERROR:
    case LZMA_FORMAT_ERROR:
        return fail_damaged(format, "its header has options that liblzma does not know");
    default:
        return fail_damaged(format, "it cannot be decoded, or a checksum is wrong");
    }
}

static manygrep_status begin_unit(enum format format, struct codec_state *state) {
    TRY(library_load(&liblzma, format_name(format)));
    if (!state->context && !(state->context = calloc(1, sizeof(lzma_stream))))
        return FAIL_MEMORY();
    if (format == FORMAT_XZ)
        return status_of(format, calls.lzma_stream_decoder(state->context, MOST_MEMORY, 0));
    if (format == FORMAT_LZMA)
        return status_of(format, calls.lzma_alone_decoder(state->context, MOST_MEMORY));
#if LZMA_VERSION >= 50040002
    return status_of(format, calls.lzma_lzip_decoder(state->context, MOST_MEMORY, 0));
#else
    return fail_without_library("lzip", "liblzma 5.4 or later");
#endif
}

static manygrep_status step(enum format format, struct codec_state *state, struct transfer *transfer) {
    if (!state->in_unit) {
        TRY(step_to_unit(format, state, transfer));
        return state->in_unit ? begin_unit(format, state) : MANYGREP_OK;
    }
    lzma_stream *stream = state->context;
    stream->next_in = transfer->input;
    stream->avail_in = transfer->input_size;
    stream->next_out = transfer->output;
    stream->avail_out = transfer->room;
    const lzma_ret result = calls.lzma_code(stream, LZMA_RUN);
    transfer_advance(transfer, transfer->input_size - stream->avail_in, transfer->room - stream->avail_out);
    state->in_unit = result != LZMA_STREAM_END;
    return status_of(format, result);
}

#else
#define release_context NULL

static manygrep_status step(enum format format, struct codec_state *state, struct transfer *transfer) {
    (void)state, (void)transfer;
    return fail_without_library(format_name(format), "liblzma");
}
#endif

static manygrep_status step_xz(struct codec_state *state, struct transfer *transfer) {
    return step(FORMAT_XZ, state, transfer);
}

static manygrep_status step_lzma(struct codec_state *state, struct transfer *transfer) {
    return step(FORMAT_LZMA, state, transfer);
}

static manygrep_status step_lzip(struct codec_state *state, struct transfer *transfer) {
    return step(FORMAT_LZIP, state, transfer);
}

const struct codec xz_codec = {.name = "xz", .least_room = 1, .step = step_xz, .release = release_context};
const struct codec lzma_codec = {
    .name = "lzma", .least_room = 1, .step = step_lzma, .release = release_context};
const struct codec lzip_codec = {
    .name = "lzip", .least_room = 1, .step = step_lzip, .release = release_context};

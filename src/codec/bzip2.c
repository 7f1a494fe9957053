/* bzip2, through libbz2. A file from pbzip2 is many streams, and each gets a new decoder. */
#include "base/library.h"
#include "codec/units.h"

#ifdef HAVE_BZIP2
#include <bzlib.h>
#include <stdlib.h>

#define FUNCTIONS(each) each(BZ2_bzDecompressInit) each(BZ2_bzDecompress) each(BZ2_bzDecompressEnd)

static struct { LIBRARY_POINTERS(FUNCTIONS) } calls;
static struct library libbz2 = {"libbz2.so.1", LIBRARY_NAMES(FUNCTIONS), &calls, false};

/* Ending a decoder that has not begun does nothing. */
static void release_context(void *context) {
    calls.BZ2_bzDecompressEnd(context);
    free(context);
}

static manygrep_status status_of(int result) {
    if (result == BZ_MEM_ERROR)
        return FAIL_MEMORY();
    return result >= BZ_OK ? MANYGREP_OK
                           : fail_damaged(FORMAT_BZIP2, "it cannot be decoded, or a checksum is wrong");
}

static manygrep_status begin_unit(struct codec_state *state) {
    TRY(library_load(&libbz2, "bzip2"));
    if (!state->context && !(state->context = calloc(1, sizeof(bz_stream))))
        return FAIL_MEMORY();
    calls.BZ2_bzDecompressEnd(state->context);
    return status_of(calls.BZ2_bzDecompressInit(state->context, 0, 0));
}

static manygrep_status step(struct codec_state *state, struct transfer *transfer) {
    if (!state->in_unit) {
        TRY(step_to_unit(FORMAT_BZIP2, state, transfer));
        return state->in_unit ? begin_unit(state) : MANYGREP_OK;
    }
    bz_stream *stream = state->context;
    stream->next_in = (char *)transfer->input;
    stream->next_out = (char *)transfer->output;
    const unsigned input_size = stream->avail_in = (unsigned)SMALLER(transfer->input_size, UINT_MAX);
    const unsigned room = stream->avail_out = (unsigned)SMALLER(transfer->room, UINT_MAX);
    const int result = calls.BZ2_bzDecompress(stream);
    transfer_advance(transfer, input_size - stream->avail_in, room - stream->avail_out);
    state->in_unit = result != BZ_STREAM_END;
    return status_of(result);
}

#else
#define release_context NULL

static manygrep_status step(struct codec_state *state, struct transfer *transfer) {
    (void)state, (void)transfer;
    return fail_without_library("bzip2", "libbz2");
}
#endif

const struct codec bzip2_codec = {.name = "bzip2", .least_room = 1, .step = step, .release = release_context};

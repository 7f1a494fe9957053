/* What the codecs of compressed data have in common: their messages, and going on from one unit to the next.
 * A library stops at the end of its stream, so `cat` of several files would otherwise lose all but the first.
 */
#ifndef CODEC_UNITS_H
#define CODEC_UNITS_H

#include "codec/codec.h"
#include "codec/format.h"

#include <limits.h>

static inline manygrep_status fail_damaged(enum format format, const char *how) {
    return FAIL(MANYGREP_ERROR_DATA, "%s data is damaged (%s)", format_name(format), how);
}

static inline manygrep_status fail_followed(enum format format) {
    return FAIL(MANYGREP_ERROR_DATA, "%s data is followed by bytes that are not %s", format_name(format),
                format_name(format));
}

/* The header of lzma may start with zeros too. */
static inline bool is_at_padding(enum format format, const struct codec_state *state,
                                 const struct transfer *transfer) {
    if (transfer->input_size == 0 || transfer->input[0] != 0)
        return false;
    if (format != FORMAT_LZMA)
        return true;
    if (format_could_start(format, transfer->input, transfer->input_size))
        return state->has_all_input;
    return format_detect(transfer->input, transfer->input_size) != format;
}

/* A step outside any unit. It skips the zeros that tapes and xz pad with, or else sets `in_unit`. */
static inline manygrep_status step_to_unit(enum format format, struct codec_state *state,
                                           struct transfer *transfer) {
    while (is_at_padding(format, state, transfer))
        transfer_advance(transfer, 1, 0);
    state->in_unit = format_detect(transfer->input, transfer->input_size) == format;
    if (state->in_unit || format_could_start(format, transfer->input, transfer->input_size))
        return MANYGREP_OK;
    return fail_followed(format);
}

#endif

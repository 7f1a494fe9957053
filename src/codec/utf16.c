/* UTF-16 to UTF-8. A lone surrogate becomes U+FFFD, so that the text around it is still found and printed.
 * A character that is not all there stays in the input. */
#include "base/utf8.h"
#include "codec/codec.h"

enum {
    RUN = 16, /* code units tried at once as ASCII, in loops that the compiler turns into vector code */
    HIGH_SURROGATE = 0xd800,
    LOW_SURROGATE = 0xdc00,
    REPLACEMENT = 0xfffd
};

PORTABLE uint16_t load_code_unit(const uint8_t *bytes, bool big_endian) {
    uint16_t value;
    memcpy(&value, bytes, sizeof value);
    return big_endian ? (uint16_t)(value << 8 | value >> 8) : value;
}

PORTABLE bool is_surrogate(uint32_t code, uint32_t kind) {
    return code >> 10 == kind >> 10;
}

PORTABLE bool convert_ascii_run(struct transfer *transfer, bool big_endian) {
    if (transfer->input_size / 2 < RUN || transfer->room < RUN)
        return false;
    uint8_t narrow[RUN];
    uint16_t all = 0;
    for (size_t i = 0; i < RUN; i++) {
        uint16_t code = load_code_unit(transfer->input + 2 * i, big_endian);
        narrow[i] = (uint8_t)code;
        all |= code;
    }
    if (all >= 0x80)
        return false;
    memcpy(transfer->output, narrow, RUN);
    transfer_advance(transfer, 2 * sizeof narrow, sizeof narrow);
    return true;
}

PORTABLE bool convert_character(struct transfer *transfer, bool big_endian) {
    if (transfer->input_size < 2 || transfer->room < UTF8_LONGEST)
        return false;
    uint32_t code = load_code_unit(transfer->input, big_endian);
    size_t consumed = 2;
    if (is_surrogate(code, HIGH_SURROGATE)) {
        if (transfer->input_size < 4)
            return false;
        uint32_t low = load_code_unit(transfer->input + 2, big_endian);
        bool paired = is_surrogate(low, LOW_SURROGATE);
        code = paired ? 0x10000 + ((code - HIGH_SURROGATE) << 10) + (low - LOW_SURROGATE) : REPLACEMENT;
        consumed = paired ? 4 : 2;
    } else if (is_surrogate(code, LOW_SURROGATE)) {
        code = REPLACEMENT;
    }
    uint32_t encoded = utf8_encode(code);
    memcpy(transfer->output, &encoded, sizeof encoded);
    transfer_advance(transfer, consumed, utf8_length(code));
    return true;
}

/* By value, so that no store to the output can alias the pointers. */
PORTABLE struct transfer convert(struct transfer transfer, bool big_endian) {
    for (;;) {
        if (convert_ascii_run(&transfer, big_endian))
            continue;
        for (size_t i = 0; i < RUN; i++)
            if (!convert_character(&transfer, big_endian))
                return transfer;
    }
}

static manygrep_status step_little_endian(struct codec_state *state, struct transfer *transfer) {
    (void)state;
    *transfer = convert(*transfer, false);
    return MANYGREP_OK;
}

static manygrep_status step_big_endian(struct codec_state *state, struct transfer *transfer) {
    (void)state;
    *transfer = convert(*transfer, true);
    return MANYGREP_OK;
}

const struct codec utf16le_codec = {.name = "UTF-16", .least_room = UTF8_LONGEST, .step = step_little_endian};
const struct codec utf16be_codec = {.name = "UTF-16", .least_room = UTF8_LONGEST, .step = step_big_endian};

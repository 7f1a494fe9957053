/* gzip (RFC 1952) as a codec, on one thread. It takes its input in parts of any size, and it is the judge of
 * all damage: whatever a parallel inflater cannot prove is decoded here.
 *
 * It decodes into a buffer of its own, behind the last 32 KiB of text, and copies from there. So every copy
 * finds its source straight before it. */
#include "codec/gzip/serial.h"

#include "codec/format.h"
#include "codec/gzip/block.h"
#include "codec/gzip/crc.h"
#include "codec/gzip/member.h"
#include "codec/headers.h"
#include "codec/units.h"

#include <stdlib.h>

#define ZLIB_CONST
#include <zlib.h>

enum {
    TEXT_ROOM = 3 * WINDOW_SIZE,

    /* Less input than this is copied, to give it the slack that the rules may read. More than this holds any
     * block's header, even with its last bytes serving as slack. */
    LITTLE_INPUT = 1024,

    ZLIB_GZIP_ONLY = 16,    /* added to zlib's window bits */
    ZLIB_BEFORE_BLOCK = 128 /* in its data_type */
};

/* What comes next in the input. */
enum phase {
    AT_MEMBER,
    IN_ODD_HEADER,
    AT_BLOCK,
    IN_BLOCK,
    AT_TRAILER
};

struct decoder {
    enum phase phase;
    const char *damage; /* that is reported once the text before it has been handed over */
    z_stream zlib;      /* for odd headers */

    uint64_t member_size;
    uint32_t crc;
    bool is_bgzf, ends_empty; /* as in a history */
    size_t size, handed_over; /* in `text` */
    struct block block;
    uint8_t text[TEXT_ROOM + TEXT_SLACK];
};

static const char *const damage_names[] = {
    [BAD_BLOCK_TYPE] = "invalid block type",     [BAD_STORED_SIZE] = "invalid stored block lengths",
    [BAD_CODE_LENGTHS] = "invalid code lengths", [BAD_LITERAL] = "invalid literal/length code",
    [BAD_DISTANCE] = "invalid distance code",    [DISTANCE_TOO_FAR] = "invalid distance too far back",
};

static manygrep_status decoder_of(struct codec_state *state, struct decoder **decoder) {
    if (!state->context) {
        state->context = malloc(sizeof **decoder);
        if (!state->context)
            return FAIL_MEMORY();
        memset(state->context, 0, offsetof(struct decoder, block));
    }
    *decoder = state->context;
    return MANYGREP_OK;
}

/* A header that is damaged, or not all there, goes to zlib, which reads it in parts and names its faults. */
static manygrep_status begin_odd_header(struct decoder *decoder) {
    z_stream *zlib = &decoder->zlib;
    if ((zlib->state ? inflateReset(zlib) : inflateInit2(zlib, MAX_WBITS + ZLIB_GZIP_ONLY)) != Z_OK)
        return FAIL_MEMORY();
    decoder->phase = IN_ODD_HEADER;
    return MANYGREP_OK;
}

static void read_odd_header(struct decoder *decoder, struct passage *passage) {
    z_stream *zlib = &decoder->zlib;
    zlib->next_in = passage->bytes + passage->bit / 8;
    zlib->avail_in = (uInt)((passage->end - passage->bit) / 8);
    zlib->next_out = decoder->text;
    if (inflate(zlib, Z_BLOCK) == Z_DATA_ERROR)
        decoder->damage = zlib->msg;
    else if (zlib->data_type & ZLIB_BEFORE_BLOCK)
        decoder->phase = AT_BLOCK;
    passage->bit = 8 * (uint64_t)(zlib->next_in - passage->bytes);
}

static manygrep_status read_between_members(struct decoder *decoder, struct passage *passage) {
    const size_t size = passage->end / 8;
    size_t at = 0;
    /* Tapes and block devices pad a member with zeros. */
    while (at < size && passage->bytes[at] == 0)
        at++;
    if (at == 0 && size > 0)
        decoder->is_bgzf = starts_like_bgzf(passage->bytes, size);
    if (at == 0 && read_member_header(passage->bytes, &at, size)) {
        decoder->phase = AT_BLOCK;
    } else if (size > 0 && passage->bytes[0] != 0) {
        if (format_could_start(FORMAT_GZIP, passage->bytes, size))
            return MANYGREP_OK;
        if (format_detect(passage->bytes, size) == FORMAT_GZIP)
            return begin_odd_header(decoder);
        return fail_followed(FORMAT_GZIP);
    }
    passage->bit = 8 * (uint64_t)at;
    return MANYGREP_OK;
}

static void read_block(struct decoder *decoder, struct passage *passage, size_t room) {
    if (decoder->size >= TEXT_ROOM) {
        memcpy(decoder->text, decoder->text + decoder->size - WINDOW_SIZE, WINDOW_SIZE);
        decoder->size = decoder->handed_over = WINDOW_SIZE;
    }
    passage->text = decoder->text;
    passage->width = 1;
    passage->floor = decoder->size - SMALLER(decoder->member_size, decoder->size);
    passage->size = decoder->size;
    passage->limit = decoder->size + SMALLER(room, TEXT_ROOM - decoder->size);

    enum block_result result =
        decoder->phase == AT_BLOCK ? block_begin(&decoder->block, passage) : BLOCK_GOES_ON;
    if (result == BLOCK_GOES_ON) {
        result = block_decode(&decoder->block, passage);
        decoder->phase = result != BLOCK_ENDED ? IN_BLOCK : decoder->block.is_last ? AT_TRAILER : AT_BLOCK;
    }
    decoder->damage = damage_names[result];
    decoder->crc = crc_extend(decoder->crc, decoder->text + decoder->size, passage->size - decoder->size);
    decoder->member_size += passage->size - decoder->size;
    decoder->size = passage->size;
}

static void read_trailer(struct decoder *decoder, struct passage *passage) {
    const size_t end = divide_up(passage->bit, 8) + MEMBER_TRAILER_SIZE;
    if (8 * (uint64_t)end > passage->end)
        return;
    const struct member_trailer trailer = read_member_trailer(passage->bytes, end);
    if (trailer.crc != decoder->crc)
        decoder->damage = "incorrect data check";
    else if (trailer.size != (uint32_t)decoder->member_size)
        decoder->damage = "incorrect length check";
    passage->bit = 8 * (uint64_t)end;
    decoder->phase = AT_MEMBER;
    decoder->ends_empty = decoder->member_size == 0;
    decoder->member_size = decoder->crc = 0;
}

/* Goes as far as the next boundary, if the input and the room allow. */
static manygrep_status decode(struct decoder *decoder, struct passage *passage, size_t room) {
    if (decoder->phase == AT_MEMBER)
        return read_between_members(decoder, passage);
    if (decoder->phase == IN_ODD_HEADER)
        read_odd_header(decoder, passage);
    else if (decoder->phase != AT_TRAILER)
        read_block(decoder, passage, room);
    if (decoder->phase == AT_TRAILER)
        read_trailer(decoder, passage);
    return MANYGREP_OK;
}

static manygrep_status decode_input(struct codec_state *state, struct transfer *transfer) {
    uint8_t padded[LITTLE_INPUT + DEFLATE_SLACK];
    struct passage passage = {.bytes = transfer->input, .bit = state->bit};
    if (transfer->input_size < LITTLE_INPUT) {
        memset(mempcpy(padded, transfer->input, transfer->input_size), 0, DEFLATE_SLACK);
        passage.bytes = padded;
        passage.end = 8 * (uint64_t)transfer->input_size;
    } else {
        passage.end = 8 * (uint64_t)SMALLER(transfer->input_size - DEFLATE_SLACK, GIB);
    }
    TRY(decode(state->context, &passage, transfer->room));
    transfer_advance(transfer, passage.bit / 8, 0);
    state->bit = passage.bit % 8;
    return MANYGREP_OK;
}

static manygrep_status step(struct codec_state *state, struct transfer *transfer) {
    struct decoder *decoder;
    TRY(decoder_of(state, &decoder));
    if (decoder->handed_over == decoder->size && !decoder->damage)
        TRY(decode_input(state, transfer));

    const size_t size = SMALLER(decoder->size - decoder->handed_over, transfer->room);
    memcpy(transfer->output, decoder->text + decoder->handed_over, size);
    transfer_advance(transfer, 0, size);
    decoder->handed_over += size;
    state->in_unit = decoder->phase != AT_MEMBER || decoder->handed_over < decoder->size;
    if (decoder->damage && decoder->handed_over == decoder->size)
        return fail_damaged(FORMAT_GZIP, decoder->damage);
    return MANYGREP_OK;
}

static void release(void *context) {
    struct decoder *decoder = context;
    if (decoder->zlib.state)
        inflateEnd(&decoder->zlib);
    free(decoder);
}

const struct codec gzip_codec = {.name = "gzip", .least_room = 1, .step = step, .release = release};

struct boundary gzip_boundary(const struct codec_state *state) {
    const struct decoder *decoder = state->context;
    struct boundary boundary = {BOUNDARY_UNKNOWN, state->bit};
    if (!state->in_unit)
        boundary.kind = BOUNDARY_MEMBER;
    else if (decoder->phase == AT_BLOCK && decoder->handed_over == decoder->size && !decoder->damage)
        boundary.kind = BOUNDARY_BLOCK;
    return boundary;
}

bool gzip_lacks_closing_block(const struct codec_state *state) {
    const struct decoder *decoder = state->context;
    return decoder && decoder->is_bgzf && !decoder->ends_empty;
}

void gzip_get_history(const struct codec_state *state, struct history *history) {
    const struct decoder *decoder = state->context;
    history->size = decoder ? decoder->member_size : 0;
    history->crc = decoder ? decoder->crc : 0;
    history->is_bgzf = decoder && decoder->is_bgzf;
    history->ends_empty = decoder && decoder->ends_empty;
    const size_t known = SMALLER(history->size, WINDOW_SIZE);
    memset(history->window, 0, WINDOW_SIZE - known);
    if (known > 0)
        memcpy(history->window + WINDOW_SIZE - known, decoder->text + decoder->size - known, known);
}

manygrep_status gzip_resume(struct codec_state *state, struct boundary boundary,
                            const struct history *history) {
    struct decoder *decoder;
    TRY(decoder_of(state, &decoder));
    state->in_unit = boundary.kind == BOUNDARY_BLOCK;
    state->bit = boundary.bit % 8;
    decoder->phase = state->in_unit ? AT_BLOCK : AT_MEMBER;
    decoder->member_size = history->size;
    decoder->crc = history->crc;
    decoder->is_bgzf = history->is_bgzf;
    decoder->ends_empty = history->ends_empty;
    decoder->size = decoder->handed_over = WINDOW_SIZE;
    memcpy(decoder->text, history->window, WINDOW_SIZE);
    return MANYGREP_OK;
}

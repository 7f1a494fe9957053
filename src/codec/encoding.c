/* iconv stops at what is invalid. That becomes U+FFFD here, so that the text around it is still found and
 * printed, and its two sides do not join into a match. A character that is not all there stays in the input
 * until more comes. */
#include "codec/encoding.h"

#include "base/ascii.h"
#include "base/utf8.h"
#include "codec/codec.h"
#include "codec/format.h"

#include <errno.h>
#include <iconv.h>
#include <stdlib.h>

#define REPLACEMENT "\xef\xbf\xbd"

enum {
    REPLACEMENT_SIZE = sizeof REPLACEMENT - 1,
    LEAST_ROOM = 32 /* for the few characters that one can turn into, and a replacement */
};

struct converter {
    iconv_t iconv;
    bool has_begun;
    size_t unit_size; /* 0 until it is needed */
};

/* iconv's Shift_JIS has a yen sign and an overline in place of \ and ~, which no user of that name means. */
static const char *name_for_iconv(const char *name) {
    static const char *const japanese[] = {"Shift_JIS", "Shift-JIS", "ShiftJIS",
                                           "SJIS",      "MS_Kanji",  "csShiftJIS"};
    for (size_t i = 0; i < COUNT_OF(japanese); i++)
        if (strlen(name) == strlen(japanese[i]) && ascii_starts_with(name, strlen(name), japanese[i]))
            return "CP932";
    return name;
}

static manygrep_status open_iconv(const char *to, const char *from, const char *name, iconv_t *opened) {
    *opened = iconv_open(to, from);
    if ((intptr_t)*opened != -1)
        return MANYGREP_OK;
    return errno == ENOMEM
               ? FAIL_MEMORY()
               : FAIL(MANYGREP_ERROR_DATA,
                      "iconv cannot convert from %.100s; iconv -l lists the encodings that it knows", name);
}

/* An empty name would mean the locale's encoding, and a slash starts options. */
manygrep_status encoding_check(const char *name) {
    iconv_t opened;
    TRY(open_iconv("UTF-8", *name && !strchr(name, '/') ? name_for_iconv(name) : "no encoding",
                   *name ? name : "an empty name", &opened));
    iconv_close(opened);
    return MANYGREP_OK;
}

static void release(void *context) {
    iconv_close(((struct converter *)context)->iconv);
    free(context);
}

static manygrep_status make_context(struct codec_state *state, const char *name) {
    if (state->context)
        return MANYGREP_OK;
    iconv_t opened;
    TRY(open_iconv("UTF-8", name_for_iconv(name), name, &opened));
    struct converter *converter = state->context = malloc(sizeof *converter);
    if (!converter) {
        iconv_close(opened);
        return FAIL_MEMORY();
    }
    *converter = (struct converter){.iconv = opened};
    return MANYGREP_OK;
}

/* Returns 0, or why it has stopped. */
static int convert(iconv_t converter, struct transfer *transfer) {
    const size_t result = iconv(converter, (char **)&transfer->input, &transfer->input_size,
                                (char **)&transfer->output, &transfer->room);
    return result == (size_t)-1 ? errno : 0;
}

/* Of the byte order mark that a text starts with, or 0. */
static size_t mark_size(const uint8_t *head, size_t size) {
    if (utf8_starts_with_bom(head, size))
        return UTF8_BOM_SIZE;
    const enum format format = format_detect(head, size);
    return format == FORMAT_UTF32 ? 4 : format == FORMAT_UTF16LE || format == FORMAT_UTF16BE ? 2 : 0;
}

/* In its own encoding, a mark converts to nothing or to a mark. */
bool encoding_contradicts_mark(const char *name, const uint8_t *head, size_t size) {
    uint8_t text[LEAST_ROOM];
    struct transfer mark = {
        .input = head, .input_size = mark_size(head, size), .output = text, .room = sizeof text};
    iconv_t opened;
    if (mark.input_size == 0 || open_iconv("UTF-8", name_for_iconv(name), name, &opened) != MANYGREP_OK)
        return false;
    const int error = convert(opened, &mark);
    iconv_close(opened);
    const size_t made = sizeof text - mark.room;
    const bool is_mark = made == UTF8_BOM_SIZE && utf8_starts_with_bom(text, made);
    return error != 0 || (made > 0 && !is_mark);
}

/* Gives a character that is held back in case an accent follows. It also forgets any shift state. */
static void flush(iconv_t converter, struct transfer *transfer) {
    iconv(converter, NULL, NULL, (char **)&transfer->output, &transfer->room);
}

static bool holds_characters_back(const char *name) {
    return strstr(name, "1255") || strstr(name, "1258") || ascii_starts_with(name, strlen(name), "TCVN");
}

/* What a newline takes, measured after a first one that may have brought a byte order mark. */
static manygrep_status find_unit_size(const char *name, size_t *size) {
    iconv_t opened;
    TRY(open_iconv(name_for_iconv(name), "UTF-8", name, &opened));
    uint8_t bytes[LEAST_ROOM];
    for (int turn = 0; turn < 2; turn++) {
        struct transfer newline = {
            .input = (const uint8_t *)"\n", .input_size = 1, .output = bytes, .room = sizeof bytes};
        convert(opened, &newline);
        *size = LARGER(sizeof bytes - newline.room, 1);
    }
    iconv_close(opened);
    return MANYGREP_OK;
}

static void replace(struct transfer *transfer, size_t size) {
    memcpy(transfer->output, REPLACEMENT, REPLACEMENT_SIZE);
    transfer_advance(transfer, SMALLER(size, transfer->input_size), REPLACEMENT_SIZE);
}

/* `is_last`: no input will follow, so a character that is cut counts as invalid. */
static manygrep_status step_in(const char *name, bool is_last, struct codec_state *state,
                               struct transfer *transfer) {
    TRY(make_context(state, name));
    struct converter *self = state->context;
    const int error = transfer->input_size > 0 ? convert(self->iconv, transfer) : 0;
    const bool is_invalid = error == EILSEQ || (error == EINVAL && is_last);
    if (transfer->room < LEAST_ROOM)
        return MANYGREP_OK;
    if (is_invalid ? holds_characters_back(name) : is_last && error == 0)
        flush(self->iconv, transfer);
    if (is_invalid && self->unit_size == 0)
        TRY(find_unit_size(name, &self->unit_size));
    if (is_invalid)
        replace(transfer, self->unit_size);
    return MANYGREP_OK;
}

/* The first byte order mark is dropped, as it is where it has shown the format. */
static manygrep_status step_named(struct codec_state *state, struct transfer *transfer) {
    uint8_t *const text = transfer->output;
    TRY(step_in(state->encoding, state->has_all_input, state, transfer));
    struct converter *self = state->context;
    const size_t size = (size_t)(transfer->output - text);
    if (!self->has_begun && utf8_starts_with_bom(text, size)) {
        memmove(text, text + UTF8_BOM_SIZE, size - UTF8_BOM_SIZE);
        transfer->output -= UTF8_BOM_SIZE;
        transfer->room += UTF8_BOM_SIZE;
    }
    self->has_begun |= size > 0;
    return MANYGREP_OK;
}

static manygrep_status step_little_endian(struct codec_state *state, struct transfer *transfer) {
    return step_in("UTF-16LE", false, state, transfer);
}

static manygrep_status step_big_endian(struct codec_state *state, struct transfer *transfer) {
    return step_in("UTF-16BE", false, state, transfer);
}

const struct codec utf16le_codec = {
    .name = "UTF-16", .least_room = LEAST_ROOM, .step = step_little_endian, .release = release};
const struct codec utf16be_codec = {
    .name = "UTF-16", .least_room = LEAST_ROOM, .step = step_big_endian, .release = release};
const struct codec named_encoding_codec = {
    .name = "encoded", .least_room = LEAST_ROOM, .step = step_named, .release = release};

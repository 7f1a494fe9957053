/* Format detection and decoding. However the bytes arrive, a source must give the same text; and where it
 * reports no fault, that text must be what zlib, libzstd and iconv make of the whole input in one call.
 * The formats that those do not know are only compared with themselves.
 * An input is two settings and the file. */
#include "fuzz.h"

#include "input/source.h"
#include "support/input_trial.h"

#include <errno.h>
#include <iconv.h>
#include <unistd.h>
#include <zstd.h>

#define ZLIB_CONST
#include <zlib.h>

#define MOST_TEXT (64 * KIB)

enum {
    LAYERS = 6,
    GZIP_WINDOW_BITS = MAX_WBITS + 16
};

/* .Z waits for its pipe, so another thread must fill that. */
static manygrep_status read_from_writer(struct string file, size_t piece, size_t capacity,
                                        struct buffer *text) {
    const struct route route = {.carrier = BY_PIPE, .capacity = capacity, .portion = piece};
    const struct outcome outcome = read_by(route, file.bytes, file.size);
    *text = outcome.text;
    return outcome.failure.status;
}

/* Gives the source `piece` more bytes whenever it has nothing to give. */
static manygrep_status read_from_pipe(struct string file, size_t piece, size_t capacity,
                                      struct buffer *text) {
    if (memmem(file.bytes, file.size, "\x1f\x9d", 2))
        return read_from_writer(file, piece, capacity, text);
    int ends[2];
    CHECK(pipe(ends) == 0);
    struct source *source;
    CHECK_OK(source_open(ends[0], &(struct source_options){.decode = true, .position = -1}, &source));
    manygrep_status status = MANYGREP_OK;
    for (bool ended = false; status == MANYGREP_OK && !ended;) {
        size_t size;
        CHECK_OK(buffer_reserve(text, capacity));
        status = source_read(source, text->bytes + text->size, capacity, 0, &size, &ended);
        text->size += size;
        if (size > 0 || ends[1] < 0)
            continue;
        piece = SMALLER(piece, file.size);
        CHECK_EQUAL(write(ends[1], file.bytes, piece), piece);
        file = (struct string){file.bytes + piece, file.size - piece};
        if (file.size == 0) {
            close(ends[1]);
            ends[1] = -1;
        }
    }
    source_close(source);
    close(ends[0]);
    if (ends[1] >= 0)
        close(ends[1]);
    return status;
}

static bool starts_with(struct string data, struct string magic) {
    return data.size >= magic.size && memcmp(data.bytes, magic.bytes, magic.size) == 0;
}

#define STARTS_WITH(data, magic) starts_with(data, (struct string)STRING(magic))

/* These return the size of the text, or SIZE_MAX if it does not fit. */
static size_t from_gzip(struct string data, uint8_t *text) {
    z_stream zlib = {.next_in = data.bytes, .avail_in = (uInt)data.size, .avail_out = MOST_TEXT};
    zlib.next_out = text;
    CHECK(inflateInit2(&zlib, GZIP_WINDOW_BITS) == Z_OK);
    while (zlib.avail_in > 0 && zlib.avail_out > 0) {
        CHECK(inflate(&zlib, Z_FINISH) == Z_STREAM_END || zlib.avail_out == 0);
        for (; zlib.avail_in > 0 && *zlib.next_in == 0; zlib.avail_in--)
            zlib.next_in++;
        inflateReset(&zlib);
    }
    inflateEnd(&zlib);
    return zlib.avail_out > 0 ? MOST_TEXT - zlib.avail_out : SIZE_MAX;
}

static size_t from_zstd(struct string data, uint8_t *text) {
    const size_t size = ZSTD_decompress(text, MOST_TEXT, data.bytes, data.size);
    if (!ZSTD_isError(size))
        return size;
    CHECK_CONTAINS(ZSTD_getErrorName(size), "too small");
    return SIZE_MAX;
}

static size_t from_utf16(struct string data, uint8_t *text) {
    static iconv_t converters[2];
    const bool big_endian = data.bytes[0] == 0xfe;
    if (!converters[big_endian])
        converters[big_endian] = iconv_open("UTF-8", big_endian ? "UTF-16BE" : "UTF-16LE");
    char *from = (char *)data.bytes + 2, *to = (char *)text;
    size_t left = data.size - 2, room = MOST_TEXT - 3;
    while (iconv(converters[big_endian], &from, &left, &to, &room) == SIZE_MAX) {
        if (errno == E2BIG || room < 3)
            return SIZE_MAX;
        CHECK_EQUAL(errno, EILSEQ);
        to = mempcpy(to, "\xef\xbf\xbd", 3);
        room -= 3;
        from += 2;
        left -= 2;
    }
    return (size_t)(to - (char *)text);
}

static void compare_with_libraries(struct string data, const struct buffer *text) {
    static uint8_t layers[LAYERS][MOST_TEXT];
    for (size_t layer = 0; data.size != SIZE_MAX; layer++) {
        CHECK(layer < LAYERS);
        uint8_t *decoded = layers[layer];
        const bool skippable =
            data.size >= 4 && data.bytes[0] >> 4 == 5 && !memcmp(data.bytes + 1, "*M\x18", 3);
        if (STARTS_WITH(data, "\x1f\x8b")) {
            data = (struct string){decoded, from_gzip(data, decoded)};
        } else if (STARTS_WITH(data, "\x28\xb5\x2f\xfd") || skippable) {
            data = (struct string){decoded, from_zstd(data, decoded)};
        } else if (format_decoding(format_detect(data.bytes, data.size))->decompresses) {
            return;
        } else {
            if (STARTS_WITH(data, "\xfe\xff") ||
                (STARTS_WITH(data, "\xff\xfe") && !STARTS_WITH(data, "\xff\xfe\0\0")))
                data = (struct string){decoded, from_utf16(data, decoded)};
            if (data.size != SIZE_MAX)
                CHECK_BYTES(text->bytes, text->size, data.bytes, data.size);
            return;
        }
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    struct string file = {bytes, size};
    const size_t piece = 1 + take_byte(&file), capacity = 1 + take_byte(&file);
    struct buffer whole = {0}, piped = {0};
    struct source *source;
    CHECK_OK(source_open_memory(file.bytes, file.size, &source));
    const manygrep_status status = source_read_checked(source, &whole, MOST_TEXT, NULL, NULL);
    source_close(source);
    if (status == MANYGREP_OK)
        compare_with_libraries(file, &whole);
    /* A pipe is not held back for lzma with unusual options. */
    const bool is_awaited = format_detect(file.bytes, file.size) != FORMAT_LZMA || file.bytes[0] == ']';
    if (status != MANYGREP_ERROR_LIMIT && is_awaited) {
        const manygrep_status by_pieces = read_from_pipe(file, piece, capacity + whole.size / 50, &piped);
        /* Data that is both damaged and nested too deep fails for whichever fault shows first. */
        if (status != MANYGREP_ERROR_DATA || by_pieces != MANYGREP_ERROR_LIMIT)
            CHECK_STATUS(by_pieces, status);
    }
    if (status == MANYGREP_OK && is_awaited)
        CHECK_BYTES(piped.bytes, piped.size, whole.bytes, whole.size);
    buffer_free(&whole);
    buffer_free(&piped);
    return 0;
}

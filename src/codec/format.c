/* The table of formats, and the look-ups in it.
 *
 * A magic is a run of bytes that an input of its format starts with. Each is long enough that no ordinary
 * text starts with it, and none holds a newline, so a whole line is never kept waiting to be told from one.
 * Where two fit, the longer wins: UTF-32's byte order mark starts with that of UTF-16. */
#include "codec/format.h"

#include "codec/codec.h"

#include <strings.h>

struct magic {
    size_t size;
    const char *least; /* each byte lies between its place here */
    const char *most;  /* and here */
};

enum {
    MOST_MAGICS = 3
};

struct format_row {
    const char *name;
    struct magic magics[MOST_MAGICS];
    struct decoding decoding;
    const char *ending; /* of a decoded format: what it adds to a file's name, if anything */
    const char *remedy; /* of an unsupported one */
};

#define BETWEEN(least, most) sizeof(least) - 1, least, most
#define EXACTLY(bytes) BETWEEN(bytes, bytes)

static const struct format_row formats[] = {
    [FORMAT_PLAIN] = {.name = "plain"},
    [FORMAT_GZIP] = {.name = "gzip",
                     .magics = {{EXACTLY("\x1f\x8b")}},
                     .decoding = {&gzip_codec, .decompresses = true},
                     .ending = ".gz"},
    [FORMAT_ZSTD] = {.name = "zstd",
                     .magics = {{EXACTLY("\x28\xb5\x2f\xfd")},
                                {BETWEEN("\x50\x2a\x4d\x18", "\x5f\x2a\x4d\x18")}}, /* a skippable frame */
                     .decoding = {&zstd_codec, .decompresses = true},
                     .ending = ".zst"},
    [FORMAT_UTF16LE] = {.name = "UTF-16LE",
                        .magics = {{EXACTLY("\xff\xfe")}},
                        .decoding = {&utf16le_codec, .mark_size = 2}},
    [FORMAT_UTF16BE] = {.name = "UTF-16BE",
                        .magics = {{EXACTLY("\xfe\xff")}},
                        .decoding = {&utf16be_codec, .mark_size = 2}},
    [FORMAT_XZ] = {.name = "xz", .magics = {{EXACTLY("\xfd\x37zXZ\0")}}, .remedy = "unpack it"},
    [FORMAT_BZIP2] = {.name = "bzip2",
                      .magics = {{BETWEEN("BZh11AY&SY", "BZh91AY&SY")},
                                 {BETWEEN("BZh1\x17rE8P\x90", "BZh9\x17rE8P\x90")}}, /* with no block */
                      .remedy = "unpack it"},
    [FORMAT_LZ4] = {.name = "lz4",
                    .magics = {{EXACTLY("\x04\x22\x4d\x18")},
                               {EXACTLY("\x02\x21\x4c\x18")}}, /* the legacy frame */
                    .remedy = "unpack it"},
    [FORMAT_ZIP] = {.name = "zip",
                    .magics = {{EXACTLY("PK\x03\x04")},
                               {EXACTLY("PK\x05\x06")},  /* an empty archive */
                               {EXACTLY("PK\x07\x08")}}, /* the first part of a split one */
                    .remedy = "unpack it"},
    [FORMAT_UTF32] = {.name = "UTF-32",
                      .magics = {{EXACTLY("\xff\xfe\0\0")}, {EXACTLY("\0\0\xfe\xff")}},
                      .remedy = "convert it to UTF-8 with iconv"},
};

/* Compares as many bytes as both have. */
static bool agrees(const struct magic *magic, const uint8_t *head, size_t size) {
    for (size_t i = 0; i < SMALLER(size, magic->size); i++)
        if (head[i] < (uint8_t)magic->least[i] || head[i] > (uint8_t)magic->most[i])
            return false;
    return true;
}

enum format format_detect(const uint8_t *head, size_t size) {
    enum format found = FORMAT_PLAIN;
    size_t longest = 0;
    for (size_t format = 0; format < COUNT_OF(formats); format++) {
        const struct magic *magics = formats[format].magics;
        for (size_t i = 0; i < MOST_MAGICS; i++) {
            if (magics[i].size > longest && magics[i].size <= size && agrees(&magics[i], head, size)) {
                found = (enum format)format;
                longest = magics[i].size;
            }
        }
    }
    return found;
}

bool format_is_undecided(const uint8_t *head, size_t size) {
    for (const struct format_row *row = formats; row < formats + COUNT_OF(formats); row++)
        for (size_t i = 0; i < MOST_MAGICS; i++)
            if (row->magics[i].size > size && agrees(&row->magics[i], head, size))
                return true;
    return false;
}

const struct decoding *format_decoding(enum format format) {
    return &formats[format].decoding;
}

const char *format_name(enum format format) {
    return formats[format].name;
}

const char *format_remedy(enum format format) {
    return formats[format].remedy;
}

/* Whether the first `length` characters of a name end so. */
static bool ends_with(const char *name, size_t length, const char *ending) {
    const size_t size = strlen(ending);
    return length >= size && strncasecmp(name + length - size, ending, size) == 0;
}

bool name_has_ending(const char *name, const char *ending) {
    const size_t length = strlen(name);
    for (const struct format_row *row = formats; row < formats + COUNT_OF(formats); row++)
        if (row->ending && ends_with(name, length, row->ending))
            return ends_with(name, length - strlen(row->ending), ending);
    return ends_with(name, length, ending);
}

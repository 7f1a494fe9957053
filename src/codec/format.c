/* The table of formats, and the look-ups in it.
 *
 * A magic is a run of bytes that an input of its format starts with. No ordinary text starts with one, and
 * none holds a newline before a byte that is not text, so a line is never kept waiting to be told from one.
 * Where two fit, the longer wins: UTF-32's byte order mark starts with that of UTF-16, and a tar starts with
 * a name. */
#include "codec/format.h"

#include "base/ascii.h"
#include "codec/codec.h"
#include "codec/headers.h"

#include <stdio.h>

struct magic {
    size_t size;
    const char *least; /* each byte lies between its place here */
    const char *most;  /* and here */

    /* Where those bytes are not enough, a test of this many. */
    size_t header_size;
    bool (*is_header)(const uint8_t *head);

    bool is_not_awaited; /* too much text starts like it for a pipe to be held back */
};

enum {
    MOST_MAGICS = 4
};

struct format_row {
    const char *name;
    struct magic magics[MOST_MAGICS];
    struct decoding decoding;
    const char *endings[2]; /* of a decoded format: what it adds to a file's name, if anything */
    const char *remedy;     /* of an unsupported one */
    const char *way_to_search;
};

const struct codec compress_codec = {.name = "compress (.Z)"};

#define BETWEEN(low, high) .size = sizeof(low) - 1, .least = (low), .most = (high)
#define EXACTLY(bytes) BETWEEN(bytes, bytes)
#define ARCHIVE_ADVICE .remedy = "unpack it", .way_to_search = "give --archives to search its members"
#define ALL_ONES "\xff\xff\xff\xff\xff\xff\xff\xff"
#define LZMA_HEADER .header_size = LZMA_HEADER_SIZE, .is_header = is_lzma_header
#define CPIO_HEADER .header_size = CPIO_HEADER_SIZE, .is_header = is_cpio_header, .is_not_awaited = true

static const struct format_row formats[] = {
    [FORMAT_PLAIN] = {.name = "plain"},
    [FORMAT_GZIP] = {.name = "gzip",
                     .magics = {{EXACTLY("\x1f\x8b")},
                                /* so that enough is waited for to tell BGZF */
                                {BETWEEN("\x1f\x8b\x08\x04\0\0\0\0\0\0\0\0BC\x02\0",
                                         "\x1f\x8b\x08\x04" ALL_ONES "BC\x02\0")}},
                     .decoding = {&gzip_codec, .decompresses = true},
                     .endings = {".gz", ".bgz"}},
    [FORMAT_ZSTD] = {.name = "zstd",
                     .magics = {{EXACTLY("\x28\xb5\x2f\xfd")},
                                {BETWEEN("\x50\x2a\x4d\x18", "\x5f\x2a\x4d\x18")}}, /* a skippable frame */
                     .decoding = {&zstd_codec, .decompresses = true},
                     .endings = {".zst"}},
    [FORMAT_XZ] = {.name = "xz",
                   .magics = {{EXACTLY("\xfd\x37zXZ\0")}},
                   .decoding = {&xz_codec, .decompresses = true},
                   .endings = {".xz"}},
    /* With the usual options, and a size that is known or not; or with others, as only xz writes them. */
    [FORMAT_LZMA] =
        {.name = "lzma",
         .magics = {{BETWEEN("]\0\0\0\0\0\0\0\0\0\0\0\0\0", "]\0" ALL_ONES "\0\0\0\0"), LZMA_HEADER},
                    {BETWEEN("]\0\0\0\0" ALL_ONES "\0", "]\0\xff\xff\xff" ALL_ONES "\0"), LZMA_HEADER},
                    {BETWEEN("\0\0\0\0\0" ALL_ONES "\0", "\xe0\0\xff\xff\xff" ALL_ONES "\0"), LZMA_HEADER,
                     .is_not_awaited = true}},
         .decoding = {&lzma_codec, .decompresses = true},
         .endings = {".lzma"}},
    [FORMAT_LZIP] = {.name = "lzip",
                     .magics = {{BETWEEN("LZIP\0", "LZIP\x01")}},
                     .decoding = {&lzip_codec, .decompresses = true},
                     .endings = {".lz"}},
    [FORMAT_BZIP2] = {.name = "bzip2",
                      .magics = {{BETWEEN("BZh11AY&SY", "BZh91AY&SY")},
                                 {BETWEEN("BZh1\x17rE8P\x90", "BZh9\x17rE8P\x90")}}, /* with no block */
                      .decoding = {&bzip2_codec, .decompresses = true},
                      .endings = {".bz2"}},
    [FORMAT_LZ4] = {.name = "lz4",
                    .magics = {{EXACTLY("\x04\x22\x4d\x18")},
                               {EXACTLY("\x02\x21\x4c\x18")}}, /* the legacy frame */
                    .decoding = {&lz4_codec, .decompresses = true},
                    .endings = {".lz4"}},
    /* The third byte has the size of the longest code, and a flag that only the oldest files lack. */
    [FORMAT_COMPRESS] = {.name = "compress (.Z)",
                         .magics = {{BETWEEN("\x1f\x9d\x89", "\x1f\x9d\x90")},
                                    {BETWEEN("\x1f\x9d\x0c", "\x1f\x9d\x10")}},
                         .decoding = {&compress_codec, .decompresses = true},
                         .endings = {".Z"}},
    [FORMAT_UTF16LE] = {.name = "UTF-16LE",
                        .magics = {{EXACTLY("\xff\xfe")}},
                        .decoding = {&utf16le_codec, .mark_size = 2, .is_encoding = true}},
    [FORMAT_UTF16BE] = {.name = "UTF-16BE",
                        .magics = {{EXACTLY("\xfe\xff")}},
                        .decoding = {&utf16be_codec, .mark_size = 2, .is_encoding = true}},
    [FORMAT_UTF32] = {.name = "UTF-32",
                      .magics = {{EXACTLY("\xff\xfe\0\0")}, {EXACTLY("\0\0\xfe\xff")}},
                      .decoding = {.is_encoding = true},
                      .remedy = "convert it to UTF-8 with iconv",
                      .way_to_search = "give --encoding=UTF-32"},
    [FORMAT_TAR] = {.name = "tar",
                    .magics = {{BETWEEN("\x01", "\xff"), .header_size = TAR_HEADER_SIZE,
                                .is_header = is_tar_header, .is_not_awaited = true}},
                    .decoding = {.is_archive = true, .shows_text = true},
                    ARCHIVE_ADVICE},
    [FORMAT_CPIO] = {.name = "cpio",
                     .magics = {{BETWEEN("070701", "070702"), CPIO_HEADER},
                                {EXACTLY("070707"), CPIO_HEADER},
                                {EXACTLY("\xc7\x71"), CPIO_HEADER},
                                {EXACTLY("\x71\xc7"), CPIO_HEADER}},
                     .decoding = {.is_archive = true, .shows_text = true},
                     ARCHIVE_ADVICE},
    [FORMAT_ZIP] = {.name = "zip",
                    .magics = {{EXACTLY("PK\x03\x04")},
                               {EXACTLY("PK\x05\x06")},  /* an empty archive */
                               {EXACTLY("PK\x07\x08")}}, /* the first part of a split one */
                    .decoding = {.is_archive = true},
                    ARCHIVE_ADVICE},
    [FORMAT_7Z] = {.name = "7z",
                   .magics = {{EXACTLY("7z\xbc\xaf\x27\x1c")}},
                   .decoding = {.is_archive = true},
                   ARCHIVE_ADVICE},
    [FORMAT_PARQUET] = {.name = "Parquet",
                        .magics = {{EXACTLY("PAR1\x15")}}, /* a page's header follows */
                        .remedy = "export its text",
                        .way_to_search =
                            "read it with pyarrow and search its columns with the Python package"},
};

static size_t size_to_tell(const struct magic *magic) {
    return LARGER(magic->size, magic->header_size);
}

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
        const struct magic *magic = formats[format].magics;
        for (; magic < formats[format].magics + MOST_MAGICS && magic->size > 0; magic++) {
            if (size_to_tell(magic) > longest && size_to_tell(magic) <= size && agrees(magic, head, size) &&
                (!magic->is_header || magic->is_header(head))) {
                found = (enum format)format;
                longest = size_to_tell(magic);
            }
        }
    }
    return found;
}

static bool is_short_of_magic(const struct format_row *row, const uint8_t *head, size_t size,
                              bool only_awaited) {
    for (const struct magic *magic = row->magics; magic < row->magics + MOST_MAGICS; magic++)
        if (size_to_tell(magic) > size && !(only_awaited && magic->is_not_awaited) &&
            agrees(magic, head, size))
            return true;
    return false;
}

bool format_is_undecided(const uint8_t *head, size_t size) {
    for (const struct format_row *row = formats; row < formats + COUNT_OF(formats); row++)
        if (is_short_of_magic(row, head, size, true))
            return true;
    return false;
}

bool format_could_start(enum format format, const uint8_t *head, size_t size) {
    return is_short_of_magic(&formats[format], head, size, false);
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

struct format_warning format_warning(enum format format, bool is_text) {
    const char *other_way = is_text ? formats[format].way_to_search : NULL;
    struct format_warning warning;
    snprintf(warning.text, sizeof warning.text,
             "%s data is not decoded, so its bytes are used as they are; %s first%s%s", format_name(format),
             format_remedy(format), other_way ? ", or " : "", other_way ? other_way : "");
    return warning;
}

/* Whether the first `length` characters of a name end so. */
static bool ends_with(const char *name, size_t length, const char *ending) {
    const size_t size = strlen(ending);
    return length >= size && ascii_starts_with(name + length - size, size, ending);
}

/* Sets `*stem` to the length of the name without the format's ending. */
static enum format split_name(const char *name, size_t *stem) {
    *stem = strlen(name);
    for (size_t format = 0; format < COUNT_OF(formats); format++) {
        for (size_t i = 0; i < COUNT_OF(formats->endings); i++) {
            const char *ending = formats[format].endings[i];
            if (ending && ends_with(name, *stem, ending)) {
                *stem -= strlen(ending);
                return (enum format)format;
            }
        }
    }
    return FORMAT_PLAIN;
}

enum format format_of_name(const char *name) {
    return split_name(name, &(size_t){0});
}

bool name_has_ending(const char *name, const char *ending) {
    size_t stem;
    split_name(name, &stem);
    return ends_with(name, stem, ending);
}

/* The magic bytes of each format. Each is long enough that no ordinary text starts with it, and none
 * holds a newline, so a whole line is never kept waiting to be told from one. */
#include "codec/format.h"

struct magic {
    enum format format;
    size_t size;
    const char *least; /* each byte lies between its place here */
    const char *most;  /* and here */
};

#define BETWEEN(least, most) sizeof(least) - 1, least, most
#define EXACTLY(bytes) BETWEEN(bytes, bytes)

/* The first that fits wins. */
static const struct magic magics[] = {
    {FORMAT_GZIP, EXACTLY("\x1f\x8b")},
    {FORMAT_ZSTD, EXACTLY("\x28\xb5\x2f\xfd")},
    {FORMAT_ZSTD, BETWEEN("\x50\x2a\x4d\x18", "\x5f\x2a\x4d\x18")}, /* a skippable frame */
    {FORMAT_UTF32, EXACTLY("\xff\xfe\0\0")},
    {FORMAT_UTF32, EXACTLY("\0\0\xfe\xff")},
    {FORMAT_UTF16LE, EXACTLY("\xff\xfe")},
    {FORMAT_UTF16BE, EXACTLY("\xfe\xff")},
    {FORMAT_XZ, EXACTLY("\xfd\x37zXZ\0")},
    {FORMAT_BZIP2, BETWEEN("BZh11AY&SY", "BZh91AY&SY")},
    {FORMAT_BZIP2, BETWEEN("BZh1\x17rE8P\x90", "BZh9\x17rE8P\x90")}, /* a stream with no block */
    {FORMAT_LZ4, EXACTLY("\x04\x22\x4d\x18")},
    {FORMAT_LZ4, EXACTLY("\x02\x21\x4c\x18")}, /* the legacy frame */
    {FORMAT_ZIP, EXACTLY("PK\x03\x04")},
    {FORMAT_ZIP, EXACTLY("PK\x05\x06")}, /* an empty archive */
    {FORMAT_ZIP, EXACTLY("PK\x07\x08")}, /* the first part of a split one */
};

/* Compares as many bytes as both have. */
static bool agrees(const struct magic *magic, const uint8_t *head, size_t size) {
    for (size_t i = 0; i < SMALLER(size, magic->size); i++)
        if (head[i] < (uint8_t)magic->least[i] || head[i] > (uint8_t)magic->most[i])
            return false;
    return true;
}

enum format format_detect(const uint8_t *head, size_t size) {
    for (size_t i = 0; i < COUNT_OF(magics); i++)
        if (size >= magics[i].size && agrees(&magics[i], head, size))
            return magics[i].format;
    return FORMAT_PLAIN;
}

bool format_is_undecided(const uint8_t *head, size_t size) {
    for (size_t i = 0; i < COUNT_OF(magics); i++)
        if (agrees(&magics[i], head, size))
            return size < magics[i].size;
    return false;
}

bool format_is_decoded(enum format format) {
    return format == FORMAT_GZIP || format == FORMAT_ZSTD || format == FORMAT_UTF16LE ||
           format == FORMAT_UTF16BE;
}

const char *format_name(enum format format) {
    static const char *const names[] = {
        [FORMAT_PLAIN] = "plain",      [FORMAT_GZIP] = "gzip",        [FORMAT_ZSTD] = "zstd",
        [FORMAT_UTF16LE] = "UTF-16LE", [FORMAT_UTF16BE] = "UTF-16BE", [FORMAT_XZ] = "xz",
        [FORMAT_BZIP2] = "bzip2",      [FORMAT_LZ4] = "lz4",          [FORMAT_ZIP] = "zip",
        [FORMAT_UTF32] = "UTF-32"};
    return names[format];
}

const char *format_remedy(enum format format) {
    return format == FORMAT_UTF32 ? "convert it to UTF-8 with iconv" : "unpack it";
}

/* Each test asks for what every writer of the format does, and for enough that other data does not pass. */
#include "codec/headers.h"

#include "codec/codec.h"
#include "codec/format.h"

/* A byte of options, the dictionary's size, and the text's size, which is all ones if it is unknown. */
bool is_lzma_header(const uint8_t *head) {
    const uint64_t dictionary = load_number(head + 1, 4), text = load_number(head + 5, 8);
    return dictionary >= 4 * KIB && dictionary % (2 * KIB) == 0 && text > 0;
}

/* The checksum is the sum of the header's bytes, with blanks in its own place. Old writers summed signed
 * bytes. */
bool is_tar_header(const uint8_t *head) {
    enum {
        SUM_FROM = 148,
        SUM_TO = 156
    };
    size_t at = SUM_FROM;
    while (at < SUM_TO && head[at] == ' ')
        at++;
    int stated = 0;
    for (; at < SUM_TO && head[at] >= '0' && head[at] <= '7'; at++)
        stated = 8 * stated + head[at] - '0';
    if (stated == 0 || (at < SUM_TO && head[at] != ' ' && head[at] != '\0') ||
        !memchr(head, '\0', TAR_HEADER_SIZE))
        return false;
    int sum = 0, signed_sum = 0;
    for (size_t i = 0; i < TAR_HEADER_SIZE; i++) {
        const int byte = i >= SUM_FROM && i < SUM_TO ? ' ' : head[i];
        sum += byte;
        signed_sum += byte < 128 ? byte : byte - 256;
    }
    return stated == sum || stated == signed_sum;
}

static bool are_all_among(const uint8_t *bytes, size_t size, const char *digits) {
    for (size_t i = 0; i < size; i++)
        if (!bytes[i] || !strchr(digits, bytes[i]))
            return false;
    return true;
}

/* The oldest kind is 13 words of 16 bits, and then the first name. */
static bool is_binary_cpio_header(const uint8_t *head) {
    enum {
        NAME_SIZE_AT = 20,
        NAME_AT = 26
    };
    const bool is_big_endian = head[0] == 0x71;
    const size_t size = head[NAME_SIZE_AT + is_big_endian] | (size_t)head[NAME_SIZE_AT + !is_big_endian] << 8;
    const size_t seen = strnlen((const char *)head + NAME_AT, CPIO_HEADER_SIZE - NAME_AT);
    return size > 1 && size <= 4 * KIB && seen == SMALLER(size - 1, CPIO_HEADER_SIZE - NAME_AT);
}

/* The other kinds are rows of digits, in which a name's size begins with zeros and is not 0. */
bool is_cpio_header(const uint8_t *head) {
    if (head[0] != '0')
        return is_binary_cpio_header(head);
    if (head[5] == '7')
        return are_all_among(head, 76, "01234567") && !memcmp(head + 59, "00", 2) &&
               memcmp(head + 61, "0000", 4) != 0;
    return are_all_among(head, CPIO_HEADER_SIZE, "0123456789abcdefABCDEF") && !memcmp(head + 94, "0000", 4) &&
           memcmp(head + 98, "0000", 4) != 0;
}

/* The first codes have 9 bits, and each can only be a byte or one of the few strings that are known so far. A
 * short stream may be followed by another. */
bool starts_like_compress(const uint8_t *head, size_t size) {
    enum {
        HEADER_SIZE = 3
    };
    if (size < HEADER_SIZE || head[1] != 0x9d || format_detect(head, HEADER_SIZE) != FORMAT_COMPRESS)
        return false;
    const uint8_t *codes = head + HEADER_SIZE;
    size = SMALLER(size, COMPRESS_START_SIZE) - HEADER_SIZE;
    const uint8_t *next = memmem(codes, size, head, 2);
    if (next && starts_like_compress(next, size - (size_t)(next - codes)))
        size = (size_t)(next - codes);
    for (size_t index = 0; 9 * (index + 1) <= 8 * size; index++)
        if ((load_number(codes + 9 * index / 8, 2) >> index % 8) % 512 > 256 + index)
            return false;
    return true;
}

bool ends_like_zip(const uint8_t *tail, size_t size) {
    for (const uint8_t *at = tail; (at = memmem(at, size - (size_t)(at - tail), "PK\x05\x06", 4)); at++) {
        const size_t left = size - (size_t)(at - tail);
        if (left >= ZIP_END_SIZE && left == ZIP_END_SIZE + load_number(at + ZIP_END_SIZE - 2, 2))
            return true;
    }
    return false;
}

bool starts_like_bgzf(const uint8_t *head, size_t size) {
    return size >= BGZF_HEADER_SIZE && !memcmp(head, "\x1f\x8b\x08\x04", 4) &&
           !memcmp(head + 12, "BC\x02\0", 4);
}

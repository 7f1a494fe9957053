/* UTF-16, against iconv and against cases worked out from the Unicode standard. */
#include "support/input_trial.h"

#include <iconv.h>

static void put_converted(struct buffer *buffer, const struct buffer *codes, const char *encoding) {
    iconv_t converter = iconv_open(encoding, "UTF-32LE");
    if ((intptr_t)converter == -1)
        SKIP("iconv does not know UTF-16 and UTF-32");
    size_t left = codes->size, room = codes->size;
    CHECK_OK(buffer_reserve(buffer, room));
    char *from = (char *)codes->bytes, *to = (char *)buffer->bytes + buffer->size;
    CHECK_EQUAL(iconv(converter, &from, &left, &to, &room), 0);
    buffer->size += codes->size - room;
    iconv_close(converter);
}

static void check_against_iconv(const struct buffer *codes, bool big_endian) {
    struct buffer encoded = {0}, text = {0};
    put_bytes(&encoded, big_endian ? "\xfe\xff" : "\xff\xfe", 2);
    put_converted(&encoded, codes, big_endian ? "UTF-16BE" : "UTF-16LE");
    put_converted(&text, codes, "UTF-8");
    check_decodes(&encoded, &text, big_endian ? FORMAT_UTF16BE : FORMAT_UTF16LE);
    buffer_free(&encoded);
    buffer_free(&text);
}

static bool is_character(uint64_t code) {
    return code < 0xd800 || code > 0xdfff;
}

TEST(every_character_is_converted) {
    struct buffer codes = {0};
    const uint32_t stride = check_rounds(100) < 100 ? 61 : 1; /* a sample, at reduced effort */
    for (uint32_t code = 1; code <= 0x10ffff; code += stride)
        if (is_character(code))
            put_number(&codes, code, 4);
    check_against_iconv(&codes, false);
    check_against_iconv(&codes, true);
    buffer_free(&codes);
}

TEST(ascii_with_other_characters_among_it_is_converted) {
    static const uint32_t limits[] = {0x100, 0x800, 0x10000, 0x110000};
    for (unsigned round = 0; round < check_rounds(40); round++) {
        struct buffer codes = {0};
        put_number(&codes, 'a', 4);
        uint64_t rarity = random_between(1, 50);
        for (uint64_t count = random_below(300); count > 0; count--) {
            uint64_t code = random_below(random_one_in(rarity) ? limits[random_below(4)] : 0x80);
            put_number(&codes, is_character(code) ? code : 0x100, 4);
        }
        check_against_iconv(&codes, round % 2);
        buffer_free(&codes);
    }
}

#define CHECK_CASE(encoded, text, status) check_case(encoded, sizeof(encoded) - 1, text, status)

static void check_case(const char *encoded, size_t size, const char *text, manygrep_status status) {
    for (size_t capacity = 1; capacity < 8; capacity++) {
        struct route route = {
            .carrier = (enum carrier)(capacity % CARRIER_COUNT), .capacity = capacity, .portion = 1};
        struct outcome outcome = read_by(route, (const uint8_t *)encoded, size);
        CHECK_BYTES(outcome.text.bytes, outcome.text.size, text, strlen(text));
        CHECK_STATUS(failure_raise(&outcome.failure), status);
        if (status != MANYGREP_OK)
            CHECK_CONTAINS(failure_message(), "UTF-16 data is cut short");
        buffer_free(&outcome.text);
    }
}

TEST(only_the_first_bom_is_dropped) {
    CHECK_CASE("\xff\xfe", "", MANYGREP_OK);
    CHECK_CASE("\xfe\xff", "", MANYGREP_OK);
    CHECK_CASE("\xff\xfex\0\n\0\xff\xfey\0", "x\n\xef\xbb\xbfy", MANYGREP_OK);
}

TEST(a_lone_surrogate_is_replaced_and_its_neighbours_are_kept) {
    CHECK_CASE("\xff\xfex\0\x3d\xd8y\0", "x\xef\xbf\xbdy", MANYGREP_OK);
    CHECK_CASE("\xfe\xff\0x\xde\0\0y", "x\xef\xbf\xbdy", MANYGREP_OK);
    CHECK_CASE("\xff\xfe\x3d\xd8\x3d\xd8\0\xde\0\xde", "\xef\xbf\xbd\xf0\x9f\x98\x80\xef\xbf\xbd",
               MANYGREP_OK);
}

TEST(an_end_inside_a_character_fails_after_the_rest) {
    CHECK_CASE("\xff\xfe\0", "", MANYGREP_ERROR_DATA);
    CHECK_CASE("\xff\xfex\0y", "x", MANYGREP_ERROR_DATA);
    CHECK_CASE("\xff\xfex\0\x3d\xd8", "x", MANYGREP_ERROR_DATA);
    CHECK_CASE("\xfe\xff\0x\xd8\x3d\xde", "x", MANYGREP_ERROR_DATA);
}

TEST(converted_text_is_not_looked_at_for_a_magic) {
    CHECK_CASE("\xff\xfeP\0*\0M\0\x18\0", "P*M\x18", MANYGREP_OK);
}

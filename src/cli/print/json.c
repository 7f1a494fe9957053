/* A value that is not UTF-8 is also given in base64. */
#include "cli/print/json.h"

#include "cli/print/output.h"
#include "record/json_escape.h"

bool put_json_text(struct buffer *out, const uint8_t *bytes, size_t size) {
    struct json_escape escape = {.next = bytes, .left = size};
    while (escape.left > 0)
        put_end(out, json_escape_some(&escape, put_start(out, json_escape_room(&escape))));
    return !escape.has_strays;
}

static void put_base64(struct buffer *out, const uint8_t *bytes, size_t size) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t done = 0; done < size; done += 3) {
        size_t count = SMALLER(size - done, 3);
        uint32_t bits = 0;
        for (size_t i = 0; i < count; i++)
            bits |= (uint32_t)bytes[done + i] << (16 - 8 * i);
        uint8_t *at = put_start(out, 4);
        for (size_t i = 0; i < 4; i++)
            *at++ = i <= count ? (uint8_t)digits[bits >> (18 - 6 * i) & 63] : '=';
        put_end(out, at);
    }
}

void put_json_member(struct buffer *out, const struct json_key *key, const uint8_t *value, size_t size) {
    put_byte(out, '"');
    put_bytes(out, key->text, key->size);
    put_string(out, "\":\"");
    if (!put_json_text(out, value, size)) {
        put_string(out, "\",\"");
        put_bytes(out, key->base64, key->base64_size);
        put_string(out, "\":\"");
        put_base64(out, value, size);
    }
    put_byte(out, '"');
}

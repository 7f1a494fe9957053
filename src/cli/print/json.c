/* Text is escaped for JSON eight bytes at a time where none needs care. A value that is not UTF-8 is also
 * given in base64. */
#include "cli/print/json.h"

#include "base/utf8.h"
#include "cli/print/output.h"

enum {
    LONGEST_ESCAPE = 6,
    STRETCH = 1024 /* bytes that room is made for at a time */
};

/* Whether any byte is a control, a quote, a backslash or not ASCII. Only such a byte starts a borrow. */
static inline bool needs_care(uint64_t word) {
    uint64_t quotes = (word ^ EVERY_BYTE('"')) - EVERY_BYTE(1);
    uint64_t backslashes = (word ^ EVERY_BYTE('\\')) - EVERY_BYTE(1);
    return (word | (word - EVERY_BYTE(' ')) | quotes | backslashes) & EVERY_BYTE(0x80);
}

static inline uint8_t *store_ascii(uint8_t *at, uint8_t byte) {
    static const char digits[] = "0123456789abcdef";
    static const char letters[' '] = {['\t'] = 't', ['\n'] = 'n', ['\r'] = 'r'};
    if (byte < ' ' || byte == '"' || byte == '\\')
        *at++ = '\\';
    if (byte >= ' ' || letters[byte]) {
        *at++ = byte >= ' ' ? byte : (uint8_t)letters[byte];
        return at;
    }
    return store_bytes(at, (char[]){'u', '0', '0', digits[byte >> 4], digits[byte & 15]}, 5);
}

bool put_json_text(struct buffer *out, const uint8_t *bytes, size_t size) {
    bool valid = true;
    for (size_t done = 0; done < size;) {
        const size_t stop = SMALLER(size, done + STRETCH);
        uint8_t *at = put_start(out, (stop - done) * LONGEST_ESCAPE);
        while (done < stop) {
            uint32_t code = bytes[done];
            uint32_t length = 1;
            if (stop - done >= 8 && !needs_care(load_word(bytes + done))) {
                length = 8;
                at = store_bytes(at, bytes + done, 8);
            } else if (code < 0x80) {
                at = store_ascii(at, (uint8_t)code);
            } else if ((length = utf8_decode(bytes + done, size - done, &code)) > 0) {
                at = store_bytes(at, bytes + done, length);
            } else {
                valid = false;
                length = 1;
                at = store_bytes(at, "\\ufffd", LONGEST_ESCAPE);
            }
            done += length;
        }
        put_end(out, at);
    }
    return valid;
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

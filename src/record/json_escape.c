/* Text is escaped eight bytes at a time where none needs care. */
#include "record/json_escape.h"

#include "base/memory.h"
#include "base/utf8.h"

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

uint8_t *json_escape_some(struct json_escape *escape, uint8_t *at) {
    const uint8_t *bytes = escape->next;
    const size_t size = escape->left, stop = SMALLER(size, JSON_ESCAPE_STEP);
    size_t done = 0;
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
            escape->has_strays = true;
            length = 1;
            at = store_bytes(at, "\\ufffd", LONGEST_JSON_ESCAPE);
        }
        done += length;
    }
    escape->next += done;
    escape->left -= done;
    return at;
}

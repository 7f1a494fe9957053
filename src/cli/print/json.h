/* JSON holds only Unicode, but names, entries and matches may be any bytes. These functions put them as
 * members of an object without losing any. */
#ifndef CLI_PRINT_JSON_H
#define CLI_PRINT_JSON_H

#include "base/memory.h"

/* Puts bytes as they stand between the quotes of a string. Returns false if they are not valid UTF-8: each
 * stray byte has then become U+FFFD. */
bool put_json_text(struct buffer *out, const uint8_t *bytes, size_t size);

/* The key of a member, and that of its exact bytes. Both are as put_json_text made them. */
struct json_key {
    const void *text;
    size_t size;
    const void *base64;
    size_t base64_size;
};

/* Puts "KEY":"VALUE", and for a value that is not valid UTF-8 also ,"KEY_base64":"...". */
void put_json_member(struct buffer *out, const struct json_key *key, const uint8_t *value, size_t size);

#endif

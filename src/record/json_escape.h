/* Writing bytes as they stand between the quotes of a string of JSON. It goes in steps, so that the room for
 * the result stays small. */
#ifndef RECORD_JSON_ESCAPE_H
#define RECORD_JSON_ESCAPE_H

#include "base/portable.h"

enum {
    LONGEST_JSON_ESCAPE = 6,
    JSON_ESCAPE_STEP = 1024 /* bytes */
};

struct json_escape {
    const uint8_t *next;
    size_t left;
    bool has_strays; /* bytes that are not UTF-8, each of which has become U+FFFD */
};

static inline size_t json_escape_room(const struct json_escape *escape) {
    return SMALLER(escape->left, JSON_ESCAPE_STEP) * LONGEST_JSON_ESCAPE;
}

/* Takes one step into that much room, and returns the end of what it has stored. */
uint8_t *json_escape_some(struct json_escape *escape, uint8_t *at);

#endif

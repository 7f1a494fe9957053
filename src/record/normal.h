/* A normal form leaves out what should not matter to a match. Keys and text are put in it by the same code.
 * Bytes that are not valid UTF-8 pass as they are. */
#ifndef RECORD_NORMAL_H
#define RECORD_NORMAL_H

#include "record/map.h"

/* They are applied in this order. */
enum normal_part {
    NORMAL_ACCENTS = 1, /* characters are decomposed (NFD), and U+0300 to U+036F are dropped */
    NORMAL_PUNCT = 2,   /* punctuation and symbols are dropped */
    NORMAL_SPACE = 4    /* a run of white space becomes one space, and none is left at an edge */
};

/* It never changes, so any number of threads may use it. */
struct normal_form;

/* `parts` is a set of enum normal_part, and may be empty. Free the result with free. */
manygrep_status normal_form_create(unsigned parts, struct normal_form **form);

/* The room that the normal form of a text may take, if that has no NUL inside a string. */
size_t normal_room(const struct normal_form *form, size_t size);

/* Normalises the strings of a view, and sets the size of the result. */
manygrep_status normalize_view(const struct normal_form *form, const uint8_t *bytes, size_t size,
                               uint8_t *out, size_t *out_size);

/* Sets `out` to what one string is in a view, without the NUL that ends it. `map` may be NULL. */
manygrep_status normalize_string(const struct normal_form *form, const uint8_t *bytes, size_t size,
                                 struct buffer *out, struct map *map);

#endif

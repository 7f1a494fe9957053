/* A walk checks one line of JSON, and decodes the values that lie at or below some paths. It goes through the
 * line once, builds no tree, and does not recurse.
 *
 * A value's path is its keys joined by dots, with arrays left out. So `a.b` fits both {"a": [{"b": 1}]} and
 * {"a.b": 1}. Beyond the standard, NaN and Infinity are values, because Python writes them. */
#ifndef RECORD_JSON_H
#define RECORD_JSON_H

#include "record/map.h"

enum {
    MOST_PATHS = 64,
    DEEPEST_JSON = 2000 /* arrays and objects inside each other */
};

struct paths {
    const char *each[MOST_PATHS]; /* "." is everything */
    size_t count;                 /* 0 is everything too */
};

/* A value as it is spelt, without its quotes. */
struct json_value {
    const uint8_t *bytes;
    size_t size;
    bool is_string;
    const struct json_level *levels; /* around it, for json_path */
    size_t depth;
};

struct json_walk {
    const struct paths *paths;

    /* Each chosen value goes here as a string of a view, and this moves on. There must be room for the line.
     * After a fault both are as they were. */
    uint8_t *out;
    uint32_t value_count;

    /* Unless it is NULL, this is called for each chosen value, perhaps before a fault is found. */
    void (*visit)(void *context, const struct json_value *value);
    void *context;

    uint64_t found; /* gets a bit for each of the paths that a sound line has */

    /* About the last line: the LF that ends it, or else where it goes wrong. */
    const uint8_t *stop;
    bool is_too_deep;
};

/* The line ends with an LF, and has no BOM. Returns whether it is sound. */
bool json_walk(struct json_walk *walk, const uint8_t *line);

/* Whether a line holds only white space. */
bool json_is_blank(const uint8_t *line);

/* Appends a value's path. */
manygrep_status json_path(const struct json_value *value, struct buffer *path);

/* Decodes whole characters of a sound string, to at most as many bytes, and returns their end. Half of a
 * surrogate pair becomes U+FFFD. `map` may be NULL. */
uint8_t *json_decode(const uint8_t *bytes, size_t size, uint8_t *out, struct map *map);

/* For messages. Both take a line as json_walk does, and `size` counts its LF. */
struct json_remark {
    char text[240];
};

/* What is wrong with a line that is not sound, in words that follow "line 7". */
struct json_remark json_describe_fault(const uint8_t *line, size_t size);

/* The paths that a sound line has, as far as they fit. */
struct json_remark json_describe_paths(const uint8_t *line, size_t size);

#endif

/* What a search must find, worked out the plain way. It shares no matching code with the product: the C
 * library decodes, folds and classifies characters. */
#ifndef TESTS_ORACLE_H
#define TESTS_ORACLE_H

#include "engine/request.h"
#include "list/list.h"

struct string {
    const uint8_t *bytes;
    size_t size;
};

#define STRING(literal)                                                                                      \
    { (const uint8_t *)(literal), sizeof(literal) - 1 }

struct expected_line {
    size_t end;         /* of its terminator, which is the text's size where that is missing */
    size_t first_match; /* where its first non-empty match starts, or SIZE_MAX */
    bool matched;
};

struct expected {
    manygrep_match *all, *longest; /* every occurrence, and the leftmost-longest ones */
    size_t all_count, longest_count;
    struct expected_line *lines;
    size_t line_count;
};

struct oracle;

struct oracle *oracle_create(const struct string *entries, size_t count, const struct list_options *options);
void oracle_free(struct oracle *oracle);

/* Gives up, with nothing to free, once there are more than `most_matches`. */
bool oracle_search(const struct oracle *oracle, struct string text, enum line_ends line_ends,
                   size_t most_matches, struct expected *expected);
void expected_free(struct expected *expected);

bool oracle_is_terminator(enum line_ends line_ends, uint8_t byte);

/* The length of the valid UTF-8 character that opens `size` bytes (at least one), or 0 if none does. */
size_t oracle_decode(const uint8_t *bytes, size_t size, uint32_t *code);

#endif

/* What one character of a pattern for PCRE2 may match: a literal, an escape such as \d, or a class. */
#ifndef EXPRESSION_CHARACTERS_H
#define EXPRESSION_CHARACTERS_H

#include "query/expression/dialect.h"

enum {
    MOST_OTHER_CHARACTERS = 6
};

/* Beyond ASCII a character also stands for those that a list's folding makes equal to it, if case is ignored.
 */
struct characters {
    uint64_t ascii[2];
    uint32_t others[MOST_OTHER_CHARACTERS];
    uint8_t other_count;
    bool has_any_other;
};

static inline bool has_ascii(const struct characters *set, uint32_t code) {
    return set->ascii[code / 64] >> code % 64 & 1;
}

struct reading_mode {
    bool utf8;
    bool ignores_case;
    bool has_wide_classes; /* \w, \s and [:alpha:] reach beyond ASCII */
    bool has_wide_digits;  /* so does \d */
    bool is_extended;      /* (?x) */
    bool is_multiline;     /* (?m) */
};

struct pattern_cursor {
    const uint8_t *at, *end;
};

/* Each of these moves past what it reads, and returns whether it has understood that. */

/* One character as itself. */
bool read_literal(struct pattern_cursor *cursor, struct reading_mode mode, struct characters *set);

/* From just past a backslash, or just past a [. */
bool read_character_escape(struct pattern_cursor *cursor, struct reading_mode mode, struct characters *set);
bool read_class(struct pattern_cursor *cursor, struct reading_mode mode, struct characters *set);

#endif

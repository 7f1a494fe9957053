/* The part of the translation from POSIX that deals with single characters: literals, brackets such as
 * [^[:alpha:]_], and the escapes that stand for brackets. For posix.c alone. */
#ifndef EXPRESSION_BRACKETS_H
#define EXPRESSION_BRACKETS_H

#include "query/expression/dialect.h"

/* A pattern for PCRE2 that is being written. */
struct pattern_writer {
    const struct dialect *dialect;
    struct buffer *out;
    bool is_wide;      /* classes get their members beyond ASCII too */
    bool would_differ; /* it has a class that has such members */
    bool lacks_memory;
};

void write_text(struct pattern_writer *writer, const char *text);

/* One character, in any case if that is ignored. */
void write_literal(struct pattern_writer *writer, uint32_t code);

/* A class of the characters of words. Only -w knows of the user's own. */
void write_word_class(struct pattern_writer *writer, bool is_negated, bool with_own);

/* `*at` is just past the [, and moves past the ]. */
manygrep_status write_bracket(struct pattern_writer *writer, const uint8_t **at, const uint8_t *end);

#endif

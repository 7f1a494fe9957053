/* How the expressions of a query are to be read. It is the same for all of them, and never changes. */
#ifndef EXPRESSION_DIALECT_H
#define EXPRESSION_DIALECT_H

#include "query/query.h"

/* A character and the one that stands for all its cases. */
struct case_pair {
    uint32_t code, folded;
};

struct dialect {
    enum syntax syntax;
    struct list_options matching; /* but for `word_chars`, which may not outlive the build */
    struct buffer word_chars;     /* a copy of those, without the NUL */
    bool has_wide_words;          /* -w knows all letters under -P too, as it must in a view */

    /* Case as fixed strings know it. */
    manygrep_list *folding;   /* a list with no entry, for list_fold */
    struct buffer case_pairs; /* sorted by `folded`; only if a translation needs them */
};

/* Free it after a failure too. */
manygrep_status dialect_create(struct dialect *dialect, const struct query_options *options);
void dialect_free(struct dialect *dialect);

static inline uint32_t folded_code(const struct dialect *dialect, uint32_t code) {
    const struct rules *rules = &dialect->folding->tables.rules;
    if (rules->fold == FOLD_UTF8)
        return code < CASED_CODES ? code ^ rules->case_flips[code] : code;
    return code >= 'A' && code <= 'Z' ? code | 0x20 : code;
}

/* An expression as it was given. */
struct expression_text {
    const struct dialect *dialect;
    const uint8_t *bytes;
    size_t size;
};

/* Reads a character, which without UTF-8 is a byte. The length is 0 if it is not valid. */
static inline uint32_t read_character(bool utf8, const uint8_t *at, const uint8_t *end, uint32_t *code) {
    *code = *at;
    return utf8 ? utf8_decode(at, (size_t)(end - at), code) : 1;
}

#endif

/* Case is taken from an empty list, so that expressions and fixed strings agree on it. */
#include "query/expression/dialect.h"

#include <stdlib.h>

static int compare_pairs(const void *one, const void *other) {
    const struct case_pair *a = one, *b = other;
    return a->folded != b->folded ? (a->folded > b->folded) - (a->folded < b->folded)
                                  : (a->code > b->code) - (a->code < b->code);
}

static manygrep_status list_case_pairs(struct dialect *dialect) {
    for (uint32_t code = 0; code < (dialect->matching.utf8 ? CASED_CODES : 0x80); code++) {
        const struct case_pair pair = {code, folded_code(dialect, code)};
        if (pair.folded != code)
            TRY(buffer_append(&dialect->case_pairs, &pair, sizeof pair));
    }
    qsort(dialect->case_pairs.bytes, dialect->case_pairs.size / sizeof(struct case_pair),
          sizeof(struct case_pair), compare_pairs);
    return MANYGREP_OK;
}

manygrep_status dialect_create(struct dialect *dialect, const struct query_options *options) {
    const struct list_options *matching = &options->matching;
    *dialect = (struct dialect){options->syntax, .matching = *matching};
    dialect->matching.word_chars = NULL;
    dialect->matching.whole_words &= !matching->whole_lines;
    dialect->has_wide_words = options->form && matching->utf8;
    if (matching->word_chars)
        TRY(buffer_append(&dialect->word_chars, matching->word_chars, strlen(matching->word_chars)));
    const struct list_options folding = {.utf8 = matching->utf8,
                                         .ignore_case = true,
                                         .knows_words = matching->word_chars,
                                         .word_chars = matching->word_chars,
                                         .threads = 1};
    TRY(list_build(&(struct draft){0}, &folding, &dialect->folding));
    return matching->ignore_case && dialect->syntax != SYNTAX_PERL ? list_case_pairs(dialect) : MANYGREP_OK;
}

void dialect_free(struct dialect *dialect) {
    buffer_free(&dialect->word_chars);
    list_free(dialect->folding);
    buffer_free(&dialect->case_pairs);
}

/* A recipe is all that a user chooses about a list: how its files are read, what its entries stand for, and
 * which records they are sought in. The command fills one in from its flags, and the library from its
 * options. What the choices mean together, and which do not go together, is decided here for both. */
#ifndef LOAD_RECIPE_H
#define LOAD_RECIPE_H

#include "load/load.h"
#include "record/record.h"

/* Zero is the default everywhere. */
struct recipe {
    /* The files. */
    enum list_format format;
    struct columns columns;
    struct column replacement_column;
    uint32_t separator; /* as separator_parse in cells.h gives it, or 0 */
    bool strict, trim;

    /* The entries. */
    struct list_options matching;
    enum syntax syntax;
    uint32_t ngram_words, kmer_length; /* or 0 */
    bool both_strands;
    bool hosts;

    /* The text. The names of fields are given as `paths`, whatever the kind of record. */
    struct record_options records;
};

/* The choices that rule others out, or need them. */
enum choice {
    CHOICE_STRICT,
    CHOICE_LIST_FORMAT, /* any but lines; the next three tell which */
    CHOICE_JSONL_LIST,
    CHOICE_FASTA_LIST,
    CHOICE_FEED_LIST,
    CHOICE_COLUMN,
    CHOICE_REPLACEMENT_COLUMN,
    CHOICE_SEPARATOR,
    CHOICE_WHOLE_LINES,
    CHOICE_WORD_CHARS,
    CHOICE_EXPRESSIONS,
    CHOICE_NORMALIZE,
    CHOICE_NGRAMS,
    CHOICE_KMERS,
    CHOICE_BOTH_STRANDS,
    CHOICE_HOSTS,
    CHOICE_RECORDS,
    CHOICE_FIELD,
    CHOICE_NULL_DATA,
    NUMBER_OF_CHOICES
};

/* `names` has what the user calls each choice that is made, and NULL for the others. A failure names two. */
manygrep_status check_choices(const char *const names[NUMBER_OF_CHOICES]);

/* Each of these takes a value as the user writes it, and `option` as the name for it in a message. The recipe
 * then points into the text. Digits alone are a column's number, and anything else is its name. */
manygrep_status read_column(const char *option, const char *text, struct column *column);
manygrep_status recipe_add_column(struct recipe *recipe, const char *option, const char *text);
manygrep_status recipe_set_separator(struct recipe *recipe, const char *option, const char *text);
manygrep_status recipe_add_field(struct recipe *recipe, const char *option, const char *text);

/* Once, after the choices are checked: sets what follows from them. `line_ends` is for plain lines. */
manygrep_status recipe_settle(struct recipe *recipe, enum line_ends line_ends);

/* Whether a search must be given the recipe's `records`, if only because lines must be whole. */
static inline bool recipe_needs_records(const struct recipe *recipe) {
    return records_have_view(&recipe->records) || recipe->hosts || recipe->syntax != SYNTAX_FIXED;
}

/* Whether an expression may miss, to the user's surprise, at the CR of a CRLF. Whole lines disregard it, and
 * the strings of records have none. */
static inline bool recipe_may_miss_at_cr(const struct recipe *recipe) {
    return recipe->syntax != SYNTAX_FIXED && !recipe->strict && !recipe->matching.whole_lines &&
           recipe->records.kind == RECORDS_LINES;
}

void recipe_free(struct recipe *recipe);

#endif

/* The caller's recipe becomes one for src/load, as the command's flags do. */
#include "api/arguments.h"
#include "api/listing.h"

#include <stdlib.h>

enum {
    LIST_FLAGS = MANYGREP_IGNORE_CASE | MANYGREP_WHOLE_WORDS | MANYGREP_WHOLE_LINES | MANYGREP_UTF8 |
                 MANYGREP_STRICT | MANYGREP_TRIM | MANYGREP_HOSTS | MANYGREP_BOTH_STRANDS |
                 MANYGREP_NULL_DATA | MANYGREP_KEEP_SOURCES,
    NORMAL_PARTS = MANYGREP_NORMALIZE_ACCENTS | MANYGREP_NORMALIZE_PUNCT | MANYGREP_NORMALIZE_SPACE
};

#define SAME(public, own) ((int)(public) == (int)(own))
_Static_assert(SAME(MANYGREP_SYNTAX_BASIC, SYNTAX_BASIC) && SAME(MANYGREP_SYNTAX_EXTENDED, SYNTAX_EXTENDED) &&
                   SAME(MANYGREP_SYNTAX_PERL, SYNTAX_PERL) && SAME(MANYGREP_RECORDS_JSONL, RECORDS_JSONL) &&
                   SAME(MANYGREP_RECORDS_FASTA, RECORDS_FASTA) &&
                   SAME(MANYGREP_RECORDS_FASTQ, RECORDS_FASTQ) && SAME(MANYGREP_LIST_JSONL, LIST_JSONL) &&
                   SAME(MANYGREP_LIST_FASTA, LIST_FASTA) && SAME(MANYGREP_LIST_FEED, LIST_FEED),
               "the public numbers are used as they are");

static manygrep_status check_at_most(const char *name, uint32_t value, uint32_t most) {
    return value > most ? REFUSE("`%s` is %u, but can be at most %u", name, value, most) : MANYGREP_OK;
}

static manygrep_status check_values(const manygrep_recipe *options) {
    TRY(check_flags(options->flags, LIST_FLAGS));
    TRY(check_at_most("syntax", options->syntax, MANYGREP_SYNTAX_PERL));
    if (options->normalize & ~(uint32_t)NORMAL_PARTS)
        return REFUSE("`normalize` takes only the constants that start with MANYGREP_NORMALIZE_");
    TRY(check_at_most("ngrams", options->ngrams, LONGEST_KEY_LENGTH));
    TRY(check_at_most("kmers", options->kmers, LONGEST_KEY_LENGTH));
    TRY(check_at_most("records", options->records, MANYGREP_RECORDS_FASTQ));
    TRY(check_at_most("format", options->format, MANYGREP_LIST_FEED));
    if (options->word_chars && *options->word_chars &&
        !(options->flags & (MANYGREP_WHOLE_WORDS | MANYGREP_HOSTS)))
        return REFUSE("`word_chars` needs MANYGREP_WHOLE_WORDS");
    return MANYGREP_OK;
}

static void name_choices(const manygrep_recipe *options, const char **names) {
#define NAME_FLAG(choice, flag) names[choice] = options->flags & (flag) ? #flag : NULL
#define NAME_MEMBER(choice, member) names[choice] = options->member ? "`" #member "`" : NULL
#define NAME_FORMAT(choice, value) names[choice] = options->format == (value) ? #value : NULL
    NAME_FLAG(CHOICE_STRICT, MANYGREP_STRICT);
    NAME_FLAG(CHOICE_WHOLE_LINES, MANYGREP_WHOLE_LINES);
    NAME_FLAG(CHOICE_BOTH_STRANDS, MANYGREP_BOTH_STRANDS);
    NAME_FLAG(CHOICE_HOSTS, MANYGREP_HOSTS);
    NAME_FLAG(CHOICE_NULL_DATA, MANYGREP_NULL_DATA);
    NAME_MEMBER(CHOICE_LIST_FORMAT, format);
    NAME_MEMBER(CHOICE_REPLACEMENT_COLUMN, replacement_column);
    NAME_MEMBER(CHOICE_SEPARATOR, separator);
    NAME_MEMBER(CHOICE_EXPRESSIONS, syntax);
    NAME_MEMBER(CHOICE_NORMALIZE, normalize);
    NAME_MEMBER(CHOICE_NGRAMS, ngrams);
    NAME_MEMBER(CHOICE_KMERS, kmers);
    NAME_MEMBER(CHOICE_RECORDS, records);
    NAME_FORMAT(CHOICE_JSONL_LIST, MANYGREP_LIST_JSONL);
    NAME_FORMAT(CHOICE_FASTA_LIST, MANYGREP_LIST_FASTA);
    NAME_FORMAT(CHOICE_FEED_LIST, MANYGREP_LIST_FEED);
    names[CHOICE_COLUMN] = options->columns && *options->columns ? "`columns`" : NULL;
    names[CHOICE_FIELD] = options->fields && *options->fields ? "`fields`" : NULL;
    names[CHOICE_WORD_CHARS] = options->word_chars && *options->word_chars ? "`word_chars`" : NULL;
}

static const char *specialty_among(const char *const *names) {
    static const enum choice specialties[] = {
        CHOICE_EXPRESSIONS, CHOICE_NORMALIZE, CHOICE_NGRAMS, CHOICE_KMERS,     CHOICE_BOTH_STRANDS,
        CHOICE_HOSTS,       CHOICE_RECORDS,   CHOICE_FIELD,  CHOICE_NULL_DATA, CHOICE_FASTA_LIST};
    for (size_t i = 0; i < COUNT_OF(specialties); i++)
        if (names[specialties[i]])
            return names[specialties[i]];
    return NULL;
}

static manygrep_status read_strings(const manygrep_recipe *options, struct recipe *recipe) {
    for (const char *const *field = options->fields; field && *field; field++)
        TRY(recipe_add_field(recipe, "`fields`", *field));
    for (const char *const *column = options->columns; column && *column; column++)
        TRY(recipe_add_column(recipe, "`columns`", *column));
    if (options->replacement_column)
        TRY(read_column("`replacement_column`", options->replacement_column, &recipe->replacement_column));
    return options->separator ? recipe_set_separator(recipe, "`separator`", options->separator) : MANYGREP_OK;
}

/* The buffer has room for it. */
static const char *copy_string(struct buffer *strings, const char *string) {
    const size_t start = strings->size;
    strings->size += strlen(string) + 1;
    return memcpy(strings->bytes + start, string, strings->size - start);
}

/* Of the caller's strings, a search still reads the fields and the characters of words. */
static manygrep_status copy_strings(struct listing *listing) {
    struct paths *fields = &listing->recipe.records.paths;
    const char **word_chars = &listing->recipe.matching.word_chars;
    size_t size = *word_chars ? strlen(*word_chars) + 1 : 0;
    for (size_t i = 0; i < fields->count; i++)
        size += strlen(fields->each[i]) + 1;
    if (size > 0)
        TRY(buffer_reserve(&listing->strings, size));
    for (size_t i = 0; i < fields->count; i++)
        fields->each[i] = copy_string(&listing->strings, fields->each[i]);
    if (*word_chars)
        *word_chars = copy_string(&listing->strings, *word_chars);
    return MANYGREP_OK;
}

static unsigned normal_parts_of(uint32_t normalize) {
    return (normalize & MANYGREP_NORMALIZE_ACCENTS ? NORMAL_ACCENTS : 0) |
           (normalize & MANYGREP_NORMALIZE_PUNCT ? NORMAL_PUNCT : 0) |
           (normalize & MANYGREP_NORMALIZE_SPACE ? NORMAL_SPACE : 0);
}

static manygrep_status fill_recipe(const manygrep_recipe *options, struct listing *listing) {
    const uint32_t flags = options->flags;
    listing->recipe = (struct recipe){
        .format = (enum list_format)options->format,
        .strict = flags & MANYGREP_STRICT,
        .trim = flags & MANYGREP_TRIM,
        .matching = {.utf8 = flags & MANYGREP_UTF8,
                     .ignore_case = flags & MANYGREP_IGNORE_CASE,
                     .whole_words = flags & MANYGREP_WHOLE_WORDS,
                     .whole_lines = flags & MANYGREP_WHOLE_LINES,
                     .word_chars = options->word_chars,
                     .threads = options->threads},
        .syntax = (enum syntax)options->syntax,
        .ngram_words = options->ngrams,
        .kmer_length = options->kmers,
        .both_strands = flags & MANYGREP_BOTH_STRANDS,
        .hosts = flags & MANYGREP_HOSTS,
        .records = {.kind = (enum record_kind)options->records,
                    .normal_parts = normal_parts_of(options->normalize)},
    };
    TRY(read_strings(options, &listing->recipe));
    TRY(copy_strings(listing));
    return recipe_settle(&listing->recipe, flags & MANYGREP_NULL_DATA ? LINES_NUL : LINES_LF);
}

manygrep_status listing_create(const manygrep_recipe *options, bool reads_files, manygrep_recipe *known,
                               struct listing **listing) {
    const char *names[NUMBER_OF_CHOICES] = {0};
    TRY(import_options(known, sizeof *known, options, SIZE_THROUGH(manygrep_recipe, warning_context)));
    TRY(check_values(known));
    name_choices(known, names);
    const char *of_files = names[CHOICE_LIST_FORMAT] ? names[CHOICE_LIST_FORMAT] : names[CHOICE_COLUMN];
    if (of_files && !reads_files)
        return REFUSE("%s needs a list file", of_files);
    if (known->replacement_column && (known->entries || known->entry_rows))
        return REFUSE("`replacement_column` cannot be used with `entries` or `entry_rows`: an entry that is "
                      "not from a table has no replacement");
    TRY(check_choices(names));
    struct listing *made = calloc(1, sizeof *made);
    if (!made)
        return FAIL_MEMORY();
    made->keeps_sources = known->flags & MANYGREP_KEEP_SOURCES;
    made->broken_entry = SIZE_MAX;
    made->specialty = specialty_among(names);
    const manygrep_status status = fill_recipe(known, made);
    if (status == MANYGREP_OK)
        *listing = made;
    else
        listing_free(made);
    return status;
}

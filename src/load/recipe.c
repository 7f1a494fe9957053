/* The rules on choices together are kept as a table. Those that depend on a value follow it. */
#include "load/recipe.h"

#include "load/cells.h"

#include <inttypes.h>
#include <stdlib.h>

#define CHOICES(...) ((const enum choice[]){__VA_ARGS__, NUMBER_OF_CHOICES})
#define KEYS CHOICE_NGRAMS, CHOICE_KMERS, CHOICE_BOTH_STRANDS

/* None of these goes with any of those. Both sets end with NUMBER_OF_CHOICES. */
static const struct exclusion {
    const enum choice *these, *those;
    const char *reason;
} exclusions[] = {
    {CHOICES(CHOICE_RECORDS, CHOICE_FIELD, CHOICE_NORMALIZE, CHOICE_NGRAMS, CHOICE_LIST_FORMAT),
     CHOICES(CHOICE_STRICT), "the second takes every file byte for byte"},
    {CHOICES(CHOICE_RECORDS, CHOICE_FIELD), CHOICES(CHOICE_NULL_DATA),
     "the lines of a record end with a newline"},
    {CHOICES(CHOICE_NGRAMS), CHOICES(CHOICE_KMERS, CHOICE_BOTH_STRANDS),
     "the first is for words, and the second for sequences"},
    {CHOICES(CHOICE_NGRAMS), CHOICES(CHOICE_WORD_CHARS), "the words of the first end only at white space"},
    {CHOICES(CHOICE_HOSTS), CHOICES(CHOICE_WHOLE_LINES, CHOICE_NORMALIZE, KEYS),
     "each has its own rule for what a match is"},
    {CHOICES(CHOICE_EXPRESSIONS), CHOICES(CHOICE_NORMALIZE, KEYS, CHOICE_HOSTS),
     "the second is for fixed strings"},
    {CHOICES(CHOICE_FASTA_LIST),
     CHOICES(CHOICE_COLUMN, CHOICE_SEPARATOR, CHOICE_REPLACEMENT_COLUMN, CHOICE_HOSTS, CHOICE_EXPRESSIONS),
     "its entries are the sequences"},
    {CHOICES(CHOICE_FEED_LIST), CHOICES(CHOICE_EXPRESSIONS), "its entries are fixed strings"},
    {CHOICES(CHOICE_JSONL_LIST), CHOICES(CHOICE_SEPARATOR, CHOICE_REPLACEMENT_COLUMN),
     "the second is for tables"},
};

static const char *first_made(const enum choice *set, const char *const *names) {
    while (*set != NUMBER_OF_CHOICES && !names[*set])
        set++;
    return *set == NUMBER_OF_CHOICES ? NULL : names[*set];
}

manygrep_status check_choices(const char *const names[NUMBER_OF_CHOICES]) {
    for (const struct exclusion *rule = exclusions; rule < exclusions + COUNT_OF(exclusions); rule++) {
        const char *one = first_made(rule->these, names), *other = first_made(rule->those, names);
        if (one && other)
            return REFUSE("%s cannot be used with %s: %s", one, other, rule->reason);
    }
    const char *of_tables = first_made(CHOICES(CHOICE_REPLACEMENT_COLUMN, CHOICE_SEPARATOR), names);
    if (of_tables && !names[CHOICE_COLUMN])
        return REFUSE("%s needs --list-column", of_tables);
    if (names[CHOICE_JSONL_LIST] && !names[CHOICE_COLUMN])
        return REFUSE("%s needs --list-column, with the key of the entries", names[CHOICE_JSONL_LIST]);
    return MANYGREP_OK;
}

manygrep_status read_column(const char *option, const char *text, struct column *column) {
    const intmax_t number = strtoimax(text, NULL, 10);
    if (text[strspn(text, "0123456789")] != '\0' && text[strspn(text, " \t")] != '\0')
        *column = (struct column){.name = text};
    else if (number >= 1 && number <= MOST_COLUMNS)
        *column = (struct column){.number = (size_t)number, .digits = text};
    else
        return REFUSE("%s takes a column's name, or its number from 1 to %d, not '%.100s'", option,
                      MOST_COLUMNS, text);
    return MANYGREP_OK;
}

manygrep_status recipe_add_column(struct recipe *recipe, const char *option, const char *text) {
    struct columns *columns = &recipe->columns;
    struct column column;
    TRY(read_column(option, text, &column));
    if (columns->count > 0 && columns_are_named(columns) != (column.name != NULL))
        return REFUSE("%s has both a name, which means that a table has a header, and a number, "
                      "which means that it has none; give only names or only numbers",
                      option);
    if (columns->count == MOST_ENTRY_COLUMNS)
        return REFUSE("%s can be given at most %d times", option, MOST_ENTRY_COLUMNS);
    columns->each[columns->count++] = column;
    return MANYGREP_OK;
}

manygrep_status recipe_set_separator(struct recipe *recipe, const char *option, const char *text) {
    const size_t size = strlen(text);
    if (size == 0 || separator_parse((const uint8_t *)text, size, &recipe->separator) != size)
        return REFUSE(
            "%s takes the word tab, or one character other than a quote or a line end, not '%.100s'", option,
            text);
    return MANYGREP_OK;
}

manygrep_status recipe_add_field(struct recipe *recipe, const char *option, const char *text) {
    struct paths *fields = &recipe->records.paths;
    if (!*text)
        return REFUSE("%s takes the name of a field, or . for all that a line of JSON has", option);
    if (fields->count == MOST_PATHS)
        return REFUSE("%s can be given at most %d times", option, MOST_PATHS);
    fields->each[fields->count++] = text;
    return MANYGREP_OK;
}

/* Until now the fields were kept as paths. */
static manygrep_status choose_sequence_fields(struct record_options *records) {
    for (size_t i = 0; i < records->paths.count; i++) {
        unsigned field = 0;
        while (field < NUMBER_OF_SEQUENCE_FIELDS &&
               strcmp(records->paths.each[i], sequence_field_names[field]) != 0)
            field++;
        if (field == NUMBER_OF_SEQUENCE_FIELDS)
            return REFUSE("FASTA and FASTQ records have no field '%.100s' (they have: seq, id, name)",
                          records->paths.each[i]);
        records->sequence_fields |= 1U << field;
    }
    if (records->paths.count == 0)
        records->sequence_fields = 1U << FIELD_SEQ;
    records->paths.count = 0;
    return MANYGREP_OK;
}

static manygrep_status settle_records(struct recipe *recipe, enum line_ends line_ends) {
    struct record_options *records = &recipe->records;
    if (records->paths.count > 0 && records->kind == RECORDS_LINES)
        records->kind = RECORDS_JSONL;
    if (recipe->ngram_words > 0)
        records->normal_parts |= NORMAL_SPACE;
    if (is_sequence_kind(records->kind))
        TRY(choose_sequence_fields(records));
    records->line_ends = records->kind != RECORDS_LINES ? LINES_LF : line_ends;
    if (!records_have_view(records))
        return MANYGREP_OK;
    recipe->matching.strict_lines = true;
    recipe->matching.utf8 |= records->kind == RECORDS_JSONL || records->normal_parts;
    return normal_form_create(records->normal_parts, &records->form);
}

manygrep_status recipe_settle(struct recipe *recipe, enum line_ends line_ends) {
    if (recipe->replacement_column.name && !columns_are_named(&recipe->columns))
        return REFUSE("--replace-column has a name, but the number of --list-column means that the table has "
                      "no header; give both as names or both as numbers");
    if (recipe->format == LIST_JSONL && recipe->columns.count > MOST_PATHS)
        return REFUSE("with --list-format=jsonl, --list-column can be given at most %d times", MOST_PATHS);
    recipe->trim |= recipe->format == LIST_FEED;
    recipe->matching.ignore_case |= recipe->hosts;
    recipe->matching.strict_lines = recipe->strict;
    return settle_records(recipe, line_ends);
}

void recipe_free(struct recipe *recipe) {
    free(recipe->records.form);
    recipe->records.form = NULL;
}

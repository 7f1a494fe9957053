/* The rules on flags together are kept as tables. grep takes any mixture of its own flags, but for two
 * syntaxes. The rules on what a list is, which hold for the library too, are in load/recipe.c. */
#include "cli/flags/conflicts.h"

#include <stdio.h>

#define FLAGS(...) ((const enum flag_id[]){__VA_ARGS__, NUMBER_OF_FLAGS})
#define SUMMARIES FLAG_COUNT, FLAG_FILES_WITH_MATCHES, FLAG_FILES_WITHOUT_MATCH
#define CONTEXTS FLAG_AFTER_CONTEXT, FLAG_BEFORE_CONTEXT, FLAG_CONTEXT
#define EXPRESSIONS FLAG_EXTENDED_REGEXP, FLAG_BASIC_REGEXP, FLAG_PERL_REGEXP
#define TALLIES FLAG_COUNT_ENTRIES, FLAG_UNMATCHED
#define REPLACEMENTS FLAG_REPLACE, FLAG_REPLACE_COLUMN

/* Both sets end with NUMBER_OF_FLAGS. */
struct rule {
    const enum flag_id *these, *those;
    const char *reason;
};

/* None of these goes with any of those. */
static const struct rule exclusions[] = {
    {FLAGS(FLAG_JSON, TALLIES, REPLACEMENTS, FLAG_PASSTHRU, FLAG_OVERLAP), FLAGS(SUMMARIES),
     "each asks for another kind of output"},
    {FLAGS(TALLIES),
     FLAGS(FLAG_UNMATCHED, FLAG_JSON, REPLACEMENTS, FLAG_PASSTHRU, FLAG_ONLY_MATCHING, FLAG_QUIET, CONTEXTS),
     "each asks for another kind of output"},
    {FLAGS(FLAG_JSON), FLAGS(REPLACEMENTS, FLAG_PASSTHRU, CONTEXTS), "each asks for another kind of output"},
    {FLAGS(FLAG_PASSTHRU), FLAGS(FLAG_ONLY_MATCHING, FLAG_MAX_COUNT, FLAG_SKIP_BINARY, CONTEXTS),
     "the first prints every line"},
    {FLAGS(FLAG_JSON, TALLIES, REPLACEMENTS, FLAG_OVERLAP), FLAGS(FLAG_INVERT_MATCH),
     "the lines that the second selects hold no match"},
    {FLAGS(TALLIES), FLAGS(FLAG_MAX_COUNT, FLAG_SKIP_BINARY), "entries are counted over all of every input"},
    {FLAGS(TALLIES), FLAGS(FLAG_LINE_NUMBER, FLAG_BYTE_OFFSET), "no position is printed; --json has them"},
    {FLAGS(FLAG_OVERLAP), FLAGS(TALLIES), "the second takes every occurrence anyway"},
    {FLAGS(FLAG_REPLACE), FLAGS(FLAG_REPLACE_COLUMN), "a match has one replacement"},
    {FLAGS(FLAG_REPLACE_COLUMN), FLAGS(FLAG_REGEXP), "an entry that is not from a table has no replacement"},
    {FLAGS(FLAG_ARCHIVES, FLAG_ENCODING), FLAGS(FLAG_STRICT), "the second takes every file byte for byte"},
    {FLAGS(FLAG_FIXED_STRINGS, EXPRESSIONS), FLAGS(EXPRESSIONS), "entries have one syntax"},
    {FLAGS(EXPRESSIONS), FLAGS(FLAG_OVERLAP), "the second is for fixed strings"},
    {FLAGS(FLAG_HOSTS), FLAGS(FLAG_NO_IGNORE_CASE), "the first always ignores case"},
    {FLAGS(FLAG_SHARD), FLAGS(FLAG_UNMATCHED),
     "an entry that one part lacks may occur in another; add up --count-entries instead"},
};

/* Each of these needs one of those. */
static const struct rule needs[] = {
    {FLAGS(FLAG_OVERLAP), FLAGS(FLAG_ONLY_MATCHING, FLAG_JSON, REPLACEMENTS),
     "-o or --json, or a replacement"},
    {FLAGS(FLAG_WORD_CHARS), FLAGS(FLAG_WORD_REGEXP, FLAG_HOSTS), "-w"},

    {FLAGS(FLAG_LIST_COLUMN), FLAGS(FLAG_FILE, FLAG_LISTS_IN), "a table, given with -f"},
    {FLAGS(FLAG_LIST_FORMAT), FLAGS(FLAG_FILE, FLAG_LISTS_IN), "a list, given with -f"},
};

/* Each of these tells what the files or the entries are. A second value would most likely be meant for some
 * of them only, and the others would be misread if it won. */
static const enum flag_id single_valued[] = {FLAG_LIST_FORMAT, FLAG_LIST_SEPARATOR, FLAG_RECORDS,
                                             FLAG_ENCODING,    FLAG_NGRAMS,         FLAG_KMERS};

/* The first flag of a set that is given and is not `except`, or NUMBER_OF_FLAGS. */
static enum flag_id first_given(const enum flag_id *set, const bool *given, enum flag_id except) {
    while (*set != NUMBER_OF_FLAGS && (!given[*set] || *set == except))
        set++;
    return *set;
}

struct spelling {
    char text[48];
};

static struct spelling spelling_of(enum flag_id id) {
    const struct flag *flag = &flags[id];
    struct spelling spelling;
    if (id == FLAG_SKIP_BINARY)
        return (struct spelling){"-I (--binary-files=without-match)"};
    if (flag->letters[0])
        snprintf(spelling.text, sizeof spelling.text, "-%c (--%s)", flag->letters[0], flag->name);
    else
        snprintf(spelling.text, sizeof spelling.text, "--%s", flag->name);
    return spelling;
}

static manygrep_status exclude(const char *what, const enum flag_id *set, const bool *given,
                               const char *reason) {
    const enum flag_id other = first_given(set, given, NUMBER_OF_FLAGS);
    return other == NUMBER_OF_FLAGS
               ? MANYGREP_OK
               : REFUSE("%s cannot be used with %s: %s", what, spelling_of(other).text, reason);
}

static manygrep_status check_sequences(const bool *given) {
    return exclude("--records=fasta or fastq", FLAGS(CONTEXTS, FLAG_PASSTHRU, REPLACEMENTS), given,
                   "the output would not be the selected records as they are");
}

static manygrep_status check_recipe(const bool *given, enum list_format format) {
    static const struct {
        enum flag_id flag;
        enum choice choice;
    } choices[] = {
        {FLAG_STRICT, CHOICE_STRICT},
        {FLAG_LIST_FORMAT, CHOICE_LIST_FORMAT},
        {FLAG_LIST_COLUMN, CHOICE_COLUMN},
        {FLAG_REPLACE_COLUMN, CHOICE_REPLACEMENT_COLUMN},
        {FLAG_LIST_SEPARATOR, CHOICE_SEPARATOR},
        {FLAG_LINE_REGEXP, CHOICE_WHOLE_LINES},
        {FLAG_WORD_CHARS, CHOICE_WORD_CHARS},
        {FLAG_EXTENDED_REGEXP, CHOICE_EXPRESSIONS},
        {FLAG_BASIC_REGEXP, CHOICE_EXPRESSIONS},
        {FLAG_PERL_REGEXP, CHOICE_EXPRESSIONS},
        {FLAG_NORMALIZE, CHOICE_NORMALIZE},
        {FLAG_NGRAMS, CHOICE_NGRAMS},
        {FLAG_KMERS, CHOICE_KMERS},
        {FLAG_BOTH_STRANDS, CHOICE_BOTH_STRANDS},
        {FLAG_HOSTS, CHOICE_HOSTS},
        {FLAG_RECORDS, CHOICE_RECORDS},
        {FLAG_FIELD, CHOICE_FIELD},
        {FLAG_NULL_DATA, CHOICE_NULL_DATA},
    };
    struct spelling spellings[COUNT_OF(choices)];
    const char *names[NUMBER_OF_CHOICES] = {
        [CHOICE_JSONL_LIST] = format == LIST_JSONL ? "--list-format=jsonl" : NULL,
        [CHOICE_FASTA_LIST] = format == LIST_FASTA ? "--list-format=fasta" : NULL,
        [CHOICE_FEED_LIST] = format == LIST_FEED ? "--list-format=feed" : NULL,
    };
    for (size_t i = 0; i < COUNT_OF(choices); i++) {
        if (given[choices[i].flag]) {
            spellings[i] = spelling_of(choices[i].flag);
            names[choices[i].choice] = spellings[i].text;
        }
    }
    return check_choices(names);
}

manygrep_status check_conflicts(const bool *given, const struct recipe *recipe) {
    for (const struct rule *rule = exclusions; rule < exclusions + COUNT_OF(exclusions); rule++) {
        enum flag_id one = first_given(rule->these, given, NUMBER_OF_FLAGS);
        enum flag_id other = first_given(rule->those, given, one);
        if (one != NUMBER_OF_FLAGS && other != NUMBER_OF_FLAGS)
            return REFUSE("%s cannot be used with %s: %s", spelling_of(one).text, spelling_of(other).text,
                          rule->reason);
    }
    if (is_sequence_kind(recipe->records.kind))
        TRY(check_sequences(given));
    TRY(check_recipe(given, recipe->format));
    for (const struct rule *rule = needs; rule < needs + COUNT_OF(needs); rule++) {
        enum flag_id one = first_given(rule->these, given, NUMBER_OF_FLAGS);
        if (one != NUMBER_OF_FLAGS && first_given(rule->those, given, one) == NUMBER_OF_FLAGS)
            return REFUSE("%s needs %s", spelling_of(one).text, rule->reason);
    }
    return MANYGREP_OK;
}

manygrep_status check_repetition(enum flag_id id, const char *earlier, const char *value) {
    for (size_t i = 0; earlier && i < COUNT_OF(single_valued); i++)
        if (id == single_valued[i] && strcmp(earlier, value) != 0)
            return REFUSE("--%s=%.100s cannot be used with --%s=%.100s: one value holds for the whole "
                          "search, so run one search for each",
                          flags[id].name, earlier, flags[id].name, value);
    return MANYGREP_OK;
}

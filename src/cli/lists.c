/* Each -e and -f is handed to a loader in turn. A file's warnings are printed as soon as it is loaded, since
 * the next one may be a pipe that takes its time. */
#include "cli/lists.h"

#include "cli/messages.h"
#include "cli/text_sample.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

/* Where a warning has a line, these words follow its number. */
static const char *const warning_words[NUMBER_OF_WARNING_KINDS] = {
    [WARNING_NAMED_AS_TABLE] =
        "each whole line is taken as one entry; to search for a column of a table, add --list-column=NAME",
    [WARNING_NAMED_AS_JSONL] =
        "it is not read as JSON Lines; for that, add --list-format=jsonl --list-column=KEY",
    [WARNING_NAMED_AS_FASTA] =
        "each whole line is taken as one entry; to search for its sequences, add --list-format=fasta",
    [WARNING_NOT_A_STRING] = "has a number or a truth value where the entries are; only strings are taken",
    [WARNING_LOOKS_LIKE_FEED] = ("it looks like a feed, but comments and defanged entries are taken as they "
                                 "are; add --list-format=feed"),
    [WARNING_FEED_COLUMNS] =
        "is taken as one entry, but seems to have several columns; --list-column chooses one",
    [WARNING_NO_CLOSING_BLOCK] = BGZF_WARNING,
    [WARNING_NUL] = ("holds a NUL, which ends no entry and must match too; convert UTF-16 without a BOM with "
                     "iconv -f UTF-16LE -t UTF-8 (or UTF-16BE), and the output of find -print0 with "
                     "tr '\\0' '\\n'"),
    [WARNING_PADDED_ENTRY] = "starts or ends with a blank, which must match too; --trim strips such blanks",
    [WARNING_INVISIBLE_SPACE] = "a kind of space, which must match too; --trim strips it",
    [WARNING_INVISIBLE_MARK] = "which cannot be seen but must match too; delete it unless it is meant",
    [WARNING_INVALID_UTF8] =
        "is not valid UTF-8, and matches only the same bytes; iconv converts a list from another encoding",
    [WARNING_LINE_BREAK] = ("has an entry with a line break, which can match only under -z, in a --field, or "
                            "with --normalize=space"),
    [WARNING_SHORT_ROW] = "ends before the column of the entries; such rows are skipped",
    [WARNING_WIDE_ROW] = "has more cells than the first rows; a cell that holds the separator needs quotes",
    [WARNING_UNSPLIT_ROWS] = "and those after it are taken whole, since the header has one column",
    [WARNING_COMMENTED_ROW] = "is skipped as a comment; if it is a row, put its first cell in quotes",
    [WARNING_JOINED_ROWS] = ("opens a quote that closes on a later line, so those lines are one row; if they "
                             "are several, put quotes around each cell that has one, and write it as \"\""),
    [WARNING_PIPES] =
        "and those after it are not split at |; if it separates the cells, give --list-separator='|'",
    [WARNING_LATE_HEADER] =
        ("is taken as the header, and the lines above it are skipped; if it is a row of data, "
         "check the column's name, and if they are a title, start them with #"),
    [WARNING_OTHER_HEADER] =
        ("is taken as a row, but could be the header of another table; if so, give each table "
         "a file and a -f of its own"),
    [WARNING_OTHER_SEPARATOR] =
        ("is taken as one cell, but holds another separator; if another table starts there, "
         "give each a file and a -f of its own"),
};

/* Adblock rules get one warning for all files, which names the first. */
struct skipped_rule {
    const char *name;
    uint64_t line;
};

static void print_warnings(const struct loader *loader, const char *name, struct skipped_rule *first_rule) {
    for (size_t i = 0; i < loader->warning_count; i++) {
        const struct warning *warning = &loader->warnings[i];
        if (warning->kind == WARNING_SKIPPED_RULE)
            *first_rule = (struct skipped_rule){name, warning->line};
        else if (warning->kind == WARNING_NOT_DECODED)
            warn_not_decoded(name, loader->format, false);
        else if (warning->line == 0)
            complain("%s: warning: %s", name, warning_words[warning->kind]);
        else if (warning->character != 0)
            complain("%s: warning: line %" PRIu64 " has an entry that starts or ends with U+%04" PRIX32
                     ", %s",
                     name, warning->line, warning->character, warning_words[warning->kind]);
        else
            complain("%s: warning: line %" PRIu64 " %s", name, warning->line, warning_words[warning->kind]);
    }
}

static bool is_standard_input(const char *path) {
    return strcmp(path, "-") == 0;
}

static const char *file_name(const char *path) {
    return is_standard_input(path) ? STANDARD_INPUT_NAME : path;
}

static manygrep_status add_file(struct loader *loader, const struct list_part *part,
                                struct loaded_list *loaded, struct skipped_rule *first_rule) {
    const char *path = part->text;
    const struct list_name name = {file_name(path), draft_count(&loader->draft)};
    TRY(buffer_append(&loaded->names, &name, sizeof name));
    manygrep_status status =
        is_standard_input(path) ? load_descriptor(loader, STDIN_FILENO) : load_path(loader, path);
    if (status == MANYGREP_OK && part->kind == PART_FOUND_FILE &&
        (status = require_decoded(loader)) != MANYGREP_OK)
        loader->warning_count = 0;
    print_warnings(loader, file_name(path), first_rule);
    size_t garbled_column = 0;
    if (status == MANYGREP_OK && loader->options.keep_rows)
        status = json_keys_add_table(&loaded->keys, &loader->fields, &garbled_column);
    if (garbled_column > 0)
        complain(
            "%s: warning: the name of column %zu is not valid UTF-8, so its key has U+FFFD for each stray "
            "byte; iconv converts a table from another encoding",
            file_name(path), garbled_column);
    return status == MANYGREP_OK ? status : FAIL(status, "%.280s: %s", file_name(path), failure_message());
}

/* The value of -e is taken as it is: a newline separates entries, and ends none. */
static manygrep_status add_entries(struct loader *loader, const char *text) {
    for (;;) {
        size_t length = strcspn(text, "\n");
        TRY(load_entry(loader, text, length));
        if (text[length] == '\0')
            return MANYGREP_OK;
        text += length + 1;
    }
}

static struct load_options load_options_of(const struct options *options) {
    const bool are_expressions = options->syntax != SYNTAX_FIXED;
    const bool joins_spaces = options->records.normal_parts & NORMAL_SPACE;
    return (struct load_options){
        .format = options->list_format,
        .strict = options->strict,
        .trim = options->trim,
        .threads = options->searching.threads,
        .whole_lines = options->matching.whole_lines,
        .utf8 = options->matching.utf8,
        .matches_line_breaks =
            options->terminator == '\0' || options->records.kind == RECORDS_JSONL || joins_spaces,
        .ignores_padding = joins_spaces,
        .entry_columns = options->list_columns,
        .separator = options->list_separator,
        .replacement_column = options->replace_column,
        .are_expressions = are_expressions,
        .keep_lines = (options->json_extras & JSON_SOURCES) || are_expressions,
        .keep_rows = (options->json || are_expressions) && reads_tables(options),
    };
}

/* A table need not have every column that is given, so a mistyped one would go unnoticed. */
static void warn_about_absent_columns(const struct loader *loader) {
    const struct columns *columns = &loader->options.entry_columns;
    for (size_t i = 0; columns->count > 1 && i < columns->count; i++) {
        if (!loader->has_column[i] && loader->options.format == LIST_JSONL)
            complain("warning: no list has the key \"%s\"; check its name", column_text(columns->each[i]));
        else if (!loader->has_column[i] && columns->each[i].name)
            complain("warning: no table has the column \"%s\"; check its name", columns->each[i].name);
        else if (!loader->has_column[i])
            complain("warning: no table has the column %zu in its first rows; check its number",
                     columns->each[i].number);
    }
}

/* Tallies do count a list that is an operand. Among several, a shell's * has probably put it there. */
static void warn_about_counted_lists(const struct options *options) {
    for (size_t i = 0; options->operand_count > 1 && i < options->operand_count; i++)
        if (own_lists_hold_path(&options->own_lists, options->operands[i]))
            complain(
                "%s: warning: this list is searched too, so all its entries occur; leave it out of the files",
                options->operands[i]);
}

static void warn_about_skipped(const struct query *query, struct skipped skipped, const char *why) {
    if (skipped.count == 0)
        return;
    const bool is_one = skipped.count == 1;
    complain("warning: %zu %s skipped, since %s %s; %s is %s", skipped.count,
             is_one ? "entry is" : "entries are", is_one ? "it is" : "they are", why,
             is_one ? "it" : "the first", query_quote(query, skipped.first).text);
}

struct entry_name entry_name(const struct loaded_list *loaded, size_t entry) {
    struct entry_name name;
    const uint64_t line = fields_line(&loaded->fields, entry);
    const struct quote quote = query_quote(&loaded->query, entry);
    if (line > 0)
        snprintf(name.text, sizeof name.text, "%.150s: line %" PRIu64 ": %s",
                 list_of_entry(loaded, entry)->name, line, quote.text);
    else
        snprintf(name.text, sizeof name.text, "%s", quote.text);
    return name;
}

/* As grep does, since \d is so often meant as a digit. */
static void warn_about_strays(const struct loaded_list *loaded) {
    const struct stray_escapes *strays = &loaded->query.strays;
    if (strays->count > 0)
        complain("%s: warning: \\%c is just %c here, and -P may be meant; %zu %s such a stray \\",
                 entry_name(loaded, strays->first).text, strays->letter, strays->letter, strays->count,
                 strays->count == 1 ? "expression has" : "expressions have");
}

static void warn_about_odd_ranges(const struct loaded_list *loaded) {
    const struct skipped *odd = &loaded->query.odd_ranges;
    if (odd->count > 0)
        complain("%s: warning: it matches only as it is spelt, since a range must be written like "
                 "192.0.2.0/24; %zu %s such",
                 entry_name(loaded, odd->first).text, odd->count,
                 odd->count == 1 ? "entry is" : "entries are");
}

static manygrep_status build_query(const struct options *options, struct loader *loader,
                                   struct loaded_list *loaded) {
    struct query *query = &loaded->query;
    uint8_t sample[TEXT_SAMPLE_SIZE];
    const struct query_options building = {
        .matching = options->matching,
        .form = options->records.form,
        .normalizes = options->records.normal_parts != 0,
        .ngram_words = options->ngram_words,
        .kmer_length = options->kmer_length,
        .both_strands = options->both_strands,
        .hosts = options->hosts,
        .syntax = options->syntax,
        .sample = sample,
        .sample_size = options->syntax != SYNTAX_FIXED ? take_text_sample(options, sample) : 0,
        .measures_costs = options->statistics,
        .follows_equal_entries = options->json_extras & JSON_SOURCES,
        .follows_shared_keys = shows_tallies(options) || (options->json && options->overlap),
    };
    const manygrep_status status = query_build(&loader->draft, &loader->passages, &building, query);
    if (query->bad_entry != SIZE_MAX)
        return FAIL(status, "%s: %s", entry_name(loaded, query->bad_entry).text, failure_message());
    TRY(status);
    warn_about_strays(loaded);
    warn_about_odd_ranges(loaded);
    warn_about_skipped(query, query->emptied, building.normalizes ? "empty once normalised" : "empty");
    warn_about_skipped(query, query->too_short,
                       building.ngram_words ? "too short for --ngrams" : "too short for --kmers");
    return MANYGREP_OK;
}

static void warn_about_list(const struct options *options, const struct loader *loader,
                            struct skipped_rule first_rule) {
    if (loader->skipped_rules > 0)
        complain("%s: warning: line %" PRIu64 " is an adblock rule that names more than a host; %" PRIu64
                 " such %s skipped in all",
                 first_rule.name, first_rule.line, loader->skipped_rules,
                 loader->skipped_rules == 1 ? "rule is" : "rules are");
    warn_about_absent_columns(loader);
    warn_about_counted_lists(options);
    if (draft_count(&loader->draft) == 0 && !options->strict)
        complain("%s: warning: the list is empty or has only blank lines, so no entry can match",
                 file_name(list_parts(options)[0].text));
}

manygrep_status load_list(const struct options *options, struct loaded_list *loaded) {
    struct loader loader = {.options = load_options_of(options)};
    struct skipped_rule first_rule = {0};
    manygrep_status status = MANYGREP_OK;
    for (size_t i = 0; i < list_part_count(options) && status == MANYGREP_OK; i++) {
        const struct list_part *part = &list_parts(options)[i];
        status = part->kind != PART_ENTRIES ? add_file(&loader, part, loaded, &first_rule)
                                            : add_entries(&loader, part->text);
    }
    loaded->fields = loader.fields;
    if (status == MANYGREP_OK) {
        warn_about_list(options, &loader, first_rule);
        status = build_query(options, &loader, loaded);
    }
    draft_free(&loader.draft);
    passages_free(&loader.passages);
    return status;
}

const struct list_name *list_of_entry(const struct loaded_list *loaded, size_t entry) {
    const struct list_name *names = (const struct list_name *)loaded->names.bytes;
    size_t passed = 0;
    for (size_t limit = loaded->names.size / sizeof *names; passed < limit;) {
        const size_t middle = (passed + limit) / 2;
        if (names[middle].first_entry <= entry)
            passed = middle + 1;
        else
            limit = middle;
    }
    return passed > 0 ? &names[passed - 1] : NULL;
}

void loaded_list_free(struct loaded_list *loaded) {
    buffer_free(&loaded->names);
    query_free(&loaded->query);
    fields_free(&loaded->fields);
    json_keys_free(&loaded->keys);
}

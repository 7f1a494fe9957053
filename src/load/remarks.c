/* Every warning about a list has its words and its code here. */
#include "load/remarks.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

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

static const char *const warning_codes[NUMBER_OF_WARNING_KINDS] = {
    [WARNING_NAMED_AS_TABLE] = "named-as-table",
    [WARNING_NAMED_AS_JSONL] = "named-as-jsonl",
    [WARNING_NAMED_AS_FASTA] = "named-as-fasta",
    [WARNING_NOT_DECODED] = "not-decoded",
    [WARNING_NO_CLOSING_BLOCK] = "no-closing-block",
    [WARNING_LOOKS_LIKE_FEED] = "looks-like-feed",
    [WARNING_NUL] = "nul",
    [WARNING_PADDED_ENTRY] = "padded-entry",
    [WARNING_INVISIBLE_SPACE] = "invisible-space",
    [WARNING_INVALID_UTF8] = "invalid-utf8",
    [WARNING_INVISIBLE_MARK] = "invisible-mark",
    [WARNING_LINE_BREAK] = "line-break",
    [WARNING_SHORT_ROW] = "short-row",
    [WARNING_WIDE_ROW] = "wide-row",
    [WARNING_UNSPLIT_ROWS] = "unsplit-rows",
    [WARNING_COMMENTED_ROW] = "commented-row",
    [WARNING_JOINED_ROWS] = "joined-rows",
    [WARNING_PIPES] = "pipes",
    [WARNING_LATE_HEADER] = "late-header",
    [WARNING_OTHER_HEADER] = "other-header",
    [WARNING_OTHER_SEPARATOR] = "other-separator",
    [WARNING_FEED_COLUMNS] = "feed-columns",
    [WARNING_SKIPPED_RULE] = "skipped-rule",
    [WARNING_NOT_A_STRING] = "not-a-string",
};

__attribute__((format(printf, 3, 4))) static void tell(const struct loading *loading, struct remark remark,
                                                       const char *format, ...) {
    char text[1000];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    remark.place = remark.place ? remark.place : remark.file;
    remark.text = text;
    loading->listener.hear(loading->listener.context, &remark);
}

void remark_on_file(struct loading *loading, const char *name) {
    const struct loader *loader = &loading->loader;
    for (size_t i = 0; i < loader->warning_count; i++) {
        const struct warning *warning = &loader->warnings[i];
        const struct remark remark = {warning_codes[warning->kind], name, .line = warning->line};
        const char *words = warning_words[warning->kind];
        if (warning->kind == WARNING_SKIPPED_RULE) {
            loading->first_rule.file = name;
            loading->first_rule.line = warning->line;
        } else if (warning->kind == WARNING_NOT_DECODED) {
            tell(loading, remark, "%s", format_warning(loader->format, false).text);
        } else if (warning->line == 0) {
            tell(loading, remark, "%s", words);
        } else if (warning->character != 0) {
            tell(loading, remark,
                 "line %" PRIu64 " has an entry that starts or ends with U+%04" PRIX32 ", %s", warning->line,
                 warning->character, words);
        } else {
            tell(loading, remark, "line %" PRIu64 " %s", warning->line, words);
        }
    }
}

/* A table need not have every column that is given, so a mistyped one would go unnoticed. */
static void remark_on_absent_columns(const struct loading *loading) {
    const struct columns *columns = &loading->recipe->columns;
    const struct remark remark = {.code = "absent-column"};
    for (size_t i = 0; columns->count > 1 && i < columns->count; i++) {
        if (loading->loader.has_column[i])
            continue;
        if (loading->recipe->format == LIST_JSONL)
            tell(loading, remark, "no list has the key \"%s\"; check its name",
                 column_text(columns->each[i]));
        else if (columns->each[i].name)
            tell(loading, remark, "no table has the column \"%s\"; check its name", columns->each[i].name);
        else
            tell(loading, remark, "no table has the column %zu in its first rows; check its number",
                 columns->each[i].number);
    }
}

void remark_on_list(const struct loading *loading) {
    const struct loader *loader = &loading->loader;
    const struct list_name *first = (const struct list_name *)loading->loaded->names.bytes;
    const uint64_t line = loading->first_rule.line;
    if (loader->skipped_rules > 0)
        tell(loading,
             (struct remark){warning_codes[WARNING_SKIPPED_RULE], loading->first_rule.file, .line = line},
             "line %" PRIu64 " is an adblock rule that names more than a host; %" PRIu64
             " such %s skipped in all",
             line, loader->skipped_rules, loader->skipped_rules == 1 ? "rule is" : "rules are");
    remark_on_absent_columns(loading);
    if (first && draft_count(&loader->draft) == 0 && !loading->recipe->strict)
        tell(loading, (struct remark){"empty-list", .file = first->name},
             "the list is empty or has only blank lines, so no entry can match");
}

/* The result points into `name`. */
static struct remark about_entry(const struct loaded_list *loaded, const char *code, size_t entry,
                                 struct entry_name *name) {
    const uint64_t line = fields_line(&loaded->fields, entry);
    *name = entry_name(loaded, entry);
    return (struct remark){code, line > 0 ? list_of_entry(loaded, entry)->name : NULL, line,
                           .place = name->text};
}

static void remark_on_skipped(const struct loading *loading, const char *code, struct skipped skipped,
                              const char *why) {
    const bool is_one = skipped.count == 1;
    if (skipped.count > 0)
        tell(loading, (struct remark){.code = code}, "%zu %s skipped, since %s %s; %s is %s", skipped.count,
             is_one ? "entry is" : "entries are", is_one ? "it is" : "they are", why,
             is_one ? "it" : "the first", query_quote(&loading->loaded->query, skipped.first).text);
}

void remark_on_query(const struct loading *loading) {
    const struct loaded_list *loaded = loading->loaded;
    const struct stray_escapes *strays = &loaded->query.strays;
    const struct skipped *odd = &loaded->query.odd_ranges;
    struct entry_name name;
    /* As grep does, since \d is so often meant as a digit. */
    if (strays->count > 0)
        tell(loading, about_entry(loaded, "stray-escape", strays->first, &name),
             "\\%c is just %c here, and -P may be meant; %zu %s such a stray \\", strays->letter,
             strays->letter, strays->count, strays->count == 1 ? "expression has" : "expressions have");
    if (odd->count > 0)
        tell(loading, about_entry(loaded, "odd-range", odd->first, &name),
             "it matches only as it is spelt, since a range must be written like 192.0.2.0/24; %zu %s such",
             odd->count, odd->count == 1 ? "entry is" : "entries are");
    remark_on_skipped(loading, "empty-entry", loaded->query.emptied,
                      loading->recipe->records.normal_parts ? "empty once normalised" : "empty");
    remark_on_skipped(loading, "short-entry", loaded->query.too_short,
                      loading->recipe->ngram_words ? "too short for --ngrams" : "too short for --kmers");
}

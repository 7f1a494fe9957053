/* Loading turns list files and tables into entries. The command and the library use it through loading.h.
 *
 * A loader takes any number of files, one after the other, and collects their entries in a draft, from which
 * the caller then builds a list. It prints nothing. What is probably not meant in a file comes back as
 * warnings, which are data. */
#ifndef LOAD_LOAD_H
#define LOAD_LOAD_H

#include "codec/format.h"
#include "list/draft.h"
#include "query/query.h"
#include "record/json.h"

enum {
    MOST_COLUMNS = 16384, /* as in a spreadsheet */
    MOST_ENTRY_COLUMNS = 100
};

/* A column as the user gives it. All zeros is none. */
struct column {
    const char *name;   /* or NULL */
    size_t number;      /* from 1 */
    const char *digits; /* of that, which may be a key in JSON */
};

static inline bool column_is_given(struct column column) {
    return column.name || column.number > 0;
}

static inline const char *column_text(struct column column) {
    return column.name ? column.name : column.digits;
}

/* The columns that hold entries: all by name, or all by number. */
struct columns {
    struct column each[MOST_ENTRY_COLUMNS];
    size_t count;
};

static inline bool columns_are_named(const struct columns *columns) {
    return columns->each[0].name != NULL;
}

enum list_format {
    LIST_LINES, /* or a table, if there is a column of entries */
    LIST_JSONL,
    LIST_FASTA,
    LIST_FEED /* or a table of indicators */
};

struct load_options {
    enum list_format format;
    bool strict;      /* lines are taken as grep takes them: not decoded, not changed, and with no warning */
    bool trim;        /* white space is stripped from the edges of entries and cells */
    unsigned threads; /* 0: the usable cores */

    /* How the entries will be searched for. That decides what is worth keeping, or worth a warning. */
    bool whole_lines;         /* a blank line is an entry too */
    bool utf8;                /* entries are expected to be UTF-8 */
    bool matches_line_breaks; /* an entry with one can match */
    bool are_expressions;     /* so [.] is no sign of a feed */
    bool ignores_padding;     /* white space at the edges of entries will be dropped */

    /* With a column of entries, every file of LIST_LINES or LIST_FEED is a table. For LIST_JSONL the columns
     * are paths, and at most MOST_PATHS. */
    struct columns entry_columns;
    struct column replacement_column; /* may be none; has a name only if `entry_columns` have */
    uint32_t separator;               /* 0: each table shows its own */
    bool keep_lines;                  /* for fields_line; tables need `keep_rows` for it */
    bool keep_rows;                   /* for fields_visit_names and fields_visit_row */
};

static inline bool loads_tables(enum list_format format, const struct columns *entry_columns) {
    return (format == LIST_LINES || format == LIST_FEED) && entry_columns->count > 0;
}

enum warning_kind {
    /* These are about a whole file. */
    WARNING_NAMED_AS_TABLE, /* it is read line by line, although its name ends with .csv or .tsv */
    WARNING_NAMED_AS_JSONL, /* the same, or it is read as a table, for .jsonl or .ndjson */
    WARNING_NAMED_AS_FASTA,
    WARNING_NOT_DECODED,      /* the loader's `format` is unsupported */
    WARNING_NO_CLOSING_BLOCK, /* it is BGZF without one */

    /* A loader gives each of these once, however many files deserve it. */
    WARNING_LOOKS_LIKE_FEED, /* about a whole file too */
    WARNING_NUL,             /* a line holds a NUL */
    WARNING_PADDED_ENTRY,    /* an entry has a blank at an edge */
    WARNING_INVISIBLE_SPACE, /* or other white space, such as a no-break space */
    WARNING_INVALID_UTF8,

    /* No flag mends this one, so each file gets its own. */
    WARNING_INVISIBLE_MARK, /* an entry has a format character or a DOS end mark at an edge */

    /* These are about the rows of a table. */
    WARNING_LINE_BREAK,      /* an entry holds one */
    WARNING_SHORT_ROW,       /* it ends before the column of the entries */
    WARNING_WIDE_ROW,        /* with no header: it has more cells than the first rows */
    WARNING_UNSPLIT_ROWS,    /* the header has one cell, but the rows seem to have several */
    WARNING_COMMENTED_ROW,   /* a comment could be a row */
    WARNING_JOINED_ROWS,     /* quotes span lines that could be rows */
    WARNING_PIPES,           /* | seems to separate the cells, but is not taken to */
    WARNING_LATE_HEADER,     /* the lines above the header could be a table themselves */
    WARNING_OTHER_HEADER,    /* a row could be the header of another table */
    WARNING_OTHER_SEPARATOR, /* a row lacks the separator, but holds another */

    WARNING_FEED_COLUMNS, /* a line of a feed seems to have more than an indicator */
    WARNING_SKIPPED_RULE, /* the first of a loader's `skipped_rules` */
    WARNING_NOT_A_STRING, /* a number or a truth value of JSON is at the path of the entries */

    NUMBER_OF_WARNING_KINDS
};

struct warning {
    enum warning_kind kind;
    uint64_t line;      /* the first that it is true of, from 1; 0 for the whole file */
    uint32_t character; /* the invisible one, or 0 */
};

/* What tables say about their entries in other columns. Only the functions below look inside. */
struct fields {
    struct buffer tables;      /* struct kept_table, in the order of the list */
    struct buffer rows;        /* for each entry of those, a struct cell_place */
    struct draft replacements; /* one for each entry, if there is a column of them */
    struct buffer lines;       /* a uint64_t for each entry, if they are kept */
    bool has_long_row;         /* fields_are_long holds for some entry */
};

/* Starts as all zeros but for its options. The caller takes over or frees the draft, the passages and the
 * fields, after a failure too. */
struct loader {
    struct load_options options;
    struct draft draft;
    struct passages passages; /* for LIST_FASTA, whose entries are the ids */
    struct fields fields;

    /* About the last file, as far as it was loaded before any failure. */
    enum format format;
    struct warning warnings[NUMBER_OF_WARNING_KINDS];
    size_t warning_count;

    uint64_t skipped_rules;               /* of adblock, in all feeds so far */
    bool warned[NUMBER_OF_WARNING_KINDS]; /* about any file so far */
    bool has_column[MOST_ENTRY_COLUMNS];  /* any table so far has that one of the `entry_columns` */
};

/* Each of these adds the entries of one file. The message of a failure does not name that file. */
manygrep_status load_path(struct loader *loader, const char *path);

/* Reads from the descriptor's position on, and leaves it open. */
manygrep_status load_descriptor(struct loader *loader, int descriptor);

/* Copies what it needs of the bytes, which are not NULL. `name` is that of their file, or NULL. */
manygrep_status load_memory(struct loader *loader, const void *bytes, size_t size, const char *name);

/* Fails if the last file was in a format that is not decoded. A plain list only gets a warning for that. */
manygrep_status require_decoded(const struct loader *loader);

/* Adds one entry as it is. */
manygrep_status load_entry(struct loader *loader, const void *bytes, size_t size);

/* One cell of a kept table, without its quotes. The bytes are valid during the visit only. */
struct kept_cell {
    size_t table;  /* from 0, in the order of loading */
    size_t column; /* from 0 */
    const uint8_t *bytes;
    size_t size;
};

/* A failure ends the visits, and is their result. */
typedef manygrep_status field_visitor(void *context, const struct kept_cell *field);

/* Visits the trimmed cells of a table's header, if it has one. */
manygrep_status fields_visit_names(const struct fields *fields, size_t table, field_visitor *visit,
                                   void *context);

/* Visits the other cells of an entry's row, if it comes from a table. Every column up to the header's last
 * name gets a visit, even where the row ends early. */
manygrep_status fields_visit_row(const struct fields *fields, size_t entry, field_visitor *visit,
                                 void *context);

/* The keys that the columns of one table have got so far. Starts as all zeros. */
struct column_keys {
    void *taken; /* a tree, for tsearch */
};

/* Turns the name of a column, which may be empty, into a key that no earlier one has. */
manygrep_status column_keys_choose(struct column_keys *keys, size_t column, struct buffer *name);

void column_keys_free(struct column_keys *keys);

/* Whether an entry's row and its header take so much room that copies of them should not pile up. */
bool fields_are_long(const struct fields *fields, size_t entry);

/* The line of its file that an entry, or its row or record, starts in. It is 0 for one of load_entry, and
 * where no lines were kept. */
static inline uint64_t fields_line(const struct fields *fields, size_t entry) {
    return fields->lines.size > 0 ? ((const uint64_t *)fields->lines.bytes)[entry] : 0;
}

/* Takes a struct fields. */
const uint8_t *fields_replacement(const void *fields, size_t entry, size_t *size);

void fields_free(struct fields *fields);

#endif

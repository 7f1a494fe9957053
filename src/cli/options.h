/* The options are what the command line and the environment ask for, with all defaults filled in. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "cli/flags/filters.h"
#include "cli/flags/values.h"
#include "cli/own_lists.h"
#include "input/walk.h"
#include "load/recipe.h"
#include "search/selection.h"

#define STANDARD_INPUT_NAME "(standard input)"

enum task {
    TASK_SEARCH,
    TASK_LIST_DEVICES,
    TASK_HELP,
    TASK_VERSION
};

/* What a search prints. */
enum show {
    SHOW_TEXT, /* lines, or matches under -o and --json */
    SHOW_COUNTS,
    SHOW_FILES_WITH,
    SHOW_FILES_WITHOUT,
    SHOW_ENTRY_COUNTS,
    SHOW_UNMATCHED,
    SHOW_NOTHING
};

/* This and enum binary_files are in the order of their flag's choices. */
enum when {
    WHEN_AUTO,
    WHEN_ALWAYS,
    WHEN_NEVER
};

/* The keys that --json can be given, as bits. */
enum json_extra {
    JSON_TEXT = 1,
    JSON_SOURCES = 2
};

/* One -e, -f or --lists-in. */
struct list_part {
    enum {
        PART_ENTRIES,
        PART_FILE,
        PART_FOLDER,    /* only while the options are being parsed */
        PART_FOUND_FILE /* in a folder; the options own its text */
    } kind;
    const char *text;
};

struct options {
    /* The list. */
    struct buffer parts; /* struct list_part */
    struct recipe recipe;
    struct own_lists own_lists; /* empty unless tallies skip them */

    /* The text. */
    char **operands;
    size_t operand_count;
    struct walk_options walking;
    struct filters filters;
    bool by_records; /* the recipe's records count, if only because lines must be whole */
    bool archives;
    const char *encoding; /* or NULL */
    enum binary_files binary_files;
    uint8_t terminator;
    uint64_t shard_index, shard_count; /* a count of 0 for no --shard */

    /* Which lines are shown, and how. */
    bool utf8_locale; /* the recipe may follow Unicode without it */
    bool invert;
    uint64_t max_count;          /* or UNLIMITED */
    uint64_t before, after;      /* lines of context */
    const char *group_separator; /* NULL if lines are not grouped */
    const char *label;
    const char *replacement; /* or NULL */
    enum show show;
    enum when names;
    enum when color;
    bool only_matching;
    bool json; /* implies names, only_matching and line_numbers */
    unsigned json_extras;
    bool overlap;
    bool replaces; /* with `replacement`, or else from the recipe's column */
    bool passthru;
    bool line_numbers;
    bool byte_offsets;
    bool initial_tab;
    bool null_after_name;
    bool line_buffered;
    bool no_messages;

    /* The run. */
    bool statistics;
    enum when progress;
    enum task task;
    struct searcher_options searching;
};

static inline const struct list_part *list_parts(const struct options *options) {
    return (const struct list_part *)options->parts.bytes;
}

static inline size_t list_part_count(const struct options *options) {
    return options->parts.size / sizeof(struct list_part);
}

static inline bool shows_tallies(const struct options *options) {
    return options->show == SHOW_ENTRY_COUNTS || options->show == SHOW_UNMATCHED;
}

/* Whether an input's first selected line tells all that is shown of it. */
static inline bool one_line_is_enough(const struct options *options) {
    return options->show != SHOW_TEXT && options->show != SHOW_COUNTS && !shows_tallies(options);
}

/* Whether records have more to them than a line has. */
static inline bool has_fields(const struct options *options) {
    return options->recipe.records.kind != RECORDS_LINES;
}

static inline bool reads_tables(const struct options *options) {
    return loads_tables(options->recipe.format, &options->recipe.columns);
}

/* A new walk over the operands. */
static inline struct walk walk_of(const struct options *options) {
    return (struct walk){
        .options = options->walking, .operands = options->operands, .operand_count = options->operand_count};
}

/* `words` follows the program's name, and must outlive the options. Free them after a failure too. */
manygrep_status options_parse(struct options *options, char **words);

void options_free(struct options *options);

#endif

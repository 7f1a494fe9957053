/* Flags are read from left to right. One with a value, or one that undoes another, acts at once, so that
 * the last wins. All others are only noted, and what they mean together is worked out when the last word
 * has been read. */
#include "cli/options.h"

#include "cli/flags/arguments.h"
#include "cli/flags/conflicts.h"
#include "cli/list_folders.h"
#include "codec/encoding.h"

#include <langinfo.h>
#include <stdlib.h>

/* What is needed until all flags are known. */
struct parser {
    struct options *options;
    bool given[NUMBER_OF_FLAGS];
    const char *last_values[NUMBER_OF_FLAGS];
    uint64_t context;
};

static manygrep_status apply_choice(struct options *options, enum flag_id id, const char *value) {
    static const manygrep_engine engines[] = {MANYGREP_ENGINE_AUTO, MANYGREP_ENGINE_GPU, MANYGREP_ENGINE_CPU};
    size_t choice = 0;
    TRY(read_choice(id, value, &choice));
    if (id == FLAG_COLOR)
        options->color = (enum when)choice;
    else if (id == FLAG_PROGRESS)
        options->progress = (enum when)choice;
    else if (id == FLAG_BINARY_FILES)
        options->binary_files = (enum binary_files)choice;
    else if (id == FLAG_RECORDS)
        options->recipe.records.kind = (enum record_kind)(RECORDS_JSONL + choice);
    else if (id == FLAG_LIST_FORMAT)
        options->recipe.format = (enum list_format)(LIST_JSONL + choice);
    else if (id == FLAG_DIRECTORIES)
        options->walking.directories = (enum directory_action)choice;
    else if (id == FLAG_DEVICES)
        options->walking.devices = choice == 0 ? DEVICES_READ : DEVICES_SKIP;
    else if (id == FLAG_ENGINE && choice < COUNT_OF(engines))
        options->searching.engine = engines[choice];
    return MANYGREP_OK;
}

static manygrep_status add_part(struct options *options, struct list_part part) {
    return buffer_append(&options->parts, &part, sizeof part);
}

static manygrep_status apply_value(struct parser *parser, enum flag_id id, const char *value) {
    struct options *options = parser->options;
    switch (id) {
    case FLAG_FILE:
        return add_part(options, (struct list_part){PART_FILE, value});
    case FLAG_REGEXP:
        return add_part(options, (struct list_part){PART_ENTRIES, value});
    case FLAG_LISTS_IN:
        return add_part(options, (struct list_part){PART_FOLDER, value});
    case FLAG_JSON:
        return value ? read_set(id, value, &options->json_extras) : MANYGREP_OK;
    case FLAG_LIST_COLUMN:
        return recipe_add_column(&options->recipe, "--list-column", value);
    case FLAG_LIST_SEPARATOR:
        return recipe_set_separator(&options->recipe, "--list-separator", value);
    case FLAG_REPLACE_COLUMN:
        return read_column("--replace-column", value, &options->recipe.replacement_column);
    case FLAG_REPLACE:
        options->replacement = value;
        return MANYGREP_OK;
    case FLAG_WORD_CHARS:
        options->recipe.matching.word_chars = value;
        return MANYGREP_OK;
    case FLAG_FIELD:
        return recipe_add_field(&options->recipe, "--field", value);
    case FLAG_NORMALIZE:
        return read_set(id, value, &options->recipe.records.normal_parts);
    case FLAG_NGRAMS:
        return read_key_length(id, value, &options->recipe.ngram_words);
    case FLAG_KMERS:
        return read_key_length(id, value, &options->recipe.kmer_length);
    case FLAG_MAX_COUNT:
        return read_max_count(value, &options->max_count);
    case FLAG_ENCODING:
        options->encoding = value;
        return encoding_check(value);
    case FLAG_LABEL:
        options->label = value;
        return MANYGREP_OK;
    case FLAG_AFTER_CONTEXT:
        return read_context(value, &options->after);
    case FLAG_BEFORE_CONTEXT:
        return read_context(value, &options->before);
    case FLAG_CONTEXT:
        return read_context(value, &parser->context);
    case FLAG_GROUP_SEPARATOR:
        options->group_separator = value;
        return MANYGREP_OK;
    case FLAG_INCLUDE:
        return filters_add(&options->filters, INCLUDE_FILES, value, strlen(value));
    case FLAG_EXCLUDE:
        return filters_add(&options->filters, EXCLUDE_FILES, value, strlen(value));
    case FLAG_EXCLUDE_DIR:
        return filters_add(&options->filters, EXCLUDE_DIRECTORIES, value, strlen(value));
    case FLAG_EXCLUDE_FROM:
        return filters_add_file(&options->filters, value);
    case FLAG_DEVICE:
        /* To grep, this is short for --devices. */
        if (strcmp(value, "read") == 0 || strcmp(value, "skip") == 0)
            return apply_choice(options, FLAG_DEVICES, value);
        return read_gpus(value, &options->searching);
    case FLAG_THREADS:
        return read_threads(value, &options->searching.threads);
    case FLAG_SHARD:
        return read_shard(value, &options->shard_index, &options->shard_count);
    case FLAG_PROGRESS:
        return apply_choice(options, id, value ? value : "always");
    default:
        return apply_choice(options, id, value);
    }
}

/* The flags without a value that undo one another, so that the last one counts. */
static void apply_switch(struct options *options, enum flag_id id) {
    switch (id) {
    case FLAG_IGNORE_CASE:
    case FLAG_NO_IGNORE_CASE:
        options->recipe.matching.ignore_case = id == FLAG_IGNORE_CASE;
        break;
    case FLAG_FILES_WITH_MATCHES:
    case FLAG_FILES_WITHOUT_MATCH:
        options->show = id == FLAG_FILES_WITH_MATCHES ? SHOW_FILES_WITH : SHOW_FILES_WITHOUT;
        break;
    case FLAG_WITH_FILENAME:
    case FLAG_NO_FILENAME:
        options->names = id == FLAG_WITH_FILENAME ? WHEN_ALWAYS : WHEN_NEVER;
        break;
    case FLAG_NO_GROUP_SEPARATOR:
        options->group_separator = NULL;
        break;
    case FLAG_RECURSIVE:
    case FLAG_DEREFERENCE_RECURSIVE:
        options->walking.directories = DIRECTORIES_RECURSE;
        break;
    case FLAG_TEXT:
    case FLAG_SKIP_BINARY:
        options->binary_files = id == FLAG_TEXT ? BINARY_AS_TEXT : BINARY_SKIPPED;
        break;
    case FLAG_STRICT: /* at once, since it decides how a message about a later flag is written */
        options->recipe.strict = true;
        break;
    default:
        break;
    }
}

static manygrep_status apply(struct parser *parser, enum flag_id id, const char *value) {
    parser->given[id] = true;
    if (!flags[id].value) {
        apply_switch(parser->options, id);
        return MANYGREP_OK;
    }
    TRY(apply_value(parser, id, value));
    TRY(check_repetition(id, parser->last_values[id], value));
    parser->last_values[id] = value;
    return MANYGREP_OK;
}

static void derive_input(struct options *options, const bool *given) {
    options->recipe.trim = given[FLAG_TRIM];
    options->recipe.both_strands = given[FLAG_BOTH_STRANDS];
    options->recipe.hosts = given[FLAG_HOSTS];
    options->recipe.syntax = given[FLAG_EXTENDED_REGEXP] ? SYNTAX_EXTENDED
                             : given[FLAG_BASIC_REGEXP]  ? SYNTAX_BASIC
                             : given[FLAG_PERL_REGEXP]   ? SYNTAX_PERL
                                                         : SYNTAX_FIXED;
    options->recipe.matching.utf8 = options->utf8_locale = strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
    options->recipe.matching.whole_words = given[FLAG_WORD_REGEXP];
    options->recipe.matching.whole_lines = given[FLAG_LINE_REGEXP];
    options->searching.quiet_about_card = options->recipe.strict;
    options->recipe.matching.threads = options->searching.threads;
    options->walking.follow_links = given[FLAG_DEREFERENCE_RECURSIVE];
    options->archives = given[FLAG_ARCHIVES];
    options->walking.excluded = options->archives ? filters_exclude_by_glob : filters_exclude;
    options->walking.context = &options->filters;
    options->terminator = given[FLAG_NULL_DATA] ? '\0' : '\n';
    options->invert = given[FLAG_INVERT_MATCH];
}

static void derive_output(struct options *options, const bool *given, uint64_t context) {
    if (given[FLAG_QUIET])
        options->show = SHOW_NOTHING;
    else if (given[FLAG_COUNT] && options->show == SHOW_TEXT)
        options->show = SHOW_COUNTS;
    if (!given[FLAG_BEFORE_CONTEXT])
        options->before = context;
    if (!given[FLAG_AFTER_CONTEXT])
        options->after = context;
    if (!given[FLAG_BEFORE_CONTEXT] && !given[FLAG_AFTER_CONTEXT] && !given[FLAG_CONTEXT])
        options->group_separator = NULL;
    options->only_matching = given[FLAG_ONLY_MATCHING];
    options->line_numbers = given[FLAG_LINE_NUMBER];
    options->byte_offsets = given[FLAG_BYTE_OFFSET];
    options->initial_tab = given[FLAG_INITIAL_TAB];
    options->null_after_name = given[FLAG_NULL];
    options->line_buffered = given[FLAG_LINE_BUFFERED];
    options->no_messages = given[FLAG_NO_MESSAGES];
    options->statistics = given[FLAG_STATS];
}

/* The kinds of output that grep lacks. */
static void derive_own_output(struct options *options, const bool *given) {
    if (given[FLAG_COUNT_ENTRIES] || given[FLAG_UNMATCHED])
        options->show = given[FLAG_UNMATCHED] ? SHOW_UNMATCHED : SHOW_ENTRY_COUNTS;
    options->json = given[FLAG_JSON];
    options->overlap = given[FLAG_OVERLAP];
    options->replaces = given[FLAG_REPLACE] || given[FLAG_REPLACE_COLUMN];
    options->passthru = given[FLAG_PASSTHRU];
    if (options->json) {
        options->only_matching = options->line_numbers = true;
        options->names = WHEN_ALWAYS;
    }
    /* Withholding guards a terminal. Here it would only lose matches or bytes. */
    if ((options->json || options->passthru || shows_tallies(options)) &&
        options->binary_files == BINARY_WITHHELD)
        options->binary_files = BINARY_AS_TEXT;
}

static manygrep_status derive_records(struct options *options) {
    TRY(recipe_settle(&options->recipe, line_ends_for(options->terminator, options->binary_files)));
    options->by_records = recipe_needs_records(&options->recipe) || (options->json_extras & JSON_TEXT);
    /* A record is printed whole or not at all, and a NUL in it ends nothing. */
    if (has_fields(options) && options->binary_files == BINARY_WITHHELD)
        options->binary_files = BINARY_AS_TEXT;
    return MANYGREP_OK;
}

/* Every entry occurs in its own list, so tallies that counted the list would say nothing. */
static manygrep_status skip_own_lists(struct options *options) {
    for (size_t i = 0; i < list_part_count(options); i++)
        if (list_parts(options)[i].kind != PART_ENTRIES)
            TRY(own_lists_add(&options->own_lists, list_parts(options)[i].text));
    options->walking.skipped = own_lists_hold;
    options->walking.skipped_context = &options->own_lists;
    return MANYGREP_OK;
}

static manygrep_status check_together(const struct options *options, bool *given) {
    given[FLAG_SKIP_BINARY] = options->binary_files == BINARY_SKIPPED;
    given[FLAG_NO_IGNORE_CASE] &= !options->recipe.matching.ignore_case;
    return check_conflicts(given, &options->recipe);
}

static enum task chosen_task(const bool *given) {
    if (given[FLAG_VERSION])
        return TASK_VERSION;
    if (given[FLAG_HELP])
        return TASK_HELP;
    return given[FLAG_LIST_DEVICES] ? TASK_LIST_DEVICES : TASK_SEARCH;
}

/* Without -e or -f, the first operand holds the entries. */
static manygrep_status take_entries_from_operand(struct options *options) {
    if (options->operand_count == 0)
        return REFUSE("nothing to search for: give an entry, or a list with -f");
    TRY(add_part(options, (struct list_part){PART_ENTRIES, options->operands[0]}));
    options->operand_count--;
    for (size_t i = 0; i < options->operand_count; i++)
        options->operands[i] = options->operands[i + 1];
    return MANYGREP_OK;
}

static manygrep_status read_arguments(struct parser *parser, char **words) {
    struct options *options = parser->options;
    struct arguments arguments = arguments_start(words);
    for (;;) {
        struct argument argument;
        TRY(arguments_next(&arguments, &argument));
        if (argument.kind == ARGUMENT_END)
            return MANYGREP_OK;
        if (argument.kind == ARGUMENT_OPERAND)
            options->operands[options->operand_count++] = argument.operand;
        else
            TRY(apply(parser, argument.flag, argument.value));
    }
}

manygrep_status options_parse(struct options *options, char **words) {
    size_t word_count = 0;
    while (words[word_count])
        word_count++;
    *options = (struct options){

        .operands = (char **)calloc(word_count + 1, sizeof(char *)),
        .max_count = UNLIMITED,
        .group_separator = "--",
        .label = STANDARD_INPUT_NAME,
        .color = WHEN_NEVER,
    };
    if (!options->operands)
        return FAIL_MEMORY();
    struct parser parser = {.options = options};
    TRY(read_arguments(&parser, words));
    options->task = chosen_task(parser.given);
    if (options->task != TASK_SEARCH)
        return MANYGREP_OK;
    TRY(check_together(options, parser.given));
    derive_input(options, parser.given);
    derive_output(options, parser.given, parser.context);
    derive_own_output(options, parser.given);
    TRY(derive_records(options));
    if (parser.given[FLAG_LISTS_IN])
        TRY(expand_list_folders(options));
    TRY(filters_index(&options->filters));
    if (shows_tallies(options) && !options->recipe.strict)
        TRY(skip_own_lists(options));
    TRY(read_size_variable("MANYGREP_CHUNK_SIZE", &options->searching.chunk_size));
    TRY(read_size_variable("MANYGREP_CAPACITY", &options->searching.capacity));
    return list_part_count(options) > 0 ? MANYGREP_OK : take_entries_from_operand(options);
}

void options_free(struct options *options) {
    for (size_t i = 0; i < list_part_count(options); i++)
        if (list_parts(options)[i].kind == PART_FOUND_FILE)
            free((void *)list_parts(options)[i].text);
    buffer_free(&options->parts);
    recipe_free(&options->recipe);
    free((void *)options->operands);
    filters_free(&options->filters);
    own_lists_free(&options->own_lists);
}

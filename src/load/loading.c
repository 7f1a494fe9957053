/* The recipe is translated here for the loader and for the query. */
#include "load/loading.h"

#include "load/remarks.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

void loading_begin(struct loading *loading) {
    const struct recipe *recipe = loading->recipe;
    const struct record_options *records = &recipe->records;
    const bool are_expressions = recipe->syntax != SYNTAX_FIXED;
    const bool joins_spaces = records->normal_parts & NORMAL_SPACE;
    loading->loader.options = (struct load_options){
        .format = recipe->format,
        .strict = recipe->strict,
        .trim = recipe->trim,
        .threads = recipe->matching.threads,
        .whole_lines = recipe->matching.whole_lines,
        .utf8 = recipe->matching.utf8,
        .matches_line_breaks =
            records->line_ends == LINES_NUL || records->kind == RECORDS_JSONL || joins_spaces,
        .ignores_padding = joins_spaces,
        .entry_columns = recipe->columns,
        .separator = recipe->separator,
        .replacement_column = recipe->replacement_column,
        .are_expressions = are_expressions,
        .keep_lines = loading->keeps_sources || are_expressions,
        .keep_rows =
            (loading->keeps_rows || are_expressions) && loads_tables(recipe->format, &recipe->columns),
    };
}

static manygrep_status keep_name(struct loading *loading, const char *name, const char **kept) {
    struct buffer *names = &loading->loaded->names;
    TRY(buffer_reserve(names, sizeof(struct list_name)));
    const struct list_name copy = {name ? strndup(name, strlen(name)) : NULL,
                                   draft_count(&loading->loader.draft)};
    *kept = copy.name;
    return name && !copy.name ? FAIL_MEMORY() : buffer_append(names, &copy, sizeof copy);
}

manygrep_status loading_add(struct loading *loading, const struct list_input *input) {
    struct loader *loader = &loading->loader;
    const char *name;
    TRY(keep_name(loading, input->name, &name));
    manygrep_status status = input->bytes  ? load_memory(loader, input->bytes, input->size, name)
                             : input->path ? load_path(loader, input->path)
                                           : load_descriptor(loader, input->descriptor);
    if (status == MANYGREP_OK && input->must_decode && (status = require_decoded(loader)) != MANYGREP_OK)
        loader->warning_count = 0;
    struct failure failure = {0}; /* the listener may cause another */
    failure_keep(&failure, status);
    remark_on_file(loading, name);
    return status != MANYGREP_OK && name ? FAIL(status, "%.280s: %s", name, failure.message)
                                         : failure_raise(&failure);
}

static manygrep_status build_query(struct loading *loading, struct query_options options) {
    const struct recipe *recipe = loading->recipe;
    struct query *query = &loading->loaded->query;
    options.matching = recipe->matching;
    options.form = recipe->records.form;
    options.normalizes = recipe->records.normal_parts != 0;
    options.ngram_words = recipe->ngram_words;
    options.kmer_length = recipe->kmer_length;
    options.both_strands = recipe->both_strands;
    options.hosts = recipe->hosts;
    options.syntax = recipe->syntax;
    options.follows_equal_entries = loading->keeps_sources;
    const manygrep_status status =
        query_build(&loading->loader.draft, &loading->loader.passages, &options, query);
    if (query->bad_entry != SIZE_MAX)
        return FAIL(status, "%s: %s", entry_name(loading->loaded, query->bad_entry).text, failure_message());
    TRY(status);
    remark_on_query(loading);
    return MANYGREP_OK;
}

manygrep_status loading_end(struct loading *loading, manygrep_status adding, struct query_options uses) {
    manygrep_status status = adding;
    loading->loaded->fields = loading->loader.fields;
    if (status == MANYGREP_OK) {
        remark_on_list(loading);
        status = build_query(loading, uses);
    }
    draft_free(&loading->loader.draft);
    passages_free(&loading->loader.passages);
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

struct entry_name entry_name(const struct loaded_list *loaded, size_t entry) {
    struct entry_name name;
    const uint64_t line = fields_line(&loaded->fields, entry);
    const struct quote quote = query_quote(&loaded->query, entry);
    const char *file = line > 0 ? list_of_entry(loaded, entry)->name : NULL;
    if (line > 0)
        snprintf(name.text, sizeof name.text, "%.150s%sline %" PRIu64 ": %s", file ? file : "",
                 file ? ": " : "", line, quote.text);
    else
        snprintf(name.text, sizeof name.text, "%s", quote.text);
    return name;
}

/* A row that holds an entry twice is one source. */
bool next_source(const struct loaded_list *loaded, struct entry_source *source) {
    for (bool is_first = !source->list; is_first || query_next_equal(&loaded->query, &source->entry);
         is_first = false) {
        const struct list_name *list = list_of_entry(loaded, source->entry);
        const uint64_t line = fields_line(&loaded->fields, source->entry);
        if (list && line > 0 && (list != source->list || line != source->line)) {
            source->list = list;
            source->line = line;
            return true;
        }
    }
    return false;
}

void loaded_list_free(struct loaded_list *loaded) {
    for (size_t i = 0; i < loaded->names.size / sizeof(struct list_name); i++)
        free(((struct list_name *)loaded->names.bytes)[i].name);
    buffer_free(&loaded->names);
    query_free(&loaded->query);
    fields_free(&loaded->fields);
}

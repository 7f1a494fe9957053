/* Each -e and -f is added to a loading in turn, and its warnings are printed as they come. */
#include "cli/lists.h"

#include "cli/messages.h"
#include "cli/text_sample.h"

#include <unistd.h>

static void print_remark(void *context, const struct remark *remark) {
    (void)context;
    complain("%s%swarning: %s", remark->place ? remark->place : "", remark->place ? ": " : "", remark->text);
}

static manygrep_status add_file(struct loading *loading, const struct list_part *part,
                                struct json_keys *keys) {
    const bool is_standard_input = strcmp(part->text, "-") == 0;
    const struct list_input input = {.name = is_standard_input ? STANDARD_INPUT_NAME : part->text,
                                     .path = is_standard_input ? NULL : part->text,
                                     .descriptor = STDIN_FILENO,
                                     .must_decode = part->kind == PART_FOUND_FILE};
    TRY(loading_add(loading, &input));
    if (!loading->keeps_rows || !loading->loader.options.keep_rows)
        return MANYGREP_OK;
    size_t garbled_column = 0;
    const manygrep_status status = json_keys_add_table(keys, &loading->loader.fields, &garbled_column);
    if (garbled_column > 0)
        complain(
            "%s: warning: the name of column %zu is not valid UTF-8, so its key has U+FFFD for each stray "
            "byte; iconv converts a table from another encoding",
            input.name, garbled_column);
    return status == MANYGREP_OK ? status : FAIL(status, "%.280s: %s", input.name, failure_message());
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

/* Tallies do count a list that is an operand. Among several, a shell's * has probably put it there. */
static void warn_about_counted_lists(const struct options *options) {
    for (size_t i = 0; options->operand_count > 1 && i < options->operand_count; i++)
        if (own_lists_hold_path(&options->own_lists, options->operands[i]))
            complain(
                "%s: warning: this list is searched too, so all its entries occur; leave it out of the files",
                options->operands[i]);
}

manygrep_status load_list(const struct options *options, struct loaded_list *loaded, struct json_keys *keys) {
    struct loading loading = {.recipe = &options->recipe,
                              .loaded = loaded,
                              .listener.hear = print_remark,
                              .keeps_rows = options->json,
                              .keeps_sources = options->json_extras & JSON_SOURCES};
    loading_begin(&loading);
    /* A converted text is UTF-8 in any locale, so an entry that is not deserves the warning. */
    loading.loader.options.utf8 |= options->encoding != NULL;
    manygrep_status status = MANYGREP_OK;
    for (size_t i = 0; i < list_part_count(options) && status == MANYGREP_OK; i++) {
        const struct list_part *part = &list_parts(options)[i];
        status = part->kind != PART_ENTRIES ? add_file(&loading, part, keys)
                                            : add_entries(&loading.loader, part->text);
    }
    if (status == MANYGREP_OK)
        warn_about_counted_lists(options);
    uint8_t sample[TEXT_SAMPLE_SIZE];
    const struct query_options uses = {
        .sample = sample,
        .sample_size = options->recipe.syntax != SYNTAX_FIXED ? take_text_sample(options, sample) : 0,
        .measures_costs = options->statistics,
        .follows_shared_keys = shows_tallies(options) || (options->json && options->overlap),
    };
    return loading_end(&loading, status, uses);
}

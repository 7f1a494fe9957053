/* The library differs from the command in two things here. It has no use for an empty entry, and it refuses a
 * format that is not decoded, since nobody may be there to read a warning. */
#include "api/list_files.h"

#include "api/arguments.h"
#include "api/wording.h"
#include "input/source.h"
#include "load/folders.h"

#include <sys/stat.h>

/* Those from `first` on, with their lines. */
static manygrep_status drop_empty_entries(struct loader *loader, size_t first) {
    uint64_t *spans = (uint64_t *)loader->draft.spans.bytes, *lines = (uint64_t *)loader->fields.lines.bytes;
    size_t kept = first;
    for (size_t i = first, count = draft_count(&loader->draft); i < count; i++) {
        if (span_length(spans[i]) == 0 && loader->options.strict)
            return fail_empty(i);
        if (lines)
            lines[kept] = lines[i];
        spans[kept] = spans[i];
        kept += span_length(spans[i]) > 0;
    }
    loader->draft.spans.size = kept * sizeof *spans;
    loader->fields.lines.size = lines ? kept * sizeof *lines : 0;
    return MANYGREP_OK;
}

static manygrep_status add_file(struct loading *loading, struct list_input file) {
    const struct load_options *options = &loading->loader.options;
    const size_t first = draft_count(&loading->loader.draft);
    const manygrep_status status = loading_add(loading, &file);
    if (options->format != LIST_LINES || options->entry_columns.count > 0)
        return status;
    if (check_format(loading->loader.format, "MANYGREP_STRICT") != MANYGREP_OK)
        return with_name(MANYGREP_ERROR_DATA, file.name);
    TRY(status);
    return options->strict || options->whole_lines ? drop_empty_entries(&loading->loader, first)
                                                   : MANYGREP_OK;
}

static manygrep_status add_folder(struct loading *loading, const char *folder) {
    struct buffer found = {0};
    manygrep_status status = find_list_files(folder, &found);
    char **paths = (char **)found.bytes;
    for (size_t i = 0; i < found.size / sizeof *paths && status == MANYGREP_OK; i++)
        status = add_file(loading, (struct list_input){paths[i], .path = paths[i], .must_decode = true});
    list_files_free(&found);
    return status;
}

manygrep_status manygrep_list_paths(const char *folder, manygrep_path_callback *callback, void *context) {
    REQUIRE(folder);
    REQUIRE(callback);
    struct buffer found = {0};
    manygrep_status status = reworded(find_list_files(folder, &found));
    char **paths = (char **)found.bytes;
    for (size_t i = 0; i < found.size / sizeof *paths && status == MANYGREP_OK; i++)
        status = callback(context, paths[i]) != 0 ? MANYGREP_STOPPED : MANYGREP_OK;
    list_files_free(&found);
    return status;
}

static manygrep_status add_memory(struct loading *loading, const char *name, const void *bytes, size_t size) {
    return add_file(loading, (struct list_input){name, size > 0 ? bytes : "", .size = size});
}

static manygrep_status add_from_callback(struct loading *loading, const manygrep_input *input) {
    struct source *source;
    struct buffer contents = {0};
    TRY(source_open_stream(stream_of_callback(input->read, input->read_context), &(struct source_options){0},
                           &source));
    manygrep_status status =
        with_name(source_read_checked(source, &contents, MOST_LIST_BYTES, NULL, NULL), input->name);
    source_close(source);
    if (status == MANYGREP_OK)
        status = add_memory(loading, input->name, contents.bytes, contents.size);
    buffer_free(&contents);
    return status;
}

static manygrep_status add_input(struct loading *loading, const manygrep_input *input) {
    struct stat facts;
    switch (input->kind) {
    case MANYGREP_INPUT_MEMORY:
        return add_memory(loading, input->name, input->bytes, input->size);
    case MANYGREP_INPUT_CALLBACK:
        return add_from_callback(loading, input);
    case MANYGREP_INPUT_DESCRIPTOR:
        return add_file(loading, (struct list_input){input->name, .descriptor = input->descriptor});
    default:
        if (stat(input->path, &facts) == 0 && S_ISDIR(facts.st_mode))
            return add_folder(loading, input->path);
        return add_file(loading, (struct list_input){input->name, .path = input->path});
    }
}

manygrep_status add_list_files(struct loading *loading, const manygrep_input *inputs, size_t count) {
    TRY(check_inputs(inputs, count));
    for (size_t i = 0; i < count; i++) {
        const manygrep_input input = input_at(inputs, i);
        TRY(add_input(loading, &input));
    }
    return MANYGREP_OK;
}

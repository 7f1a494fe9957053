/* Each --lists-in gives way to the files under it. */
#include "cli/list_folders.h"

#include "load/folders.h"

static manygrep_status add_folder(struct buffer *parts, const char *folder) {
    struct buffer found = {0};
    manygrep_status status = find_list_files(folder, &found);
    char **paths = (char **)found.bytes;
    for (size_t i = 0; i < found.size / sizeof *paths && status == MANYGREP_OK; i++) {
        status =
            buffer_append(parts, &(struct list_part){PART_FOUND_FILE, paths[i]}, sizeof(struct list_part));
        if (status == MANYGREP_OK)
            paths[i] = NULL;
    }
    list_files_free(&found);
    return status;
}

manygrep_status expand_list_folders(struct options *options) {
    struct buffer given = options->parts;
    const struct list_part *parts = list_parts(options);
    const size_t count = list_part_count(options);
    manygrep_status status = MANYGREP_OK;
    options->parts = (struct buffer){0};
    for (size_t i = 0; i < count && status == MANYGREP_OK; i++)
        status = parts[i].kind == PART_FOLDER ? add_folder(&options->parts, parts[i].text)
                                              : buffer_append(&options->parts, &parts[i], sizeof *parts);
    buffer_free(&given);
    return status;
}

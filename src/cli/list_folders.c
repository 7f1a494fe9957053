/* The walk follows links, since a folder of feeds is often made of them. */
#include "cli/list_folders.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static manygrep_status add_found(struct buffer *parts, const struct found *found) {
    if (found->descriptor >= 0)
        close(found->descriptor);
    if (found->kind == FOUND_LOOP)
        return MANYGREP_OK;
    if (found->kind != FOUND_FILE)
        return FAIL(MANYGREP_ERROR_IO, "%.280s: %s", found->path,
                    found->kind == FOUND_ERROR ? strerror(found->error)
                                               : "--lists-in reads only regular files");
    TRY(buffer_reserve(parts, sizeof(struct list_part)));
    const struct list_part part = {PART_FOUND_FILE, strndup(found->path, strlen(found->path))};
    return part.text ? buffer_append(parts, &part, sizeof part) : FAIL_MEMORY();
}

static int compare_paths(const void *one, const void *other) {
    return strcmp(((const struct list_part *)one)->text, ((const struct list_part *)other)->text);
}

static manygrep_status add_folder(struct buffer *parts, const char *folder) {
    struct stat facts;
    if (stat(folder, &facts) != 0)
        return FAIL(MANYGREP_ERROR_IO, "%.280s: %s", folder, strerror(errno));
    if (!S_ISDIR(facts.st_mode))
        return FAIL(MANYGREP_ERROR_IO, "%.280s: --lists-in takes a directory; give one list with -f", folder);
    char *operand = strcmp(folder, "-") == 0 ? "./-" : (char *)folder;
    struct walk walk = {.options = {DIRECTORIES_RECURSE, DEVICES_READ, .follow_links = true},
                        .operands = &operand,
                        .operand_count = 1};
    const size_t start = parts->size;
    manygrep_status status = MANYGREP_OK;
    for (struct found found; status == MANYGREP_OK && walk_next(&walk, &found);)
        status = add_found(parts, &found);
    walk_free(&walk);
    TRY(status);
    if (parts->size == start)
        return FAIL(MANYGREP_ERROR_IO, "%.280s: --lists-in finds no file there", folder);
    qsort(parts->bytes + start, (parts->size - start) / sizeof(struct list_part), sizeof(struct list_part),
          compare_paths);
    return MANYGREP_OK;
}

manygrep_status expand_list_folders(struct options *options) {
    const struct buffer given = options->parts;
    const struct list_part *parts = list_parts(options);
    const size_t count = list_part_count(options);
    manygrep_status status = MANYGREP_OK;
    options->parts = (struct buffer){0};
    for (size_t i = 0; i < count && status == MANYGREP_OK; i++)
        status = parts[i].kind == PART_FOLDER ? add_folder(&options->parts, parts[i].text)
                                              : buffer_append(&options->parts, &parts[i], sizeof *parts);
    block_free(given.bytes, given.capacity);
    return status;
}

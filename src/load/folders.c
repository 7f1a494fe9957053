/* The walk follows links, since a folder of feeds is often made of them. */
#include "load/folders.h"

#include "input/walk.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static manygrep_status add_found(struct buffer *paths, const struct found *found) {
    if (found->descriptor >= 0)
        close(found->descriptor);
    if (found->kind == FOUND_LOOP)
        return MANYGREP_OK;
    if (found->kind != FOUND_FILE)
        return FAIL(MANYGREP_ERROR_IO, "%.280s: %s", found->path,
                    found->kind == FOUND_ERROR ? strerror(found->error)
                                               : "--lists-in reads only regular files");
    TRY(buffer_reserve(paths, sizeof(char *)));
    char *path = strndup(found->path, strlen(found->path));
    return path ? buffer_append(paths, (const void *)&path, sizeof path) : FAIL_MEMORY();
}

static int compare_paths(const void *one, const void *other) {
    return strcmp(*(char *const *)one, *(char *const *)other);
}

manygrep_status find_list_files(const char *folder, struct buffer *paths) {
    struct stat facts;
    if (stat(folder, &facts) != 0)
        return FAIL(MANYGREP_ERROR_IO, "%.280s: %s", folder, strerror(errno));
    if (!S_ISDIR(facts.st_mode))
        return FAIL(MANYGREP_ERROR_IO, "%.280s: --lists-in takes a directory; give one list with -f", folder);
    char *operand = strcmp(folder, "-") == 0 ? "./-" : (char *)folder;
    struct walk walk = {.options = {DIRECTORIES_RECURSE, DEVICES_READ, .follow_links = true},
                        .operands = &operand,
                        .operand_count = 1};
    manygrep_status status = MANYGREP_OK;
    for (struct found found; status == MANYGREP_OK && walk_next(&walk, &found);)
        status = add_found(paths, &found);
    walk_free(&walk);
    TRY(status);
    if (paths->size == 0)
        return FAIL(MANYGREP_ERROR_IO, "%.280s: --lists-in finds no file there", folder);
    qsort(paths->bytes, paths->size / sizeof(char *), sizeof(char *), compare_paths);
    return MANYGREP_OK;
}

void list_files_free(struct buffer *paths) {
    for (size_t i = 0; i < paths->size / sizeof(char *); i++)
        free(((char **)paths->bytes)[i]);
    buffer_free(paths);
}

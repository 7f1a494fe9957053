/* Real source code comes from the folder that --sources names. Its files are joined in the order of their
 * names' bytes, so that neither the file system nor the locale changes the text. Binary files, symbolic
 * links and names that start with a dot are left out. */
#include "bench/generator/generator.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

/* No file is opened once there is this much. It bounds the memory, whatever the folder holds. */
#define ENOUGH_CODE (256 * MIB)

static manygrep_status fail_to_read(const char *path) {
    return FAIL(MANYGREP_ERROR_IO, "%s: %s; name a readable folder of source code with --sources=DIR", path,
                strerror(errno));
}

/* A file with a NUL counts as binary. */
static manygrep_status append_file(struct buffer *code, const char *path, size_t size) {
    TRY(buffer_reserve(code, size + 1));
    FILE *file = fopen(path, "rb");
    if (!file)
        return fail_to_read(path);
    uint8_t *bytes = code->bytes + code->size;
    size = fread(bytes, 1, size, file);
    const manygrep_status status = ferror(file) ? fail_to_read(path) : MANYGREP_OK;
    fclose(file);
    if (size > 0 && !memchr(bytes, '\0', size)) {
        bytes[size] = '\n';
        code->size += size + (bytes[size - 1] != '\n');
    }
    return status;
}

static int is_visible(const struct dirent *entry) {
    return entry->d_name[0] != '.';
}

static int by_bytes(const struct dirent **one, const struct dirent **other) {
    return strcmp((*one)->d_name, (*other)->d_name);
}

static manygrep_status append_folder(struct buffer *code, const char *folder);

static manygrep_status append_entry(struct buffer *code, const char *folder, const char *name) {
    char path[PATH_MAX];
    struct stat entry;
    if (snprintf(path, sizeof path, "%s/%s", folder, name) >= PATH_MAX)
        return FAIL(MANYGREP_ERROR_IO, "a path is too long in %s", folder);
    if (lstat(path, &entry) != 0)
        return fail_to_read(path);
    if (S_ISDIR(entry.st_mode))
        return append_folder(code, path);
    return S_ISREG(entry.st_mode) ? append_file(code, path, SMALLER((size_t)entry.st_size, ENOUGH_CODE))
                                  : MANYGREP_OK;
}

static manygrep_status append_folder(struct buffer *code, const char *folder) {
    struct dirent **entries;
    const int count = scandir(folder, &entries, is_visible, by_bytes);
    if (count < 0)
        return fail_to_read(folder);
    manygrep_status status = MANYGREP_OK;
    for (int i = 0; i < count; i++) {
        if (status == MANYGREP_OK && code->size < ENOUGH_CODE)
            status = append_entry(code, folder, entries[i]->d_name);
        free(entries[i]);
    }
    free((void *)entries);
    return status;
}

manygrep_status load_code(struct job *job) {
    if (job->code.size == 0)
        TRY(append_folder(&job->code, job->sources));
    if (job->code.size == 0)
        return FAIL(MANYGREP_ERROR_IO, "%s: has no text; name a folder of source code with --sources=DIR",
                    job->sources);
    return MANYGREP_OK;
}

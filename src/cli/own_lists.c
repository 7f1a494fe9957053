/* Looking up every file of a tree would slow the walk down. So a file is looked up only if its directory
 * gives it the inode of a list, or none. The name of a list will do too, since a directory tells the wrong
 * inode for a file that is mounted there, and on some layered file systems. */
#include "cli/own_lists.h"

#include <fcntl.h>
#include <search.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

struct identity {
    ino_t inode;
    dev_t device;
};

static int compare_inodes(const void *left, const void *right) {
    const struct identity *a = left;
    const struct identity *b = right;
    return a->inode < b->inode ? -1 : a->inode > b->inode;
}

static int compare_identities(const void *left, const void *right) {
    const struct identity *a = left;
    const struct identity *b = right;
    if (a->inode != b->inode)
        return compare_inodes(a, b);
    return a->device < b->device ? -1 : a->device > b->device;
}

static int compare_names(const void *left, const void *right) {
    return strcmp(left, right);
}

static bool hold_status(const struct own_lists *lists, const struct stat *status) {
    return tfind(&(struct identity){status->st_ino, status->st_dev}, &lists->identities, compare_identities);
}

manygrep_status own_lists_add(struct own_lists *lists, const char *path) {
    struct stat status;
    const int result = strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, &status) : stat(path, &status);
    if (result != 0 || !S_ISREG(status.st_mode) || hold_status(lists, &status))
        return MANYGREP_OK;
    struct identity *identity = malloc(sizeof *identity);
    if (identity)
        *identity = (struct identity){status.st_ino, status.st_dev};
    if (!identity || !tsearch(identity, &lists->identities, compare_identities)) {
        free(identity);
        return FAIL_MEMORY();
    }
    const char *slash = strrchr(path, '/');
    return tsearch(slash ? slash + 1 : path, &lists->names, compare_names) ? MANYGREP_OK : FAIL_MEMORY();
}

static bool hold_at(const struct own_lists *lists, int base, const char *path) {
    struct stat status;
    return lists->identities && fstatat(base, path, &status, 0) == 0 && hold_status(lists, &status);
}

bool own_lists_hold_path(const struct own_lists *lists, const char *path) {
    return hold_at(lists, AT_FDCWD, path);
}

bool own_lists_hold(const void *context, const struct nested_file *file) {
    const struct own_lists *lists = context;
    const bool may_be_list =
        file->inode == 0 ||
        tfind(&(struct identity){.inode = file->inode}, &lists->identities, compare_inodes) ||
        tfind(file->name, &lists->names, compare_names);
    return may_be_list && hold_at(lists, file->base, file->path);
}

static void keep_name(void *name) {
    (void)name;
}

void own_lists_free(struct own_lists *lists) {
    tdestroy(lists->identities, free);
    tdestroy(lists->names, keep_name);
}

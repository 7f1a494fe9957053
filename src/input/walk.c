/* A depth-first walk. Each directory is listed whole and closed before its first child is visited.
 *
 * The kernel resolves a path part by part, so in a very deep tree whole paths would take quadratic time.
 * There the innermost directory is kept open as an anchor, and its children are reached by their names alone.
 */
#include "input/walk.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <search.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

/* GNU grep takes a directory in batches, and visits a large batch by inode number, which spares a disk
 * many seeks. The same figures give the same order. */
enum {
    BATCH_SIZE = 100000,
    SORTED_ABOVE = 10000
};

/* Ordinary trees are shallower, and need no descriptor for an anchor. */
#define ANCHORED_FROM_DEPTH 32

#define CIFS_FILE_SYSTEM 0xff534d42

struct child {
    uint64_t inode;
    size_t name; /* where it starts in `names` */
    unsigned char type;
};

struct walk_level {
    struct walk_level *parent;
    dev_t device;
    ino_t inode;
    size_t depth;
    int anchor;             /* only the innermost level has one; else -1 */
    size_t path_size;       /* of the directory's path, with the slash after it */
    struct buffer children; /* struct child */
    struct buffer names;
    size_t next_child;
    int error; /* that cut the listing short, and is yet to be told */
};

static void close_keeping_errno(int descriptor) {
    int error = errno;
    if (descriptor >= 0)
        close(descriptor);
    errno = error;
}

/* Opens a path of any length, in steps that the kernel takes. */
static int open_path(char *path, int flags) {
    int base = AT_FDCWD;
    while (strlen(path) >= PATH_MAX) {
        char *slash = memrchr(path + 1, '/', PATH_MAX - 1);
        if (!slash)
            break;
        *slash = '\0';
        int inner = openat(base, path, O_PATH | O_DIRECTORY | O_CLOEXEC);
        *slash = '/';
        close_keeping_errno(base);
        if (inner < 0)
            return -1;
        base = inner;
        path = slash + strspn(slash, "/");
    }
    int descriptor = openat(base, path, flags | O_CLOEXEC);
    close_keeping_errno(base);
    return descriptor;
}

static char *current_path(const struct walk *walk) {
    return (char *)walk->path.bytes;
}

/* The shortest way to the current path: a directory, and a path from there. */
static const char *route(const struct walk *walk, int *base) {
    const bool anchored = walk->level && walk->level->anchor >= 0;
    *base = anchored ? walk->level->anchor : AT_FDCWD;
    return current_path(walk) + (anchored ? walk->level->path_size : 0);
}

static int open_current(const struct walk *walk, int flags) {
    int base;
    const char *path = route(walk, &base);
    return base == AT_FDCWD ? open_path(current_path(walk), flags) : openat(base, path, flags | O_CLOEXEC);
}

/* Keeps `kept` bytes of the path, adds `name`, and leaves room for a slash. */
static bool set_path(struct walk *walk, size_t kept, const char *name) {
    size_t length = strlen(name);
    walk->path.size = kept;
    if (buffer_reserve(&walk->path, length + 2) != MANYGREP_OK)
        return false;
    memcpy(walk->path.bytes + kept, name, length + 1);
    walk->path.size += length;
    return true;
}

/* The DT_ type of the current path, or DT_UNKNOWN with errno set. */
static unsigned char look_up_type(const struct walk *walk, bool follow) {
    struct stat status;
    int result;
    int base;
    const char *path = route(walk, &base);
    if (strlen(path) < PATH_MAX) {
        result = fstatat(base, path, &status, follow ? 0 : AT_SYMLINK_NOFOLLOW);
    } else {
        int descriptor = open_path(current_path(walk), O_PATH | (follow ? 0 : O_NOFOLLOW));
        result = descriptor < 0 ? -1 : fstat(descriptor, &status);
        close_keeping_errno(descriptor);
    }
    if (result != 0)
        return DT_UNKNOWN;
    return status.st_mode & S_IFMT ? IFTODT(status.st_mode) : DT_REG;
}

static int compare_inodes(const void *left, const void *right) {
    const struct child *a = left;
    const struct child *b = right;
    if (a->inode != b->inode)
        return a->inode < b->inode ? -1 : 1;
    return a->name < b->name ? -1 : a->name > b->name;
}

static bool inode_order_helps(int descriptor) {
    struct statfs system;
    if (fstatfs(descriptor, &system) != 0)
        return true;
    uint32_t type = (uint32_t)system.f_type;
    return type != TMPFS_MAGIC && type != NFS_SUPER_MAGIC && type != CIFS_FILE_SYSTEM;
}

static void sort_large_batches(struct walk_level *level, int descriptor) {
    struct child *children = (struct child *)level->children.bytes;
    size_t count = level->children.size / sizeof *children;
    if (count <= SORTED_ABOVE || !inode_order_helps(descriptor))
        return;
    for (size_t from = 0; from + SORTED_ABOVE < count; from += BATCH_SIZE)
        qsort(children + from, SMALLER(count - from, BATCH_SIZE), sizeof *children, compare_inodes);
}

/* Returns an errno value, or 0. */
static int list_children(struct walk_level *level, DIR *directory) {
    for (;;) {
        errno = 0;
        const struct dirent *entry = readdir(directory);
        if (!entry)
            return errno;
        if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0)
            continue;
        struct child child = {.inode = entry->d_ino, .name = level->names.size, .type = entry->d_type};
        if (buffer_append(&level->names, entry->d_name, strlen(entry->d_name) + 1) != MANYGREP_OK ||
            buffer_append(&level->children, &child, sizeof child) != MANYGREP_OK)
            return ENOMEM;
    }
}

static int compare_levels(const void *left, const void *right) {
    const struct walk_level *a = left;
    const struct walk_level *b = right;
    if (a->inode != b->inode)
        return a->inode < b->inode ? -1 : 1;
    return a->device < b->device ? -1 : a->device > b->device;
}

static void drop_anchor(struct walk_level *level) {
    if (level && level->anchor >= 0) {
        close(level->anchor);
        level->anchor = -1;
    }
}

/* Anchors a deep level at `path` from `base`, unless that leads elsewhere, as ".." does behind a link. A
 * level without an anchor is only slower. */
static void anchor_level(struct walk_level *level, int base, const char *path) {
    if (!level || level->depth < ANCHORED_FROM_DEPTH)
        return;
    level->anchor = openat(base, path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    struct stat status;
    if (level->anchor >= 0 && (fstat(level->anchor, &status) != 0 || status.st_ino != level->inode ||
                               status.st_dev != level->device))
        drop_anchor(level);
}

/* Ends the current path with exactly one slash, unless it is empty, and returns its size. */
static size_t end_with_slash(struct walk *walk) {
    size_t size = walk->path.size;
    if (size == 0)
        return 0;
    while (size > 0 && walk->path.bytes[size - 1] == '/')
        size--;
    walk->path.bytes[size] = '/';
    return size + 1;
}

static bool yield(const struct walk *walk, struct found *found, enum found_kind kind, int error) {
    *found = (struct found){
        .kind = kind,
        .path = walk->path.size > 0 ? current_path(walk) : "",
        .nested = walk->level != NULL,
        .error = error,
        .descriptor = -1,
    };
    return true;
}

/* Makes a new level the innermost. NULL without memory. */
static struct walk_level *push_level(struct walk *walk, const struct walk_level *start) {
    struct walk_level *level = malloc(sizeof *level);
    if (level)
        *level = *start;
    if (!level || !tsearch(level, &walk->entered, compare_levels)) {
        free(level);
        return NULL;
    }
    level->parent = walk->level;
    level->depth = walk->level ? walk->level->depth + 1 : 0;
    level->path_size = walk->operand_count == 0 && !walk->level ? 0 : end_with_slash(walk);
    drop_anchor(walk->level);
    walk->level = level;
    return level;
}

/* This and the functions below return whether they have filled `found`. */
static bool enter_directory(struct walk *walk, struct found *found) {
    int descriptor = open_current(walk, O_RDONLY | O_DIRECTORY);
    struct stat status;
    DIR *directory = descriptor >= 0 && fstat(descriptor, &status) == 0 ? fdopendir(descriptor) : NULL;
    if (!directory) {
        close_keeping_errno(descriptor);
        return yield(walk, found, FOUND_ERROR, errno);
    }
    const struct walk_level start = {.device = status.st_dev, .inode = status.st_ino, .anchor = -1};
    bool loop = tfind(&start, &walk->entered, compare_levels);
    struct walk_level *level = loop ? NULL : push_level(walk, &start);
    if (level) {
        level->error = list_children(level, directory);
        sort_large_batches(level, descriptor);
        anchor_level(level, descriptor, ".");
    }
    closedir(directory);
    if (loop)
        return yield(walk, found, FOUND_LOOP, 0);
    return !level && yield(walk, found, FOUND_ERROR, ENOMEM);
}

static void leave_directory(struct walk *walk) {
    struct walk_level *level = walk->level;
    walk->level = level->parent;
    if (level->anchor >= 0)
        anchor_level(level->parent, level->anchor, "..");
    drop_anchor(level);
    tdelete(level, &walk->entered, compare_levels);
    buffer_free(&level->children);
    buffer_free(&level->names);
    free(level);
}

static bool reads_devices(const struct walk *walk) {
    if (walk->options.devices == DEVICES_READ_OPERANDS)
        return !walk->level || walk->options.follow_links;
    return walk->options.devices == DEVICES_READ;
}

static bool visit(struct walk *walk, unsigned char type, struct found *found) {
    if (type == DT_DIR && walk->options.directories == DIRECTORIES_READ)
        return yield(walk, found, FOUND_DIRECTORY, 0);
    if (type == DT_DIR)
        return walk->options.directories == DIRECTORIES_RECURSE && enter_directory(walk, found);
    if (type == DT_LNK || (type != DT_REG && !reads_devices(walk)))
        return false;
    int descriptor = -1;
    if (walk->path.size >= PATH_MAX) {
        descriptor = open_current(walk, O_RDONLY | O_NOCTTY | O_NONBLOCK);
        if (descriptor < 0 && errno == EWOULDBLOCK) /* under a lease, whose holder is waited for */
            descriptor = open_current(walk, O_RDONLY | O_NOCTTY);
        if (descriptor < 0)
            return yield(walk, found, FOUND_ERROR, errno);
    }
    yield(walk, found, type == DT_REG ? FOUND_FILE : FOUND_DEVICE, 0);
    found->descriptor = descriptor;
    return true;
}

static bool is_excluded(const struct walk *walk, const char *name, unsigned char type) {
    return walk->options.excluded &&
           walk->options.excluded(walk->options.context, name, type == DT_DIR, !walk->level);
}

static bool is_skipped(const struct walk *walk, const struct child *child, const char *name) {
    if (!walk->options.skipped)
        return false;
    struct nested_file file = {.name = name, .inode = child->type == DT_REG ? child->inode : 0};
    file.path = route(walk, &file.base);
    return walk->options.skipped(walk->options.skipped_context, &file);
}

static bool step_in_directory(struct walk *walk, struct found *found) {
    struct walk_level *level = walk->level;
    if (level->next_child == level->children.size / sizeof(struct child)) {
        int error = level->error;
        set_path(walk, level->path_size, level->path_size > 0 ? "" : ".");
        leave_directory(walk);
        return error != 0 && yield(walk, found, FOUND_ERROR, error);
    }
    const struct child *child = (const struct child *)level->children.bytes + level->next_child++;
    const char *name = (const char *)level->names.bytes + child->name;
    if (!set_path(walk, level->path_size, name)) {
        level->error = ENOMEM;
        return false;
    }
    unsigned char type = child->type;
    if (type == DT_UNKNOWN || (type == DT_LNK && walk->options.follow_links))
        type = look_up_type(walk, walk->options.follow_links);
    int error = errno;
    if (is_excluded(walk, name, type) || (type == DT_REG && is_skipped(walk, child, name)))
        return false;
    return type == DT_UNKNOWN ? yield(walk, found, FOUND_ERROR, error) : visit(walk, type, found);
}

static bool step_to_operand(struct walk *walk, struct found *found) {
    bool implied = walk->operand_count == 0;
    const char *implied_operand = walk->options.directories == DIRECTORIES_RECURSE ? "." : "-";
    const char *operand = implied ? implied_operand : walk->operands[walk->next_operand];
    walk->next_operand++;
    if (!set_path(walk, 0, operand))
        return yield(walk, found, FOUND_ERROR, ENOMEM);
    if (strcmp(operand, "-") == 0)
        return yield(walk, found, FOUND_STANDARD_INPUT, 0);
    unsigned char type = look_up_type(walk, true);
    if (type == DT_UNKNOWN)
        return yield(walk, found, FOUND_ERROR, errno);
    return (implied || !is_excluded(walk, operand, type)) && visit(walk, type, found);
}

bool walk_next(struct walk *walk, struct found *found) {
    while (walk->level || walk->next_operand < LARGER(walk->operand_count, 1))
        if (walk->level ? step_in_directory(walk, found) : step_to_operand(walk, found))
            return true;
    return false;
}

void walk_free(struct walk *walk) {
    while (walk->level)
        leave_directory(walk);
    buffer_free(&walk->path);
}

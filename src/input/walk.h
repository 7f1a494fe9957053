/* Turning operands into the files to search, in the order in which GNU grep visits them. */
#ifndef INPUT_WALK_H
#define INPUT_WALK_H

#include "base/memory.h"

enum directory_action {
    DIRECTORIES_READ,
    DIRECTORIES_RECURSE,
    DIRECTORIES_SKIP
};

/* Devices, FIFOs and sockets. */
enum device_action {
    DEVICES_READ_OPERANDS, /* those met inside a directory are skipped, unless links are followed */
    DEVICES_READ,
    DEVICES_SKIP
};

/* A regular file that is met inside a directory. */
struct nested_file {
    const char *name;
    uint64_t inode; /* as the directory tells it, or 0 for one that a link leads to */
    int base;       /* with `path`, for fstatat and its kin */
    const char *path;
};

struct walk_options {
    enum directory_action directories;
    enum device_action devices;
    bool follow_links; /* inside directories too; a link that is an operand is always followed */

    /* `name` is an operand as it was given, or the last part of a path below one. May be NULL. */
    bool (*excluded)(const void *context, const char *name, bool directory, bool operand);
    const void *context;

    /* Is asked about the nested files that are not excluded. May be NULL. */
    bool (*skipped)(const void *context, const struct nested_file *file);
    const void *skipped_context;
};

enum found_kind {
    FOUND_FILE,
    FOUND_DEVICE, /* opening or reading it may wait */
    FOUND_STANDARD_INPUT,
    FOUND_DIRECTORY, /* under DIRECTORIES_READ */
    FOUND_LOOP,      /* a directory that lies inside itself */
    FOUND_ERROR
};

struct found {
    enum found_kind kind;
    const char *path; /* valid until the next step */
    bool nested;      /* it lies below an operand */
    int error;        /* FOUND_ERROR: an errno value */
    int descriptor;   /* where `path` is too long to be opened, the file, for the caller to close; else -1 */
};

/* Starts as all zeros but for the first three members. "-" is standard input. With no operand, the walk is of
 * the working directory under DIRECTORIES_RECURSE, else of standard input. Between steps nothing is open,
 * but for one directory while the walk is deep in a tree. */
struct walk {
    struct walk_options options;
    char *const *operands;
    size_t operand_count;

    size_t next_operand;
    struct walk_level *level; /* the innermost directory that has been entered */
    void *entered;            /* all those levels, as a tree for tsearch */
    struct buffer path;       /* followed by a NUL that its size leaves out */
};

/* False at the end. */
bool walk_next(struct walk *walk, struct found *found);

void walk_free(struct walk *walk);

#endif

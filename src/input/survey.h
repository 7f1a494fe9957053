/* Shards and the progress bar must know how much text there is before it is read. They walk the operands once
 * more, and size up what they find. */
#ifndef INPUT_SURVEY_H
#define INPUT_SURVEY_H

#include "input/walk.h"

#include <sys/stat.h>
#include <unistd.h>

/* The size of a FOUND_FILE, else 0. It closes any descriptor that the walk has opened. */
static inline uint64_t survey_size(const struct found *found) {
    struct stat status;
    bool known = found->kind == FOUND_FILE && (found->descriptor >= 0 ? fstat(found->descriptor, &status)
                                                                      : stat(found->path, &status)) == 0;
    if (found->descriptor >= 0)
        close(found->descriptor);
    return known ? (uint64_t)status.st_size : 0;
}

#endif

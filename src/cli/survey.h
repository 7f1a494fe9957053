/* Walking the operands, and sizing up what is found without reading it. */
#ifndef CLI_SURVEY_H
#define CLI_SURVEY_H

#include "cli/options.h"

#include <sys/stat.h>
#include <unistd.h>

static inline struct walk walk_of(const struct options *options) {
    return (struct walk){
        .options = options->walking, .operands = options->operands, .operand_count = options->operand_count};
}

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

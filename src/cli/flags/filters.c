/* A filter is a glob over file names. Filters are kept in the order in which they were given. */
#include "cli/flags/filters.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>

struct filter {
    char *glob;
    bool include;
};

manygrep_status filters_add(struct filters *filters, enum filter_kind kind, const char *glob, size_t length) {
    while (kind == EXCLUDE_DIRECTORIES && length > 1 && glob[length - 1] == '/')
        length--;
    struct buffer *rules = kind == EXCLUDE_DIRECTORIES ? &filters->directories : &filters->files;
    struct filter filter = {.glob = strndup(glob, length), .include = kind == INCLUDE_FILES};
    manygrep_status status = filter.glob ? buffer_append(rules, &filter, sizeof filter) : FAIL_MEMORY();
    if (status != MANYGREP_OK)
        free(filter.glob);
    return status;
}

static manygrep_status add_lines(struct filters *filters, FILE *file) {
    manygrep_status status = MANYGREP_OK;
    char *line = NULL;
    size_t capacity = 0;
    for (ssize_t length; status == MANYGREP_OK && (length = getline(&line, &capacity, file)) >= 0;) {
        while (length > 0 && isspace((unsigned char)line[length - 1]))
            length--;
        if (length > 0)
            status = filters_add(filters, EXCLUDE_FILES, line, (size_t)length);
    }
    if (status == MANYGREP_OK && !feof(file))
        status = FAIL_ERRNO(errno);
    free(line);
    return status;
}

manygrep_status filters_add_file(struct filters *filters, const char *path) {
    bool named = strcmp(path, "-") != 0;
    FILE *file = named ? fopen(path, "re") : stdin;
    manygrep_status status = file ? add_lines(filters, file) : FAIL_ERRNO(errno);
    if (named && file)
        fclose(file);
    return status == MANYGREP_OK ? status : FAIL(status, "%.300s: %s", path, failure_message());
}

/* An operand fits whole, or by what follows any of its slashes. */
static bool fits(const char *glob, const char *name, bool operand) {
    if (fnmatch(glob, name, 0) == 0)
        return true;
    for (const char *slash = name; operand && (slash = strchr(slash, '/')); slash++)
        if (slash[1] != '/' && fnmatch(glob, slash + 1, 0) == 0)
            return true;
    return false;
}

bool filters_exclude(const void *context, const char *name, bool directory, bool operand) {
    const struct filters *filters = context;
    const struct buffer *rules = directory ? &filters->directories : &filters->files;
    const struct filter *filter = (const struct filter *)rules->bytes;
    size_t count = rules->size / sizeof *filter;
    for (size_t i = count; i-- > 0;)
        if (fits(filter[i].glob, name, operand))
            return !filter[i].include;
    return count > 0 && filter[0].include;
}

static void free_rules(struct buffer *rules) {
    struct filter *filter = (struct filter *)rules->bytes;
    for (size_t i = 0; i < rules->size / sizeof *filter; i++)
        free(filter[i].glob);
    buffer_free(rules);
}

void filters_free(struct filters *filters) {
    free_rules(&filters->files);
    free_rules(&filters->directories);
}

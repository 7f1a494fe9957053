/* A filter is a glob over file names. Of those that fit a name, the one that was given last decides.
 *
 * A file of globs may have thousands, too many to try on every name. So each is filed in a hash table under
 * its clue: the longest run of plain characters in it. A name tries only the globs whose clue it holds. */
#include "cli/flags/filters.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>

struct filter {
    char *glob;
    bool include;
    uint64_t clue_hash;
    size_t earlier; /* the one before it in its bucket, from 1, or 0 */
};

manygrep_status filters_add(struct filters *filters, enum filter_kind kind, const char *glob, size_t length) {
    while (kind == EXCLUDE_DIRECTORIES && length > 1 && glob[length - 1] == '/')
        length--;
    struct filter_set *set = kind == EXCLUDE_DIRECTORIES ? &filters->directories : &filters->files;
    struct filter filter = {.glob = strndup(glob, length), .include = kind == INCLUDE_FILES};
    manygrep_status status =
        filter.glob ? buffer_append(&set->filters, &filter, sizeof filter) : FAIL_MEMORY();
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

static struct filter *filters_of(const struct filter_set *set) {
    return (struct filter *)set->filters.bytes;
}

static size_t filter_count(const struct filter_set *set) {
    return set->filters.size / sizeof(struct filter);
}

static uint64_t hash_more(uint64_t hash, char byte) {
    return multiply_and_fold(hash ^ (uint8_t)byte, 0x9e3779b97f4a7c15ULL);
}

/* It may be empty. All from the first [ to the last ] is passed over, which spares parsing it. */
static const char *find_clue(const char *glob, size_t *size) {
    const char *clue = glob;
    *size = 0;
    for (const char *at = glob; *at;) {
        const size_t run = strcspn(at, "*?[\\");
        if (run > *size) {
            *size = SMALLER(run, NAME_MAX);
            clue = at + run - *size;
        }
        at += run;
        const char *bracket = *at == '[' ? strrchr(at, ']') : NULL;
        at = bracket ? bracket + 1 : at + (*at != '\0');
    }
    return clue;
}

static manygrep_status index_set(struct filter_set *set) {
    for (set->bucket_count = 1; set->bucket_count < 2 * filter_count(set);)
        set->bucket_count *= 2;
    set->buckets = calloc(set->bucket_count, sizeof *set->buckets);
    if (!set->buckets)
        return FAIL_MEMORY();
    for (size_t i = 0; i < filter_count(set); i++) {
        struct filter *filter = &filters_of(set)[i];
        size_t size;
        const char *clue = find_clue(filter->glob, &size);
        for (size_t at = 0; at < size; at++)
            filter->clue_hash = hash_more(filter->clue_hash, clue[at]);
        size_t *bucket = &set->buckets[filter->clue_hash & (set->bucket_count - 1)];
        filter->earlier = *bucket;
        *bucket = i + 1;
        set->has_clue_of_size[size] = true;
        set->longest_clue = LARGER(set->longest_clue, size);
    }
    return MANYGREP_OK;
}

manygrep_status filters_index(struct filters *filters) {
    TRY(index_set(&filters->files));
    return index_set(&filters->directories);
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

/* The last filter with this clue that fits, from 1, if it is later than `last`; else `last`. */
static size_t last_fitting(const struct filter_set *set, uint64_t clue_hash, const char *name, bool operand,
                           size_t last) {
    for (size_t number = set->buckets[clue_hash & (set->bucket_count - 1)]; number > last;) {
        const struct filter *filter = &filters_of(set)[number - 1];
        if (filter->clue_hash == clue_hash && fits(filter->glob, name, operand))
            return number;
        number = filter->earlier;
    }
    return last;
}

/* The filter that decides, or NULL. */
static const struct filter *deciding_filter(const struct filter_set *set, const char *name, bool operand) {
    if (filter_count(set) == 0)
        return NULL;
    size_t last = last_fitting(set, 0, name, operand, 0);
    for (const char *start = name; *start; start++) {
        uint64_t hash = 0;
        for (size_t size = 1; size <= set->longest_clue && start[size - 1]; size++) {
            hash = hash_more(hash, start[size - 1]);
            if (set->has_clue_of_size[size])
                last = last_fitting(set, hash, name, operand, last);
        }
    }
    return last > 0 ? &filters_of(set)[last - 1] : NULL;
}

enum wish filters_wish(const struct filters *filters, const char *name, bool directory, bool operand) {
    const struct filter_set *set = directory ? &filters->directories : &filters->files;
    const struct filter *filter = deciding_filter(set, name, operand);
    if (filter)
        return filter->include ? WANTED : EXCLUDED;
    return filter_count(set) > 0 && filters_of(set)[0].include ? NOT_INCLUDED : WANTED;
}

bool filters_exclude(const void *context, const char *name, bool directory, bool operand) {
    return filters_wish(context, name, directory, operand) != WANTED;
}

bool filters_exclude_by_glob(const void *context, const char *name, bool directory, bool operand) {
    return filters_wish(context, name, directory, operand) == EXCLUDED;
}

static void free_set(struct filter_set *set) {
    for (size_t i = 0; i < filter_count(set); i++)
        free(filters_of(set)[i].glob);
    buffer_free(&set->filters);
    free(set->buckets);
}

void filters_free(struct filters *filters) {
    free_set(&filters->files);
    free_set(&filters->directories);
}

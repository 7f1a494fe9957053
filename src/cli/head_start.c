/* The searcher says from which size of text the GPU is sure to pay. This sizes up the files that the command
 * line names, to see whether they reach it, and how much of them is gzip. */
#include "cli/head_start.h"

#include "codec/format.h"

#include <dirent.h>
#include <sys/stat.h>

enum {
    MOST_NAMES_READ = 1024 /* from folders */
};

static uint64_t size_of(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) ? (uint64_t)status.st_size : 0;
}

/* The name is only a hint, which saves opening the file. */
static bool is_named_gzip(const char *path) {
    return format_of_name(path) == FORMAT_GZIP;
}

static bool may_stop_early(const struct options *options) {
    return options->max_count != UNLIMITED || one_line_is_enough(options);
}

static bool is_surely_long(const struct options *options) {
    uint64_t list = 0;
    for (size_t i = 0; i < list_part_count(options); i++)
        list += list_parts(options)[i].kind != PART_ENTRIES ? size_of(list_parts(options)[i].text) : 0;
    const uint64_t enough = searcher_gpu_pays_from(&options->searching, list);
    if (may_stop_early(options) || enough == UNLIMITED)
        return false;
    uint64_t text = 0;
    for (size_t i = 0; i < options->operand_count; i++)
        text += size_of(options->operands[i]) * (is_named_gzip(options->operands[i]) ? GZIP_WEIGHT : 1);
    return text >= enough;
}

/* Reads up to `*names_left` names, and takes all gzip files among them to be as large as the first. */
static void sample_folder(const char *path, size_t *names_left, struct searcher_options *searching) {
    DIR *folder = *names_left > 0 ? opendir(path) : NULL;
    if (!folder)
        return;
    struct stat first = {0};
    for (const struct dirent *entry; *names_left > 0 && (entry = readdir(folder)); --*names_left) {
        if (is_named_gzip(entry->d_name) &&
            (first.st_size > 0 || fstatat(dirfd(folder), entry->d_name, &first, 0) == 0)) {
            searching->gzip_files++;
            searching->gzip_size += (uint64_t)first.st_size;
        }
    }
    closedir(folder);
}

static void count_gzip(struct options *options) {
    struct searcher_options *searching = &options->searching;
    searching->only_counts = options->show == SHOW_COUNTS;
    size_t names_left = options->walking.directories == DIRECTORIES_RECURSE ? MOST_NAMES_READ : 0;
    if (options->operand_count == 0)
        sample_folder(".", &names_left, searching);
    for (size_t i = 0; i < SMALLER(options->operand_count, MOST_NAMES_READ); i++) {
        if (is_named_gzip(options->operands[i])) {
            searching->gzip_files++;
            searching->gzip_size += size_of(options->operands[i]);
        } else {
            sample_folder(options->operands[i], &names_left, searching);
        }
    }
}

bool head_start(struct options *options, pthread_t *thread) {
    struct searcher_options *searching = &options->searching;
    if (searching->engine == MANYGREP_ENGINE_AUTO && is_surely_long(options))
        searching->eager_gpu = true;
    if (searching->engine != MANYGREP_ENGINE_GPU && !searching->eager_gpu)
        return false;
    const bool has_started = searcher_warm_up(searching, thread);
    if (!may_stop_early(options))
        count_gzip(options);
    return has_started;
}

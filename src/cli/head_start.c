/* The searcher says from which size of text the GPU is sure to pay. This sizes up the files that the command
 * line names, to see whether they reach it. */
#include "cli/head_start.h"

#include <sys/stat.h>

static uint64_t size_of(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) ? (uint64_t)status.st_size : 0;
}

/* The name is only a hint, which saves opening the file. */
static uint64_t weight_of(const char *path) {
    const char *ending = strrchr(path, '.');
    return ending && (strcmp(ending, ".gz") == 0 || strcmp(ending, ".bgz") == 0) ? GZIP_WEIGHT : 1;
}

static bool is_surely_long(const struct options *options) {
    bool may_stop_early =
        options->max_count != UNLIMITED || (options->show != SHOW_TEXT && options->show != SHOW_COUNTS);
    uint64_t list = 0;
    for (size_t i = 0; i < list_part_count(options); i++)
        list += list_parts(options)[i].kind != PART_ENTRIES ? size_of(list_parts(options)[i].text) : 0;
    const uint64_t enough = searcher_gpu_pays_from(&options->searching, list);
    if (may_stop_early || enough == UNLIMITED)
        return false;
    uint64_t text = 0;
    for (size_t i = 0; i < options->operand_count; i++)
        text += size_of(options->operands[i]) * weight_of(options->operands[i]);
    return text >= enough;
}

bool head_start(struct options *options, pthread_t *thread) {
    struct searcher_options *searching = &options->searching;
    if (searching->engine == MANYGREP_ENGINE_AUTO && is_surely_long(options))
        searching->eager_gpu = true;
    return (searching->engine == MANYGREP_ENGINE_GPU || searching->eager_gpu) &&
           searcher_warm_up(searching, thread);
}

/* The pipeline weighs the GPU by the CPU's measured speed, but can do so only once the list is built. For a
 * list that takes a while to build, the sizes of the files tell enough. */
#include "cli/head_start.h"

#include "base/threads.h"
#include "gpu/devices.h"

#include <sys/stat.h>

/* A list of this size takes a noticeable time to build, and holds a core to well under a GB/s. */
#define LARGE_LIST (512 * KIB)

/* With such a list, a core needs longer for this much text than CUDA does to start and to end. */
#define TEXT_FOR_A_CORE (400 * MIB)

static uint64_t size_of(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) ? (uint64_t)status.st_size : 0;
}

static bool is_surely_long(const struct options *options) {
    bool may_stop_early =
        options->max_count != UNLIMITED || (options->show != SHOW_TEXT && options->show != SHOW_COUNTS);
    uint64_t list = 0;
    for (size_t i = 0; i < options->part_count; i++)
        list += options->parts[i].is_file ? size_of(options->parts[i].text) : 0;
    if (may_stop_early || list < LARGE_LIST)
        return false;
    uint64_t text = 0;
    for (size_t i = 0; i < options->operand_count; i++)
        text += size_of(options->operands[i]);
    return text / TEXT_FOR_A_CORE >=
           (options->searching.threads ? options->searching.threads : usable_cores());
}

static void *warm_up_devices(void *argument) {
    const struct searcher_options *searching = argument;
    if (searching->device_count == 0)
        device_warm_up(-1);
    for (unsigned i = 0; i < searching->device_count; i++)
        device_warm_up(searching->devices[i]);
    return NULL;
}

bool head_start(struct options *options, pthread_t *thread) {
    struct searcher_options *searching = &options->searching;
    if (searching->engine == MANYGREP_ENGINE_AUTO && is_surely_long(options))
        searching->eager_gpu = true;
    return (searching->engine == MANYGREP_ENGINE_GPU || searching->eager_gpu) &&
           thread_start(thread, warm_up_devices, searching);
}

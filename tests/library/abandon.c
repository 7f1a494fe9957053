/* A program that loads the library, searches until the library has started a thread, and then leaves the
 * scanner alive: it unloads the library, or returns from main.
 *
 * Usage: abandon LIBRARY THREADS unload|return
 * With one thread for the search, the only other that the library starts is the one that brings CUDA up. */
#include <manygrep.h>

#include <dirent.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define FUNCTION(library, name) ((__typeof__(name) *)dlsym(library, #name))

static int count_threads(void) {
    int count = 0;
    DIR *tasks = opendir("/proc/self/task");
    if (!tasks)
        abort();
    for (const struct dirent *task; (task = readdir(tasks));)
        count += task->d_name[0] != '.';
    closedir(tasks);
    return count;
}

static int stop_at_second_thread(void *context, uint64_t offset) {
    (void)context, (void)offset;
    if (count_threads() == 1)
        return 0;
    usleep(20 * 1000); /* for that thread to get going */
    return 1;
}

int main(int count, char **words) {
    void *library = count == 4 ? dlopen(words[1], RTLD_NOW) : NULL;
    const size_t size = (size_t)1 << 38; /* of zeros, which take no memory */
    const void *text = mmap(NULL, size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (!library || text == MAP_FAILED)
        return EXIT_FAILURE;

    const manygrep_scanner_options options = {.struct_size = sizeof options,
                                              .threads = (uint32_t)strtoul(words[2], NULL, 10),
                                              .progress = stop_at_second_thread};
    manygrep_list *list;
    manygrep_scanner *scanner;
    uint64_t lines;
    if (FUNCTION(library, manygrep_list_parse)("needle", 6, NULL, &list) != MANYGREP_OK ||
        FUNCTION(library, manygrep_scanner_create)(list, &options, &scanner) != MANYGREP_OK ||
        FUNCTION(library, manygrep_count_lines)(scanner, text, size, &lines) != MANYGREP_STOPPED)
        return EXIT_FAILURE;

    if (strcmp(words[3], "unload") == 0) {
        dlclose(library);
        usleep(100 * 1000); /* for a thread to run into code that is gone */
        printf("%s\n", dlopen(words[1], RTLD_NOW | RTLD_NOLOAD) ? "still loaded" : "unloaded");
    }
    return EXIT_SUCCESS;
}

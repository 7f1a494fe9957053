/* What the benchmark needs of the system: memory, a clock, files, and standard error. */
#include "bench/bench.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define ERASE_LINE "\r\033[K"

void die(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "%s%s: ", isatty(STDERR_FILENO) ? ERASE_LINE : "", program_invocation_short_name);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    _exit(EXIT_TROUBLE);
}

void *allocate(size_t count, size_t size) {
    void *memory = calloc(larger(count, 1), size);
    if (!memory)
        die("out of memory");
    return memory;
}

uint8_t *allocate_pages(size_t size) {
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        die("out of memory for %zu MiB; try a lower --size", size / MIB);
    madvise(pages, size, MADV_HUGEPAGE);
    return pages;
}

void free_pages(void *pages, size_t size) {
    munmap(pages, size);
}

double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

bool read_at(int descriptor, void *bytes, size_t size, size_t offset) {
    for (size_t done = 0; done < size;) {
        const ssize_t got = pread(descriptor, (char *)bytes + done, size - done, (off_t)(offset + done));
        if (got == 0)
            errno = ENODATA;
        if (got <= 0)
            return false;
        done += (size_t)got;
    }
    return true;
}

/* Keeps what follows `key` in the first line of a file that starts with it. */
static bool find_line(const char *path, const char *key, char *rest, size_t size) {
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    char line[512];
    bool found = false;
    while (!found && fgets(line, sizeof line, file))
        found = strncmp(line, key, strlen(key)) == 0;
    fclose(file);
    if (found) {
        const char *value = line + strlen(key) + strspn(line + strlen(key), " \t:");
        snprintf(rest, size, "%.*s", (int)strcspn(value, "\n"), value);
    }
    return found;
}

void describe_processor(char *name, size_t size) {
    if (!find_line("/proc/cpuinfo", "model name", name, size) || strcmp(name, "unknown") == 0)
        snprintf(name, size, "unnamed CPU");
}

/* A terminal gets one line that changes, and anything else a line for each step. */
void show_progress(const struct job *job, const char *format, ...) {
    if (!job->options.progress)
        return;
    char step[200];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(step, sizeof step, format, arguments);
    va_end(arguments);
    fprintf(stderr, isatty(STDERR_FILENO) ? ERASE_LINE "%s" : "%s\n", step);
}

void clear_progress(const struct job *job) {
    if (job->options.progress && isatty(STDERR_FILENO))
        fputs(ERASE_LINE, stderr);
}

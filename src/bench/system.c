/* The benchmark cannot go on without its memory or its files, so a lack of either ends it with a message.
 * This file also names the processor, and shows the progress on standard error. */
#include "bench/bench.h"

#include "base/memory.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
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
    void *memory = calloc(LARGER(count, 1), size);
    if (!memory)
        die("out of memory");
    return memory;
}

/* A block of this size has pages of its own, so that pinning it for CUDA pins nothing else. */
#define LEAST_PAGES_SIZE MIB

uint8_t *allocate_pages(size_t size) {
    uint8_t *pages = block_allocate(LARGER(size, LEAST_PAGES_SIZE));
    if (!pages)
        die("out of memory for %zu MiB; try a lower --size", size / MIB);
    return pages;
}

void free_pages(void *pages, size_t size) {
    block_free(pages, LARGER(size, LEAST_PAGES_SIZE));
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

/* Keeps what follows `label` in the first line of a file that starts with it. */
static bool find_line(const char *path, const char *label, char *rest, size_t size) {
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    char line[512];
    bool found = false;
    while (!found && fgets(line, sizeof line, file))
        found = strncmp(line, label, strlen(label)) == 0;
    fclose(file);
    if (found) {
        const char *value = line + strlen(label) + strspn(line + strlen(label), " \t:");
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

/* The list and the start of the text are read into memory before anything is timed. The list's contents are
 * kept, because some rows build it again with other flags. */
#include "bench/bench.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static int open_file(const char *path, size_t *size) {
    struct stat status;
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0 || fstat(descriptor, &status) != 0)
        die("%s: %s", path, strerror(errno));
    if (!S_ISREG(status.st_mode))
        die("%s: not a regular file; save the data in one", path);
    if (status.st_size == 0)
        die("%s: the file is empty, so there is nothing to measure", path);
    *size = (size_t)status.st_size;
    return descriptor;
}

struct reading {
    const char *path;
    int descriptor;
    uint8_t *bytes;
};

static void read_stretch(void *context, size_t from, size_t to) {
    const struct reading *reading = context;
    if (!read_at(reading->descriptor, reading->bytes + from, to - from, from))
        die("%s: %s", reading->path, strerror(errno));
}

static uint8_t *read_start(const char *path, int descriptor, size_t size, unsigned threads) {
    struct reading reading = {path, descriptor, allocate_pages(size)};
    parallel_for(threads, size, 8 * MIB, read_stretch, &reading);
    return reading.bytes;
}

void build_list(const struct job *job, uint32_t more_flags, struct list *list) {
    show_progress(job, "building the list");
    list->flags = job->options.flags | more_flags;
    const manygrep_list_options options = {
        .struct_size = sizeof options, .flags = list->flags, .threads = job->options.threads};
    const double start = seconds_now();
    if (manygrep_list_parse(job->contents, job->contents_size, &options, &list->handle) != MANYGREP_OK)
        die("%s: %s", job->options.list_path, manygrep_last_error());
    list->build_seconds = seconds_now() - start;
    if (manygrep_list_size(list->handle) == 0)
        die("%s: the list has no entry, so there is nothing to measure", job->options.list_path);
}

static struct row *map_shared_rows(const struct options *options) {
    struct row *rows =
        mmap(NULL, ROW_COUNT * sizeof *rows, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (rows == MAP_FAILED)
        die("out of memory");
    for (enum row_id id = 0; id < ROW_COUNT; id++)
        rows[id] = (struct row){.state = options->wanted[id] ? STATE_WANTED : STATE_UNWANTED,
                                .result = options->expressions ? RESULT_LINES : row_kinds[id].result};
    return rows;
}

void load_job(struct job *job) {
    const struct options *options = &job->options;
    job->rows = map_shared_rows(options);
    const int list = open_file(options->list_path, &job->contents_size);
    job->descriptor = open_file(options->text_path, &job->file_size);
    job->size = SMALLER(options->size, job->file_size);
    show_progress(job, "reading");
    job->contents = read_start(options->list_path, list, job->contents_size, options->threads);
    close(list);
    job->text = read_start(options->text_path, job->descriptor, job->size, options->threads);
    build_list(job, 0, &job->list);
}

void unload_job(struct job *job) {
    manygrep_list_free(job->list.handle);
    free_pages(job->text, job->size);
    free_pages(job->contents, job->contents_size);
    munmap(job->rows, ROW_COUNT * sizeof *job->rows);
    close(job->descriptor);
}

/* These workloads are a matcher's worst cases. The text is one endless line of `a`, in which the entries
 * match, or nearly match, at every byte. */
#include "bench/generator/generator.h"

enum {
    RUN_ENTRIES = 100,
    SHORTEST_RUN = 8,
    STRETCH_SIZE = 1 << 20
};

static char *put_run(char *out, size_t size) {
    return (char *)memset(out, 'a', size) + size;
}

static char *put_run_entry(const struct job *job, const void *context, uint64_t index, char *out) {
    (void)job;
    const uint32_t *factor = context;
    return put_string(put_run(out, (SHORTEST_RUN + index) * *factor), "b\n");
}

manygrep_status write_run_list(struct job *job, const char *path, uint32_t scale) {
    return write_items(job, path, RUN_ENTRIES, (SHORTEST_RUN + RUN_ENTRIES) * scale + 2, put_run_entry,
                       &scale);
}

static char *put_nested_entry(const struct job *job, const void *context, uint64_t index, char *out) {
    (void)job, (void)context;
    return put_string(put_run(out, index + 1), "\n");
}

manygrep_status write_nested_list(struct job *job, const char *path, uint32_t scale) {
    return write_items(job, path, scale, scale + 1, put_nested_entry, NULL);
}

static char *put_stretch(const struct job *job, const void *context, uint64_t index, char *out) {
    (void)context;
    return put_run(out, SMALLER(STRETCH_SIZE, job->size - index * STRETCH_SIZE));
}

manygrep_status write_run(struct job *job, const char *path) {
    return write_items(job, path, divide_up(job->size, STRETCH_SIZE), STRETCH_SIZE, put_stretch, NULL);
}

uint64_t run_hits(const struct job *job) {
    (void)job;
    return 0;
}

uint64_t nested_hits(const struct job *job) {
    return job->size > 0;
}

/* The rows whose text is on the device: every match appended there, or tallied if they are too dense.
 * A run is timed on the host's clock, from the launch until the default stream is idle. */
#include "bench/cuda/gpu.h"

#include <stdlib.h>

enum {
    BYTES_PER_MATCH = 8,   /* any denser, and the matches would take more than twice the text's memory */
    SPARE_MATCHES = 16384, /* a dense start need not mean a dense text */
    MATCHES_PER_COPY = 1 << 18
};

struct search {
    const manygrep_list *list;
    const void *text;
    manygrep_match *matches; /* these three are on the device */
    uint64_t *count;
    uint64_t *tallies;
};

static size_t capacity_for(size_t size) {
    return size / BYTES_PER_MATCH + SPARE_MATCHES;
}

static bool wait_for(manygrep_status launched, struct row *row, struct pass *pass, double start) {
    if (launched != MANYGREP_OK)
        return library_failed(row);
    const bool done = CUDA_DOES(row, cudaStreamSynchronize(NULL));
    pass->seconds = seconds_now() - start;
    return done;
}

static bool tally_once(const struct search *search, struct row *row, struct pass *pass) {
    const size_t entries = manygrep_list_size(search->list);
    const size_t size = entries * sizeof *search->tallies;
    if (!CUDA_DOES(row, cudaMemsetAsync(search->tallies, 0, size, NULL)) ||
        !CUDA_DOES(row, cudaStreamSynchronize(NULL)))
        return false;
    const double start = seconds_now();
    if (!wait_for(manygrep_device_tally(search->list, search->text, pass->size, search->tallies, NULL), row,
                  pass, start))
        return false;
    uint64_t *tallies = allocate(entries, sizeof *tallies);
    const bool copied = CUDA_DOES(row, cudaMemcpy(tallies, search->tallies, size, cudaMemcpyDeviceToHost));
    pass->answer = (struct answer){0};
    digest_tallies(&pass->answer, tallies, entries);
    free(tallies);
    return copied;
}

static bool digest_stored(const struct search *search, struct row *row, struct answer *answer) {
    manygrep_match *matches = allocate(MATCHES_PER_COPY, sizeof *matches);
    bool copied = true;
    for (size_t at = 0; copied && at < answer->count; at += MATCHES_PER_COPY) {
        const size_t count = SMALLER(MATCHES_PER_COPY, answer->count - at);
        copied = CUDA_DOES(
            row, cudaMemcpy(matches, search->matches + at, count * sizeof *matches, cudaMemcpyDeviceToHost));
        digest_matches(answer, matches, count);
    }
    free(matches);
    return copied;
}

static bool find_once(const struct search *search, struct row *row, struct pass *pass) {
    const size_t capacity = capacity_for(pass->size);
    uint64_t *count = &pass->answer.count;
    const double start = seconds_now();
    const manygrep_status launched = manygrep_device_find(search->list, search->text, pass->size,
                                                          search->matches, capacity, search->count, NULL);
    if (!wait_for(launched, row, pass, start) ||
        !CUDA_DOES(row, cudaMemcpy(count, search->count, sizeof *count, cudaMemcpyDeviceToHost)))
        return false;
    if (*count > capacity) {
        row->result = RESULT_TALLIES;
        return tally_once(search, row, pass);
    }
    return !pass->digest || digest_stored(search, row, &pass->answer);
}

static bool search_once(void *context, struct row *row, struct pass *pass) {
    return (row->result == RESULT_TALLIES ? tally_once : find_once)(context, row, pass);
}

void measure_device_text(struct job *job, enum row_id id, const struct list *list, const void *text) {
    struct row *row = &job->rows[id];
    struct search search = {.list = list->handle, .text = text};
    const size_t entries = manygrep_list_size(list->handle);
    row->build_seconds = list->build_seconds;
    row->memory = manygrep_list_memory(list->handle);
    if (CUDA_DOES(row,
                  cudaMalloc((void **)&search.matches, capacity_for(job->size) * sizeof *search.matches)) &&
        CUDA_DOES(row, cudaMalloc((void **)&search.count, sizeof *search.count)) &&
        CUDA_DOES(row, cudaMalloc((void **)&search.tallies, entries * sizeof *search.tallies)))
        measure(job, id, job->size, search_once, &search);
    cudaFree(search.matches);
    cudaFree(search.count);
    cudaFree(search.tallies);
    check_row(job, id, list);
}

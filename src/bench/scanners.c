/* The rows that go through a scanner: either engine, over text in host memory or from the file. */
#include "bench/bench.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct scan {
    const struct job *job;
    const manygrep_list *list;
    manygrep_scanner *scanner;
};

void digest_matches(struct answer *answer, const manygrep_match *matches, size_t count) {
    struct answer sums = *answer;
    for (size_t i = 0; i < count; i++)
        digest_match(&sums, matches[i].offset, matches[i].length, matches[i].entry);
    *answer = sums;
}

void digest_tallies(struct answer *answer, const uint64_t *tallies, size_t count) {
    for (size_t entry = 0; entry < count; entry++) {
        answer->count += tallies[entry];
        answer->entries += tallies[entry] * scramble(entry);
    }
}

static int take_matches(void *context, const manygrep_match *matches, size_t count) {
    struct pass *pass = context;
    pass->answer.count += count;
    if (pass->digest)
        digest_matches(&pass->answer, matches, count);
    return 0;
}

static manygrep_status tally(const struct scan *scan, struct pass *pass) {
    const size_t entries = manygrep_list_size(scan->list);
    uint64_t *tallies = allocate(entries, sizeof *tallies);
    const manygrep_status status = manygrep_tally(scan->scanner, scan->job->text, pass->size, tallies);
    digest_tallies(&pass->answer, tallies, entries);
    free(tallies);
    return status;
}

/* A descriptor is read to its end, so a part of the file is its last bytes. */
static manygrep_status count_lines(const struct scan *scan, struct pass *pass) {
    const struct job *job = scan->job;
    if (lseek(job->descriptor, (off_t)(job->file_size - pass->size), SEEK_SET) < 0)
        die("%s: %s", job->options.text_path, strerror(errno));
    return manygrep_count_lines_fd(scan->scanner, job->descriptor, &pass->answer.count);
}

static bool scan_once(void *context, struct row *row, struct pass *pass) {
    const struct scan *scan = context;
    const double start = seconds_now();
    manygrep_status status;
    if (row->result == RESULT_LINES)
        status = count_lines(scan, pass);
    else if (row->result == RESULT_TALLIES)
        status = tally(scan, pass);
    else
        status = manygrep_scan(scan->scanner, scan->job->text, pass->size, MANYGREP_ALL, take_matches, pass);
    pass->seconds = seconds_now() - start;
    return status == MANYGREP_OK || library_failed(row);
}

/* Nothing is decoded, so that the rows that read the file see the bytes that the others do. */
static bool open_scan(struct scan *scan, struct row *row, manygrep_engine engine, unsigned threads) {
    const manygrep_scanner_options options = {
        .struct_size = sizeof options, .flags = MANYGREP_NO_DECODING, .engine = engine, .threads = threads};
    return manygrep_scanner_create(scan->list, &options, &scan->scanner) == MANYGREP_OK ||
           library_failed(row);
}

void measure_scanner(struct job *job, enum row_id id, manygrep_engine engine, const struct list *list) {
    if (!is_wanted(job, id))
        return;
    struct row *row = &job->rows[id];
    struct scan scan = {job, list->handle, NULL};
    row->build_seconds = list->build_seconds;
    row->memory = manygrep_list_memory(list->handle);
    if (open_scan(&scan, row, engine, threads_of(job, id)))
        measure(job, id, row->result == RESULT_LINES ? job->file_size : job->size, scan_once, &scan);
    manygrep_scanner_free(scan.scanner);
    check_row(job, id, list);
}

/* Does the row's work on the row's bytes, with the CPU engine on all threads. */
bool run_reference(const struct job *job, const struct list *list, struct row *row, struct answer *answer) {
    struct scan scan = {job, list->handle, NULL};
    struct pass pass = {.size = row->bytes, .digest = true};
    const bool done =
        open_scan(&scan, row, MANYGREP_ENGINE_CPU, job->options.threads) && scan_once(&scan, row, &pass);
    manygrep_scanner_free(scan.scanner);
    *answer = pass.answer;
    return done;
}

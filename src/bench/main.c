/* manygrep-bench: the order in which the rows are measured, and the exit status. */
#include "bench/baselines/baseline.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>

enum {
    BASELINE_COUNT = 2
};

static void take_lock(const struct job *job, int lock, int how) {
    show_progress(job, "waiting for %s", job->options.lock_path);
    if (lock < 0 || flock(lock, how) != 0)
        die("%s: %s", job->options.lock_path, strerror(errno));
}

/* Once the other runs stand still, the list is built again, for a time that they have not disturbed. */
static void wait_for_turn(struct job *job, int lock) {
    take_lock(job, lock, LOCK_EX);
    manygrep_list_free(job->list.handle);
    build_list(job, 0, &job->list);
}

static int exit_status(const struct job *job) {
    int status = EXIT_SUCCESS;
    for (enum row_id id = 0; id < ROW_COUNT; id++) {
        const struct row *row = &job->rows[id];
        if (row->state != STATE_FAILED)
            continue;
        fprintf(stderr, "%s: %s: %s\n", program_invocation_short_name, row_kinds[id].name, row->note);
        if (status != EXIT_DIFFERENT)
            status = row->check == CHECK_DIFFERENT ? EXIT_DIFFERENT : EXIT_TROUBLE;
    }
    return status;
}

int main(int count, char **arguments) {
    struct job job = {0};
    parse_options(count, arguments, &job.options);
    int lock = -1;
    if (job.options.lock_path) {
        lock = open(job.options.lock_path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
        take_lock(&job, lock, LOCK_SH);
    }
    load_job(&job);

    /* The children are forked before CUDA or a scanner has started a thread. */
    struct child children[BASELINE_COUNT] = {
        {.baseline = job.options.expressions ? &pcre2_expressions : &pcre2_baseline},
        {.baseline = job.options.expressions ? &hyperscan_expressions : &hyperscan_baseline}};
    for (size_t i = 0; i < BASELINE_COUNT; i++)
        start_build(&job, &children[i]);
    for (size_t i = 0; i < BASELINE_COUNT; i++)
        await_build(&job, &children[i]);
    if (lock >= 0)
        wait_for_turn(&job, lock);

    measure_scanner(&job, CPU_ALL, MANYGREP_ENGINE_CPU, &job.list);
    measure_scanner(&job, CPU_ONE, MANYGREP_ENGINE_CPU, &job.list);
    measure_scanner(&job, CPU_FILE, MANYGREP_ENGINE_CPU, &job.list);
    for (size_t i = 0; i < BASELINE_COUNT; i++)
        measure_child(&job, &children[i]);
    measure_gpu(&job);

    clear_progress(&job);
    (job.options.json ? print_json : print_table)(&job);
    if (fflush(stdout) != 0)
        die("write error: %s", strerror(errno));
    const int status = exit_status(&job);
    unload_job(&job);
    return status;
}

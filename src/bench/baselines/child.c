/* A baseline runs in a child process, so that its time and memory can be limited and its crash survived. The
 * child builds, sends a byte, waits for one, measures into the shared rows, and exits. */
#include "bench/baselines/baseline.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    BUDGETS_PER_ROW = 4, /* sizing, digests and timed runs take about three */
    PROGRESS_MILLISECONDS = 1000
};

/* The signal ends the process. 0 takes the limit off. */
static void limit_time(double seconds) {
    const long microseconds = (long)(seconds * 1e6);
    const struct itimerval timer = {.it_value = {microseconds / 1000000, microseconds % 1000000}};
    signal(SIGALRM, SIG_DFL);
    setitimer(ITIMER_REAL, &timer, NULL);
}

/* On top of what the parent had mapped, which includes the text. */
static void limit_memory(size_t bytes) {
    char pages[64] = "";
    FILE *file = fopen("/proc/self/statm", "re");
    if (file) {
        if (!fgets(pages, sizeof pages, file))
            pages[0] = '\0';
        fclose(file);
    }
    const rlim_t most = bytes + strtoul(pages, NULL, 10) * (size_t)sysconf(_SC_PAGESIZE);
    setrlimit(RLIMIT_AS, &(struct rlimit){most, most});
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
}

static void run_child(struct job *job, const struct baseline *baseline, int channel) {
    const struct options *options = &job->options;
    limit_memory(options->memory_limit);
    limit_time(options->time_limit);
    struct literals literals;
    collect_literals(&job->list, options->expressions, &literals);
    struct row built = job->rows[baseline->one];
    built.state = STATE_WANTED;
    const double start = seconds_now();
    const void *tables = baseline->build(&literals, &built);
    built.build_seconds = seconds_now() - start;
    limit_time(0);
    for (enum row_id id = baseline->one; id <= baseline->all; id++)
        if (is_wanted(job, id))
            job->rows[id] = built;

    char byte = 0;
    if (!tables || write(channel, &byte, 1) != 1 || read(channel, &byte, 1) != 1)
        return;
    for (enum row_id id = baseline->one; id <= baseline->all; id++) {
        limit_time(options->time_limit + BUDGETS_PER_ROW * options->budget);
        if (is_wanted(job, id))
            measure_blocks(job, id, baseline, tables, literals.longest);
    }
}

static bool can_run(struct job *job, const struct baseline *baseline) {
    char why[100] = "";
    if (!baseline->build)
        snprintf(why, sizeof why, "built without it; install %s and run make again", baseline->package);
    else if (job->list.flags & MANYGREP_UTF8)
        snprintf(why, sizeof why, "it lacks the rules of --utf8 for case and words");
    if (*why)
        give_up_rows(job, baseline->one, baseline->all, STATE_CANNOT, why);
    return is_wanted(job, baseline->one) || is_wanted(job, baseline->all);
}

void start_build(struct job *job, struct child *child) {
    if (!can_run(job, child->baseline))
        return;
    int ends[2];
    const pid_t parent = getpid();
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0 || (child->process = fork()) < 0)
        die("cannot start a process for %s: %s", child->baseline->name, strerror(errno));
    if (child->process == 0) {
        close(ends[0]);
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        /* The parent shows the progress, and says in the table why a child ended. */
        dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
        if (getppid() == parent)
            run_child(job, child->baseline, ends[1]);
        _exit(EXIT_SUCCESS);
    }
    close(ends[1]);
    child->channel = ends[0];
    child->start = seconds_now();
}

/* Returns false if the child has ended, rather than sent its byte. */
static bool await_byte(const struct job *job, const struct child *child, const char *doing) {
    struct pollfd channel = {.fd = child->channel, .events = POLLIN};
    do
        show_progress(job, "%s: %s, %.0f s", doing, child->baseline->name, seconds_now() - child->start);
    while (poll(&channel, 1, PROGRESS_MILLISECONDS) == 0);
    char byte;
    return read(child->channel, &byte, 1) == 1;
}

/* Gives the rows that the child has left unfinished the reason. */
static void bury(struct job *job, struct child *child, const char *doing) {
    int status = 0;
    waitpid(child->process, &status, 0);
    close(child->channel);
    child->process = 0;
    const int signal_number = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    char why[160];
    if (signal_number == SIGALRM)
        snprintf(why, sizeof why, "over %g s to %s", job->options.time_limit, doing);
    else
        snprintf(why, sizeof why, "it fails to %s within %zu MiB (%s)", doing,
                 job->options.memory_limit / MIB, signal_number ? strsignal(signal_number) : "out of memory");
    give_up_rows(job, child->baseline->one, child->baseline->all,
                 signal_number == SIGALRM ? STATE_OVER : STATE_CANNOT, why);
}

void await_build(struct job *job, struct child *child) {
    if (child->process && !await_byte(job, child, "building"))
        bury(job, child, "build");
}

void measure_child(struct job *job, struct child *child) {
    if (!child->process)
        return;
    child->start = seconds_now();
    if (send(child->channel, "", 1, MSG_NOSIGNAL) == 1)
        await_byte(job, child, "measuring");
    bury(job, child, "search");
    check_row(job, child->baseline->one, &job->list);
    check_row(job, child->baseline->all, &job->list);
}

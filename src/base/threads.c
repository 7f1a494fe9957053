/* A container may have far fewer cores than its machine, so the usable ones are found from the process's
 * affinity and from the quotas of its control groups. A parallel loop starts threads of its own, and ends
 * them before it returns. */
#include "base/threads.h"

#include "base/portable.h"

#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

/* Reads up to two numbers from a file; one that is missing, or is a word such as "max", is 0. */
static void read_numbers(const char *folder, const char *name, long numbers[2]) {
    char path[PATH_MAX + 32];
    char line[64] = "";
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    if (file) {
        if (!fgets(line, sizeof line, file))
            line[0] = '\0';
        fclose(file);
    }
    char *rest;
    numbers[0] = strtol(line, &rest, 10);
    numbers[1] = strtol(rest, NULL, 10);
}

static unsigned within_quota(unsigned cores, long quota, long period) {
    if (quota <= 0 || period <= 0)
        return cores;
    return (unsigned)SMALLER(cores, divide_up((size_t)quota, (size_t)period));
}

/* Version 2 limits a group by each of its ancestors. A version 1 container sees its own at the root. */
static unsigned within_cgroup(unsigned cores) {
    char folder[PATH_MAX + 16] = "/sys/fs/cgroup";
    const size_t root = strlen(folder);
    char line[PATH_MAX];
    FILE *groups = fopen("/proc/self/cgroup", "re");
    if (groups) {
        while (fgets(line, sizeof line, groups))
            if (strncmp(line, "0::/", 4) == 0)
                snprintf(folder + root, sizeof folder - root, "%.*s", (int)strcspn(line + 3, "\n"), line + 3);
        fclose(groups);
    }
    long quota[2];
    long period[2];
    for (; strlen(folder) >= root; *strrchr(folder, '/') = '\0') {
        read_numbers(folder, "cpu.max", quota);
        cores = within_quota(cores, quota[0], quota[1]);
    }
    read_numbers("/sys/fs/cgroup/cpu", "cpu.cfs_quota_us", quota);
    read_numbers("/sys/fs/cgroup/cpu", "cpu.cfs_period_us", period);
    return within_quota(cores, quota[0], period[0]);
}

unsigned usable_cores(void) {
    cpu_set_t allowed;
    long cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed)
                                                                     : sysconf(_SC_NPROCESSORS_ONLN);
    return within_cgroup((unsigned)LARGER(1, SMALLER(cores, MOST_THREADS)));
}

unsigned threads_to_use(unsigned asked) {
    return asked ? SMALLER(asked, MOST_THREADS) : usable_cores();
}

bool thread_start(pthread_t *thread, void *(*run)(void *), void *argument) {
    /* These are raised by what a thread itself does, so they keep the caller's setting. */
    static const int own[] = {SIGPIPE, SIGXFSZ, SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTTIN, SIGTTOU, SIGPROF};
    sigset_t blocked;
    sigset_t previous;
    sigfillset(&blocked);
    for (size_t i = 0; i < COUNT_OF(own); i++)
        sigdelset(&blocked, own[i]);
    pthread_sigmask(SIG_BLOCK, &blocked, &previous);
    bool started = pthread_create(thread, NULL, run, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    return started;
}

struct loop {
    atomic_size_t next;
    size_t count;
    size_t grain;
    void (*run)(void *context, size_t from, size_t to);
    void *context;
};

static void *run_loop(void *argument) {
    struct loop *loop = argument;
    for (size_t from; (from = atomic_fetch_add(&loop->next, loop->grain)) < loop->count;)
        loop->run(loop->context, from, SMALLER(from + loop->grain, loop->count));
    return NULL;
}

void parallel_for(unsigned threads, size_t count, size_t grain,
                  void (*run)(void *context, size_t from, size_t to), void *context) {
    struct loop loop = {.count = count, .grain = grain, .run = run, .context = context};
    size_t wanted = divide_up(count, grain);
    if (wanted > 1) {
        size_t allowed = threads_to_use(threads);
        wanted = SMALLER(wanted, allowed);
    }
    pthread_t helpers[MOST_THREADS];
    size_t started = 0;
    while (started + 1 < wanted && thread_start(&helpers[started], run_loop, &loop))
        started++;
    run_loop(&loop);
    while (started > 0)
        pthread_join(helpers[--started], NULL);
}

double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

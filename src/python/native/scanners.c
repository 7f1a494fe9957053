/* A list keeps its idle scanners, and lends one to each call. That makes it safe to share between threads,
 * and to call from a signal handler that interrupts a search. */
#include "native.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
    /* Between looks at signals. A look may wait 5 ms for the GIL, and Ctrl-C waits for a look. */
    CHECK_MILLISECONDS = 100
};

static unsigned fork_count;

static void count_fork(void) {
    fork_count++;
}

bool scanners_start(void) {
    if (pthread_atfork(NULL, NULL, count_fork) == 0)
        return true;
    PyErr_NoMemory();
    return false;
}

static int64_t milliseconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

/* Runs Python's signal handlers, which only the main thread does. An exception from one stops the search. */
static int check_signals(void *context, uint64_t offset) {
    (void)offset;
    struct scanner *scanner = context;
    if (scanner->has_raised)
        return 1;
    if (!scanner->thread || milliseconds_now() < scanner->next_check)
        return 0;
    if (syscall(SYS_gettid) == getpid()) {
        PyEval_RestoreThread(scanner->thread);
        scanner->has_raised = PyErr_CheckSignals() != 0;
        scanner->thread = PyEval_SaveThread();
    }
    scanner->next_check = milliseconds_now() + CHECK_MILLISECONDS;
    return scanner->has_raised;
}

void scanners_free(struct scanner *first) {
    for (struct scanner *next; first; first = next) {
        next = first->next;
        manygrep_scanner_free(first->handle);
        free(first);
    }
}

static struct scanner *take_idle(struct list *list, bool decode) {
    for (struct scanner **link = &list->idle; *link;) {
        struct scanner *scanner = *link;
        if (scanner->forks == fork_count && scanner->decode != decode) {
            link = &scanner->next;
            continue;
        }
        *link = scanner->next;
        scanner->next = NULL;
        if (scanner->forks == fork_count)
            return scanner;
        scanners_free(scanner);
    }
    return NULL;
}

static struct scanner *create(const struct list *list, bool decode) {
    struct scanner *scanner = malloc(sizeof *scanner);
    if (!scanner) {
        PyErr_NoMemory();
        return NULL;
    }
    *scanner = (struct scanner){.forks = fork_count, .decode = decode};
    manygrep_scanner_options options = list->options;
    options.flags = decode ? 0 : MANYGREP_NO_DECODING;
    options.progress = check_signals;
    options.progress_context = scanner;
    PyThreadState *thread = PyEval_SaveThread();
    const manygrep_status status = manygrep_scanner_create(list->handle, &options, &scanner->handle);
    PyEval_RestoreThread(thread);
    if (status == MANYGREP_OK)
        return scanner;
    raise_status(status);
    free(scanner);
    return NULL;
}

struct scanner *scanner_borrow(struct list *list, bool decode, bool brief) {
    struct scanner *scanner = take_idle(list, decode);
    if (!scanner)
        scanner = create(list, decode);
    if (scanner && (!brief || list->options.engine == MANYGREP_ENGINE_GPU)) {
        scanner->next_check = milliseconds_now() + CHECK_MILLISECONDS;
        scanner->thread = PyEval_SaveThread();
    }
    return scanner;
}

/* Once for the process. The warning may be raised as an exception. Asking costs as much as searching some
 * KiB, so a scanner is asked once in each tick of the clock. */
static void warn_of_unused_gpu(struct scanner *scanner) {
    static bool has_warned;
    const int64_t now = milliseconds_now();
    if (has_warned || now == scanner->asked_at)
        return;
    scanner->asked_at = now;
    manygrep_statistics statistics = {.struct_size = sizeof statistics};
    if (manygrep_scanner_statistics(scanner->handle, &statistics) != MANYGREP_OK ||
        !statistics.gpu_problem[0])
        return;
    has_warned = true;
    PyObject *module = PyImport_ImportModule("manygrep._warnings");
    PyObject *result =
        module ? PyObject_CallMethod(module, "warn_of_unused_gpu", "s", statistics.gpu_problem) : NULL;
    Py_XDECREF(result);
    Py_XDECREF(module);
}

bool scanner_return(struct list *list, struct scanner *scanner, manygrep_status status) {
    const bool may_have_tried_gpu = scanner->thread && list->options.engine == MANYGREP_ENGINE_AUTO;
    if (scanner->thread)
        PyEval_RestoreThread(scanner->thread);
    scanner->thread = NULL;
    scanner->has_raised = false;
    /* A search is stopped by a callback that has raised, or for want of room for its matches. */
    if (status != MANYGREP_OK && !PyErr_Occurred())
        (void)(status == MANYGREP_STOPPED ? PyErr_NoMemory() : raise_status(status));
    if (may_have_tried_gpu && !PyErr_Occurred())
        warn_of_unused_gpu(scanner);
    if (status == MANYGREP_ERROR_GPU) {
        scanners_free(scanner);
    } else {
        scanner->next = list->idle;
        list->idle = scanner;
    }
    return !PyErr_Occurred();
}

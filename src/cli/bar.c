/* Drawing and erasing with carriage returns and spaces, which every terminal knows. */
#include "cli/bar.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    WIDEST_BAR = 79
};

static struct {
    bool enabled;
    bool shares_output;  /* results go where the bar does */
    bool yields_to_pipe; /* results end it */
    pthread_mutex_t lock;
    bool blocked;      /* a line of results is unfinished, or the bar has given way */
    atomic_int length; /* of what is shown */
} bar = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* A bar that cannot be written is no loss. */
static void write_error_stream(const char *bytes, size_t size) {
    ssize_t written = write(STDERR_FILENO, bytes, size);
    (void)written;
}

/* Safe in a signal handler. */
static void erase(void) {
    size_t length = (size_t)atomic_exchange(&bar.length, 0);
    if (length == 0)
        return;
    /* With room for the ^C that a terminal echoes. */
    char line[WIDEST_BAR + 2];
    length = SMALLER(length + 2, WIDEST_BAR);
    memset(line, ' ', sizeof line);
    line[0] = line[length + 1] = '\r';
    write_error_stream(line, length + 2);
}

static void erase_and_die(int number) {
    if (number != SIGPIPE || isatty(STDERR_FILENO))
        erase();
    raise(number);
}

static void erase_on_signals(void) {
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        struct sigaction action;
        if (sigaction(numbers[i], NULL, &action) != 0 || action.sa_handler != SIG_DFL)
            continue;
        action.sa_handler = erase_and_die;
        action.sa_flags = (int)SA_RESETHAND;
        sigaction(numbers[i], &action, NULL);
    }
}

void bar_enable(bool polite) {
    struct stat out;
    struct stat error;
    if (fstat(STDOUT_FILENO, &out) == 0 && fstat(STDERR_FILENO, &error) == 0) {
        bar.shares_output =
            isatty(STDOUT_FILENO) || (out.st_dev == error.st_dev && out.st_ino == error.st_ino);
        bar.yields_to_pipe = polite && (S_ISFIFO(out.st_mode) || S_ISSOCK(out.st_mode));
    }
    bar.enabled = true;
    erase_on_signals();
}

/* Two columns stay free, so that the line never wraps, not even after a ^C. */
static int usable_width(void) {
    struct winsize size;
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_col == 0)
        return WIDEST_BAR - 2;
    return LARGER(SMALLER(size.ws_col - 1, WIDEST_BAR) - 2, 1);
}

void bar_draw(const char *text) {
    pid_t foreground = tcgetpgrp(STDERR_FILENO);
    if (foreground > 0 && foreground != getpgrp())
        return;
    pthread_mutex_lock(&bar.lock);
    if (!bar.blocked) {
        char line[WIDEST_BAR + 2];
        int width = usable_width();
        int size = snprintf(line, sizeof line, "\r%-*.*s", SMALLER(bar.length, width), width, text);
        bar.length = size - 1;
        write_error_stream(line, (size_t)size);
    }
    pthread_mutex_unlock(&bar.lock);
}

void bar_hold(void) {
    if (!bar.enabled)
        return;
    pthread_mutex_lock(&bar.lock);
    erase();
}

void bar_release(void) {
    if (bar.enabled)
        pthread_mutex_unlock(&bar.lock);
}

void bar_hold_for_results(void) {
    if (bar.shares_output || bar.yields_to_pipe)
        bar_hold();
}

void bar_release_after_results(uint8_t last) {
    if (!bar.shares_output && !bar.yields_to_pipe)
        return;
    bar.blocked = bar.yields_to_pipe || last != '\n';
    bar_release();
}

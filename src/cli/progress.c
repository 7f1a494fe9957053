/* A thread that sleeps through a short search, and describes a long one a few times a second. */
#include "cli/progress.h"

#include "base/threads.h"
#include "cli/bar.h"
#include "input/survey.h"

#include <stdio.h>
#include <time.h>

enum {
    FIRST_MILLISECONDS = 1000,
    NEXT_MILLISECONDS = 200,
    GAUGE_WIDTH = 20
};

/* Returns whether the search goes on. */
static bool sleep_for(struct progress *progress, long milliseconds) {
    struct timespec until;
    clock_gettime(CLOCK_MONOTONIC, &until);
    long nanoseconds = until.tv_nsec + milliseconds * 1000000;
    until.tv_sec += nanoseconds / 1000000000;
    until.tv_nsec = nanoseconds % 1000000000;
    pthread_mutex_lock(&progress->lock);
    while (!progress->ending && pthread_cond_timedwait(&progress->wake, &progress->lock, &until) == 0)
        continue;
    pthread_mutex_unlock(&progress->lock);
    return !progress->ending;
}

struct amount {
    char text[16];
};

static struct amount amount_of(double bytes) {
    static const char *const units[] = {"B", "kB", "MB", "GB", "TB", "PB"};
    size_t unit = 0;
    for (; bytes >= 999.95 && unit + 1 < COUNT_OF(units); unit++)
        bytes /= 1000;
    struct amount amount;
    snprintf(amount.text, sizeof amount.text, "%.*f %s", unit > 0, bytes, units[unit]);
    return amount;
}

static void draw(const struct progress *progress, double seconds) {
    const double bytes = (double)progress->text_bytes;
    const uint64_t done = progress->file_bytes;
    char text[120];
    int length =
        snprintf(text, sizeof text, "%s  %s/s", amount_of(bytes).text, amount_of(bytes / seconds).text);
    if (progress->total != UNLIMITED && done > 0 && done <= progress->total) {
        double fraction = (double)done / (double)progress->total;
        unsigned long left = (unsigned long)SMALLER(seconds / fraction - seconds + 0.5, 1e9);
        snprintf(text + length, sizeof text - (size_t)length, "  %lu:%02lu:%02lu left  %3d%% [%-*.*s]",
                 left / 3600, left / 60 % 60, left % 60, (int)(100 * fraction), GAUGE_WIDTH,
                 (int)(GAUGE_WIDTH * fraction), "####################");
    }
    bar_draw(text);
}

/* UNLIMITED if a pipe is among them. A large tree takes a while, so the bar is kept up meanwhile. */
static uint64_t size_inputs_up(struct progress *progress, double start) {
    struct walk walk = walk_of(progress->options);
    uint64_t total = 0;
    double drawn = seconds_now();
    for (struct found found; total != UNLIMITED && !progress->ending && walk_next(&walk, &found);) {
        struct stat status;
        total += survey_size(&found);
        if (found.kind == FOUND_STANDARD_INPUT && fstat(STDIN_FILENO, &status) == 0 &&
            S_ISREG(status.st_mode))
            total += (uint64_t)status.st_size;
        else if (found.kind == FOUND_STANDARD_INPUT || found.kind == FOUND_DEVICE)
            total = UNLIMITED;
        if (seconds_now() - drawn > NEXT_MILLISECONDS * 1e-3) {
            drawn = seconds_now();
            draw(progress, drawn - start);
        }
    }
    walk_free(&walk);
    return total;
}

static void *watch(void *argument) {
    struct progress *progress = argument;
    double start = seconds_now();
    if (!sleep_for(progress, FIRST_MILLISECONDS))
        return NULL;
    if (progress->total == UNLIMITED)
        progress->total = size_inputs_up(progress, start);
    do
        draw(progress, seconds_now() - start);
    while (sleep_for(progress, NEXT_MILLISECONDS));
    return NULL;
}

/* A bar would get in the way of someone who types the text. */
static bool reads_terminal(const struct options *options) {
    bool reads_input = options->operand_count == 0 && options->walking.directories != DIRECTORIES_RECURSE;
    for (size_t i = 0; i < options->operand_count; i++)
        reads_input |= strcmp(options->operands[i], "-") == 0;
    return reads_input && isatty(STDIN_FILENO);
}

void progress_start(struct progress *progress, const struct options *options, uint64_t total) {
    *progress = (struct progress){.options = options, .total = total, .lock = PTHREAD_MUTEX_INITIALIZER};
    if (options->progress == WHEN_NEVER ||
        (options->progress == WHEN_AUTO && (!isatty(STDERR_FILENO) || reads_terminal(options))))
        return;
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&progress->wake, &attributes);
    pthread_condattr_destroy(&attributes);
    bar_enable(options->progress == WHEN_AUTO);
    progress->running = thread_start(&progress->thread, watch, progress);
}

void progress_end(struct progress *progress) {
    if (!progress->running)
        return;
    pthread_mutex_lock(&progress->lock);
    progress->ending = true;
    pthread_cond_signal(&progress->wake);
    pthread_mutex_unlock(&progress->lock);
    pthread_join(progress->thread, NULL);
    pthread_cond_destroy(&progress->wake);
    bar_hold();
    bar_release();
}

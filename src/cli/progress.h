/* --progress: how far the search has come, how fast it goes, and how long it has left. */
#ifndef CLI_PROGRESS_H
#define CLI_PROGRESS_H

#include "cli/options.h"

#include <stdatomic.h>

struct progress {
    const struct options *options;
    uint64_t total; /* bytes of all files as they are stored; UNLIMITED if not known */
    atomic_uint_fast64_t text_bytes, file_bytes;

    bool running;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t wake;
    atomic_bool ending;
};

/* Does nothing where no bar is wanted. With a `total` of UNLIMITED, it sizes the inputs up when a bar is due.
 */
void progress_start(struct progress *progress, const struct options *options, uint64_t total);

/* From any thread. `text_bytes` count after decoding, `file_bytes` before. */
static inline void progress_add(struct progress *progress, uint64_t text_bytes, uint64_t file_bytes) {
    if (!progress->running)
        return;
    atomic_fetch_add_explicit(&progress->text_bytes, text_bytes, memory_order_relaxed);
    atomic_fetch_add_explicit(&progress->file_bytes, file_bytes, memory_order_relaxed);
}

/* Leaves no trace of the bar. */
void progress_end(struct progress *progress);

#endif

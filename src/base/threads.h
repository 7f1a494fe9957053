/* Threads: how many to use, starting one, a parallel loop, and a clock to time them by. */
#ifndef BASE_THREADS_H
#define BASE_THREADS_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

enum {
    MOST_THREADS = 1024
};

/* The cores that this process may use, by its affinity and its cgroup's quota. */
unsigned usable_cores(void);

/* The threads that an option asks for, within MOST_THREADS. 0 asks for the usable cores. */
unsigned threads_to_use(unsigned asked);

/* Starts a thread that takes no asynchronous signal meant for the program. */
bool thread_start(pthread_t *thread, void *(*run)(void *), void *argument);

/* Calls `run` on stretches of `grain` indices that cover [0, count), on up to `threads` threads (0: the
 * usable cores), the caller's among them. Where a thread cannot start, the others do its work. */
void parallel_for(unsigned threads, size_t count, size_t grain,
                  void (*run)(void *context, size_t from, size_t to), void *context);

/* Seconds on a clock that never goes back. */
double seconds_now(void);

#endif

/* Threads that wait between runs, so that no run's time holds their start. */
#include "bench/bench.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

struct member {
    struct team *team;
    pthread_t handle;
    unsigned thread;
};

struct team {
    void (*work)(void *context, unsigned thread);
    void *context;
    unsigned threads;
    bool stopping;
    pthread_barrier_t barrier; /* all meet before a run, and after it */
    struct member members[MOST_THREADS];
};

static void *serve(void *argument) {
    const struct member *member = argument;
    struct team *team = member->team;
    for (;;) {
        pthread_barrier_wait(&team->barrier);
        if (team->stopping)
            return NULL;
        team->work(team->context, member->thread);
        pthread_barrier_wait(&team->barrier);
    }
}

struct team *team_start(unsigned threads, void (*work)(void *context, unsigned thread), void *context) {
    struct team *team = allocate(1, sizeof *team);
    *team = (struct team){.work = work, .context = context, .threads = threads};
    int error = pthread_barrier_init(&team->barrier, NULL, threads);
    for (unsigned i = 1; i < threads && !error; i++) {
        team->members[i] = (struct member){.team = team, .thread = i};
        error = thread_start(&team->members[i].handle, serve, &team->members[i]) ? 0 : EAGAIN;
    }
    if (error)
        die("cannot start %u threads: %s; try a lower -j", threads, strerror(error));
    return team;
}

void team_run(struct team *team) {
    pthread_barrier_wait(&team->barrier);
    team->work(team->context, 0);
    pthread_barrier_wait(&team->barrier);
}

void team_stop(struct team *team) {
    team->stopping = true;
    pthread_barrier_wait(&team->barrier);
    for (unsigned i = 1; i < team->threads; i++)
        pthread_join(team->members[i].handle, NULL);
    pthread_barrier_destroy(&team->barrier);
    free(team);
}

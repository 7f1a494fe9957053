/* The handlers for fork, and the ring of living lists that they go through. */
#include "api/forks.h"

#include <stdlib.h>

struct member {
    struct attachment attachment;
    manygrep_list *list;
    struct member *previous, *next;
};

unsigned fork_count;

static struct member ring = {.previous = &ring, .next = &ring};
static pthread_mutex_t ring_lock = PTHREAD_MUTEX_INITIALIZER;
static bool has_handlers;

static void lock_ring(void) {
    pthread_mutex_lock(&ring_lock);
}

static void unlock_ring(void) {
    pthread_mutex_unlock(&ring_lock);
}

/* An attachment joins its list only when it is complete, so an interrupted one leaves nothing to repair. */
static void start_child(void) {
    fork_count++;
    for (struct member *member = ring.next; member != &ring; member = member->next)
        pthread_mutex_init(&member->list->lock, NULL);
    unlock_ring();
}

static void add_handlers(void) {
    has_handlers = pthread_atfork(lock_ring, unlock_ring, start_child) == 0;
}

static void leave_ring(struct attachment *attachment) {
    struct member *member = (struct member *)attachment;
    lock_ring();
    member->previous->next = member->next;
    member->next->previous = member->previous;
    unlock_ring();
    free(member);
}

manygrep_status keep_across_forks(manygrep_list *list) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, add_handlers);
    struct member *member = has_handlers ? malloc(sizeof *member) : NULL;
    if (!member)
        return FAIL_MEMORY();
    lock_ring();
    *member = (struct member){{list->attachments, leave_ring}, list, &ring, ring.next};
    member->previous->next = member->next->previous = member;
    unlock_ring();
    list->attachments = &member->attachment;
    return MANYGREP_OK;
}

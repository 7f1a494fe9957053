/* What fork does to the library's objects: it outdates scanners, and must leave lists usable. */
#ifndef API_FORKS_H
#define API_FORKS_H

#include "list/list.h"

/* The forks between the first list's process and this one. It changes only in a new child, which has one
 * thread. Comparing it spares each call a getpid. */
extern unsigned fork_count;

/* Sees to it that a child finds the list's lock open. A thread that starts a GPU holds it for long, also
 * between the caller's calls, and the child would wait for that thread for ever. Only for a new list. */
manygrep_status keep_across_forks(manygrep_list *list);

#endif

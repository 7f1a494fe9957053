/* Each function here counts its calls, fails when MANYGREP_FAULT says so, and otherwise calls the C library.
 * The file also checks for the leaks that LeakSanitizer cannot see. */
#include "calls.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    WATCHED_DESCRIPTORS = 256
};

static struct {
    const char *kind; /* ends at a colon; NULL for no fault */
    const char *log;
    unsigned long first;
    bool lasting;
} fault;

static atomic_ulong calls;
static atomic_bool ended;
static atomic_long blocks_held, bytes_mapped;
static int descriptors_at_start;

static int open_descriptors(void) {
    int count = 0;
    for (int descriptor = STDERR_FILENO + 1; descriptor < WATCHED_DESCRIPTORS; descriptor++)
        count += fcntl(descriptor, F_GETFD) >= 0;
    return count;
}

__attribute__((constructor)) static void read_fault(void) {
    descriptors_at_start = open_descriptors();
    fault.kind = getenv("MANYGREP_FAULT");
    fault.log = getenv("MANYGREP_FAULT_LOG");
    if (fault.kind) {
        char *end;
        fault.first = strtoul(fault.kind + strcspn(fault.kind, "0123456789"), &end, 10);
        fault.lasting = *end == '+';
    }
}

/* The command comes here only when it is built with a sanitizer. Otherwise it leaves without clearing up. */
__attribute__((destructor)) static void check_for_leaks(void) {
    const int descriptors = open_descriptors() - descriptors_at_start;
    if (bytes_mapped == 0 && descriptors == 0)
        return;
    fprintf(stderr, "leaked: %ld mapped bytes and %d descriptors\n", (long)bytes_mapped, descriptors);
    abort();
}

void faults_end(void) {
    ended = true;
}

long faults_blocks_held(void) {
    return blocks_held;
}

/* Counts a call. Returns 0 if it is spared, and else its place among those that are not, from 1. */
static unsigned long turn_of(const char *kind) {
    if (!fault.kind || ended || strncmp(fault.kind, kind, strlen(kind)) != 0)
        return 0;
    const unsigned long call = ++calls;
    if (call < fault.first || (call > fault.first && !fault.lasting))
        return 0;
    /* Each makes the log, since a later call's thread may end the program before the first has got here. */
    if (fault.log && mknod(fault.log, S_IFREG | S_IRUSR, 0) != 0 && errno != EEXIST)
        abort();
    return call - fault.first + 1;
}

static bool fails(const char *kind, int error) {
    if (turn_of(kind) == 0)
        return false;
    errno = error;
    return true;
}

static bool out_of_memory(void) {
    return fails("allocate", ENOMEM);
}

static void *held(void *block) {
    blocks_held += block != NULL;
    return block;
}

void *faulty_malloc(size_t size) {
    return out_of_memory() ? NULL : held(malloc(size));
}

void *faulty_calloc(size_t count, size_t size) {
    return out_of_memory() ? NULL : held(calloc(count, size));
}

void *faulty_reallocarray(void *block, size_t count, size_t size) {
    if (!block)
        return faulty_calloc(count, size);
    return out_of_memory() ? NULL : reallocarray(block, count, size);
}

void *faulty_aligned_alloc(size_t alignment, size_t size) {
    return out_of_memory() ? NULL : held(aligned_alloc(alignment, size));
}

char *faulty_strndup(const char *text, size_t size) {
    return out_of_memory() ? NULL : held(strndup(text, size));
}

void faulty_free(void *block) {
    blocks_held -= block != NULL;
    free(block);
}

void *faulty_mmap(void *address, size_t size, int protection, int flags, int descriptor, off_t offset) {
    void *block = out_of_memory() ? MAP_FAILED : mmap(address, size, protection, flags, descriptor, offset);
    if (block != MAP_FAILED)
        bytes_mapped += (long)size;
    return block;
}

void *faulty_mremap(void *block, size_t size, size_t new_size, int flags, ...) {
    void *moved = out_of_memory() ? MAP_FAILED : mremap(block, size, new_size, flags);
    if (moved != MAP_FAILED)
        bytes_mapped += (long)new_size - (long)size;
    return moved;
}

int faulty_munmap(void *block, size_t size) {
    bytes_mapped -= (long)size;
    return munmap(block, size);
}

int faulty_pthread_create(pthread_t *thread, const pthread_attr_t *kind, void *(*run)(void *),
                          void *argument) {
    return fails("thread", EAGAIN) ? EAGAIN : pthread_create(thread, kind, run, argument);
}

/* The product creates no file, so there is no mode to pass on. A full table is worth a second try. */
int faulty_open(const char *path, int flags, ...) {
    return fails("open", fault.first % 2 ? EMFILE : EACCES) ? -1 : open(path, flags);
}

int faulty_openat(int base, const char *path, int flags, ...) {
    return fails("open", EMFILE) ? -1 : openat(base, path, flags);
}

DIR *faulty_fdopendir(int descriptor) {
    return out_of_memory() ? NULL : fdopendir(descriptor);
}

int faulty_fstat(int descriptor, struct stat *status) {
    return fails("open", EIO) ? -1 : fstat(descriptor, status);
}

int faulty_fstatat(int base, const char *path, struct stat *status, int flags) {
    return fails("open", EIO) ? -1 : fstatat(base, path, status, flags);
}

/* Returns whether the call is interrupted. Otherwise it may make `*size` smaller. */
static bool stutters(size_t *size) {
    static _Thread_local bool interrupted;
    const unsigned long turn = turn_of("stutter");
    if (turn == 0)
        return false;
    interrupted = !interrupted;
    if (interrupted)
        errno = EINTR;
    else if (*size > 1)
        *size = 1 + turn * turn % *size % 4000;
    return interrupted;
}

ssize_t faulty_read(int descriptor, void *bytes, size_t size) {
    return fails("read", EIO) || stutters(&size) ? -1 : read(descriptor, bytes, size);
}

ssize_t faulty_pread(int descriptor, void *bytes, size_t size, off_t position) {
    return fails("read", EIO) || stutters(&size) ? -1 : pread(descriptor, bytes, size, position);
}

struct dirent *faulty_readdir(DIR *directory) {
    return fails("read", EIO) ? NULL : readdir(directory);
}

ssize_t faulty_writev(int descriptor, const struct iovec *parts, int count) {
    for (; count > 1 && parts->iov_len == 0; count--)
        parts++;
    size_t size = parts->iov_len;
    if (fails("write", ENOSPC) || stutters(&size))
        return -1;
    return size < parts->iov_len ? write(descriptor, parts->iov_base, size)
                                 : writev(descriptor, parts, count);
}

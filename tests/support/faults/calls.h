/* Calls to the C library that fail on request. make/faults.mk points the product's objects at them.
 *
 *     MANYGREP_FAULT=KIND:N       the Nth call of that kind fails; with + at the end, so do all after it
 *     MANYGREP_FAULT_LOG=FILE     is made when the first one does
 *
 * The kinds are allocate, thread, open, read and write. One more, stutter, does no harm: of the reads and
 * writes from the Nth on, one is interrupted and the next moves only a part of its bytes. */
#ifndef TESTS_FAULTS_CALLS_H
#define TESTS_FAULTS_CALLS_H

#include <dirent.h>
#include <pthread.h>
#include <sys/stat.h>
#include <sys/uio.h>

/* No call fails after this. */
void faults_end(void);

/* Blocks from the heap that have not been freed. */
long faults_blocks_held(void);

void *faulty_malloc(size_t size);
void *faulty_calloc(size_t count, size_t size);
void *faulty_reallocarray(void *block, size_t count, size_t size);
void *faulty_aligned_alloc(size_t alignment, size_t size);
char *faulty_strndup(const char *text, size_t size);
void faulty_free(void *block);
void *faulty_mmap(void *address, size_t size, int protection, int flags, int descriptor, off_t offset);
void *faulty_mremap(void *block, size_t size, size_t new_size, int flags, ...);
int faulty_munmap(void *block, size_t size);

int faulty_pthread_create(pthread_t *thread, const pthread_attr_t *kind, void *(*run)(void *),
                          void *argument);

int faulty_open(const char *path, int flags, ...);
int faulty_openat(int base, const char *path, int flags, ...);
DIR *faulty_fdopendir(int descriptor);
int faulty_fstat(int descriptor, struct stat *status);
int faulty_fstatat(int base, const char *path, struct stat *status, int flags);

ssize_t faulty_read(int descriptor, void *bytes, size_t size);
ssize_t faulty_pread(int descriptor, void *bytes, size_t size, off_t position);
struct dirent *faulty_readdir(DIR *directory);
ssize_t faulty_writev(int descriptor, const struct iovec *parts, int count);

#endif

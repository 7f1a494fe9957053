/* Files are written by many threads. They make blocks of items at the same time, take their offsets in turn,
 * and write at the same time again. */
#include "bench/generator/generator.h"

#include "base/threads.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    BLOCK_SIZE = 1 << 20 /* few system calls, yet still in the core's cache when it is written */
};

struct writer {
    const struct job *job;
    put_item *put;
    const void *context;
    atomic_uint_fast64_t count; /* lowered by the block that passes `most_bytes` */
    uint64_t most_bytes;
    size_t longest;
    size_t per_block;
    int file;
    atomic_uint_fast64_t next_block;
    atomic_int error; /* an errno value */

    pthread_mutex_t lock;
    pthread_cond_t turn_passed;
    uint64_t turn; /* the block that starts at `offset` */
    uint64_t offset;
};

static manygrep_status outcome(const char *path, int error) {
    return error ? FAIL(MANYGREP_ERROR_IO, "%s: %s", path, strerror(error)) : MANYGREP_OK;
}

static int create(const char *path) {
    return open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
}

static manygrep_status finish(const char *path, int file, int error) {
    if (close(file) != 0 && !error)
        error = errno;
    return outcome(path, error);
}

/* Returns an errno value. */
static int write_at(int file, const char *bytes, size_t size, uint64_t offset) {
    for (size_t done = 0; done < size;) {
        ssize_t written = pwrite(file, bytes + done, size - done, (off_t)(offset + done));
        if (written < 0)
            return errno;
        done += (size_t)written;
    }
    return 0;
}

static uint64_t take_offset(struct writer *writer, uint64_t block, size_t size) {
    pthread_mutex_lock(&writer->lock);
    while (writer->turn != block)
        pthread_cond_wait(&writer->turn_passed, &writer->lock);
    uint64_t offset = writer->offset;
    writer->offset += size;
    writer->turn++;
    pthread_cond_broadcast(&writer->turn_passed);
    pthread_mutex_unlock(&writer->lock);
    return offset;
}

/* Returns the size of those lines of a block that fit in `room`, with which the file ends. */
static size_t end_within(struct writer *writer, uint64_t first, const char *bytes, size_t room) {
    size_t size = 0;
    for (const char *stop; (stop = memchr(bytes + size, '\n', room - size)); first++)
        size = (size_t)(stop + 1 - bytes);
    writer->count = first;
    return size;
}

/* A block that is claimed always takes its turn, or the blocks after it would wait for ever. */
static void write_blocks(void *context, size_t from, size_t to) {
    (void)from, (void)to;
    struct writer *writer = context;
    char *bytes = malloc(writer->per_block * writer->longest + ITEM_SLACK);
    if (!bytes)
        writer->error = ENOMEM;
    while (bytes && !writer->error) {
        uint64_t block = writer->next_block++;
        uint64_t first = block * writer->per_block;
        uint64_t count = writer->count;
        uint64_t last = SMALLER(first + writer->per_block, count);
        char *end = bytes;
        for (uint64_t index = first; index < last; index++)
            end = writer->put(writer->job, writer->context, index, end);
        size_t size = (size_t)(end - bytes);
        uint64_t offset = take_offset(writer, block, size);
        if (first >= last || offset > writer->most_bytes)
            break;
        if (size > writer->most_bytes - offset)
            size = end_within(writer, first, bytes, writer->most_bytes - offset);
        int error = write_at(writer->file, bytes, size, offset);
        if (error)
            writer->error = error;
    }
    free(bytes);
}

static manygrep_status run_writer(struct writer *writer, const char *path) {
    writer->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    writer->turn_passed = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    writer->file = create(path);
    if (writer->file < 0)
        return outcome(path, errno);
    const unsigned threads = threads_to_use(writer->job->threads);
    parallel_for(threads, threads, 1, write_blocks, writer);
    return finish(path, writer->file, writer->error);
}

manygrep_status write_items(const struct job *job, const char *path, uint64_t count, size_t longest,
                            put_item *put, const void *context) {
    struct writer writer = {.job = job,
                            .put = put,
                            .context = context,
                            .count = count,
                            .most_bytes = UINT64_MAX,
                            .longest = longest,
                            .per_block = LARGER(1, BLOCK_SIZE / longest)};
    return run_writer(&writer, path);
}

manygrep_status write_lines(const struct job *job, const char *path, size_t usual, size_t longest,
                            put_item *put, const void *context, uint64_t *count) {
    struct writer writer = {.job = job,
                            .put = put,
                            .context = context,
                            .count = UINT64_MAX,
                            .most_bytes = job->size,
                            .longest = longest,
                            .per_block = BLOCK_SIZE / usual};
    TRY(run_writer(&writer, path));
    *count = writer.count;
    return MANYGREP_OK;
}

struct repetition {
    const struct buffer *unit;
    uint64_t size;
};

static char *put_repeated(const struct job *job, const void *context, uint64_t index, char *out) {
    (void)job;
    const struct repetition *repetition = context;
    const struct buffer *unit = repetition->unit;
    uint64_t end = SMALLER((index + 1) * BLOCK_SIZE, repetition->size);
    for (uint64_t at = index * BLOCK_SIZE; at < end;) {
        size_t size = SMALLER(end - at, unit->size - at % unit->size);
        out = put_bytes(out, unit->bytes + at % unit->size, size);
        at += size;
    }
    return out;
}

manygrep_status write_repeated(const struct job *job, const char *path, const struct buffer *unit) {
    struct repetition repetition = {unit, job->size};
    while (repetition.size > 0 && unit->bytes[(repetition.size - 1) % unit->size] != '\n')
        repetition.size--;
    return write_items(job, path, divide_up(repetition.size, BLOCK_SIZE), BLOCK_SIZE, put_repeated,
                       &repetition);
}

manygrep_status write_file(const char *path, const void *bytes, size_t size) {
    int file = create(path);
    if (file < 0)
        return outcome(path, errno);
    return finish(path, file, write_at(file, bytes, size, 0));
}

manygrep_status make_folder(const char *path) {
    return outcome(path, mkdir(path, 0777) == 0 || errno == EEXIST ? 0 : errno);
}

struct writes {
    manygrep_status (*write)(const void *context, size_t index);
    const void *context;
    struct failure *failures; /* one for each index */
};

static void write_some(void *context, size_t from, size_t to) {
    const struct writes *writes = context;
    for (size_t index = from; index < to; index++)
        failure_keep(&writes->failures[index], writes->write(writes->context, index));
}

manygrep_status write_each(const struct job *job, size_t count,
                           manygrep_status (*write)(const void *context, size_t index), const void *context) {
    struct writes writes = {write, context, calloc(count, sizeof(struct failure))};
    if (!writes.failures)
        return FAIL_MEMORY();
    parallel_for(job->threads, count, 1, write_some, &writes);
    manygrep_status status = MANYGREP_OK;
    for (size_t index = 0; index < count && status == MANYGREP_OK; index++)
        status = failure_raise(&writes.failures[index]);
    free(writes.failures);
    return status;
}

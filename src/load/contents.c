/* Reading a large list on one thread would take longer than building its tables on all. So a large plain file
 * is read by position on many threads. Anything else goes through a source, which decodes it. */
#include "load/contents.h"

#include "base/threads.h"
#include "input/decode/crew.h"
#include "input/source.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

/* What one thread reads at a time. A file of less is not worth any thread. */
#define READ_SIZE (4 * MIB)

/* What is read of a file before its limits are first checked. Each check waits for all threads. */
#define FIRST_PORTION (256 * MIB)

struct parallel_read {
    int descriptor;
    uint64_t position;
    uint8_t *bytes;
    atomic_bool failed;
};

static void read_stretch(void *context, size_t from, size_t to) {
    struct parallel_read *reading = context;
    size_t size = 0;
    if (read_fully_at(reading->descriptor, reading->position + from, reading->bytes + from, to - from,
                      &size) != MANYGREP_OK ||
        size < to - from)
        reading->failed = true;
}

/* Appends the first `size` bytes of a file, or fewer if it fails or has shrunk: reading on from there in the
 * ordinary way then gets what there is, or the error. */
static manygrep_status read_in_parallel(unsigned threads, int descriptor, size_t size, struct buffer *bytes,
                                        struct draft_arrival *arrival) {
    if (size > MOST_LIST_BYTES - SMALLER(bytes->size, MOST_LIST_BYTES))
        return FAIL(MANYGREP_ERROR_LIMIT, "the list is larger than the limit of %zu GiB",
                    MOST_LIST_BYTES / GIB);
    for (size_t done = 0; done < size;) {
        if (arrival && done > 0)
            TRY(draft_check_arrival(arrival));
        size_t portion = SMALLER(size - done, LARGER(done, FIRST_PORTION));
        /* With room for the read that finds the end, so that the buffer need not grow by half for it. */
        TRY(buffer_reserve(bytes, portion + READ_SIZE));
        struct parallel_read reading = {
            .descriptor = descriptor, .position = done, .bytes = bytes->bytes + bytes->size};
        parallel_for(threads, portion, READ_SIZE, read_stretch, &reading);
        if (reading.failed)
            break;
        bytes->size += portion;
        done += portion;
    }
    return MANYGREP_OK;
}

static bool starts_plain(int descriptor) {
    uint8_t head[FORMAT_HEAD_SIZE];
    size_t size = 0;
    return read_fully_at(descriptor, 0, head, sizeof head, &size) == MANYGREP_OK &&
           format_detect(head, size) == FORMAT_PLAIN;
}

/* Appends all that is left of a source, and closes it. */
static manygrep_status read_source(struct source *source, struct buffer *bytes, struct draft_arrival *arrival,
                                   struct packing *packing) {
    const manygrep_status status =
        source_read_checked(source, bytes, MOST_LIST_BYTES, arrival ? draft_check_arrival : NULL, arrival);
    if (status == MANYGREP_OK)
        *packing = (struct packing){source_format(source), source_lacks_closing_block(source)};
    source_close(source);
    return status;
}

static manygrep_status read_descriptor(const struct list_file *file, struct buffer *bytes,
                                       struct draft_arrival *arrival, struct packing *packing) {
    struct stat status;
    if (fstat(file->descriptor, &status) != 0)
        return FAIL_ERRNO(errno);
    if (S_ISDIR(status.st_mode))
        return FAIL(MANYGREP_ERROR_IO, "%s; -f takes a file with one entry a line", strerror(EISDIR));
    const bool large = file->path && S_ISREG(status.st_mode) && (size_t)status.st_size > READ_SIZE;
    struct crew crew;
    struct source_options reading = {.decode = file->decode, .position = -1};
    if (large && (!file->decode || starts_plain(file->descriptor))) {
        const size_t start = bytes->size;
        TRY(read_in_parallel(file->threads, file->descriptor, (size_t)status.st_size, bytes, arrival));
        reading.decode = false;
        reading.position = (int64_t)(bytes->size - start);
    } else if (large) {
        const unsigned threads = threads_to_use(file->threads);
        crew_begin(&crew, threads > 1 ? threads : 0, 0);
        reading =
            (struct source_options){.decode = true, .crew = &crew, .file_size = (uint64_t)status.st_size};
    }
    struct source *source;
    manygrep_status result = source_open(file->descriptor, &reading, &source);
    if (result == MANYGREP_OK)
        result = read_source(source, bytes, arrival, packing);
    if (reading.crew)
        crew_end(&crew);
    return result;
}

static manygrep_status read_memory(const struct list_file *file, struct buffer *bytes,
                                   struct draft_arrival *arrival, struct packing *packing) {
    TRY(draft_check_limits(0, file->size));
    if (!file->decode || format_detect(file->bytes, file->size) == FORMAT_PLAIN)
        return buffer_append(bytes, file->bytes, file->size);
    struct source *source;
    TRY(source_open_memory(file->bytes, file->size, &source));
    return read_source(source, bytes, arrival, packing);
}

manygrep_status read_contents(const struct list_file *file, struct buffer *bytes,
                              struct draft_arrival *arrival, struct packing *packing) {
    *packing = (struct packing){FORMAT_PLAIN, false};
    return file->bytes ? read_memory(file, bytes, arrival, packing)
                       : read_descriptor(file, bytes, arrival, packing);
}

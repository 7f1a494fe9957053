/* Standard output is written without stdio, so that a large block can go out from where it lies, in one
 * call with what was buffered before it. */
#include "cli/print/output.h"

#include "cli/bar.h"
#include "cli/messages.h"

#include <errno.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/uio.h>
#include <unistd.h>

/* What a pipe takes at once. */
#define OUTPUT_SIZE (64 * KIB)

static struct buffer pending;

struct buffer *standard_output(void) {
    return &pending;
}

_Noreturn void exit_without_memory(void) {
    complain("out of memory");
    _exit(EXIT_TROUBLE);
}

/* A reader that has seen enough is no news, even where SIGPIPE is ignored. */
static _Noreturn void exit_after_failed_write(int error) {
    if (error != EPIPE)
        complain("write error: %s", strerror(error));
    bar_hold();
    _exit(EXIT_TROUBLE);
}

/* Writes what is pending, and then `size` more bytes. Returns 0, or an errno value. */
static int write_all(const void *bytes, size_t size) {
    struct iovec parts[] = {{pending.bytes, pending.size}, {(void *)bytes, size}};
    while (parts[0].iov_len + parts[1].iov_len > 0) {
        ssize_t result = writev(STDOUT_FILENO, parts, COUNT_OF(parts));
        if (result < 0 && errno == EAGAIN)
            poll(&(struct pollfd){.fd = STDOUT_FILENO, .events = POLLOUT}, 1, -1);
        else if (result < 0 && errno != EINTR)
            return errno;
        size_t written = result < 0 ? 0 : (size_t)result;
        for (size_t i = 0; i < COUNT_OF(parts); i++) {
            size_t taken = SMALLER(written, parts[i].iov_len);
            if (taken > 0)
                parts[i] = (struct iovec){(uint8_t *)parts[i].iov_base + taken, parts[i].iov_len - taken};
            written -= taken;
        }
    }
    return 0;
}

static void write_out(const uint8_t *bytes, size_t size) {
    if (pending.size == 0 && size == 0)
        return;
    bar_hold_for_results();
    int error = write_all(bytes, size);
    bar_release_after_results(size > 0 ? bytes[size - 1] : pending.bytes[pending.size - 1]);
    if (error != 0)
        exit_after_failed_write(error);
    pending.size = 0;
}

void output_flush(void) {
    write_out(NULL, 0);
}

void output_close(void) {
    output_flush();
    buffer_free(&pending);
    if (close(STDOUT_FILENO) != 0 && errno != EBADF && errno != EINTR)
        exit_after_failed_write(errno);
}

void make_room(struct buffer *out, size_t size) {
    if (out == &pending) {
        output_flush();
        size = LARGER(size, OUTPUT_SIZE);
    }
    if (buffer_reserve(out, size) != MANYGREP_OK)
        exit_without_memory();
}

void put_large(struct buffer *out, const void *bytes, size_t size) {
    if (out == &pending)
        write_out(bytes, size);
    else if (buffer_append(out, bytes, size) != MANYGREP_OK)
        exit_without_memory();
}

void put_formatted(struct buffer *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    va_start(arguments, format);
    vsnprintf((char *)put_start(out, size + 1), size + 1, format, arguments);
    va_end(arguments);
    out->size += size;
}

/* Descriptors 0, 1 and 2. */
#include "cli/streams.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

void reserve_standard_descriptors(void) {
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (fcntl(descriptor, F_GETFD) < 0 &&
            open("/dev/null", descriptor == STDIN_FILENO ? O_WRONLY : O_RDONLY) < 0)
            return;
}

bool descriptor_is_readable(int descriptor) {
    int flags = fcntl(descriptor, F_GETFL);
    return flags >= 0 && (flags & O_ACCMODE) != O_WRONLY;
}

struct destination examine_destination(bool line_buffered) {
    struct destination destination = {.eager = line_buffered};
    struct stat status;
    if (fstat(STDOUT_FILENO, &status) != 0)
        return destination;
    if (S_ISREG(status.st_mode)) {
        destination.device = status.st_dev;
        destination.inode = status.st_ino;
    } else if (S_ISCHR(status.st_mode)) {
        struct stat null;
        destination.discards = stat("/dev/null", &null) == 0 && null.st_rdev == status.st_rdev;
        destination.eager |= isatty(STDOUT_FILENO) != 0;
    }
    return destination;
}

bool seek_standard_input(uint64_t position) {
    off_t end = lseek(STDIN_FILENO, 0, SEEK_END);
    if (end >= 0 && position < (uint64_t)end)
        lseek(STDIN_FILENO, (off_t)position, SEEK_SET);
    return end >= 0;
}

void drain_standard_input(void) {
    uint8_t bytes[64 * KIB];
    for (ssize_t size; (size = read(STDIN_FILENO, bytes, sizeof bytes)) != 0;) {
        if (size < 0 && errno == EAGAIN)
            poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, -1);
        else if (size < 0 && errno != EINTR)
            return;
    }
}

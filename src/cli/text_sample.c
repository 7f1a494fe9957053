/* The sample is made of short pieces from all over the file. Whatever goes wrong here is left for the search
 * to report. */
#include "cli/text_sample.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* A smaller file is searched in little more time than a sample takes. */
#define SMALLEST_SAMPLED_FILE (16 * MIB)

enum {
    PIECE_SIZE = KIB,
    PIECES = TEXT_SAMPLE_SIZE / PIECE_SIZE
};

size_t take_text_sample(const struct options *options, uint8_t sample[TEXT_SAMPLE_SIZE]) {
    struct stat status;
    if (options->operand_count == 0 || stat(options->operands[0], &status) != 0 || !S_ISREG(status.st_mode) ||
        (uint64_t)status.st_size < SMALLEST_SAMPLED_FILE)
        return 0;
    const int descriptor = open(options->operands[0], O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return 0;
    size_t size = 0;
    for (off_t piece = 0; piece < PIECES; piece++) {
        /* Its place in its stretch varies, lest a file that repeats itself show only one part. */
        const off_t stretch = status.st_size / PIECES,
                    at = piece * stretch + stretch / PIECES * (piece * 37 % PIECES);
        const ssize_t got = pread(descriptor, sample + size, PIECE_SIZE, at);
        size += got > 0 ? (size_t)got : 0;
    }
    close(descriptor);
    /* Compressed data and UTF-16 have NULs, and say nothing about the text in them. */
    return memchr(sample, 0, size) ? 0 : size;
}

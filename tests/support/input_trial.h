/* For the tests of src/input: encoding text, and reading it back from memory, a file or a pipe. Every
 * function fails the test rather than return an error. */
#ifndef TESTS_INPUT_TRIAL_H
#define TESTS_INPUT_TRIAL_H

#include "input/decode/crew.h"
#include "input/source.h"
#include "support/check.h"

#include <pthread.h>

#define PUT_LITERAL(buffer, literal) put_bytes(buffer, literal, sizeof(literal) - 1)

/* Each appends. */
void put_bytes(struct buffer *buffer, const void *bytes, size_t size);
void put_number(struct buffer *buffer, uint64_t number, size_t width); /* little-endian */
void put_noise(struct buffer *buffer, size_t size);
void put_prose(struct buffer *buffer, size_t size); /* lines of ASCII words */

/* One member, with a random level and random optional header fields. */
void put_gzip(struct buffer *buffer, const uint8_t *text, size_t size);

/* Blocks of up to `block_size` bytes of text, and the empty one that ends a BGZF file. */
void put_bgzf(struct buffer *buffer, const uint8_t *text, size_t size, size_t block_size);

struct zstd_style {
    bool checksum;
    bool unstated_size;
    size_t block_size; /* of text; 0 leaves it to libzstd */
};

void put_zstd(struct buffer *buffer, const uint8_t *text, size_t size, struct zstd_style style);
void put_skippable(struct buffer *buffer, size_t size);

/* The descriptor of a nameless file, at position 0. */
int file_holding(const uint8_t *bytes, size_t size);

/* A thread that writes bytes to a pipe in portions of up to `portion` bytes, and closes it. */
struct writer {
    const uint8_t *bytes;
    size_t size;
    size_t portion;
    bool leaves_open; /* until `writer_finish` */
    int ends[2];
    pthread_t thread;
};

/* Returns the end to read. */
int writer_start(struct writer *writer);
void writer_finish(struct writer *writer);

/* As from crew_begin. In a case for the GPU, it inflates there. */
struct crew *crew_for_test(unsigned threads, size_t batch_size);

/* Checks that the sources have given everything back. */
void crew_free(struct crew *crew);

enum carrier {
    BY_MEMORY,
    BY_PREAD,
    BY_READ,
    BY_PIPE,
    BY_NONBLOCKING_PIPE,
    CARRIER_COUNT
};

struct route {
    enum carrier carrier;
    size_t capacity;   /* of each read; 0 is 256 KiB */
    size_t portion;    /* of each write to a pipe; 0 is 64 KiB */
    struct crew *crew; /* may be NULL */
};

/* A route that takes `size` bytes in a short time. */
struct route random_route(size_t size);

struct outcome {
    struct buffer text;
    struct failure failure;
    enum format format;
};

/* Reads a source to its end or failure, and checks on the way what source.h promises. */
struct outcome read_by(struct route route, const uint8_t *bytes, size_t size);

/* By any route, `encoded` gives `text` without a failure. */
void check_decodes(const struct buffer *encoded, const struct buffer *text, enum format format);

#endif

/* Encoders built on zlib and libzstd, and a reader that checks the rules of a source. */
#include "support/input_trial.h"

#include "gpu/inflater.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zstd.h>

#define ZLIB_CONST
#include <zlib.h>

/* Longer prose is put together from this much, which is quick under a sanitizer. */
#define FRESH_PROSE (128 * KIB)

void put_bytes(struct buffer *buffer, const void *bytes, size_t size) {
    CHECK_OK(buffer_reserve(buffer, size));
    CHECK_OK(buffer_append(buffer, bytes, size));
}

void put_number(struct buffer *buffer, uint64_t number, size_t width) {
    put_bytes(buffer, &number, width);
}

void put_noise(struct buffer *buffer, size_t size) {
    for (size_t at = 0; at < size; at += 8)
        put_number(buffer, random_word(), SMALLER(8, size - at));
}

void put_prose(struct buffer *buffer, size_t size) {
    static const char *const words[] = {"alpha ", "bravo ", "charlie\n", "delta, ", "echo ",
                                        "fox",    "17",     "golf\n",    "hotel.",  "india "};
    const size_t start = buffer->size, end = start + size;
    CHECK_OK(buffer_reserve(buffer, size));
    while (buffer->size < SMALLER(end, start + FRESH_PROSE)) {
        const char *word = words[random_below(COUNT_OF(words))];
        put_bytes(buffer, word, SMALLER(strlen(word), end - buffer->size));
    }
    while (buffer->size < end)
        put_bytes(buffer, buffer->bytes + start + random_below(FRESH_PROSE - KIB),
                  SMALLER(KIB, end - buffer->size));
}

static void put_member(struct buffer *buffer, const uint8_t *text, size_t size, int level,
                       gz_header *header) {
    z_stream zlib = {.next_in = text, .avail_in = (uInt)size};
    int strategy = random_one_in(5) ? Z_FIXED : Z_DEFAULT_STRATEGY;
    CHECK_EQUAL(deflateInit2(&zlib, level, Z_DEFLATED, MAX_WBITS + 16, 8, strategy), Z_OK);
    CHECK_EQUAL(deflateSetHeader(&zlib, header), Z_OK);
    zlib.avail_out = (uInt)deflateBound(&zlib, size) + 64;
    CHECK_OK(buffer_reserve(buffer, zlib.avail_out));
    zlib.next_out = buffer->bytes + buffer->size;
    CHECK_EQUAL(deflate(&zlib, Z_FINISH), Z_STREAM_END);
    buffer->size += zlib.total_out;
    deflateEnd(&zlib);
}

void put_gzip(struct buffer *buffer, const uint8_t *text, size_t size) {
    static Bytef extra[] = {'M', 'G', 3, 0, 1, 2, 3}, name[] = "name.txt", comment[] = "a comment";
    gz_header header = {.extra_len = sizeof extra};
    header.extra = random_one_in(3) ? extra : NULL;
    header.name = random_one_in(3) ? name : NULL;
    header.comment = random_one_in(3) ? comment : NULL;
    header.hcrc = random_one_in(3);
    put_member(buffer, text, size, (int)random_below(6), &header);
}

static void put_bgzf_block(struct buffer *buffer, const uint8_t *text, size_t size) {
    static Bytef extra[] = {'B', 'C', 2, 0, 0, 0};
    gz_header header = {.extra = extra, .extra_len = sizeof extra};
    size_t start = buffer->size;
    put_member(buffer, text, size, 1, &header);
    uint16_t stated = (uint16_t)(buffer->size - start - 1);
    memcpy(buffer->bytes + start + 16, &stated, sizeof stated);
}

void put_bgzf(struct buffer *buffer, const uint8_t *text, size_t size, size_t block_size) {
    for (size_t at = 0; at < size; at += block_size)
        put_bgzf_block(buffer, text + at, SMALLER(block_size, size - at));
    put_bgzf_block(buffer, text, 0);
}

void put_zstd(struct buffer *buffer, const uint8_t *text, size_t size, struct zstd_style style) {
    ZSTD_CCtx *zstd = ZSTD_createCCtx();
    CHECK(zstd);
    ZSTD_CCtx_setParameter(zstd, ZSTD_c_compressionLevel, 1);
    ZSTD_CCtx_setParameter(zstd, ZSTD_c_checksumFlag, style.checksum);
    ZSTD_CCtx_setParameter(zstd, ZSTD_c_contentSizeFlag, !style.unstated_size);
    ZSTD_CCtx_setPledgedSrcSize(zstd, size);
    ZSTD_inBuffer input = {text, 0, 0};
    do {
        input.size = style.block_size ? SMALLER(size, input.size + style.block_size) : size;
        CHECK_OK(buffer_reserve(buffer, ZSTD_compressBound(input.size - input.pos) + 64));
        ZSTD_outBuffer output = {buffer->bytes, buffer->capacity, buffer->size};
        CHECK_EQUAL(
            ZSTD_compressStream2(zstd, &output, &input, input.size < size ? ZSTD_e_flush : ZSTD_e_end), 0);
        buffer->size = output.pos;
    } while (input.pos < size);
    ZSTD_freeCCtx(zstd);
}

void put_skippable(struct buffer *buffer, size_t size) {
    put_number(buffer, ZSTD_MAGIC_SKIPPABLE_START + random_below(16), 4);
    put_number(buffer, size, 4);
    put_noise(buffer, size);
}

int file_holding(const uint8_t *bytes, size_t size) {
    int descriptor = memfd_create("input", MFD_CLOEXEC);
    CHECK(descriptor >= 0);
    if (size > 0)
        CHECK_EQUAL(pwrite(descriptor, bytes, size, 0), size);
    return descriptor;
}

/* A small portion is left in the pipe until it is read, or for a while, so that most arrive alone. */
static void *write_portions(void *argument) {
    struct writer *writer = argument;
    for (size_t at = 0; at < writer->size;) {
        ssize_t count =
            write(writer->ends[1], writer->bytes + at, SMALLER(writer->portion, writer->size - at));
        if (count < 0 && errno != EINTR)
            break;
        at += (size_t)LARGER(count, 0);
        int unread = 0;
        for (int tries = writer->portion < KIB ? 3 : 0; tries > 0; tries--)
            if (ioctl(writer->ends[1], FIONREAD, &unread) == 0 && unread > 0)
                usleep(1);
    }
    if (!writer->leaves_open)
        close(writer->ends[1]);
    return NULL;
}

int writer_start(struct writer *writer) {
    signal(SIGPIPE, SIG_IGN);
    CHECK_EQUAL(pipe(writer->ends), 0);
    CHECK_EQUAL(pthread_create(&writer->thread, NULL, write_portions, writer), 0);
    return writer->ends[0];
}

void writer_finish(struct writer *writer) {
    close(writer->ends[0]);
    pthread_join(writer->thread, NULL);
    if (writer->leaves_open)
        close(writer->ends[1]);
}

struct crew *crew_for_test(unsigned threads, size_t batch_size) {
    struct crew *crew = malloc(sizeof *crew);
    CHECK(crew);
    crew_begin(crew, threads, batch_size);
    if (check_engine() == MANYGREP_ENGINE_GPU) {
        struct inflater *inflater;
        CHECK_OK(gpu_inflater_create((const int[]){0}, 1, batch_size, &inflater));
        CHECK(inflater);
        crew_use_gpu(crew, inflater);
    }
    return crew;
}

void crew_free(struct crew *crew) {
    CHECK_OK(failure_raise(&crew->gpu.failure));
    CHECK_EQUAL(crew->cpu.free_count, crew->cpu.made_count);
    CHECK_EQUAL(crew->gpu.free_count, crew->gpu.made_count);
    CHECK_EQUAL(crew->frame_bytes + crew->decoders, 0);
    crew_end(crew);
    free((void *)crew->gpu.inflater);
    free(crew);
}

struct route random_route(size_t size) {
    struct route route = {.carrier = (enum carrier)random_below(CARRIER_COUNT)};
    route.capacity = random_one_in(2) ? size / 20000 + random_between(1, 20) : random_between(1, 300 * KIB);
    route.portion = size / 100 + random_between(1, 9);
    return route;
}

static void read_source(struct source *source, struct route route, struct outcome *outcome) {
    static const int patiences[] = {WAIT_FOREVER, WAIT_FOREVER, 0, 1, 50};
    size_t capacity = route.capacity ? route.capacity : 256 * KIB;
    uint8_t *bytes = malloc(capacity); /* exact, so that AddressSanitizer sees a write past it */
    CHECK(bytes);
    size_t size;
    bool ended = false;
    while (!ended && outcome->failure.status == MANYGREP_OK) {
        int patience = patiences[random_below(COUNT_OF(patiences))];
        manygrep_status status = source_read(source, bytes, capacity, patience, &size, &ended);
        failure_keep(&outcome->failure, status);
        CHECK(size <= capacity);
        CHECK(size == 0 || (status == MANYGREP_OK && !ended));
        CHECK(size > 0 || ended || status != MANYGREP_OK ||
              (patience != WAIT_FOREVER && route.carrier >= BY_PIPE));
        put_bytes(&outcome->text, bytes, size);
    }

    /* The end, or the failure, stays. */
    failure_describe("another message");
    CHECK_STATUS(source_read(source, bytes, capacity, 0, &size, &ended), outcome->failure.status);
    CHECK_EQUAL(size, 0);
    CHECK_EQUAL(ended, outcome->failure.status == MANYGREP_OK);
    CHECK(ended || strcmp(failure_message(), outcome->failure.message) == 0);
    outcome->format = source_format(source);
    free(bytes);
}

struct outcome read_by(struct route route, const uint8_t *bytes, size_t size) {
    struct source_options options = {.decode = true,
                                     .position = route.carrier == BY_PREAD ? 0 : -1,
                                     .crew = route.crew,
                                     .file_size = route.carrier == BY_PREAD ? size : 0};
    struct writer writer = {
        .bytes = bytes, .size = size, .portion = route.portion ? route.portion : 64 * KIB};
    struct source *source;
    int descriptor = -1;
    if (route.carrier == BY_MEMORY) {
        CHECK_OK(source_open_memory(bytes, size, &source));
    } else {
        descriptor = route.carrier >= BY_PIPE ? writer_start(&writer) : file_holding(bytes, size);
        if (route.carrier == BY_NONBLOCKING_PIPE)
            CHECK_EQUAL(fcntl(descriptor, F_SETFL, O_NONBLOCK), 0);
        CHECK_OK(source_open(descriptor, &options, &source));
    }
    struct outcome outcome = {0};
    read_source(source, route, &outcome);
    source_close(source);
    if (route.carrier >= BY_PIPE)
        writer_finish(&writer);
    else if (descriptor >= 0)
        close(descriptor);
    return outcome;
}

void check_decodes(const struct buffer *encoded, const struct buffer *text, enum format format) {
    for (int carrier = 0; carrier < CARRIER_COUNT; carrier++) {
        struct route route = random_route(LARGER(encoded->size, text->size));
        route.carrier = (enum carrier)carrier;
        check_note("%zu bytes from %zu by carrier %d, capacity %zu, portion %zu", text->size, encoded->size,
                   carrier, route.capacity, route.portion);
        struct outcome outcome = read_by(route, encoded->bytes, encoded->size);
        CHECK_OK(failure_raise(&outcome.failure));
        CHECK_BYTES(outcome.text.bytes, outcome.text.size, text->bytes, text->size);
        CHECK_EQUAL(outcome.format, format);
        buffer_free(&outcome.text);
    }
}

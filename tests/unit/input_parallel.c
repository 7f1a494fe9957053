/* BGZF blocks and zstd frames on several threads: the same bytes and failures as on one. */
#include "support/input_trial.h"

#include <unistd.h>

struct archive {
    struct buffer text;
    struct buffer encoded;
};

static void free_archive(struct archive *archive) {
    buffer_free(&archive->text);
    buffer_free(&archive->encoded);
}

/* `mixed` adds ordinary gzip members and padding. */
static struct archive make_archive(enum format format, size_t size, bool mixed) {
    struct archive archive = {0};
    put_prose(&archive.text, size);
    for (size_t at = 0, part; at < size; at += part) {
        const uint8_t *text = archive.text.bytes + at;
        part = random_below(random_one_in(3) ? 300 : 400 * KIB);
        part = SMALLER(part, size - at);
        if (format == FORMAT_ZSTD) {
            struct zstd_style style = {.checksum = true, .unstated_size = random_one_in(2)};
            if (random_one_in(2))
                put_skippable(&archive.encoded, random_below(10));
            put_zstd(&archive.encoded, text, part, style);
        } else if (mixed && random_one_in(5)) {
            put_gzip(&archive.encoded, text, part);
            put_number(&archive.encoded, 0, random_below(3));
        } else {
            put_bgzf(&archive.encoded, text, part, random_between(10000, 65280));
        }
    }
    return archive;
}

static struct route threaded_route(size_t size) {
    struct route route = random_route(size);
    route.carrier = (enum carrier)random_between(BY_PREAD, BY_NONBLOCKING_PIPE);
    route.crew = crew_for_test((unsigned)random_between(1, 5), random_one_in(2) ? 0 : 50 * KIB);
    return route;
}

/* Frees the route's crew, and returns how many threads it has started. */
static unsigned check_whole(const struct archive *archive, struct route route) {
    struct outcome outcome = read_by(route, archive->encoded.bytes, archive->encoded.size);
    CHECK_OK(failure_raise(&outcome.failure));
    CHECK_BYTES(outcome.text.bytes, outcome.text.size, archive->text.bytes, archive->text.size);
    buffer_free(&outcome.text);
    const unsigned threads = route.crew->thread_count;
    CHECK(threads <= route.crew->most_threads);
    crew_free(route.crew);
    return threads;
}

TEST(threads_give_the_text_in_order) {
    for (unsigned round = 0; round < 2 * check_rounds(3); round++) {
        struct archive archive = make_archive(round % 2 ? FORMAT_GZIP : FORMAT_ZSTD, 4 * MIB, round % 4 == 3);
        CHECK(check_whole(&archive, (struct route){.carrier = BY_PREAD, .crew = crew_for_test(100, 0)}) > 0);
        for (int i = 0; i < 3; i++)
            check_whole(&archive, threaded_route(archive.text.size));
        free_archive(&archive);
    }
}

/* A unit that was measured wrongly would still be decoded, but serially, and so not be lent. */
TEST(sound_data_is_decoded_ahead_to_the_end) {
    for (unsigned round = 0; round < 2 * check_rounds(2); round++) {
        struct archive archive = make_archive(round % 2 ? FORMAT_GZIP : FORMAT_ZSTD, 6 * MIB, false);
        int file = file_holding(archive.encoded.bytes, archive.encoded.size);
        struct crew *crew = crew_for_test(2, 0);
        struct source *source;
        static uint8_t bytes[64 * KIB];
        CHECK_OK(
            source_open(file,
                        &(struct source_options){
                            .decode = true, .position = 0, .crew = crew, .file_size = archive.encoded.size},
                        &source));
        for (size_t at = 0; at < archive.text.size;) {
            struct delivery delivery = {bytes, sizeof bytes, .takes_loan = true};
            CHECK_OK(source_deliver(source, &delivery, WAIT_FOREVER));
            CHECK(delivery.loan || (delivery.size > 0 && at < MIB));
            at += delivery.loan ? delivery.loan->size : delivery.size;
            loan_return(delivery.loan);
        }
        source_close(source);
        crew_free(crew);
        close(file);
        free_archive(&archive);
    }
}

TEST(a_small_file_or_one_frame_takes_no_thread) {
    for (int use_zstd = 0; use_zstd < 2; use_zstd++) {
        struct archive archive = {0};
        put_prose(&archive.text, use_zstd ? 2 * MIB : 200 * KIB);
        if (use_zstd)
            put_zstd(&archive.encoded, archive.text.bytes, archive.text.size, (struct zstd_style){0});
        else
            put_gzip(&archive.encoded, archive.text.bytes, archive.text.size);
        CHECK_EQUAL(check_whole(&archive, (struct route){.carrier = BY_PREAD, .crew = crew_for_test(4, 0)}),
                    0);
        free_archive(&archive);
    }
}

static void check_as_serial(const uint8_t *bytes, size_t size) {
    struct outcome serial = read_by((struct route){.carrier = BY_PREAD}, bytes, size);
    struct route route = threaded_route(10 * size);
    struct outcome threaded = read_by(route, bytes, size);
    CHECK_STATUS(failure_raise(&threaded.failure), serial.failure.status);
    CHECK_CONTAINS(threaded.failure.message, serial.failure.message);
    CHECK_BYTES(threaded.text.bytes, threaded.text.size, serial.text.bytes, serial.text.size);
    crew_free(route.crew);
    buffer_free(&serial.text);
    buffer_free(&threaded.text);
}

/* Near the start of a unit, where the sizes are that the threads go by; or anywhere. */
static size_t place_for_fault(const struct buffer *encoded, enum format format) {
    size_t at = random_between(4, encoded->size - 1);
    const char *magic = format == FORMAT_GZIP ? "\x1f\x8b\x08\x04" : "\x28\xb5\x2f\xfd";
    const uint8_t *unit = memmem(encoded->bytes + at, encoded->size - at, magic, 4);
    if (!unit || random_one_in(3))
        return at;
    at = (size_t)(unit - encoded->bytes) - 4 + random_below(24);
    return SMALLER(at, encoded->size - 1);
}

TEST(faults_are_the_same_as_without_threads) {
    for (int use_zstd = 0; use_zstd < 2; use_zstd++) {
        enum format format = use_zstd ? FORMAT_ZSTD : FORMAT_GZIP;
        struct archive archive = make_archive(format, 3 * MIB, false);
        for (unsigned round = 0; round < check_rounds(40); round++) {
            size_t at = place_for_fault(&archive.encoded, format);
            uint8_t flip = round % 4 ? (uint8_t)(1U << random_below(8)) : 0;
            check_note("%s at byte %zu, flipped by %d or else cut", format_name(format), at, flip);
            archive.encoded.bytes[at] ^= flip;
            check_as_serial(archive.encoded.bytes, flip ? archive.encoded.size : at);
            archive.encoded.bytes[at] ^= flip;
        }
        free_archive(&archive);
    }
}

TEST(a_bgzf_block_with_a_false_size_is_still_gzip) {
    struct archive archive = make_archive(FORMAT_GZIP, 2 * MIB, false);
    size_t start = archive.encoded.size, text_size = archive.text.size;
    put_prose(&archive.text, 2 * MIB);
    put_bgzf(&archive.encoded, archive.text.bytes + text_size, 2 * MIB, 50000);
    for (unsigned round = 0; round < check_rounds(12); round++) {
        uint16_t stated = (uint16_t)random_word();
        memcpy(archive.encoded.bytes + start + 16, &stated, sizeof stated);
        check_whole(&archive, threaded_route(archive.text.size));
    }
    free_archive(&archive);
}

TEST(nested_layers_share_the_threads) {
    struct archive archive = make_archive(FORMAT_ZSTD, 8 * MIB, false);
    struct buffer inner = archive.encoded;
    archive.encoded = (struct buffer){0};
    put_bgzf(&archive.encoded, inner.bytes, inner.size, 60000);
    for (unsigned round = 0; round < check_rounds(4); round++)
        check_whole(&archive, threaded_route(archive.text.size));
    buffer_free(&inner);
    free_archive(&archive);
}

/* The pipe stays open, in the middle of a block, so a source that waited for it would hang. */
TEST(a_quiet_pipe_holds_back_neither_text_nor_closing) {
    struct archive archive = make_archive(FORMAT_GZIP, 3 * MIB, false);
    size_t whole = archive.text.size;
    put_prose(&archive.text, 60000);
    put_bgzf(&archive.encoded, archive.text.bytes + whole, 60000, 60000);
    const size_t end_block = 28, trailer = 8;
    struct writer writer = {.bytes = archive.encoded.bytes,
                            .size = archive.encoded.size - end_block - trailer / 2,
                            .portion = 64 * KIB,
                            .leaves_open = true};
    struct crew *crew = crew_for_test(3, 0);
    struct source *source;
    CHECK_OK(source_open(
        writer_start(&writer),
        &(struct source_options){.decode = true, .position = -1, .crew = crew, .file_size = 0}, &source));
    static uint8_t bytes[100000];
    size_t size;
    bool ended;
    for (size_t at = 0; at < archive.text.size; at += size) {
        CHECK_OK(source_read(source, bytes, sizeof bytes, WAIT_FOREVER, &size, &ended));
        CHECK(size > 0 && size <= archive.text.size - at);
        CHECK_BYTES(bytes, size, archive.text.bytes + at, size);
    }
    source_close(source);
    crew_free(crew);
    writer_finish(&writer);
    free_archive(&archive);
}

struct reader {
    pthread_t thread;
    int file;
    struct crew *crew;
    size_t limit;
    struct buffer text;
    manygrep_status status;
};

static void *read_up_to_limit(void *argument) {
    struct reader *reader = argument;
    struct source *source;
    reader->status = source_open(
        reader->file,
        &(struct source_options){.decode = true, .position = 0, .crew = reader->crew, .file_size = 0},
        &source);
    if (reader->status == MANYGREP_OK)
        reader->status = source_read_checked(source, &reader->text, reader->limit, NULL, NULL);
    source_close(source);
    return NULL;
}

TEST(sources_share_the_threads_and_may_close_early) {
    struct archive archive = make_archive(FORMAT_ZSTD, 8 * MIB, false);
    int file = file_holding(archive.encoded.bytes, archive.encoded.size);
    struct crew *crew = crew_for_test(3, 0);
    for (unsigned round = 0; round < check_rounds(4); round++) {
        struct reader readers[4];
        for (size_t i = 0; i < COUNT_OF(readers); i++) {
            readers[i] = (struct reader){.file = file, .crew = crew, .limit = random_below(8 * MIB)};
            CHECK_EQUAL(pthread_create(&readers[i].thread, NULL, read_up_to_limit, &readers[i]), 0);
        }
        for (size_t i = 0; i < COUNT_OF(readers); i++) {
            pthread_join(readers[i].thread, NULL);
            CHECK_EQUAL(readers[i].status, MANYGREP_ERROR_LIMIT);
            CHECK_BYTES(readers[i].text.bytes, readers[i].text.size, archive.text.bytes, readers[i].limit);
            buffer_free(&readers[i].text);
        }
    }
    crew_free(crew);
    close(file);
    free_archive(&archive);
}

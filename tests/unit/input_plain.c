/* Knowing formats, and reading descriptors: positions, patience, signals and failures. */
#include "base/threads.h"
#include "support/input_trial.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>

struct head {
    enum format format;
    const char *bytes;
    size_t size;
};

#define HEAD(format, literal)                                                                                \
    { format, literal, sizeof(literal) - 1 }

/* The first bytes of each format, and text that resembles them. */
static const struct head heads[] = {
    HEAD(FORMAT_GZIP, "\x1f\x8b\x08\0\0\0\0\0\0\x03"),
    HEAD(FORMAT_ZSTD, "\x28\xb5\x2f\xfd\x04\x58"),
    HEAD(FORMAT_ZSTD, "P*M\x18\x04\0\0\0"),
    HEAD(FORMAT_ZSTD, "_*M\x18"),
    HEAD(FORMAT_UTF16LE, "\xff\xfeh\0"),
    HEAD(FORMAT_UTF16LE, "\xff\xfe\0\x01"),
    HEAD(FORMAT_UTF16LE, "\xff\xfe"),
    HEAD(FORMAT_UTF16BE, "\xfe\xff\0h"),
    HEAD(FORMAT_UTF32, "\xff\xfe\0\0h\0\0\0"),
    HEAD(FORMAT_UTF32, "\0\0\xfe\xff\0\0\0h"),
    HEAD(FORMAT_XZ, "\xfd\x37\x7a\x58\x5a\0\0\x04"),
    HEAD(FORMAT_BZIP2, "BZh9\x31\x41\x59\x26\x53\x59\x63"),
    HEAD(FORMAT_BZIP2, "BZh1\x17\x72\x45\x38\x50\x90\0\0\0\0"),
    HEAD(FORMAT_LZ4, "\x04\x22\x4d\x18\x64\x40"),
    HEAD(FORMAT_LZ4, "\x02\x21\x4c\x18\x03"),
    HEAD(FORMAT_ZIP, "PK\x03\x04\x0a\0"),
    HEAD(FORMAT_ZIP, "PK\x05\x06\0\0"),
    HEAD(FORMAT_PLAIN, ""),
    HEAD(FORMAT_PLAIN, "\x1f"),
    HEAD(FORMAT_PLAIN, "\xff"),
    HEAD(FORMAT_PLAIN, "("),
    HEAD(FORMAT_PLAIN, "BZh"),
    HEAD(FORMAT_PLAIN, "BZh9 is how bzip2 files start\n"),
    HEAD(FORMAT_PLAIN, "BZh01AY&SY"),
    HEAD(FORMAT_PLAIN, "PKCS#11\n"),
    HEAD(FORMAT_PLAIN, "P*M and more\n"),
    HEAD(FORMAT_PLAIN, "`*M\x18"),
    HEAD(FORMAT_PLAIN, "\xef\xbb\xbftext\n"),
    HEAD(FORMAT_PLAIN, "\0\0\0\0\0\0"),
};

TEST(formats_are_known_by_their_magic) {
    for (size_t i = 0; i < COUNT_OF(heads); i++) {
        check_note("head %zu", i);
        const uint8_t *bytes = (const uint8_t *)heads[i].bytes;
        CHECK_EQUAL(format_detect(bytes, heads[i].size), heads[i].format);
        for (size_t size = 0; size < heads[i].size; size++)
            CHECK(format_is_undecided(bytes, size) || format_detect(bytes, size) == heads[i].format);
    }
    CHECK_CONTAINS(format_name(FORMAT_UTF32), "UTF-32");
    CHECK_CONTAINS(format_name(FORMAT_BZIP2), "bzip2");
}

TEST(formats_that_are_not_decoded_pass_unchanged) {
    for (size_t i = 0; i < COUNT_OF(heads); i++) {
        if (format_is_decoded(heads[i].format))
            continue;
        struct buffer text = {0};
        put_bytes(&text, heads[i].bytes, heads[i].size);
        check_decodes(&text, &text, heads[i].format);
        buffer_free(&text);
    }
}

TEST(plain_text_arrives_whole) {
    for (unsigned round = 0; round < check_rounds(8); round++) {
        struct buffer text = {0};
        put_prose(&text, random_below(round % 2 ? 100 : MIB));
        check_decodes(&text, &text, FORMAT_PLAIN);
        buffer_free(&text);
    }
}

static struct source *open_decoding(int descriptor) {
    struct source *source;
    CHECK_OK(source_open(descriptor, &(struct source_options){.decode = true, .position = -1}, &source));
    return source;
}

static void check_next(struct source *source, int patience, const char *expected) {
    uint8_t bytes[256];
    size_t size;
    bool ended;
    CHECK_OK(source_read(source, bytes, sizeof bytes, patience, &size, &ended));
    CHECK_BYTES(bytes, size, expected, strlen(expected));
    CHECK(!ended);
}

static void send_bytes(int descriptor, const void *bytes, size_t size) {
    CHECK_EQUAL(write(descriptor, bytes, size), size);
}

TEST(a_short_line_on_an_open_pipe_is_given_at_once) {
    static const char *const lines[] = {"\n", "a", "(\n", "P\n", "PK\n", "BZh9\n", "\xff\n", "\x1f\n"};
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        int ends[2];
        CHECK_EQUAL(pipe(ends), 0);
        struct source *source = open_decoding(ends[0]);
        send_bytes(ends[1], lines[i], strlen(lines[i]));
        check_next(source, 0, lines[i]);
        source_close(source);
        close(ends[0]);
        close(ends[1]);
    }
}

TEST(the_start_of_a_magic_waits_for_the_byte_that_decides) {
    int ends[2];
    CHECK_EQUAL(pipe(ends), 0);
    struct source *source = open_decoding(ends[0]);
    send_bytes(ends[1], "BZ", 2);
    check_next(source, 0, "");
    send_bytes(ends[1], "h", 1);
    check_next(source, 1, "");
    send_bytes(ends[1], "!", 1);
    check_next(source, 0, "BZh!");
    source_close(source);
    close(ends[0]);
    close(ends[1]);
}

TEST(compressed_lines_on_an_open_pipe_are_given_at_once) {
    for (int use_zstd = 0; use_zstd < 2; use_zstd++) {
        int ends[2];
        CHECK_EQUAL(pipe(ends), 0);
        struct source *source = open_decoding(ends[0]);
        for (int line = 0; line < 3; line++) {
            struct buffer unit = {0};
            if (use_zstd)
                put_zstd(&unit, (const uint8_t *)"a line\n", 7, (struct zstd_style){.checksum = true});
            else
                put_gzip(&unit, (const uint8_t *)"a line\n", 7);
            /* Polling a decoder that has nothing to do must not tire it, inside a unit or between two. */
            send_bytes(ends[1], unit.bytes, unit.size - 2);
            check_next(source, 0, "a line\n");
            for (int poll = 0; poll < 40; poll++) {
                if (poll == 20)
                    send_bytes(ends[1], unit.bytes + unit.size - 2, 2);
                check_next(source, 0, "");
            }
            buffer_free(&unit);
        }
        source_close(source);
        close(ends[0]);
        close(ends[1]);
    }
}

TEST(input_that_decodes_to_nothing_does_not_outlast_patience) {
    struct buffer member = {0};
    put_gzip(&member, (const uint8_t *)"text\n", 5);
    int file = file_holding(member.bytes, member.size);
    CHECK_EQUAL(ftruncate(file, GIB), 0);
    struct source *source = open_decoding(file);
    check_next(source, 0, "text\n");
    check_next(source, 0, "");
    source_close(source);
    close(file);
    buffer_free(&member);
}

static int wake_descriptor;
static volatile sig_atomic_t ticks_to_wake;

static void tick(int signal_number) {
    (void)signal_number;
    if (ticks_to_wake > 0 && --ticks_to_wake == 0 && write(wake_descriptor, "late\n", 5) != 5)
        _exit(1);
}

TEST(signals_neither_end_a_wait_nor_prolong_it) {
    int ends[2];
    CHECK_EQUAL(pipe(ends), 0);
    wake_descriptor = ends[1];
    struct source *source = open_decoding(ends[0]);
    CHECK_EQUAL(sigaction(SIGALRM, &(struct sigaction){.sa_handler = tick}, NULL), 0);
    CHECK_EQUAL(setitimer(ITIMER_REAL, &(struct itimerval){{0, 2000}, {0, 2000}}, NULL), 0);

    double start = seconds_now();
    check_next(source, 30, "");
    CHECK(seconds_now() - start >= 0.03);

    for (int flags = 0; flags <= O_NONBLOCK; flags += O_NONBLOCK) {
        CHECK_EQUAL(fcntl(ends[0], F_SETFL, flags), 0);
        ticks_to_wake = 5;
        check_next(source, WAIT_FOREVER, "late\n");
    }
    CHECK_EQUAL(setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL), 0);
    source_close(source);
    close(ends[0]);
    close(ends[1]);
}

TEST(a_position_is_read_without_moving_the_descriptor) {
    int file = file_holding((const uint8_t *)"skip this text", 14);
    struct source *source;
    CHECK_OK(source_open(file, &(struct source_options){.decode = true, .position = 5}, &source));
    check_next(source, 0, "this text");
    source_close(source);

    uint8_t bytes[32];
    size_t size;
    CHECK_OK(read_fully_at(file, 10, bytes, sizeof bytes, &size));
    CHECK_BYTES(bytes, size, "text", 4);
    CHECK_OK(read_fully_at(file, 5, bytes, 4, &size));
    CHECK_BYTES(bytes, size, "this", 4);
    CHECK_OK(read_fully_at(file, (uint64_t)5 << 32, bytes, 4, &size));
    CHECK_EQUAL(size, 0);
    CHECK_EQUAL(lseek(file, 0, SEEK_CUR), 0);
    close(file);
}

TEST(without_decoding_the_bytes_are_as_they_are_and_none_is_read_ahead) {
    int file = file_holding((const uint8_t *)"-\x1f\x8b\x08 and more", 13);
    CHECK_EQUAL(lseek(file, 1, SEEK_SET), 1);
    struct source *source;
    CHECK_OK(source_open(file, &(struct source_options){.position = -1}, &source));
    uint8_t bytes[3];
    size_t size;
    bool ended;
    CHECK_OK(source_read(source, bytes, sizeof bytes, WAIT_FOREVER, &size, &ended));
    CHECK_BYTES(bytes, size, "\x1f\x8b\x08", 3);
    CHECK_EQUAL(source_format(source), FORMAT_PLAIN);
    CHECK_EQUAL(lseek(file, 0, SEEK_CUR), 4);
    source_close(source);
    close(file);
}

TEST(a_descriptor_that_cannot_be_read_fails) {
    int folder = open(".", O_RDONLY);
    const int descriptors[] = {folder, -1};
    const char *const messages[] = {"Is a directory", "Bad file descriptor"};
    for (size_t i = 0; i < COUNT_OF(descriptors); i++) {
        struct source *source = open_decoding(descriptors[i]);
        uint8_t byte;
        size_t size;
        bool ended;
        CHECK_STATUS(source_read(source, &byte, 1, 10, &size, &ended), MANYGREP_ERROR_IO);
        CHECK_CONTAINS(failure_message(), messages[i]);
        CHECK_STATUS(read_fully_at(descriptors[i], 0, &byte, 1, &size), MANYGREP_ERROR_IO);
        source_close(source);
    }
    close(folder);
}

/* A socket whose peer closes with bytes unread gives what was sent, and then ECONNRESET. */
static void check_read_error_follows(const struct buffer *sent, const char *expected) {
    int ends[2];
    CHECK_EQUAL(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
    send_bytes(ends[1], sent->bytes, sent->size);
    send_bytes(ends[0], "unread", 6);
    close(ends[1]);
    struct source *source = open_decoding(ends[0]);
    struct buffer text = {0};
    CHECK_STATUS(source_read_checked(source, &text, MIB, NULL, NULL), MANYGREP_ERROR_IO);
    CHECK_BYTES(text.bytes, text.size, expected, strlen(expected));
    buffer_free(&text);
    source_close(source);
    close(ends[0]);
}

TEST(a_read_error_comes_after_the_bytes_before_it) {
    struct buffer sent = {0};
    PUT_LITERAL(&sent, "PK");
    check_read_error_follows(&sent, "PK");
    sent.size = 0;
    put_gzip(&sent, (const uint8_t *)"text\n", 5);
    check_read_error_follows(&sent, "text\n");
    buffer_free(&sent);
}

TEST(reading_all_stops_one_byte_past_the_limit) {
    struct buffer text = {0}, encoded = {0};
    put_prose(&text, 200 * KIB);
    put_gzip(&encoded, text.bytes, text.size);
    for (size_t spare = 0; spare < 3; spare++) {
        struct source *source;
        struct buffer all = {0};
        PUT_LITERAL(&all, "x");
        CHECK_OK(source_open_memory(encoded.bytes, encoded.size, &source));
        CHECK_STATUS(source_read_checked(source, &all, text.size + spare, NULL, NULL),
                     spare ? MANYGREP_OK : MANYGREP_ERROR_LIMIT);
        CHECK_BYTES(all.bytes + 1, all.size - 1, text.bytes, spare ? text.size : text.size - 1);
        source_close(source);
        buffer_free(&all);
    }
    buffer_free(&text);
    buffer_free(&encoded);
}

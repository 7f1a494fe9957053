/* gzip and zstd on one thread: whole, nested, cut short and damaged. */
#include "support/input_trial.h"

#include <sys/resource.h>
#include <unistd.h>

#define ZLIB_CONST
#include <zlib.h>

struct sample {
    struct buffer text;
    struct buffer encoded;
    unsigned count;
    size_t text_ends[8], encoded_ends[8]; /* of each unit */
};

static void free_sample(struct sample *sample) {
    buffer_free(&sample->text);
    buffer_free(&sample->encoded);
}

static void end_unit(struct sample *sample) {
    sample->text_ends[sample->count] = sample->text.size;
    sample->encoded_ends[sample->count++] = sample->encoded.size;
}

static void add_unit(struct sample *sample, enum format format, size_t size, struct zstd_style style) {
    size_t start = sample->text.size;
    put_prose(&sample->text, size - size / 8);
    put_noise(&sample->text, size / 8);
    if (format == FORMAT_GZIP)
        put_gzip(&sample->encoded, sample->text.bytes + start, size);
    else
        put_zstd(&sample->encoded, sample->text.bytes + start, size, style);
    end_unit(sample);
}

static struct sample random_sample(enum format format, size_t largest) {
    struct sample sample = {0};
    for (uint64_t left = random_between(2, 4); left > 0; left--) {
        if (format == FORMAT_ZSTD && random_one_in(3)) {
            put_skippable(&sample.encoded, random_below(20));
            end_unit(&sample);
        }
        struct zstd_style style = {.checksum = random_one_in(2)};
        style.unstated_size = random_one_in(2);
        style.block_size = random_one_in(2) ? largest / 5 : 0;
        add_unit(&sample, format, random_one_in(6) ? 0 : random_below(largest), style);
    }
    return sample;
}

static void check_samples(enum format format) {
    for (unsigned round = 0; round < check_rounds(24); round++) {
        struct sample sample = random_sample(format, round % 4 ? 200 : 400 * KIB);
        check_decodes(&sample.encoded, &sample.text, format);
        free_sample(&sample);
    }
}

TEST(every_gzip_member_is_decoded) {
    check_samples(FORMAT_GZIP);
}

TEST(every_zstd_frame_is_decoded) {
    check_samples(FORMAT_ZSTD);
}

/* Each read finds one new byte, so a decoder meets every place at which its input can be split. */
TEST(input_may_arrive_one_byte_at_a_time) {
    for (unsigned round = 0; round < check_rounds(40); round++) {
        struct sample sample = random_sample(round % 2 ? FORMAT_GZIP : FORMAT_ZSTD, 600);
        int ends[2];
        CHECK_EQUAL(pipe(ends), 0);
        struct source *source;
        CHECK_OK(source_open(ends[0], &(struct source_options){.decode = true, .position = -1}, &source));
        struct buffer text = {0};
        for (size_t at = 0; at < sample.encoded.size; at++) {
            CHECK_EQUAL(write(ends[1], sample.encoded.bytes + at, 1), 1);
            uint8_t bytes[100];
            size_t size;
            bool ended;
            do {
                CHECK_OK(source_read(source, bytes, sizeof bytes, 0, &size, &ended));
                put_bytes(&text, bytes, size);
            } while (size > 0);
        }
        close(ends[1]);
        CHECK_OK(source_read_checked(source, &text, MIB, NULL, NULL));
        CHECK_BYTES(text.bytes, text.size, sample.text.bytes, sample.text.size);
        source_close(source);
        close(ends[0]);
        buffer_free(&text);
        free_sample(&sample);
    }
}

TEST(zeros_after_a_gzip_member_are_padding) {
    struct sample sample = {0};
    for (size_t zeros = 1; zeros < MIB; zeros *= 30) {
        add_unit(&sample, FORMAT_GZIP, 100, (struct zstd_style){0});
        for (size_t i = 0; i < zeros; i++)
            put_number(&sample.encoded, 0, 1);
        check_decodes(&sample.encoded, &sample.text, FORMAT_GZIP);
    }
    free_sample(&sample);
}

static void check_fails(const struct sample *sample, manygrep_status status, const char *message) {
    struct outcome outcome =
        read_by(random_route(sample->encoded.size), sample->encoded.bytes, sample->encoded.size);
    CHECK_STATUS(failure_raise(&outcome.failure), status);
    CHECK_CONTAINS(failure_message(), message);
    CHECK_BYTES(outcome.text.bytes, outcome.text.size, sample->text.bytes, sample->text.size);
    buffer_free(&outcome.text);
}

TEST(other_bytes_after_the_last_unit_fail_after_the_text) {
    for (unsigned round = 0; round < check_rounds(20); round++) {
        enum format format = round % 2 ? FORMAT_GZIP : FORMAT_ZSTD;
        struct sample sample = random_sample(format, 200);
        put_bytes(&sample.encoded, "\0\0\0", random_below(3));
        put_bytes(&sample.encoded, "an appended line\n", random_between(1, 17));
        check_fails(&sample, MANYGREP_ERROR_DATA,
                    format == FORMAT_GZIP ? "followed by bytes that are not gzip"
                                          : "followed by bytes that are not zstd");
        free_sample(&sample);
    }
}

TEST(a_zstd_window_may_be_2_gib) {
    struct sample sample = {0};
    PUT_LITERAL(&sample.text, "text\n");
    /* No stated size, a window of 2^(10 + 21), and one raw block. */
    PUT_LITERAL(&sample.encoded, "\x28\xb5\x2f\xfd\0\xa8\x29\0\0text\n");
    check_decodes(&sample.encoded, &sample.text, FORMAT_ZSTD);
    sample.encoded.bytes[5] = 22 << 3;
    sample.text.size = 0;
    check_fails(&sample, MANYGREP_ERROR_DATA, "window of more than 2 GiB");
    free_sample(&sample);
}

TEST(a_zstd_frame_that_needs_a_dictionary_says_so) {
    struct sample sample = {0};
    PUT_LITERAL(&sample.encoded, "\x28\xb5\x2f\xfd\x01\0\x07\x29\0\0text\n");
    check_fails(&sample, MANYGREP_ERROR_DATA, "needs a dictionary");
    free_sample(&sample);
}

static void wrap(struct buffer *bytes, enum format format) {
    struct buffer wrapped = {0};
    /* In two units, the first so short that it may end inside the magic of what it holds. */
    size_t sizes[] = {random_below(3), 0};
    sizes[1] = bytes->size - sizes[0];
    for (size_t i = 0, at = 0; i < 2; at += sizes[i++]) {
        if (format == FORMAT_GZIP)
            put_gzip(&wrapped, bytes->bytes + at, sizes[i]);
        else
            put_zstd(&wrapped, bytes->bytes + at, sizes[i], (struct zstd_style){0});
    }
    buffer_free(bytes);
    *bytes = wrapped;
}

TEST(formats_nest_four_deep) {
    for (unsigned round = 0; round < check_rounds(6); round++) {
        struct sample sample = {0};
        put_prose(&sample.text, round % 3 ? 100 : 100 * KIB);
        if (round % 2)
            PUT_LITERAL(&sample.encoded, "\xff\xfe");
        for (size_t i = 0; i < sample.text.size; i++)
            put_number(&sample.encoded, sample.text.bytes[i], round % 2 ? 2 : 1);
        for (int depth = 1; depth <= 4; depth++) {
            enum format format = random_one_in(2) ? FORMAT_GZIP : FORMAT_ZSTD;
            wrap(&sample.encoded, format);
            check_decodes(&sample.encoded, &sample.text, format);
        }
        wrap(&sample.encoded, FORMAT_GZIP);
        sample.text.size = 0;
        check_fails(&sample, MANYGREP_ERROR_LIMIT, "more than 4 times");
        free_sample(&sample);
    }
}

TEST(an_inner_format_that_is_not_decoded_is_the_one_reported) {
    struct sample sample = {0};
    PUT_LITERAL(&sample.text, "PK\x03\x04 and so on");
    put_bytes(&sample.encoded, sample.text.bytes, sample.text.size);
    wrap(&sample.encoded, FORMAT_GZIP);
    check_decodes(&sample.encoded, &sample.text, FORMAT_ZIP);
    wrap(&sample.encoded, FORMAT_ZSTD);
    check_decodes(&sample.encoded, &sample.text, FORMAT_ZIP);
    free_sample(&sample);
}

TEST(a_fault_in_any_layer_is_reported) {
    for (int outer_is_cut = 0; outer_is_cut < 2; outer_is_cut++) {
        struct sample sample = {0};
        add_unit(&sample, FORMAT_ZSTD, 300, (struct zstd_style){.checksum = true});
        sample.encoded.size -= !outer_is_cut;
        wrap(&sample.encoded, FORMAT_GZIP);
        sample.encoded.size -= outer_is_cut;
        check_fails(&sample, MANYGREP_ERROR_DATA,
                    outer_is_cut ? "gzip data is cut short" : "zstd data is cut short");
        free_sample(&sample);
    }
}

/* What zlib alone gets out of gzip data, sound or not. */
static void put_inflated(struct buffer *text, const uint8_t *bytes, size_t size) {
    z_stream zlib = {.next_in = bytes, .avail_in = (uInt)size};
    CHECK_EQUAL(inflateInit2(&zlib, MAX_WBITS + 16), Z_OK);
    for (int result = Z_OK; result == Z_OK;) {
        uint8_t piece[4096];
        zlib.next_out = piece;
        zlib.avail_out = sizeof piece;
        result = inflate(&zlib, Z_NO_FLUSH);
        put_bytes(text, piece, sizeof piece - zlib.avail_out);
        if (result == Z_STREAM_END)
            result = inflateReset(&zlib);
    }
    inflateEnd(&zlib);
}

static size_t common_prefix(const struct buffer *a, const struct buffer *b) {
    size_t size = 0;
    while (size < a->size && size < b->size && a->bytes[size] == b->bytes[size])
        size++;
    return size;
}

/* How much of the text the first `size` encoded bytes are sure to give. */
static size_t text_within(const struct sample *sample, enum format format, size_t size) {
    size_t whole = 0;
    for (unsigned i = 0; i < sample->count && sample->encoded_ends[i] <= size; i++)
        whole = sample->text_ends[i];
    if (format == FORMAT_ZSTD)
        return whole;
    struct buffer text = {0};
    put_inflated(&text, sample->encoded.bytes, size);
    size_t inflated = text.size;
    buffer_free(&text);
    return inflated;
}

static struct route quick_route(size_t size) {
    struct route route = random_route(size);
    if (!random_one_in(30))
        route.carrier = BY_MEMORY;
    return route;
}

static size_t magic_size(enum format format) {
    return format == FORMAT_GZIP ? 2 : 4;
}

static void check_cut(const struct sample *sample, enum format format, size_t size) {
    check_note("%s cut to %zu of %zu bytes", format_name(format), size, sample->encoded.size);
    struct outcome outcome = read_by(quick_route(sample->text.size), sample->encoded.bytes, size);
    bool between_units = false;
    for (unsigned i = 0; i < sample->count; i++)
        between_units |= sample->encoded_ends[i] == size;
    CHECK_STATUS(failure_raise(&outcome.failure), between_units ? MANYGREP_OK : MANYGREP_ERROR_DATA);
    if (!between_units)
        CHECK_CONTAINS(failure_message(), "is cut short");
    CHECK_EQUAL(common_prefix(&outcome.text, &sample->text), outcome.text.size);
    size_t least = text_within(sample, format, size);
    CHECK_THAT(outcome.text.size >= least, "%zu bytes of %zu", outcome.text.size, least);
    buffer_free(&outcome.text);
}

static void check_damage(struct sample *sample, enum format format, size_t at) {
    uint8_t flip = (uint8_t)(random_one_in(2) ? 1U << random_below(8) : random_between(1, 255));
    check_note("%s with byte %zu of %zu flipped by %d", format_name(format), at, sample->encoded.size, flip);
    size_t least = text_within(sample, format, at);
    sample->encoded.bytes[at] ^= flip;
    struct outcome outcome =
        read_by(quick_route(sample->text.size), sample->encoded.bytes, sample->encoded.size);
    sample->encoded.bytes[at] ^= flip;
    /* Some bytes mean nothing, such as a member's date. */
    if (outcome.failure.status == MANYGREP_OK) {
        CHECK_BYTES(outcome.text.bytes, outcome.text.size, sample->text.bytes, sample->text.size);
    } else {
        CHECK_STATUS(failure_raise(&outcome.failure), MANYGREP_ERROR_DATA);
        CHECK_CONTAINS(failure_message(), format_name(format));
        size_t good = common_prefix(&outcome.text, &sample->text);
        CHECK_THAT(good >= least, "%zu bytes of %zu", good, least);
    }
    buffer_free(&outcome.text);
}

TEST(data_cut_at_any_byte_gives_its_text_and_then_fails) {
    for (unsigned round = 0; round < 2 * check_rounds(5); round++) {
        enum format format = round % 2 ? FORMAT_GZIP : FORMAT_ZSTD;
        struct sample sample = random_sample(format, 700);
        for (size_t size = magic_size(format); size < sample.encoded.size; size++)
            check_cut(&sample, format, size);
        free_sample(&sample);
    }
}

TEST(data_damaged_at_any_byte_gives_its_text_and_then_fails) {
    for (unsigned round = 0; round < 2 * check_rounds(5); round++) {
        enum format format = round % 2 ? FORMAT_GZIP : FORMAT_ZSTD;
        struct sample sample = {0};
        for (int i = 0; i < 3; i++)
            add_unit(&sample, format, random_between(100, 700), (struct zstd_style){true, i == 1, 200});
        for (size_t at = magic_size(format); at < sample.encoded.size; at++)
            check_damage(&sample, format, at);
        free_sample(&sample);
    }
}

TEST(a_fault_deep_in_a_gzip_member_loses_no_text_before_it) {
    for (unsigned round = 0; round < check_rounds(4); round++) {
        struct sample sample = {0};
        add_unit(&sample, FORMAT_GZIP, 200 * KIB, (struct zstd_style){0});
        for (int i = 0; i < 20; i++) {
            check_cut(&sample, FORMAT_GZIP, random_between(2, sample.encoded.size));
            check_damage(&sample, FORMAT_GZIP, random_between(2, sample.encoded.size - 1));
        }
        free_sample(&sample);
    }
}

/* The member is made with a dictionary that the reader lacks, so its first copy from there is a fault. */
TEST(a_copy_from_before_the_start_adds_no_bytes) {
    for (unsigned round = 0; round < check_rounds(30); round++) {
        struct buffer dictionary = {0}, text = {0}, encoded = {0}, expected = {0};
        put_noise(&dictionary, 200);
        put_prose(&text, random_below(20000));
        put_bytes(&text, dictionary.bytes, dictionary.size);
        put_prose(&text, 2000);
        PUT_LITERAL(&encoded, "\x1f\x8b\x08\0\0\0\0\0\0\x03");
        CHECK_OK(buffer_reserve(&encoded, text.size));
        z_stream zlib = {.next_in = text.bytes,
                         .avail_in = (uInt)text.size,
                         .next_out = encoded.bytes + encoded.size,
                         .avail_out = (uInt)text.size};
        CHECK_EQUAL(deflateInit2(&zlib, 6, Z_DEFLATED, -MAX_WBITS, 8, Z_DEFAULT_STRATEGY), Z_OK);
        CHECK_EQUAL(deflateSetDictionary(&zlib, dictionary.bytes, (uInt)dictionary.size), Z_OK);
        CHECK_EQUAL(deflate(&zlib, Z_FINISH), Z_STREAM_END);
        encoded.size += zlib.total_out;
        deflateEnd(&zlib);

        put_inflated(&expected, encoded.bytes, encoded.size);
        struct outcome outcome = read_by(quick_route(text.size), encoded.bytes, encoded.size);
        CHECK_STATUS(failure_raise(&outcome.failure), MANYGREP_ERROR_DATA);
        CHECK_BYTES(outcome.text.bytes, outcome.text.size, expected.bytes, expected.size);
        struct buffer *buffers[] = {&dictionary, &text, &encoded, &expected, &outcome.text};
        for (size_t i = 0; i < COUNT_OF(buffers); i++)
            buffer_free(buffers[i]);
    }
}

TEST(a_bad_zstd_block_loses_none_before_it) {
    for (unsigned round = 0; round < check_rounds(20); round++) {
        struct sample sample = {0};
        add_unit(&sample, FORMAT_ZSTD, 5000, (struct zstd_style){.unstated_size = true, .block_size = 500});
        size_t at = 6; /* the frame's header */
        sample.text.size = 500 * random_below(10);
        for (size_t skipped = 0; skipped < sample.text.size; skipped += 500)
            at += 3 + (sample.encoded.bytes[at] >> 3) + ((size_t)sample.encoded.bytes[at + 1] << 5);
        sample.encoded.bytes[at] |= 6; /* the reserved type of block */
        check_fails(&sample, MANYGREP_ERROR_DATA, "zstd data is damaged");
        sample.encoded.size = at + 1;
        check_fails(&sample, MANYGREP_ERROR_DATA, "zstd data is cut short");
        free_sample(&sample);
    }
}

/* Run-length blocks: 4 bytes for 128 KiB. */
static void put_bomb_frame(struct buffer *buffer, size_t size) {
    PUT_LITERAL(buffer, "\x28\xb5\x2f\xfd\0\x38");
    for (size_t left = size / (128 * KIB); left > 0; left--) {
        put_number(buffer, 128 * KIB << 3 | 1 << 1 | (left == 1), 3);
        put_number(buffer, 'a', 1);
    }
}

static size_t peak_memory(void) {
    struct rusage usage;
    CHECK_EQUAL(getrusage(RUSAGE_SELF, &usage), 0);
    return (size_t)usage.ru_maxrss * KIB;
}

TEST(a_bomb_streams_in_bounded_memory) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    SKIP("a sanitizer's own memory would be counted");
#endif
    struct buffer encoded = {0};
    put_bomb_frame(&encoded, MIB);
    for (int i = 0; i < 24; i++)
        put_bomb_frame(&encoded, 40 * MIB);
    put_bomb_frame(&encoded, 4 * GIB + MIB);
    int file = file_holding(encoded.bytes, encoded.size);
    size_t before = peak_memory();
    struct crew *crew = crew_for_test(16, 0);
    struct source *source;
    CHECK_OK(source_open(
        file, &(struct source_options){.decode = true, .crew = crew, .file_size = encoded.size}, &source));
    static uint8_t bytes[256 * KIB];
    size_t total = 0, size;
    for (bool ended = false; !ended; total += size)
        CHECK_OK(source_read(source, bytes, sizeof bytes, WAIT_FOREVER, &size, &ended));
    CHECK_EQUAL(total, 4 * GIB + 962 * MIB);
    CHECK(peak_memory() - before < 400 * MIB);
    source_close(source);
    crew_free(crew);
    close(file);
    buffer_free(&encoded);
}

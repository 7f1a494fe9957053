/* The inflaters on the CPU and on the GPU, against zlib: whatever they are given, a source has zlib's text,
 * and the serial decoder's failure. */
#include "support/deflate_builder.h"
#include "support/input_trial.h"

#define ZLIB_CONST
#include <zlib.h>

static uint64_t inflated_by(const struct crew *crew) {
    return check_engine() == MANYGREP_ENGINE_GPU ? crew->gpu.inflated : crew->cpu.inflated;
}

static struct crew *random_crew(void) {
    return crew_for_test((unsigned)random_between(1, 3), KIB << random_between(1, 7));
}

/* Returns whether the data is sound. */
static bool check_as_zlib(struct crew *crew, enum carrier carrier, const uint8_t *bytes, size_t size) {
    struct buffer text = {0};
    const bool is_sound = inflate_with_zlib(bytes, size, &text);
    struct outcome serial = read_by((struct route){.carrier = BY_MEMORY}, bytes, size);
    struct outcome ahead = read_by((struct route){.carrier = carrier, .crew = crew}, bytes, size);
    CHECK_BYTES(serial.text.bytes, serial.text.size, text.bytes, text.size);
    CHECK_BYTES(ahead.text.bytes, ahead.text.size, text.bytes, text.size);
    CHECK_STATUS(failure_raise(&serial.failure), is_sound ? MANYGREP_OK : MANYGREP_ERROR_DATA);
    CHECK_STATUS(failure_raise(&ahead.failure), serial.failure.status);
    CHECK(is_sound || strcmp(ahead.failure.message, serial.failure.message) == 0);
    buffer_free(&text);
    buffer_free(&serial.text);
    buffer_free(&ahead.text);
    return is_sound;
}

struct style {
    int level, strategy, memory_level;
    int flush;
    size_t between_flushes;
};

static const struct style USUAL = {6, Z_DEFAULT_STRATEGY, 5, Z_NO_FLUSH, GIB};

static void put_deflated(struct buffer *buffer, const struct buffer *text, struct style style) {
    z_stream zlib = {.next_in = text->bytes};
    CHECK_EQUAL(
        deflateInit2(&zlib, style.level, Z_DEFLATED, MAX_WBITS + 16, style.memory_level, style.strategy),
        Z_OK);
    for (int result = Z_OK; result != Z_STREAM_END;) {
        zlib.avail_in = (uInt)SMALLER(style.between_flushes, text->size - zlib.total_in);
        zlib.avail_out = 2 * zlib.avail_in + 256 * KIB;
        CHECK_OK(buffer_reserve(buffer, zlib.avail_out));
        zlib.next_out = buffer->bytes + buffer->size;
        result = deflate(&zlib, zlib.total_in + zlib.avail_in == text->size ? Z_FINISH : style.flush);
        CHECK(result >= Z_OK);
        buffer->size = (size_t)(zlib.next_out - buffer->bytes);
    }
    deflateEnd(&zlib);
}

/* Prose with some noise, so that there are many literals and long codes. */
static struct buffer varied_text(size_t size) {
    struct buffer text = {0};
    do {
        put_prose(&text, random_between(10, 400));
        put_noise(&text, random_below(40));
    } while (text.size < size);
    return text;
}

/* A fault in an inflater need not show in the text, since the serial decoder takes over. It shows here. */
ENGINE_TEST(ordinary_data_is_inflated_ahead) {
    struct buffer text = varied_text(MIB), encoded = {0};
    for (int form = 0; form < 3; form++) {
        check_note("form %d", form);
        struct crew *crew = crew_for_test(2, form == 2 ? MIB : 64 * KIB);
        encoded.size = 0;
        if (form == 1)
            put_bgzf(&encoded, text.bytes, text.size, 20000);
        else
            put_deflated(&encoded, &text, USUAL);
        CHECK(check_as_zlib(crew, BY_PREAD, encoded.bytes, encoded.size));
        CHECK_EQUAL(inflated_by(crew), text.size);
        crew_free(crew);
    }
    buffer_free(&text);
    buffer_free(&encoded);
}

ENGINE_TEST(every_level_strategy_and_flush) {
    static const int strategies[] = {Z_DEFAULT_STRATEGY, Z_FILTERED, Z_HUFFMAN_ONLY, Z_RLE, Z_FIXED};
    static const int flushes[] = {Z_NO_FLUSH, Z_PARTIAL_FLUSH, Z_SYNC_FLUSH, Z_FULL_FLUSH, Z_BLOCK};
    for (unsigned round = 0; round < check_rounds(30); round++) {
        struct buffer text = varied_text(random_below(200 * KIB)), encoded = {0};
        const struct style style = {(int)((round + 1) % 10), strategies[round % COUNT_OF(strategies)],
                                    (int)random_between(1, 9), flushes[random_below(COUNT_OF(flushes))],
                                    (size_t)100 << random_below(10)};
        check_note("level %d, strategy %d, memory %d, flush %d after %zu", style.level, style.strategy,
                   style.memory_level, style.flush, style.between_flushes);
        put_deflated(&encoded, &text, style);
        struct crew *crew = random_crew();
        CHECK(check_as_zlib(crew, (enum carrier)random_between(BY_PREAD, BY_PIPE), encoded.bytes,
                            encoded.size));
        crew_free(crew);
        buffer_free(&text);
        buffer_free(&encoded);
    }
}

ENGINE_TEST(corners_of_the_format) {
    for (unsigned round = 0; round < (CORNER_COUNT + 1) * check_rounds(5); round++) {
        const enum corner corner = (enum corner)(round % (CORNER_COUNT + 1));
        check_note("round %u, corner %d", round, corner);
        struct builder builder = {0};
        build_member_header(&builder);
        build_stored_block(&builder, true, (const uint8_t *)"plain text\n", 11);
        build_member_trailer(&builder);
        for (uint64_t members = random_between(1, 3); members > 0; members--) {
            build_member(&builder, corner, (unsigned)random_between(1, 12), 1500);
            build_bits(&builder, 0, 8 * (unsigned)random_below(3));
        }
        struct buffer text = {0};
        CHECK(inflate_with_zlib(builder.encoded.bytes, builder.encoded.size, &text));
        CHECK_BYTES(text.bytes, text.size, builder.text.bytes, builder.text.size);

        /* In one batch, no false start can leave any of it to the serial decoder. */
        struct crew *whole = crew_for_test(1, MIB), *parts = random_crew();
        struct outcome outcome = read_by((struct route){.carrier = BY_PREAD, .crew = whole},
                                         builder.encoded.bytes, builder.encoded.size);
        CHECK_BYTES(outcome.text.bytes, outcome.text.size, text.bytes, text.size);
        CHECK_EQUAL(inflated_by(whole), text.size);
        CHECK(check_as_zlib(parts, BY_PREAD, builder.encoded.bytes, builder.encoded.size));
        crew_free(whole);
        crew_free(parts);
        buffer_free(&outcome.text);
        buffer_free(&text);
        builder_free(&builder);
    }
}

/* The member before has that text, and its trailer agrees with it, so only the distance gives the fault away.
 */
ENGINE_TEST(a_copy_cannot_reach_into_the_member_before) {
    for (unsigned round = 0; round < check_rounds(20); round++) {
        struct builder builder = {0};
        build_member_header(&builder);
        build_stored_block(&builder, true, (const uint8_t *)"first\n", 6);
        build_member_trailer(&builder);
        build_member_header(&builder);
        for (uint64_t blocks = random_below(8); blocks > 0; blocks--)
            build_corner(&builder, CORNER_NO_DISTANCE_CODE, 2000);
        const size_t start = builder.member_start;
        build_fixed_header(&builder, true);
        builder.member_start = 0;
        build_copy(&builder, 3, (unsigned)(builder.text.size - start + 1));
        builder.member_start = start;
        build_block_end(&builder);
        build_member_trailer(&builder);
        struct crew *crew = crew_for_test(1, KIB << random_below(5));
        CHECK(!check_as_zlib(crew, BY_PREAD, builder.encoded.bytes, builder.encoded.size));
        crew_free(crew);
        builder_free(&builder);
    }
}

ENGINE_TEST(a_small_file_cut_or_damaged_at_every_byte) {
    struct buffer text = {0}, encoded = {0};
    put_prose(&text, 500);
    put_deflated(&encoded, &text, (struct style){9, Z_DEFAULT_STRATEGY, 8, Z_SYNC_FLUSH, 300});
    put_number(&encoded, 0, 2);
    text.size = 40;
    put_deflated(&encoded, &text, (struct style){0, Z_DEFAULT_STRATEGY, 8, Z_NO_FLUSH, GIB});
    put_gzip(&encoded, text.bytes, text.size);
    struct crew *crew = crew_for_test(1, 100);
    for (size_t at = 3; at < encoded.size; at++) {
        const uint8_t flip = (uint8_t)(1U << random_below(8));
        check_note("at byte %zu of %zu, flipped by %d", at, encoded.size, flip);
        check_as_zlib(crew, BY_PREAD, encoded.bytes, at);
        encoded.bytes[at] ^= flip;
        check_as_zlib(crew, BY_PREAD, encoded.bytes, encoded.size);
        encoded.bytes[at] ^= flip;
    }
    CHECK(inflated_by(crew) > 0);
    crew_free(crew);
    buffer_free(&text);
    buffer_free(&encoded);
}

ENGINE_TEST(damage_in_any_batch) {
    struct builder builder = {0};
    build_member(&builder, CORNER_COUNT, 12, 1000);
    struct buffer text = varied_text(100 * KIB), encoded = {0};
    put_deflated(&encoded, &text, USUAL);
    put_bgzf(&encoded, text.bytes, 30000, 5000);
    put_bytes(&encoded, builder.encoded.bytes, builder.encoded.size);
    struct crew *crew = crew_for_test(2, 16 * KIB);
    unsigned failures = 0;
    for (unsigned round = 0; round < check_rounds(30) + 2; round++) {
        struct buffer damaged = {0};
        const size_t at = random_between(100, encoded.size - 1),
                     gap = random_one_in(2) ? 1 : random_below(3000);
        check_note("round %u, %zu bytes at %zu", round, gap, at);
        put_bytes(&damaged, encoded.bytes, at);
        put_noise(&damaged, gap);
        if (at + gap < encoded.size && !random_one_in(5))
            put_bytes(&damaged, encoded.bytes + at + gap, encoded.size - at - gap);
        failures += !check_as_zlib(crew, BY_PREAD, damaged.bytes, damaged.size);
        buffer_free(&damaged);
    }
    CHECK(failures > 0 && inflated_by(crew) > 0);
    crew_free(crew);
    buffer_free(&text);
    buffer_free(&encoded);
    builder_free(&builder);
}

/* The batches are sized for the prose, and then meet far more text than they have room for. */
ENGINE_TEST(thousandfold_expansion) {
    struct buffer text = varied_text(100 * KIB), encoded = {0};
    CHECK_OK(buffer_reserve(&text, 9 * MIB));
    memset(text.bytes + text.size, 'x', 9 * MIB);
    text.size += 9 * MIB;
    put_prose(&text, 100 * KIB);
    put_deflated(&encoded, &text, USUAL);
    struct crew *crew = crew_for_test(2, 256 * KIB);
    CHECK(check_as_zlib(crew, BY_PREAD, encoded.bytes, encoded.size));
    CHECK(inflated_by(crew) > 2 * MIB);
    crew_free(crew);
    buffer_free(&text);
    buffer_free(&encoded);
}

/* The outer layer is stored blocks, in which all the inner one's starts can be found. */
ENGINE_TEST(gzip_inside_gzip) {
    struct buffer text = varied_text(400 * KIB), inner = {0}, outer = {0};
    put_deflated(&inner, &text, USUAL);
    put_deflated(&outer, &inner, USUAL);
    struct crew *crew = crew_for_test(2, 32 * KIB);
    struct outcome outcome =
        read_by((struct route){.carrier = BY_PREAD, .crew = crew}, outer.bytes, outer.size);
    CHECK_OK(failure_raise(&outcome.failure));
    CHECK_BYTES(outcome.text.bytes, outcome.text.size, text.bytes, text.size);
    crew_free(crew);
    buffer_free(&outcome.text);
    buffer_free(&text);
    buffer_free(&inner);
    buffer_free(&outer);
}

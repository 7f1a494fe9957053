/* The text becomes a bitmap of the class's bytes, 64 at a time. A run is long enough where the bitmap
 * survives being anded with itself, shifted. Only then are its ends sought. */
#include "query/expression/class_runs.h"

#include "base/processor.h"

enum {
    LONGEST_TESTED = 32 /* so that such a run starts and ends in one bitmap, if those overlap by half */
};

struct run_search {
    const struct run_class *class;
    uint32_t number;
    const uint8_t *text;
    size_t from, to;
    struct buffer *runs;
};

/* Takes the run round `*at`, whose byte is of the class, and moves past it. */
static manygrep_status take_run(const struct run_search *search, size_t *at) {
    struct class_run run = {*at, *at, search->number};
    while (run.from > search->from && has_byte(&search->class->bytes, search->text[run.from - 1]))
        run.from--;
    while (run.to < search->to && has_byte(&search->class->bytes, search->text[run.to]))
        run.to++;
    *at = run.to;
    return run.to - run.from >= search->class->shortest ? buffer_append(search->runs, &run, sizeof run)
                                                        : MANYGREP_OK;
}

#ifdef __x86_64__
#include <immintrin.h>

/* `rows` has for each low half of a byte a bit for each high half that makes a member with it. */
FOR_AVX2 static inline uint64_t members_of(const uint8_t *bytes, __m256i rows, uint32_t others) {
    const __m256i text = _mm256_loadu_si256((const __m256i *)bytes);
    const __m256i bits =
        _mm256_shuffle_epi8(_mm256_set1_epi64x((long long)0x8040201008040201ULL),
                            _mm256_and_si256(_mm256_srli_epi16(text, 4), _mm256_set1_epi8(7)));
    const __m256i is_member =
        _mm256_cmpeq_epi8(_mm256_and_si256(_mm256_shuffle_epi8(rows, text), bits), bits);
    return (uint32_t)_mm256_movemask_epi8(is_member) | ((uint32_t)_mm256_movemask_epi8(text) & others);
}

/* Moves on for as long as there are 64 bytes. */
FOR_AVX2 static manygrep_status find_with_vectors(const struct run_search *search, size_t *position) {
    uint8_t table[16] = {0};
    for (uint8_t byte = 0; byte < 0x80; byte++)
        table[byte % 16] |= has_byte(&search->class->bytes, byte) << byte / 16;
    const __m256i rows = _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)table));
    const uint32_t others = (uint32_t)search->class->bytes.bits[2];
    uint32_t shifts[5];
    for (uint32_t i = 0, covered = 1; i < COUNT_OF(shifts); covered += shifts[i++])
        shifts[i] = SMALLER(covered, SMALLER(search->class->shortest, LONGEST_TESTED) - covered);
    size_t at = *position;
    while (search->to - at >= 64) {
        uint64_t members = members_of(search->text + at, rows, others) << 32, starts = 0;
        for (; search->to - at >= 64 && !starts; at += 32) {
            starts = members = members >> 32 | members_of(search->text + at + 32, rows, others) << 32;
#pragma GCC unroll 5
            for (size_t i = 0; i < COUNT_OF(shifts); i++)
                starts &= starts >> shifts[i];
        }
        if (starts) {
            at = at - 32 + lowest_bit(starts);
            TRY(take_run(search, &at));
        }
    }
    *position = at;
    return MANYGREP_OK;
}
#endif

manygrep_status find_class_runs(const struct run_class *class, uint32_t number, const uint8_t *text,
                                size_t from, size_t to, struct buffer *runs) {
    const struct run_search search = {class, number, text, from, to, runs};
    size_t at = from;
#ifdef __x86_64__
    if (processor_level() >= LEVEL_AVX2)
        TRY(find_with_vectors(&search, &at));
#endif
    /* Of any `shortest` bytes in a row, one is looked at. */
    for (at += class->shortest - 1; at < to; at += class->shortest)
        if (has_byte(&class->bytes, text[at]))
            TRY(take_run(&search, &at));
    return MANYGREP_OK;
}

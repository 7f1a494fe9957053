/* Every way to search through the public API, against the oracle. */
#include "support/api_trial.h"
#include "support/input_trial.h"

#include <stdlib.h>
#include <unistd.h>

enum {
    MOST_ROWS = 400
};

static bool on_cpu(void) {
    return check_engine() == MANYGREP_ENGINE_CPU;
}

/* A GPU's scanner takes long to make, and each of its chunks is a round trip. */
static void for_many_riddles(void (*solve)(struct riddle *, manygrep_scanner *, manygrep_kind)) {
    for (unsigned round = 0; round < check_rounds(on_cpu() ? 150 : 16); round++) {
        struct riddle riddle;
        const size_t size = round % 5 == 4 ? random_between(20 * KIB, 80 * KIB) : random_below(600);
        riddle_make(&riddle, round, size);
        const size_t least_chunk = size / (on_cpu() ? 200 : 10) + 1;
        manygrep_scanner *scanner =
            scanner_for(riddle.list, random_one_in(3) ? 0 : random_between(least_chunk, 4 * least_chunk));
        solve(&riddle, scanner, MANYGREP_ALL);
        solve(&riddle, scanner, MANYGREP_LEFTMOST_LONGEST);
        manygrep_scanner_free(scanner);
        riddle_free(&riddle);
    }
}

TEST(find_all_returns_the_oracles_matches) {
    for (unsigned round = 0; round < check_rounds(60); round++) {
        struct riddle riddle;
        riddle_make(&riddle, round, round % 20 == 1 ? 700 * KIB : random_below(300));
        const manygrep_kind kind = (manygrep_kind)random_below(2);
        manygrep_match *matches;
        size_t count;
        CHECK_OK(manygrep_find_all(riddle.list, riddle.text.bytes, riddle.text.size, kind, &matches, &count));
        check_kind_of_matches(matches, count, &riddle.expected, kind);
        CHECK((count == 0) == (matches == NULL));
        manygrep_matches_free(matches);
        riddle_free(&riddle);
    }
}

static uint64_t matched_lines(const struct riddle *riddle) {
    struct expected expected;
    CHECK(oracle_search(riddle->oracle, (struct string){riddle->text.bytes, riddle->text.size}, LINES_LF,
                        SIZE_MAX, &expected));
    uint64_t count = 0;
    for (size_t i = 0; i < expected.line_count; i++)
        count += expected.lines[i].matched;
    expected_free(&expected);
    return count;
}

static void solve_in_memory(struct riddle *riddle, manygrep_scanner *scanner, manygrep_kind kind) {
    const struct buffer *text = &riddle->text;
    struct kept kept = {.thread = pthread_self()};
    CHECK_OK(manygrep_scan(scanner, text->bytes, text->size, kind, keep_matches, &kept));
    check_kept(&kept, &riddle->expected, kind);

    uint64_t *tallies = calloc(riddle->sample.count, sizeof *tallies);
    for (uint64_t times = 1; times <= 2; times++) {
        CHECK_OK(manygrep_tally(scanner, text->bytes, text->size, tallies));
        check_tallies(tallies, riddle, times);
    }
    free(tallies);

    uint64_t lines = 99;
    CHECK_OK(manygrep_count_lines(scanner, text->bytes, text->size, &lines));
    CHECK_EQUAL(lines, matched_lines(riddle));
}

ENGINE_TEST(a_buffer_gives_matches_tallies_and_lines) {
    for_many_riddles(solve_in_memory);
}

/* A descriptor whose position is past a few bytes that must not be searched. */
static int rewound(int descriptor) {
    CHECK(lseek(descriptor, 3, SEEK_SET) == 3);
    return descriptor;
}

static void solve_in_file(struct riddle *riddle, manygrep_scanner *scanner, manygrep_kind kind) {
    const struct buffer *text = &riddle->text;
    if (format_detect(text->bytes, text->size) != FORMAT_PLAIN)
        return;
    struct buffer file = {0};
    PUT_LITERAL(&file, "ab\n");
    if (random_one_in(3))
        put_gzip(&file, text->bytes, text->size);
    else
        put_bytes(&file, text->bytes, text->size);
    const int descriptor = file_holding(file.bytes, file.size);

    struct kept kept = {.thread = pthread_self()};
    CHECK_OK(manygrep_scan_fd(scanner, rewound(descriptor), kind, keep_matches, &kept));
    check_kept(&kept, &riddle->expected, kind);

    struct writer writer = {.bytes = file.bytes + 3, .size = file.size - 3, .portion = file.size / 4 + 1};
    CHECK_OK(manygrep_scan_fd(scanner, writer_start(&writer), kind, keep_matches, &kept));
    writer_finish(&writer);
    check_kept(&kept, &riddle->expected, kind);

    uint64_t *tallies = calloc(riddle->sample.count, sizeof *tallies);
    CHECK_OK(manygrep_tally_fd(scanner, rewound(descriptor), tallies));
    check_tallies(tallies, riddle, 1);
    free(tallies);

    uint64_t lines = 99;
    CHECK_OK(manygrep_count_lines_fd(scanner, rewound(descriptor), &lines));
    CHECK_EQUAL(lines, matched_lines(riddle));
    CHECK(close(descriptor) == 0);
    buffer_free(&file);
}

ENGINE_TEST(a_descriptor_gives_matches_tallies_and_lines) {
    for_many_riddles(solve_in_file);
}

/* Each piece is a copy that is gone after its feed. */
static void feed_some(manygrep_stream *stream, const struct buffer *text, size_t *fed, size_t most) {
    const size_t wanted = random_between(0, most) >> random_below(3);
    const size_t size = SMALLER(wanted, text->size - *fed);
    uint8_t *piece = size ? malloc(size) : NULL;
    if (piece)
        memcpy(piece, text->bytes + *fed, size);
    CHECK_OK(manygrep_stream_feed(stream, piece, size));
    if (piece)
        explicit_bzero(piece, size);
    free(piece);
    *fed += size;
}

static void solve_in_two_streams(struct riddle *riddle, manygrep_scanner *scanner, manygrep_kind kind) {
    const struct buffer *text = &riddle->text;
    const size_t most[2] = {text->size / (on_cpu() ? 600 : 6) + 2, text->size / 2 + 2};
    struct kept kept[2] = {{.thread = pthread_self()}, {.thread = pthread_self()}};
    manygrep_stream *streams[2];
    size_t fed[2] = {0};
    for (size_t i = 0; i < 2; i++)
        CHECK_OK(manygrep_stream_begin(scanner, kind, keep_matches, &kept[i], &streams[i]));
    while (fed[0] < text->size || fed[1] < text->size)
        for (size_t i = 0; i < 2; i++)
            feed_some(streams[i], text, &fed[i], most[i]);
    for (size_t i = 0; i < 2; i++) {
        CHECK_OK(manygrep_stream_end(streams[i]));
        check_kept(&kept[i], &riddle->expected, kind);
    }
}

ENGINE_TEST(streams_give_the_matches_of_the_whole_wherever_it_is_cut) {
    for_many_riddles(solve_in_two_streams);
}

struct rows {
    struct kept kept[MOST_ROWS];
    uint64_t last;
};

static int keep_rows(void *context, const uint64_t *rows, const manygrep_match *matches, size_t count) {
    struct rows *all = context;
    CHECK(count > 0);
    for (size_t i = 0; i < count; i++) {
        CHECK(rows[i] >= all->last && rows[i] < MOST_ROWS);
        all->last = rows[i];
        if (keep_matches(&all->kept[rows[i]], &matches[i], 1))
            return 1;
    }
    return 0;
}

static struct rows *rows_create(void) {
    struct rows *rows = calloc(1, sizeof *rows);
    CHECK(rows);
    for (size_t row = 0; row < MOST_ROWS; row++)
        rows->kept[row].thread = pthread_self();
    return rows;
}

static void solve_as_column(struct riddle *riddle, manygrep_scanner *scanner, manygrep_kind kind) {
    const struct buffer *text = &riddle->text;
    int32_t narrow[MOST_ROWS + 1];
    int64_t wide[MOST_ROWS + 1];
    manygrep_column column = {text->bytes, text->size, narrow, NULL, random_between(1, MOST_ROWS)};
    column.rows = (column.rows >> random_below(7)) + (column.rows < 64);
    for (size_t i = 0, at = 0; i <= column.rows; i++) {
        at += random_one_in(5) ? 0 : random_between(0, 2 * text->size / (column.rows + 1) + 1);
        wide[i] = narrow[i] = (int32_t)SMALLER(at, text->size);
    }
    if (random_one_in(2))
        column = (manygrep_column){text->bytes, text->size, NULL, wide, column.rows};

    struct rows *rows = rows_create();
    CHECK_OK(manygrep_scan_column(scanner, &column, kind, keep_rows, rows));
    CHECK(rows->last <= column.rows - (column.rows > 0));
    const char *texts[MOST_ROWS];
    size_t lengths[MOST_ROWS];
    uint8_t found[MOST_ROWS];
    for (size_t row = 0; row < column.rows; row++) {
        lengths[row] = (size_t)(wide[row + 1] - wide[row]);
        texts[row] = lengths[row] ? (const char *)text->bytes + wide[row] : NULL;
    }
    CHECK_OK(manygrep_contains(scanner, texts, lengths, column.rows, found));
    for (size_t row = 0; row < column.rows; row++) {
        struct expected expected;
        CHECK(oracle_search(riddle->oracle, (struct string){(const uint8_t *)texts[row], lengths[row]},
                            LINES_NONE, SIZE_MAX, &expected));
        CHECK_EQUAL(found[row], rows->kept[row].calls > 0);
        check_kept(&rows->kept[row], &expected, kind);
        expected_free(&expected);
    }
    free(rows);
}

ENGINE_TEST(each_row_of_a_column_is_a_text_of_its_own) {
    for_many_riddles(solve_as_column);
}

ENGINE_TEST(an_entry_with_a_line_end_matches_within_a_row_and_hides_nothing_across) {
    manygrep_list *list = LIST_OF(0, "a\nb", "a", "b", "\n");
    manygrep_scanner *scanner = scanner_for(list, 0);
    const manygrep_column column = {"aba\nb\n", 6, (int32_t[]){0, 1, 2, 2, 5, 6}, NULL, 5};
    struct rows *rows = rows_create();
    CHECK_OK(manygrep_scan_column(scanner, &column, MANYGREP_LEFTMOST_LONGEST, keep_rows, rows));
    const char *expected[] = {"0+1:1", "0+1:2", "", "0+3:0", "0+1:3"};
    for (size_t row = 0; row < column.rows; row++)
        check_kept_are(&rows->kept[row], expected[row]);

    rows->last = 0;
    rows->kept[0].stop_at = rows->kept[0].calls + 1;
    CHECK_STATUS(manygrep_scan_column(scanner, &column, MANYGREP_ALL, keep_rows, rows), MANYGREP_STOPPED);
    check_kept_are(&rows->kept[0], "0+1:1");
    CHECK_EQUAL(rows->last, 0);
    free(rows);
    manygrep_scanner_free(scanner);
    manygrep_list_free(list);
}

ENGINE_TEST(an_empty_list_finds_nothing) {
    manygrep_list *list;
    CHECK_OK(manygrep_list_create(NULL, NULL, 0, NULL, &list));
    manygrep_scanner *scanner = scanner_for(list, 0);
    struct kept kept = {.thread = pthread_self()};
    CHECK_OK(manygrep_scan(scanner, "a\n\n", 3, MANYGREP_ALL, keep_matches, &kept));
    CHECK_EQUAL(kept.calls, 0);
    uint64_t lines;
    CHECK_OK(manygrep_count_lines(scanner, "a\n\n", 3, &lines));
    CHECK_EQUAL(lines, 0);
    CHECK_OK(manygrep_tally(scanner, "a\n\n", 3, NULL));
    manygrep_scanner_free(scanner);
    manygrep_list_free(list);
}

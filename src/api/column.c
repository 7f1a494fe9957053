/* A column is searched as one joined text, with an LF after each row. To the rules for words, lines and
 * characters an LF looks like the edge of a text, so only an entry that holds one can tell the difference.
 * Where a row is one string whatever it holds, a NUL takes the place of the LF. */
#include "api/arguments.h"
#include "api/scanner.h"
#include "engine/longest.h"

enum {
    MATCHES_AT_ONCE = 512 /* matches to a callback: more call it less often, and take the caller's stack */
};

struct joined {
    const manygrep_column *column;
    size_t first; /* the column's first offset */
    uint8_t terminator;
    bool choose_longest; /* every occurrence comes in, and the leftmost-longest are chosen here */
    manygrep_row_callback *callback;
    void *context;

    size_t row;      /* of the last match */
    uint64_t resume; /* choose_longest: the end of the last match */
    size_t count;
    uint64_t *rows;
    manygrep_match *matches;
};

static uint64_t row_start(const struct joined *joined, size_t row) {
    return column_offset(joined->column, row) - joined->first + row;
}

/* The row that holds an offset of the joined text, if it is `row` or a later one. Near ones cost least. */
static size_t find_row(const struct joined *joined, size_t row, uint64_t offset) {
    size_t step = 1;
    for (; step <= joined->column->rows - row && row_start(joined, row + step) <= offset; step *= 2)
        row += step;
    for (step /= 2; step > 0; step /= 2)
        if (step <= joined->column->rows - row && row_start(joined, row + step) <= offset)
            row += step;
    return row;
}

static void fill(void *state, uint64_t offset, uint8_t *bytes, size_t size) {
    const struct joined *joined = state;
    const manygrep_column *column = joined->column;
    size_t row = find_row(joined, 0, offset);
    size_t at = offset - row + joined->first;
    for (const uint8_t *end = bytes + size; bytes < end; row++) {
        const size_t length = SMALLER(column_offset(column, row + 1) - at, (size_t)(end - bytes));
        if (length > 0)
            memcpy(bytes, (const uint8_t *)column->bytes + at, length);
        at += length;
        bytes += length;
        if (bytes < end)
            *bytes++ = joined->terminator;
    }
}

static uint64_t bytes_of_rows_before(const void *context, uint64_t offset) {
    return offset - find_row(context, 0, offset);
}

static int flush(struct joined *joined) {
    const size_t count = joined->count;
    joined->count = 0;
    return count > 0 && joined->callback(joined->context, joined->rows, joined->matches, count) != 0;
}

/* The match after this one, if that stays in the row too. A piece never ends among the matches of one start.
 */
static const manygrep_match *next_in_row(const manygrep_match *match, const manygrep_match *end,
                                         uint64_t row_end) {
    const manygrep_match *next = match + 1;
    return next < end && next->offset + next->length <= row_end ? next : NULL;
}

static int place_matches(void *context, const manygrep_match *matches, size_t count) {
    struct joined *joined = context;
    for (const manygrep_match *match = matches, *end = matches + count; match < end; match++) {
        const size_t row = joined->row = find_row(joined, joined->row, match->offset);
        const uint64_t row_end = row_start(joined, row + 1) - 1;
        if (match->offset + match->length > row_end)
            continue;
        if (joined->choose_longest &&
            !is_leftmost_longest(match, next_in_row(match, end, row_end), &joined->resume))
            continue;
        joined->rows[joined->count] = row;
        joined->matches[joined->count++] =
            (manygrep_match){match->offset - row_start(joined, row), match->length, match->entry};
        if (joined->count == MATCHES_AT_ONCE && flush(joined))
            return 1;
    }
    return flush(joined);
}

manygrep_status manygrep_scan_column(manygrep_scanner *scanner, const manygrep_column *column,
                                     manygrep_kind kind, manygrep_row_callback *callback, void *context) {
    TRY(check_kind_for(scanner, kind));
    REQUIRE(callback);
    TRY(require_no_records(scanner->listing));
    TRY(check_column(column));
    uint64_t rows[MATCHES_AT_ONCE];
    manygrep_match matches[MATCHES_AT_ONCE];
    /* A match across rows must not hide the shorter and later ones that it overlaps. */
    const bool may_cross = may_cross_lines(scanner);
    struct joined joined = {.column = column,
                            .first = column->rows ? column_offset(column, 0) : 0,
                            .terminator = row_terminator(scanner->listing),
                            .choose_longest = may_cross && kind == MANYGREP_LEFTMOST_LONGEST,
                            .callback = callback,
                            .context = context,
                            .rows = rows,
                            .matches = matches};
    const struct task task = {.outputs = may_cross ? OUTPUT_ALL : outputs_for(kind),
                              .callback = place_matches,
                              .context = &joined,
                              .callers_offset = bytes_of_rows_before};
    struct input input = {.kind = INPUT_GENERATED,
                          .state = &joined,
                          .size = column->rows ? row_start(&joined, column->rows) : 0,
                          .fill = fill};
    return scanner_run(scanner, &task, &input);
}

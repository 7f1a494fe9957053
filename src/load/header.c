/* The hunt goes row by row, and remembers what it has passed. Where two rows are as good, it fails and says
 * why. */
#include "load/header.h"

#include <inttypes.h>

enum {
    HEADER_ROWS = 20, /* comments and blank rows aside. More would take ever more data for a title */
    LONGEST_SHOWN_NAME = 40
};

static manygrep_status refuse_names(const struct column *wanted, size_t count) {
    manygrep_status status = REFUSE_TABLE("no column \"%.60s\"", wanted[0].name);
    for (size_t i = 1; i < count; i++) {
        if (strlen(failure_message()) > 80)
            return FAIL(status, "%s or ...", failure_message());
        failure_describe("%s or \"%.40s\"", failure_message(), wanted[i].name);
    }
    return status;
}

manygrep_status refuse_missing(const struct row_cursor *header, const struct column *wanted, size_t count) {
    manygrep_status status = refuse_names(wanted, count);
    failure_describe("%s (it has: ", failure_message());
    struct row_cursor cursor = *header;
    const char *comma = "";
    for (struct cell cell; cell_next(&cursor, &cell);) {
        cell = cell_trimmed(cell);
        if (strlen(failure_message()) > 240)
            return FAIL(status, "%s, ...)", failure_message());
        if (cell.size > 0) {
            char name[ESCAPED_PER_BYTE * LONGEST_SHOWN_NAME + 1];
            escape_invisible(name, cell.bytes, SMALLER(cell.size, LONGEST_SHOWN_NAME));
            failure_describe("%s%s%.60s", failure_message(), comma, name);
            comma = ", ";
        }
    }
    return FAIL(status, "%s)", failure_message());
}

struct hunt {
    const uint8_t *table;
    const struct columns *wanted;
    const char *guesses;
    size_t rows;          /* that are neither blank nor comments */
    struct shape comment; /* the last comment above all rows that could be the header */
    struct header lone;   /* the first row that holds a name and nothing else: a header or a title */
    struct shape above;   /* the fullest row since the last blank one, other than that */
    struct shape fullest; /* of all */
};

static uint64_t line_of(const struct hunt *hunt, const struct shape *shape) {
    return line_number_at(hunt->table, shape->start.at);
}

static manygrep_status refuse_both(const struct hunt *hunt, const struct shape *one,
                                   const struct shape *other) {
    return REFUSE_TABLE("lines %" PRIu64 " and %" PRIu64
                        " could both be the header; remove one, or give the column's number",
                        line_of(hunt, one), line_of(hunt, other));
}

/* A title may hold a | too, so the rows below must confirm it. */
static struct shape shape_in_hunt(const struct hunt *hunt, struct row_cursor cursor) {
    const struct shape row = best_shape(cursor, hunt->guesses, hunt->wanted);
    if (row.commented || row.named == 0 || row.start.separator != '|')
        return row;
    const struct sample below = sample_rows(row.next, '|', 1);
    const struct sample many = sample_rows(row.next, '|', SAMPLE_ROWS);
    return below.split == below.rows || 2 * many.split >= many.rows
               ? row
               : best_shape(cursor, USUAL_SEPARATORS, hunt->wanted);
}

/* Feeds often have their header as the last comment. It must fit the first row. */
static manygrep_status weigh_comment(const struct hunt *hunt, struct row_cursor row, struct header *header) {
    const struct shape *comment = &hunt->comment;
    struct shape first = shape_of(row, comment->start.separator, hunt->wanted);
    if (first.width != comment->width || (first.named > 0 && first.column == comment->column))
        return MANYGREP_OK;
    if (comment->width == 1 && best_shape(row, hunt->guesses, hunt->wanted).width > 1)
        return MANYGREP_OK;
    if (first.named > 0)
        return refuse_both(hunt, comment, &first);
    header->shape = *comment;
    return MANYGREP_OK;
}

/* Whether the row is a wanted name, letter for letter, and nothing else. */
static bool is_exactly_name(const struct hunt *hunt, const struct shape *row) {
    struct row_cursor cursor = row->start;
    struct cell cell;
    if (row->width != 1 || !cell_next(&cursor, &cell))
        return false;
    cell = cell_trimmed(cell);
    for (size_t i = 0; i < hunt->wanted->count; i++) {
        const char *name = hunt->wanted->each[i].name;
        if (cell.size == strlen(name) && memcmp(cell.bytes, name, cell.size) == 0)
            return true;
    }
    return false;
}

/* Below the lone name "Company", the row "Acme, Company" is data. A real header has rows like itself below
 * it, seldom has spaces after its separators, and follows its title or a blank row. */
static manygrep_status weigh_against_lone(const struct hunt *hunt, const struct shape *row,
                                          struct header *header) {
    const struct sample below = sample_rows(row->next, row->start.separator, SAMPLE_ROWS);
    const bool follows_data = hunt->above.filled > 0;
    if (!splits_most(&below) || (follows_data && row->tight == 0))
        *header = hunt->lone;
    else if (follows_data || row->tight == 0)
        return refuse_both(hunt, &hunt->lone.shape, row);
    else
        header->shape = *row;
    return MANYGREP_OK;
}

static bool is_as_full(const struct shape *earlier, const struct shape *row) {
    return earlier->filled >= row->filled && earlier->start.separator == row->start.separator;
}

/* A cell of data may equal the name. It gives itself away by a row above it that is as full. */
static manygrep_status weigh_row(const struct hunt *hunt, const struct shape *row, struct header *header) {
    if (hunt->lone.shape.named > 0)
        return weigh_against_lone(hunt, row, header);
    if (is_as_full(&hunt->above, row)) {
        manygrep_status status = refuse_missing(&hunt->above.start, hunt->wanted->each, hunt->wanted->count);
        return FAIL(status, "%s; if line %" PRIu64 " is the header, start the lines above it with #",
                    failure_message(), line_of(hunt, row));
    }
    const struct sample below = sample_rows(row->next, row->start.separator, SAMPLE_ROWS);
    header->shape = *row;
    header->is_late = (is_as_full(&hunt->fullest, row) && hunt->fullest.tight > 0) ||
                      (hunt->above.filled > 0 && (row->tight == 0 || !splits_most(&below)));
    return MANYGREP_OK;
}

/* Takes a row that is neither blank nor a comment. It may settle the header. */
static manygrep_status pass_row(struct hunt *hunt, struct row_cursor cursor, const struct shape *row,
                                struct header *header) {
    const bool is_first = hunt->rows++ == 0;
    if (is_first && hunt->comment.named > 0)
        TRY(weigh_comment(hunt, cursor, header));
    if (header->shape.named > 0)
        return MANYGREP_OK;
    if (is_first && row->named > 0 && is_exactly_name(hunt, row))
        header->shape = *row;
    else if (row->named > 0 && row->filled > 1)
        TRY(weigh_row(hunt, row, header));
    else if (row->named > 0 && hunt->lone.shape.named == 0)
        hunt->lone = (struct header){*row, .is_late = hunt->above.filled > 0};
    else if (row->filled > hunt->above.filled)
        hunt->above = *row;
    if (row->filled > hunt->fullest.filled)
        hunt->fullest = *row;
    return MANYGREP_OK;
}

static manygrep_status refuse_all_rows(const struct hunt *hunt) {
    const struct columns *wanted = hunt->wanted;
    if (hunt->rows == 0) {
        const manygrep_status status = refuse_names(wanted->each, wanted->count);
        return FAIL(status, "%s: the table has no header", failure_message());
    }
    const manygrep_status status = refuse_missing(&hunt->fullest.start, wanted->each, wanted->count);
    if (hunt->fullest.width > 1 && hunt->fullest.start.separator != '|')
        return status;
    return FAIL(status, "%s; --list-separator names the character between the cells", failure_message());
}

manygrep_status header_find(const uint8_t *table, struct row_cursor start, const struct load_options *options,
                            struct header *header) {
    struct hunt hunt = {table, &options->entry_columns,
                        .guesses = options->strict ? USUAL_SEPARATORS : GUESSED_SEPARATORS};
    *header = (struct header){0};
    for (struct row_cursor cursor = start;
         hunt.rows < HEADER_ROWS && header->shape.named == 0 && row_start(&cursor);) {
        const struct shape row = shape_in_hunt(&hunt, cursor);
        if (row.commented && row.named > 0 && row.width >= hunt.comment.width)
            hunt.comment = row;
        else if (!row.commented && row.filled == 0)
            hunt.above.filled = 0;
        else if (!row.commented)
            TRY(pass_row(&hunt, cursor, &row, header));
        cursor.at = row.next.at;
    }
    if (header->shape.named == 0)
        *header = hunt.rows > 0 ? hunt.lone : (struct header){.shape = hunt.comment};
    return header->shape.named > 0 ? MANYGREP_OK : refuse_all_rows(&hunt);
}

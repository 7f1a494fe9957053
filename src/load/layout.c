/* A table's layout is found from its first lines. A column that is given by name leads to a hunt for the row
 * that holds this name, which is then the header and shows the separator. For a column that is given by
 * number, each separator is tried on a sample of rows. Where two readings are as good, it fails and says why.
 */
#include "load/layout.h"

#include "base/utf8.h"

#include <inttypes.h>
#include <wctype.h>

/* Rows that are looked at, comments and blank ones aside. More would take ever more data for a title. */
enum {
    HEADER_ROWS = 20,
    SAMPLE_ROWS = 100
};

/* On a tie the first wins: a tab is seldom part of a cell. */
static const uint8_t separators[] = {'\t', ',', ';'};

/* A row as one separator splits it. */
struct shape {
    struct cursor start, next;
    size_t width;
    size_t filled;       /* cells that are not blank */
    size_t filled_width; /* up to the last of those */
    size_t tight;        /* of those, the ones that follow a separator with no space between */
    size_t named;        /* cells that hold the wanted name */
    size_t column;       /* the first of those */
    bool commented;
};

/* A byte that is not UTF-8 equals only itself. */
static uint32_t next_folded(struct cell *cell) {
    uint32_t code;
    uint32_t length = utf8_decode(cell->bytes, cell->size, &code);
    uint32_t folded = length > 0 ? (uint32_t)towupper((wint_t)code) : ~code;
    length = code == '"' && cell->doubled ? 2 : LARGER(length, 1);
    cell->bytes += length;
    cell->size -= length;
    return folded;
}

static bool has_name(struct cell cell, const char *name) {
    struct cell wanted = cell_trimmed((struct cell){(const uint8_t *)name, strlen(name), false});
    cell = cell_trimmed(cell);
    while (cell.size > 0 && wanted.size > 0)
        if (next_folded(&cell) != next_folded(&wanted))
            return false;
    return cell.size == 0 && wanted.size == 0;
}

/* `name` may be NULL. A row with a fault in its quotes has no cells, and is one line long. */
static struct shape shape_of(struct cursor row, uint8_t separator, const char *name) {
    row.separator = separator;
    row.row_ended = false;
    struct shape shape = {.start = row, .next = row};
    struct cell cell;
    for (const uint8_t *at = row.at; cell_next(&shape.next, &cell); at = shape.next.at, shape.width++) {
        if (cell_trimmed(cell).size == 0)
            continue;
        shape.filled++;
        shape.filled_width = shape.width + 1;
        shape.tight += shape.width > 0 && *at != ' ';
        /* A header's leading # is not read as part of its first name, but may be typed. */
        if (name && has_name(cell, name + (shape.width == 0 && name[0] == '#')) && shape.named++ == 0)
            shape.column = shape.width;
    }
    if (shape.next.fault != QUOTES_SOUND) {
        shape = (struct shape){.start = row, .next = row};
        line_skip(&shape.next);
    }
    return shape;
}

/* The split that shows the name, or else the one with the most cells. A comment is read without its #. */
static struct shape best_shape(struct cursor row, const char *name) {
    bool commented = *row.at == '#';
    struct cursor line = row;
    line_skip(&line);
    while (row.at < row.end && *row.at == '#')
        row.at++;
    if (commented)
        row.end = line.at;
    struct shape best = shape_of(row, NO_SEPARATOR, name);
    for (size_t i = 0; i < COUNT_OF(separators); i++) {
        if (row.separator != NO_SEPARATOR && row.separator != separators[i])
            continue;
        struct shape shape = shape_of(row, separators[i], name);
        if ((shape.named > 0) == (best.named > 0) ? shape.width > best.width : shape.named > 0)
            best = shape;
    }
    best.commented = commented;
    best.next.end = line.end;
    return best;
}

static manygrep_status refuse_missing(const struct cursor *header, const char *name) {
    manygrep_status status = REFUSE_TABLE("no column \"%.60s\" (it has: ", name);
    struct cursor cursor = *header;
    const char *comma = "";
    for (struct cell cell; cell_next(&cursor, &cell);) {
        cell = cell_trimmed(cell);
        if (strlen(failure_message()) > 240)
            return FAIL(status, "%s, ...)", failure_message());
        if (cell.size > 0) {
            failure_describe("%s%s%.*s", failure_message(), comma, (int)SMALLER(cell.size, 40), cell.bytes);
            comma = ", ";
        }
    }
    return FAIL(status, "%s)", failure_message());
}

/* The search for the header, row by row. */
struct hunt {
    const uint8_t *table;
    const char *name;
    struct shape comment; /* the last comment above all rows that could be the header */
    struct shape lone;    /* the first row that holds the name and nothing else: a header or a title */
    struct shape above;   /* the fullest row since the last blank one */
    struct shape fullest; /* of all, for a message */
};

static uint64_t line_of(const struct hunt *hunt, const struct shape *shape) {
    return line_number_at(hunt->table, shape->start.at);
}

/* Feeds often have their header as the last comment. It must fit the first row. */
static manygrep_status weigh_comment(const struct hunt *hunt, struct cursor row, struct shape *header) {
    const struct shape *comment = &hunt->comment;
    struct shape first = shape_of(row, comment->start.separator, hunt->name);
    if (first.width != comment->width || (first.named > 0 && first.column == comment->column))
        return MANYGREP_OK;
    if (comment->width == 1 && best_shape(row, hunt->name).width > 1)
        return MANYGREP_OK;
    if (first.named > 0)
        return REFUSE_TABLE("lines %" PRIu64 " and %" PRIu64
                            " could both be the header; remove one, or give the "
                            "column's number",
                            line_of(hunt, comment), line_of(hunt, &first));
    *header = *comment;
    return MANYGREP_OK;
}

/* A cell of data may equal the name. It gives itself away by a row above it that is as full. */
static manygrep_status weigh_row(const struct hunt *hunt, const struct shape *row, struct shape *header) {
    if (hunt->above.filled >= row->filled && hunt->above.start.separator == row->start.separator) {
        manygrep_status status = refuse_missing(&hunt->above.start, hunt->name);
        return FAIL(status, "%s; if line %" PRIu64 " is the header, start the lines above it with #",
                    failure_message(), line_of(hunt, row));
    }
    *header = *row;
    return MANYGREP_OK;
}

static manygrep_status find_header(struct hunt *hunt, struct cursor cursor, struct shape *header) {
    for (size_t rows = 0; rows < HEADER_ROWS && header->named == 0 && row_start(&cursor);) {
        struct shape row = best_shape(cursor, hunt->name);
        if (row.commented) {
            if (row.named > 0 && row.width >= hunt->comment.width)
                hunt->comment = row;
        } else if (row.filled == 0) {
            hunt->above.filled = 0;
        } else {
            if (rows++ == 0 && hunt->comment.named > 0)
                TRY(weigh_comment(hunt, cursor, header));
            if (header->named == 0 && row.named > 0 && row.filled > 1)
                TRY(weigh_row(hunt, &row, header));
            if (row.named > 0 && hunt->lone.named == 0)
                hunt->lone = row;
            if (row.filled > hunt->above.filled)
                hunt->above = row;
            if (row.filled > hunt->fullest.filled)
                hunt->fullest = row;
        }
        cursor.at = row.next.at;
    }
    if (header->named == 0)
        *header = hunt->fullest.filled > 0 ? hunt->lone : hunt->comment;
    if (header->named > 0)
        return MANYGREP_OK;
    if (hunt->fullest.filled == 0)
        return REFUSE_TABLE("no column \"%.60s\": the table has no header", hunt->name);
    return refuse_missing(&hunt->fullest.start, hunt->name);
}

/* How one separator splits the first rows. */
struct sample {
    uint8_t separator;
    size_t rows;
    size_t split; /* rows with several cells */
    size_t width; /* of the first of those */
    size_t even;  /* rows of that width */
    size_t tight; /* as in a shape, summed */
};

static struct sample sample_rows(struct cursor cursor, uint8_t separator) {
    struct sample sample = {.separator = separator};
    while (sample.rows < SAMPLE_ROWS && row_start(&cursor)) {
        if (cursor.end - cursor.at >= 2 && cursor.at[0] == '#' && cursor.at[1] == ' ') {
            line_skip(&cursor);
            continue;
        }
        struct shape row = shape_of(cursor, separator, NULL);
        bool may_be_comment = *cursor.at == '#' && row.width < 2;
        cursor.at = row.next.at;
        if (may_be_comment || (row.width > 0 && row.filled == 0))
            continue;
        sample.rows++;
        sample.tight += row.tight;
        if (row.width > 1 && sample.split++ == 0)
            sample.width = row.width;
        sample.even += row.width > 1 && row.width == sample.width;
    }
    return sample;
}

/* Higher is likelier; 0 splits no row. */
static unsigned rank_of(const struct sample *sample) {
    return (sample->split > 0) + (2 * sample->split > sample->rows) +
           (sample->split > 0 && sample->even == sample->rows);
}

static const char *separator_name(uint8_t separator) {
    if (separator == '\t')
        return "tabs";
    return separator == ',' ? "commas" : "semicolons";
}

static manygrep_status lay_out_by_sample(struct layout *layout) {
    const uint8_t declared = layout->rows.separator;
    struct sample best = {.separator = declared, .width = 1};
    struct sample rival = {0};
    for (size_t i = 0; i < COUNT_OF(separators); i++) {
        if (declared != NO_SEPARATOR && declared != separators[i])
            continue;
        struct sample sample = sample_rows(layout->rows, separators[i]);
        if (rank_of(&sample) > rank_of(&best))
            best = sample;
        else if (rank_of(&sample) > rank_of(&rival))
            rival = sample;
    }
    if (best.split > 0 && rank_of(&best) == rank_of(&rival) && best.separator != '\t')
        return REFUSE_TABLE(
            "both commas and semicolons could separate the cells; add a header and name the column, "
            "or add a first line such as sep=;");
    if (rank_of(&best) == 1 && declared == NO_SEPARATOR)
        return REFUSE_TABLE(
            "only a few rows hold %s, which may or may not separate cells; add a header and name "
            "the column",
            separator_name(best.separator));
    layout->rows.separator = best.separator;
    layout->rows.spaced = best.split > 0 && best.tight == 0;
    layout->width = best.width;
    return MANYGREP_OK;
}

static manygrep_status lay_out_by_header(const uint8_t *table, const char *name, struct layout *layout) {
    struct shape header = {0};
    TRY(find_header(&(struct hunt){.table = table, .name = name}, layout->rows, &header));
    layout->header = header.start;
    layout->rows = header.next;
    layout->width = header.width;
    layout->named_width = header.filled_width;
    layout->rows.spaced = header.filled_width > 1 && header.tight == 0;
    for (size_t i = 0; header.width == 1 && i < COUNT_OF(separators); i++) {
        struct sample sample = sample_rows(layout->rows, separators[i]);
        layout->looks_wider |= sample.rows > 0 && sample.even == sample.rows;
    }
    return MANYGREP_OK;
}

/* Excel reads a first line such as sep=; and so some programs write one. */
static void take_declared_separator(struct cursor *rows) {
    if (row_start(rows) && rows->end - rows->at >= 6 && memcmp(rows->at, "sep=", 4) == 0 &&
        memchr(separators, rows->at[4], sizeof separators) && is_line_break(rows->at[5])) {
        rows->separator = rows->at[4];
        line_skip(rows);
    }
}

manygrep_status layout_find(const uint8_t *bytes, size_t size, struct column entries, struct layout *layout) {
    *layout = (struct layout){.rows = {.at = bytes, .end = bytes + size, .separator = NO_SEPARATOR}};
    take_declared_separator(&layout->rows);
    TRY(entries.name ? lay_out_by_header(bytes, entries.name, layout) : lay_out_by_sample(layout));
    if (layout->width > MOST_COLUMNS)
        return FAIL(MANYGREP_ERROR_LIMIT, "the table has more than %d columns", MOST_COLUMNS);
    return layout_find_column(layout, entries, &layout->entry_column);
}

manygrep_status layout_find_column(const struct layout *layout, struct column column, size_t *index) {
    if (!column.name) {
        *index = column.number - 1;
        /* Without a header, later rows may be wider than the first. */
        if (layout->header.at && column.number > layout->width)
            return REFUSE_TABLE("no column %zu (it has %zu)", column.number, layout->width);
        return MANYGREP_OK;
    }
    struct shape header = shape_of(layout->header, layout->header.separator, column.name);
    *index = header.column;
    if (header.named > 1)
        return REFUSE_TABLE("%zu columns are named \"%.60s\"; rename all but one", header.named, column.name);
    return header.named == 1 ? MANYGREP_OK : refuse_missing(&layout->header, column.name);
}

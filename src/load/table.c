/* Once the layout is known, one pass over the rows copies out each entry, and its replacement if it has one.
 * A row that could be misread is refused, or noted for a warning. */
#include "load/table.h"

#include "base/utf8.h"

#include <inttypes.h>

struct reading {
    const uint8_t *table;
    const struct table_options *options;
    const struct table_output *output;
    const struct layout *layout;
    struct table_notes *notes;
    size_t replacement_column; /* SIZE_MAX for none */
    size_t header_size;        /* with its line end */
    struct buffer scratch;
};

struct row {
    const uint8_t *start;
    size_t width;
    size_t filled_width; /* without the blank cells at its end */
    struct cell entry, replacement;
};

static void note(const struct reading *reading, uint64_t *line, const uint8_t *at) {
    if (*line == 0)
        *line = line_number_at(reading->table, at);
}

static struct row read_row(const struct reading *reading, struct cursor *cursor) {
    const struct cell empty = {.bytes = cursor->at};
    struct row row = {.start = cursor->at, .entry = empty, .replacement = empty};
    for (struct cell cell; cell_next(cursor, &cell);) {
        if (row.width == reading->layout->entry_column)
            row.entry = cell;
        if (row.width == reading->replacement_column)
            row.replacement = cell;
        row.width++;
        if (cell_trimmed(cell).size > 0)
            row.filled_width = row.width;
    }
    return row;
}

/* Among the rows, #word may be data: a tag, a colour, a channel. */
static bool is_comment(const struct cursor *cursor) {
    const uint8_t *at = cursor->at;
    return at[0] == '#' && (cursor->end - at == 1 || at[1] == ' ' || at[1] == '#' || is_line_break(at[1]));
}

/* Passes one line, and reads it as a row by itself: no quote reaches past its end. */
static struct row read_line(const struct reading *reading, struct cursor *cursor) {
    struct cursor line = *cursor;
    line_skip(cursor);
    line.end = cursor->at;
    line.lenient = true;
    return read_row(reading, &line);
}

static bool has_entry(const struct row *row) {
    return cell_trimmed(row->entry).size > 0;
}

/* Among several columns, a comment with no separator is taken to be just that. */
static void skip_comment(const struct reading *reading, struct cursor *cursor) {
    const struct layout *layout = reading->layout;
    struct row row = read_line(reading, cursor);
    bool too_wide = layout->header.at && row.filled_width > layout->width;
    if (has_entry(&row) && !too_wide && (row.width > 1 || layout->width == 1))
        note(reading, &reading->notes->comment_line, row.start);
}

/* Two stray quotes make one cell of all between them. That is noted if a line of the row, read by itself,
 * has another entry. In CSV, whose writers do quote, every line must also be as wide as the table.
 * `after` has just read the row. */
static void examine_quotes(const struct reading *reading, const struct row *row, const struct cursor *after) {
    if (!after->quoted || reading->notes->joined_line > 0)
        return;
    struct cursor lines = *after;
    lines.at = row->start;
    lines.end = after->at;
    line_skip(&lines);
    if (lines.at == lines.end)
        return;
    bool is_csv = lines.separator == ',' || lines.separator == ';';
    bool hides_entry = false;
    for (lines.at = row->start; row_start(&lines);) {
        struct row line = read_line(reading, &lines);
        if (is_csv && line.filled_width > 0 && line.width != reading->layout->width)
            return;
        hides_entry |= has_entry(&line) && line.entry.bytes != row->entry.bytes;
    }
    if (hides_entry)
        note(reading, &reading->notes->joined_line, row->start);
}

static void examine_header(const struct reading *reading) {
    struct cursor cursor = reading->layout->header;
    struct row header = read_row(reading, &cursor);
    examine_quotes(reading, &header, &cursor);
}

/* Tables that were joined with cat have their header again. With one column, that could as well be an entry.
 */
static bool repeats_header(const struct reading *reading, const struct row *row, const uint8_t *end) {
    const struct layout *layout = reading->layout;
    return layout->header.at && layout->named_width > 1 &&
           (size_t)(end - row->start) == reading->header_size &&
           memcmp(row->start, layout->header.at, reading->header_size) == 0;
}

static manygrep_status add_cell(struct reading *reading, struct cell cell, struct draft *draft) {
    if (reading->options->trim)
        cell = cell_trimmed(cell);
    TRY(cell_undouble(&cell, &reading->scratch));
    return draft_add(draft, cell.bytes, cell.size);
}

/* Nearly every entry has only printable ASCII, which eight bytes at a time can show. */
static bool is_printable_ascii(struct cell cell) {
    if (cell.size < 8)
        return false;
    uint64_t odd = 0;
    for (size_t at = 0; at < cell.size; at += 8) {
        uint64_t word = load_word(cell.bytes + SMALLER(at, cell.size - 8));
        odd |= word | (word - EVERY_BYTE(' '));
    }
    return !(odd & EVERY_BYTE(0x80));
}

static void examine_entry(const struct reading *reading, struct cell entry) {
    struct table_notes *notes = reading->notes;
    if (!reading->options->trim && cell_trimmed(entry).size < entry.size)
        note(reading, &notes->entries.first_padded_line, entry.bytes);
    if (is_printable_ascii(entry))
        return;
    if (!utf8_is_valid(entry.bytes, entry.size))
        note(reading, &notes->entries.first_invalid_line, entry.bytes);
    if (memchr(entry.bytes, '\n', entry.size))
        note(reading, &notes->broken_line, entry.bytes);
}

static manygrep_status check_row(const struct reading *reading, const struct row *row,
                                 enum quote_fault fault) {
    const struct layout *layout = reading->layout;
    if (fault == QUOTE_NOT_CLOSED)
        return REFUSE_TABLE("a quote opens a cell and is never closed; the table may be cut short");
    if (fault == TEXT_AFTER_QUOTE)
        return REFUSE_TABLE(
            "text follows the quote that closes a cell; inside a quoted cell, write a quote as \"\"");
    if (row->filled_width > MOST_COLUMNS)
        return FAIL(MANYGREP_ERROR_LIMIT, "the row has more than %d cells", MOST_COLUMNS);
    if (row->filled_width > layout->width && layout->header.at)
        return REFUSE_TABLE(
            "the row has %zu cells, but the header has %zu; put quotes around a cell that holds the "
            "separator",
            row->filled_width, layout->width);
    if (row->filled_width > layout->width)
        note(reading, &reading->notes->wide_line, row->start);
    if (row->filled_width > 0 && row->width <= layout->entry_column && *row->start != '#')
        note(reading, &reading->notes->short_line, row->start);
    return MANYGREP_OK;
}

static manygrep_status take_row(struct reading *reading, struct cursor *cursor) {
    const struct table_output *output = reading->output;
    struct row row = read_row(reading, cursor);
    TRY(check_row(reading, &row, cursor->fault));
    examine_quotes(reading, &row, cursor);
    if (!has_entry(&row) || repeats_header(reading, &row, cursor->at))
        return MANYGREP_OK;
    examine_entry(reading, row.entry);
    if (reading->replacement_column != SIZE_MAX) {
        if (row.width <= reading->replacement_column)
            return REFUSE_TABLE("the row ends before column %zu, which holds its replacement",
                                reading->replacement_column + 1);
        TRY(add_cell(reading, row.replacement, output->replacements));
    }
    if (output->rows)
        TRY(buffer_append(output->rows, (const void *)&row.start, sizeof row.start));
    return add_cell(reading, row.entry, output->entries);
}

static manygrep_status read_rows(struct reading *reading) {
    for (struct cursor cursor = reading->layout->rows; row_start(&cursor);) {
        const uint8_t *start = cursor.at;
        if (is_comment(&cursor)) {
            skip_comment(reading, &cursor);
            continue;
        }
        manygrep_status status = take_row(reading, &cursor);
        if (status != MANYGREP_OK)
            return FAIL(status, "line %" PRIu64 ": %s", line_number_at(reading->table, start),
                        failure_message());
    }
    return MANYGREP_OK;
}

manygrep_status table_read(const uint8_t *bytes, size_t size, const struct table_options *options,
                           const struct table_output *output, struct layout *layout,
                           struct table_notes *notes) {
    struct reading reading = {bytes, options, output, layout, notes, .replacement_column = SIZE_MAX};
    *notes = (struct table_notes){0};
    TRY(layout_find(bytes, size, options->entries, layout));
    if (column_is_given(options->replacements))
        TRY(layout_find_column(layout, options->replacements, &reading.replacement_column));
    if (layout->header.at) {
        reading.header_size = (size_t)(layout->rows.at - layout->header.at);
        examine_header(&reading);
    }
    if (layout->looks_wider)
        note(&reading, &notes->unsplit_line, layout->rows.at);
    size_t count = draft_count(output->entries);
    manygrep_status status = read_rows(&reading);
    buffer_free(&reading.scratch);
    if (status == MANYGREP_OK && draft_count(output->entries) == count && notes->short_line > 0 &&
        layout->entry_column >= layout->width)
        return REFUSE_TABLE("no column %zu (it has %zu)", layout->entry_column + 1, layout->width);
    return status;
}

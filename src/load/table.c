/* Once the layout is known, one pass over the rows copies out each entry, and its replacement if it has one.
 * A row that could be misread is refused, or noted for a warning. */
#include "load/table.h"

#include "base/utf8.h"
#include "load/directives.h"
#include "load/joins.h"

#include <inttypes.h>

/* With its header. Shorter rows add little to the JSON of a match. */
#define LONG_ROW 512

struct reading {
    const uint8_t *table;
    const struct load_options *options;
    const struct table_output *output;
    const struct layout *layout;
    struct table_notes *notes;
    struct places entry_columns;
    size_t replacement_column; /* SIZE_MAX for none */
    size_t header_size;        /* with its line end */
    struct joins joins;
    struct buffer scratch;
};

struct row {
    const uint8_t *start;
    size_t width;
    size_t filled_width; /* without the blank cells at its end */
    struct cell replacement;
    size_t entry_count; /* the columns of entries that it reaches */
    struct cell entries[MOST_ENTRY_COLUMNS];
};

static void note(const struct reading *reading, uint64_t *line, const uint8_t *at) {
    if (*line == 0)
        *line = line_number_at(reading->table, at);
}

static void note_row(const struct reading *reading, enum warning_kind kind, const uint8_t *at) {
    note(reading, &reading->notes->lines[kind], at);
}

static void read_row(const struct reading *reading, struct row_cursor *cursor, struct row *row) {
    const struct places *columns = &reading->entry_columns;
    row->start = cursor->at;
    row->width = row->filled_width = row->entry_count = 0;
    row->replacement = row->entries[0] = (struct cell){.bytes = cursor->at};
    for (struct cell cell; cell_next(cursor, &cell);) {
        if (row->entry_count < columns->count && row->width == columns->each[row->entry_count])
            row->entries[row->entry_count++] = cell;
        if (row->width == reading->replacement_column)
            row->replacement = cell;
        row->width++;
        if (cell_trimmed(cell).size > 0)
            row->filled_width = row->width;
    }
}

/* Among the rows, #word may be data: a tag, a colour, a channel. */
static bool is_comment(const struct reading *reading, const struct row_cursor *cursor) {
    const uint8_t *at = cursor->at;
    const bool has_other_mark =
        reading->options->format == LIST_FEED && (at[0] == ';' || at[0] == '!') && at[0] != cursor->separator;
    return (at[0] == '#' || has_other_mark) &&
           (cursor->end - at == 1 || at[1] == ' ' || at[1] == at[0] || is_line_break(at[1]));
}

/* Passes one line, and reads it as a row by itself: no quote reaches past its end. */
static void read_line(const struct reading *reading, struct row_cursor *cursor, struct row *row) {
    struct row_cursor line = *cursor;
    line_skip(cursor);
    line.end = cursor->at;
    line.lenient = true;
    read_row(reading, &line, row);
}

static inline struct cell trimmed_if_asked(const struct reading *reading, struct cell cell) {
    return reading->options->trim ? cell_stripped(cell, reading->options->strict) : cell;
}

static inline bool is_entry(const struct reading *reading, struct cell cell) {
    cell = cell_trimmed(trimmed_if_asked(reading, cell));
    return cell.size > 0 && !(reading->layout->zeek_fields.at && is_zeek_unset(cell));
}

/* Whether a line has an entry that is not also one of `known`, which may be NULL. */
static bool has_entry(const struct reading *reading, const struct row *line, const struct row *known) {
    for (size_t i = 0; i < line->entry_count; i++) {
        const bool is_known =
            known && i < known->entry_count && known->entries[i].bytes == line->entries[i].bytes;
        if (is_entry(reading, line->entries[i]) && !is_known)
            return true;
    }
    return false;
}

/* Among several columns, a comment with no separator is taken to be just that. So is any in a feed. */
static void skip_comment(const struct reading *reading, struct row_cursor *cursor) {
    const struct layout *layout = reading->layout;
    struct row row;
    read_line(reading, cursor, &row);
    bool too_wide = layout->header.at && row.filled_width > layout->width;
    if (reading->options->format != LIST_FEED && has_entry(reading, &row, NULL) && !too_wide &&
        (row.width > 1 || layout->width == 1))
        note_row(reading, WARNING_COMMENTED_ROW, row.start);
}

/* Two stray quotes make one cell of all between them. That is noted if a line of the row, read by itself,
 * has another entry. In CSV, whose writers do quote, every line must also be as wide as the table.
 * `after` has just read the row. */
static void examine_quotes(const struct reading *reading, const struct row *row,
                           const struct row_cursor *after) {
    if (!after->quoted || reading->notes->lines[WARNING_JOINED_ROWS] > 0)
        return;
    struct row_cursor lines = *after;
    lines.at = row->start;
    lines.end = after->at;
    line_skip(&lines);
    if (lines.at == lines.end)
        return;
    bool is_csv = lines.separator != '\t' && lines.separator != NO_SEPARATOR;
    bool hides_entry = false;
    for (lines.at = row->start; row_start(&lines);) {
        struct row line;
        read_line(reading, &lines, &line);
        if (is_csv && line.filled_width > 0 && line.width != reading->layout->width)
            return;
        hides_entry |= has_entry(reading, &line, row);
    }
    if (hides_entry)
        note_row(reading, WARNING_JOINED_ROWS, row->start);
}

static void examine_header(const struct reading *reading) {
    struct row_cursor cursor = reading->layout->header;
    struct row header;
    read_row(reading, &cursor, &header);
    examine_quotes(reading, &header, &cursor);
}

static manygrep_status add_cell(struct reading *reading, struct cell cell, struct draft *draft) {
    cell = trimmed_if_asked(reading, cell);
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
    entry = trimmed_if_asked(reading, entry);
    if (cell_trimmed(entry).size < entry.size)
        note(reading, &notes->entries.first_padded_line, entry.bytes);
    if (is_printable_ascii(entry))
        return;
    const struct cell core = cell_trimmed(entry);
    struct edge_note *edge = note_first_edge(&notes->entries, core.bytes, core.size);
    if (edge)
        note(reading, &edge->line, core.bytes);
    if (!utf8_is_valid(entry.bytes, entry.size))
        note(reading, &notes->entries.first_invalid_line, entry.bytes);
    if (memchr(entry.bytes, '\n', entry.size))
        note_row(reading, WARNING_LINE_BREAK, entry.bytes);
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
        note_row(reading, WARNING_WIDE_ROW, row->start);
    if (row->filled_width > 0 && row->entry_count == 0 && *row->start != '#')
        note_row(reading, WARNING_SHORT_ROW, row->start);
    return MANYGREP_OK;
}

static manygrep_status add_entry(struct reading *reading, const struct row *row, size_t index,
                                 const uint8_t *row_end) {
    const struct table_output *output = reading->output;
    examine_entry(reading, row->entries[index]);
    if (reading->replacement_column != SIZE_MAX) {
        if (row->width <= reading->replacement_column)
            return REFUSE_TABLE("the row ends before column %zu, which holds its replacement",
                                reading->replacement_column + 1);
        TRY(add_cell(reading, row->replacement, output->replacements));
    }
    if (output->places) {
        const struct cell_place place = {(uint64_t)(row->start - reading->table),
                                         reading->entry_columns.each[index],
                                         (size_t)(row_end - row->start) + reading->header_size > LONG_ROW};
        TRY(buffer_append(output->places, &place, sizeof place));
    }
    return add_cell(reading, row->entries[index], output->entries);
}

static manygrep_status refuse_join(void) {
    return REFUSE_TABLE(
        "another table seems to start here, with another separator or other columns; give each "
        "table a file and a -f of its own");
}

static manygrep_status take_row(struct reading *reading, struct row_cursor *cursor) {
    const struct row_cursor start = *cursor;
    struct row row;
    read_row(reading, cursor, &row);
    const enum join join =
        join_by_row(&reading->joins, &start, cursor->fault == QUOTES_SOUND ? row.width : 0, row.entries[0]);
    if (join == JOIN_UNLIKE)
        return refuse_join();
    TRY(check_row(reading, &row, cursor->fault));
    examine_quotes(reading, &row, cursor);
    if (join == JOIN_MAYBE_HEADER)
        note_row(reading, WARNING_OTHER_HEADER, row.start);
    /* A row that is skipped has its warning already. */
    if (join == JOIN_MAYBE_SEPARATOR && row.entry_count > 0 && *row.start != '#')
        note_row(reading, WARNING_OTHER_SEPARATOR, row.start);
    for (size_t i = 0; i < row.entry_count && join != JOIN_ALIKE; i++)
        if (is_entry(reading, row.entries[i]))
            TRY(add_entry(reading, &row, i, cursor->at));
    return MANYGREP_OK;
}

/* Passes whatever starts at the cursor. */
static manygrep_status take_next(struct reading *reading, struct row_cursor *cursor) {
    const enum join join = join_by_directive(&reading->joins, cursor);
    if (join == JOIN_UNLIKE)
        return refuse_join();
    if (join == JOIN_ALIKE || (reading->layout->zeek_fields.at && is_zeek_directive(cursor)))
        line_skip(cursor);
    else if (is_comment(reading, cursor))
        skip_comment(reading, cursor);
    else
        return take_row(reading, cursor);
    return MANYGREP_OK;
}

static manygrep_status read_rows(struct reading *reading) {
    for (struct row_cursor cursor = reading->layout->rows; row_start(&cursor);) {
        const uint8_t *start = cursor.at;
        manygrep_status status = take_next(reading, &cursor);
        if (status != MANYGREP_OK)
            return FAIL(status, "line %" PRIu64 ": %s", line_number_at(reading->table, start),
                        failure_message());
    }
    return MANYGREP_OK;
}

static manygrep_status find_columns(struct reading *reading) {
    const struct load_options *options = reading->options;
    TRY(layout_find_columns(reading->layout, options->entry_columns.each, options->entry_columns.count,
                            &reading->entry_columns, reading->output->has_column));
    if (!column_is_given(options->replacement_column))
        return MANYGREP_OK;
    struct places places;
    TRY(layout_find_columns(reading->layout, &options->replacement_column, 1, &places, &(bool){false}));
    reading->replacement_column = places.each[0];
    return MANYGREP_OK;
}

static void examine_layout(struct reading *reading) {
    const struct layout *layout = reading->layout;
    if (layout->header.at) {
        reading->header_size = (size_t)(layout->rows.at - layout->header.at);
        examine_header(reading);
    }
    if (layout->header_is_late)
        note_row(reading, WARNING_LATE_HEADER, layout->header.at);
    if (layout->looks_wider)
        note_row(reading, WARNING_UNSPLIT_ROWS, layout->rows.at);
    if (layout->looks_piped)
        note_row(reading, WARNING_PIPES, layout->rows.at);
}

manygrep_status table_read(const uint8_t *bytes, size_t size, const struct load_options *options,
                           const struct table_output *output, struct layout *layout,
                           struct table_notes *notes) {
    struct reading reading = {bytes, options, output, layout, notes, .replacement_column = SIZE_MAX};
    *notes = (struct table_notes){0};
    TRY(layout_find(bytes, size, options, layout));
    TRY(find_columns(&reading));
    joins_start(&reading.joins, layout, &options->entry_columns);
    examine_layout(&reading);
    const size_t count = draft_count(output->entries);
    const manygrep_status status = read_rows(&reading);
    buffer_free(&reading.scratch);
    const size_t column = reading.entry_columns.each[0];
    if (status == MANYGREP_OK && draft_count(output->entries) == count &&
        notes->lines[WARNING_SHORT_ROW] > 0 && column >= layout->width)
        return REFUSE_TABLE("no column %zu (it has %zu)%s", column + 1, layout->width,
                            layout->width == 1 || layout->looks_piped
                                ? "; --list-separator names the character between the cells"
                                : "");
    return status;
}

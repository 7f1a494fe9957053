/* A cursor reads the rows of a CSV or TSV table in memory, cell by cell. A cell points into the table, so
 * nothing is copied or changed, and a row can be read again from its start at any time. */
#ifndef LOAD_CELLS_H
#define LOAD_CELLS_H

#include "base/invisible.h"
#include "base/memory.h"

/* In a table of one column, a cell reaches to the end of its line. */
#define NO_SEPARATOR '\n'

/* Reads the separator that some text starts with: one character, or a tab spelt as \t or tab. Returns how
 * many bytes that took, or 0 if there is none. The separator is its bytes, the first one lowest. */
size_t separator_parse(const uint8_t *bytes, size_t size, uint32_t *separator);

/* The text of a cell, without the quotes around it. */
struct cell {
    const uint8_t *bytes;
    size_t size;
    unsigned doubled; /* so many times was each quote in it doubled */
};

enum quote_fault {
    QUOTES_SOUND,
    QUOTE_NOT_CLOSED,
    TEXT_AFTER_QUOTE
};

struct row_cursor {
    const uint8_t *at, *end;
    uint32_t separator; /* as separator_parse gives it */
    bool formulas;      /* the cell ="007" is 007 */
    bool unquoted;      /* every quote is text */
    bool spaced;        /* spaces before a cell belong to the separator */
    bool lenient;       /* a stray quote is text, as it always is in TSV */
    bool quoted;        /* a cell of this row was in quotes */
    bool row_ended;     /* `at` is past the row and its line end, unless there is a fault */
    enum quote_fault fault;
};

static inline bool is_line_break(uint8_t byte) {
    return byte == '\n' || byte == '\r';
}

/* Makes ready for the row at `at`, and skips any BOM there. False at the end of the table. */
bool row_start(struct row_cursor *cursor);

/* False after the last cell of the row, or at a fault. */
bool cell_next(struct row_cursor *cursor, struct cell *cell);

/* Moves to the next line, whatever quotes are in this one. LF, CRLF and CR end lines. */
void line_skip(struct row_cursor *cursor);

/* The number, from 1, of the line that holds `at`. It scans from `start`. */
uint64_t line_number_at(const uint8_t *start, const uint8_t *at);

/* Without the spaces and tabs at its edges. */
static inline struct cell cell_trimmed(struct cell cell) {
    for (; cell.size > 0 && ascii_is_blank(cell.bytes[0]); cell.size--)
        cell.bytes++;
    while (cell.size > 0 && ascii_is_blank(cell.bytes[cell.size - 1]))
        cell.size--;
    return cell;
}

/* The cell as --trim leaves it. */
static inline struct cell cell_stripped(struct cell cell, bool strict) {
    if (!strict && cell.size > 0 && !has_plain_edges(cell.bytes, cell.size))
        strip_white_space(&cell.bytes, &cell.size);
    return cell_trimmed(cell);
}

/* Undoes the doubling of quotes. Where there is any, the cell then points into `scratch`. */
manygrep_status cell_undouble(struct cell *cell, struct buffer *scratch);

#endif

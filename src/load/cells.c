/* The syntax of a table is that of RFC 4180, but with any separator and line end, and with spaces allowed
 * around quoted cells. The end of a plain cell is looked for eight bytes at a time. */
#include "load/cells.h"

#include "base/utf8.h"

/* The lowest bit that is set lies in the first byte that equals `value`. Higher ones mean nothing. */
static inline uint64_t first_equal(uint64_t word, uint8_t value) {
    uint64_t difference = word ^ EVERY_BYTE(value);
    return (difference - EVERY_BYTE(1)) & ~difference & EVERY_BYTE(0x80);
}

/* The first separator or line end, or `end`. */
static inline const uint8_t *find_cell_end(const uint8_t *at, const uint8_t *end, uint8_t separator) {
    for (; end - at >= 8; at += 8) {
        uint64_t word = load_word(at);
        uint64_t found = first_equal(word, separator) | first_equal(word, '\n') | first_equal(word, '\r');
        if (found)
            return at + lowest_bit(found) / 8;
    }
    while (at < end && *at != separator && !is_line_break(*at))
        at++;
    return at;
}

static const uint8_t *after_spaces(const uint8_t *at, const uint8_t *end) {
    while (at < end && *at == ' ')
        at++;
    return at;
}

/* `at` is a separator, a line end or the end. */
static inline void pass_cell_end(struct cursor *cursor, const uint8_t *at) {
    cursor->row_ended = at == cursor->end || is_line_break(*at);
    bool pair = cursor->end - at >= 2 && at[0] == '\r' && at[1] == '\n';
    cursor->at = at + (at < cursor->end) + pair;
}

static enum quote_fault read_quoted(struct cursor *cursor, const uint8_t *opening, struct cell *cell) {
    const uint8_t *end = cursor->end;
    const uint8_t *quote = opening + 1;
    *cell = (struct cell){.bytes = quote};
    while ((quote = memchr(quote, '"', (size_t)(end - quote))) && end - quote >= 2 && quote[1] == '"') {
        cell->doubled = true;
        quote += 2;
    }
    if (!quote)
        return QUOTE_NOT_CLOSED;
    cell->size = (size_t)(quote - cell->bytes);
    const uint8_t *after = after_spaces(quote + 1, end);
    if (after < end && *after != cursor->separator && !is_line_break(*after))
        return TEXT_AFTER_QUOTE;
    cursor->quoted = true;
    pass_cell_end(cursor, after);
    return QUOTES_SOUND;
}

bool row_start(struct cursor *cursor) {
    while (utf8_starts_with_bom(cursor->at, (size_t)(cursor->end - cursor->at)))
        cursor->at += UTF8_BOM_SIZE;
    cursor->row_ended = cursor->at == cursor->end;
    cursor->quoted = false;
    cursor->fault = QUOTES_SOUND;
    return !cursor->row_ended;
}

bool cell_next(struct cursor *cursor, struct cell *cell) {
    if (cursor->row_ended)
        return false;
    const uint8_t *first = after_spaces(cursor->at, cursor->end);
    if (first < cursor->end && *first == '"') {
        enum quote_fault fault = read_quoted(cursor, first, cell);
        if (fault == QUOTES_SOUND)
            return true;
        /* Many programs write TSV with no quoting at all, so there a stray quote is text. */
        if (cursor->separator != '\t' && !cursor->lenient) {
            cursor->fault = fault;
            cursor->row_ended = true;
            return false;
        }
    }
    const uint8_t *end = find_cell_end(first, cursor->end, cursor->separator);
    const uint8_t *start = cursor->spaced ? first : cursor->at;
    *cell = (struct cell){.bytes = start, .size = (size_t)(end - start)};
    pass_cell_end(cursor, end);
    return true;
}

void line_skip(struct cursor *cursor) {
    pass_cell_end(cursor, find_cell_end(cursor->at, cursor->end, NO_SEPARATOR));
}

uint64_t line_number_at(const uint8_t *start, const uint8_t *at) {
    uint64_t number = 1;
    for (const uint8_t *byte = start; byte < at; byte++)
        number += *byte == '\r' || (*byte == '\n' && (byte == start || byte[-1] != '\r'));
    return number;
}

manygrep_status cell_undouble(struct cell *cell, struct buffer *scratch) {
    if (!cell->doubled)
        return MANYGREP_OK;
    TRY(buffer_reserve(scratch, cell->size));
    size_t size = 0;
    for (size_t i = 0; i < cell->size; i += cell->bytes[i] == '"' ? 2 : 1)
        scratch->bytes[size++] = cell->bytes[i];
    *cell = (struct cell){.bytes = scratch->bytes, .size = size};
    return MANYGREP_OK;
}

/* The syntax of a table is that of RFC 4180, but with any separator and line end, and with spaces allowed
 * around quoted cells. The end of a plain cell is looked for eight bytes at a time. */
#include "load/cells.h"

#include "base/ascii.h"
#include "base/utf8.h"

size_t separator_parse(const uint8_t *bytes, size_t size, uint32_t *separator) {
    *separator = '\t';
    if (size >= 2 && memcmp(bytes, "\\t", 2) == 0)
        return 2;
    if (ascii_starts_with(bytes, size, "tab"))
        return 3;
    if (size == 0 || bytes[0] == '\0' || bytes[0] == '"' || is_line_break(bytes[0]))
        return 0;
    uint32_t code;
    const uint32_t length = utf8_decode(bytes, size, &code);
    *separator = length > 0 ? utf8_encode(code) : bytes[0];
    return LARGER(length, 1);
}

static inline size_t separator_size(uint32_t separator) {
    return separator <= 0xff ? 1 : (size_t)2 + (separator > 0xffff) + (separator > 0xffffff);
}

/* `at` is not `end`. */
static inline bool ends_cell(const uint8_t *at, const uint8_t *end, uint32_t separator) {
    if (is_line_break(*at))
        return true;
    for (; separator != 0; separator >>= 8)
        if (at == end || *at++ != (uint8_t)separator)
            return false;
    return true;
}

/* The lowest bit that is set lies in the first byte that equals `value`. Higher ones mean nothing. */
static inline uint64_t first_equal(uint64_t word, uint8_t value) {
    uint64_t difference = word ^ EVERY_BYTE(value);
    return (difference - EVERY_BYTE(1)) & ~difference & EVERY_BYTE(0x80);
}

/* The first such byte or line end, or `end`. */
static inline const uint8_t *find_byte_in_line(const uint8_t *at, const uint8_t *end, uint8_t separator) {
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

/* The first separator or line end, or `end`. */
static inline const uint8_t *find_cell_end(const uint8_t *at, const uint8_t *end, uint32_t separator) {
    for (;; at++) {
        at = find_byte_in_line(at, end, (uint8_t)separator);
        if (separator <= 0xff || at == end || ends_cell(at, end, separator))
            return at;
    }
}

static const uint8_t *after_spaces(const struct row_cursor *cursor, const uint8_t *at) {
    while (at < cursor->end && *at == ' ' && cursor->separator != ' ')
        at++;
    return at;
}

/* `at` is a separator, a line end or the end. */
static inline void pass_cell_end(struct row_cursor *cursor, const uint8_t *at) {
    cursor->row_ended = at == cursor->end || is_line_break(*at);
    bool pair = cursor->end - at >= 2 && at[0] == '\r' && at[1] == '\n';
    cursor->at =
        at + (cursor->row_ended ? (size_t)(at < cursor->end) + pair : separator_size(cursor->separator));
}

static enum quote_fault read_quoted(struct row_cursor *cursor, const uint8_t *opening, struct cell *cell) {
    const uint8_t *end = cursor->end;
    const uint8_t *quote = opening + 1;
    *cell = (struct cell){.bytes = quote};
    while ((quote = memchr(quote, '"', (size_t)(end - quote))) && end - quote >= 2 && quote[1] == '"') {
        cell->doubled = 1;
        quote += 2;
    }
    if (!quote)
        return QUOTE_NOT_CLOSED;
    cell->size = (size_t)(quote - cell->bytes);
    const uint8_t *after = after_spaces(cursor, quote + 1);
    if (after < end && !ends_cell(after, end, cursor->separator))
        return TEXT_AFTER_QUOTE;
    cursor->quoted = true;
    pass_cell_end(cursor, after);
    return QUOTES_SOUND;
}

/* A spreadsheet keeps the zeros of ="007", since it is a formula. This reads one that stands bare in a table,
 * and is within one line. */
static bool read_formula(struct row_cursor *cursor, const uint8_t *first, struct cell *cell) {
    if (!cursor->formulas || cursor->end - first < 3 || first[0] != '=' || first[1] != '"')
        return false;
    struct row_cursor ahead = *cursor;
    if (read_quoted(&ahead, first + 1, cell) != QUOTES_SOUND ||
        find_cell_end(cell->bytes, cell->bytes + cell->size, NO_SEPARATOR) < cell->bytes + cell->size)
        return false;
    *cursor = ahead;
    return true;
}

/* In a quoted cell, the formula has its own quotes twice, and those of its text four times. */
static void unwrap_formula(struct cell *cell) {
    if (cell->size < 5 || memcmp(cell->bytes, "=\"\"", 3) != 0 || cell->bytes[cell->size - 1] != '"')
        return;
    const struct cell text = {cell->bytes + 3, cell->size - 5, 2};
    for (size_t i = 0; i < text.size; i += text.bytes[i] == '"' ? 4 : 1)
        if (text.bytes[i] == '"' && (text.size - i < 4 || text.bytes[i + 2] != '"'))
            return;
    *cell = text;
}

bool row_start(struct row_cursor *cursor) {
    while (utf8_starts_with_bom(cursor->at, (size_t)(cursor->end - cursor->at)))
        cursor->at += UTF8_BOM_SIZE;
    cursor->row_ended = cursor->at == cursor->end;
    cursor->quoted = false;
    cursor->fault = QUOTES_SOUND;
    return !cursor->row_ended;
}

bool cell_next(struct row_cursor *cursor, struct cell *cell) {
    if (cursor->row_ended)
        return false;
    const uint8_t *first = after_spaces(cursor, cursor->at);
    if (read_formula(cursor, first, cell))
        return true;
    if (first < cursor->end && *first == '"' && !cursor->unquoted) {
        enum quote_fault fault = read_quoted(cursor, first, cell);
        if (fault == QUOTES_SOUND && cursor->formulas && cell->doubled)
            unwrap_formula(cell);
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

void line_skip(struct row_cursor *cursor) {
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
    for (size_t i = 0; i < cell->size; i += cell->bytes[i] == '"' ? 1U << cell->doubled : 1)
        scratch->bytes[size++] = cell->bytes[i];
    *cell = (struct cell){.bytes = scratch->bytes, .size = size};
    return MANYGREP_OK;
}

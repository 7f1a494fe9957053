/* A sep= line is taken in any case of letters, in quotes, and with the empty cells that a spreadsheet adds.
 */
#include "load/directives.h"

#include "base/ascii.h"

/* The line at the cursor, without its end. */
static struct cell line_at(const struct row_cursor *cursor) {
    struct row_cursor next = *cursor;
    line_skip(&next);
    struct cell line = {.bytes = cursor->at, .size = (size_t)(next.at - cursor->at)};
    while (line.size > 0 && is_line_break(line.bytes[line.size - 1]))
        line.size--;
    return line;
}

static bool is_padding(uint8_t byte) {
    return byte == ' ' || byte == '"';
}

/* Whether a line that opens a quote is one cell, but for empty ones after it. Otherwise it is a row of data.
 */
static bool is_one_quoted_cell(const uint8_t *line, const uint8_t *end) {
    while (end[-1] == ' ' || end[-1] == '\t' || end[-1] == ',' || end[-1] == ';')
        end--;
    return memchr(line + 1, '"', (size_t)(end - line - 1)) == end - 1;
}

uint32_t declared_separator(const struct row_cursor *line) {
    const uint8_t *at = line->at + (*line->at == '"');
    if (!ascii_starts_with(at, (size_t)(line->end - at), "sep="))
        return 0;
    const uint8_t *end = line->at + line_at(line).size;
    if (*line->at == '"' && !is_one_quoted_cell(line->at, end))
        return 0;
    const uint8_t *value = at + 4;
    for (at = value; at < end && is_padding(*at);)
        at++;
    if (at == end)
        return memchr(value, ' ', (size_t)(end - value)) ? ' ' : NO_SEPARATOR;
    uint32_t separator;
    const uint8_t *rest = at + separator_parse(at, (size_t)(end - at), &separator);
    const bool may_repeat = separator == ',' || separator == ';';
    while (rest > at && rest < end &&
           (is_padding(*rest) || *rest == '\t' || (may_repeat && *rest == separator)))
        rest++;
    if (rest == end)
        return separator;
    return ascii_is_alphanumeric(*at) ? 0 : NO_SEPARATOR; /* sep=yes could be data */
}

static bool starts_with(const struct row_cursor *line, const char *word, uint32_t follower) {
    const size_t size = strlen(word);
    return (size_t)(line->end - line->at) > size && memcmp(line->at, word, size) == 0 &&
           line->at[size] == follower;
}

bool enter_zeek_fields(struct row_cursor *line) {
    const uint32_t separator = line->separator == NO_SEPARATOR ? '\t' : line->separator;
    if (!starts_with(line, "#fields", separator))
        return false;
    *line = (struct row_cursor){line->at + strlen("#fields") + 1, line->end, separator, .unquoted = true};
    return true;
}

bool is_zeek_directive(const struct row_cursor *line) {
    static const char *const words[] = {"#set_separator", "#empty_field", "#unset_field", "#path",
                                        "#open",          "#fields",      "#types",       "#close"};
    if (*line->at != '#')
        return false;
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (starts_with(line, words[i], line->separator))
            return true;
    return starts_with(line, "#separator", ' ');
}

bool is_zeek_unset(struct cell cell) {
    return (cell.size == 1 && cell.bytes[0] == '-') ||
           (cell.size == strlen("(empty)") && memcmp(cell.bytes, "(empty)", cell.size) == 0);
}

/* Every row is asked about, so each question starts with a quick way to rule it out. */
#include "load/joins.h"

#include "load/directives.h"

/* The low five bits of a letter are the same in both cases. */
static size_t initial_of(struct cell name) {
    return name.bytes[0] < 0x80 ? name.bytes[0] & 31 : 32;
}

static uint64_t size_bit(struct cell name) {
    return (uint64_t)1 << (name.size & 63);
}

void joins_start(struct joins *joins, const struct layout *layout, const struct columns *wanted) {
    *joins = (struct joins){.layout = layout, .wanted = wanted};
    struct row_cursor header = layout->header;
    /* With one column, a line that equals the header could as well be an entry. */
    for (struct cell name; header.at && layout->named_width > 1 && cell_next(&header, &name);) {
        name = cell_trimmed(name);
        if (name.size > 0)
            joins->name_sizes[initial_of(name)] |= size_bit(name);
    }
}

static bool is_header_name(const struct joins *joins, struct cell cell) {
    cell = cell_trimmed(cell);
    if (cell.size == 0 || !(joins->name_sizes[initial_of(cell)] & size_bit(cell)))
        return false;
    struct row_cursor header = joins->layout->header;
    for (struct cell name; cell_next(&header, &name);)
        if (names_are_equal(cell, name))
            return true;
    return false;
}

/* A row that ends early has empty cells for the rest. */
static bool have_same_names(struct row_cursor one, struct row_cursor other) {
    while (!one.row_ended || !other.row_ended) {
        struct cell names[2] = {{0}, {0}};
        cell_next(&one, &names[0]);
        cell_next(&other, &names[1]);
        if (!names_are_equal(names[0], names[1]))
            return false;
    }
    return true;
}

enum join join_by_directive(const struct joins *joins, const struct row_cursor *line) {
    const struct layout *layout = joins->layout;
    struct row_cursor fields = *line;
    if (layout->zeek_fields.at && enter_zeek_fields(&fields))
        return have_same_names(fields, layout->zeek_fields) ? JOIN_ALIKE : JOIN_UNLIKE;
    const uint32_t separator = layout->width > 1 ? declared_separator(line) : 0;
    if (separator == 0 || separator == NO_SEPARATOR)
        return JOIN_NONE;
    return separator == line->separator ? JOIN_ALIKE : JOIN_UNLIKE;
}

/* The row has the table's separator, and a name of the header for its entry. */
static enum join join_by_names(const struct joins *joins, struct row_cursor row) {
    const struct layout *layout = joins->layout;
    row.at += *row.at == '#';
    if (have_same_names(row, layout->header))
        return JOIN_ALIKE;
    if (shape_of(row, row.separator, joins->wanted).named !=
        shape_of(layout->header, row.separator, joins->wanted).named)
        return JOIN_NONE;
    size_t names = 0;
    for (struct cell cell; names < 2 && cell_next(&row, &cell);)
        names += is_header_name(joins, cell);
    return names < 2 ? JOIN_NONE : JOIN_MAYBE_HEADER;
}

/* `split` is the row by another separator. Prose has spaces after its commas, and is seldom split alike in
 * two lines. */
static enum join join_by_split(const struct joins *joins, const struct shape *split, size_t width) {
    const struct layout *layout = joins->layout;
    const bool is_header = split->named > 0 && split->filled > 1;
    if (layout->width > 1 && is_header)
        return JOIN_UNLIKE;
    if (layout->width == 1 ? !is_header : layout->is_declared || width > 1 || split->filled < 2)
        return JOIN_NONE;
    const struct sample next = sample_rows(split->next, split->start.separator, 1);
    const bool goes_on = split->tight > 0 && next.width == split->width;
    if (layout->width > 1)
        return goes_on && sample_rows(split->next, layout->rows.separator, 1).split == 0
                   ? JOIN_UNLIKE
                   : JOIN_MAYBE_SEPARATOR;
    if (!goes_on)
        return JOIN_NONE;
    return split->start.separator == ',' ? JOIN_MAYBE_HEADER : JOIN_UNLIKE;
}

static enum join join_by_separator(const struct joins *joins, const struct row_cursor *row, size_t width) {
    struct row_cursor line = *row;
    line_skip(&line);
    enum join join = JOIN_NONE;
    for (const char *other = GUESSED_SEPARATORS; *other && join != JOIN_UNLIKE; other++) {
        if ((uint8_t)*other == row->separator || !memchr(row->at, *other, (size_t)(line.at - row->at)))
            continue;
        /* No quote may reach past the line, or many stray ones would each be followed to the table's end. */
        struct row_cursor alone = *row;
        alone.end = line.at;
        struct shape split = shape_of(alone, (uint8_t)*other, joins->wanted);
        split.next.end = row->end;
        const enum join found = join_by_split(joins, &split, width);
        join = found != JOIN_NONE ? found : join;
    }
    return join;
}

static bool looks_like_name(struct cell cell) {
    for (size_t i = 0; i < cell.size; i++)
        if ((cell.bytes[i] | 0x20) - (unsigned)'a' >= 26 &&
            !strchr("_- " GUESSED_SEPARATORS ":", cell.bytes[i]))
            return false;
    return cell.size > 0;
}

/* Whether the cell is a wanted name, or starts with one and a separator. */
static bool starts_with_wanted_name(const struct joins *joins, struct cell cell) {
    size_t size = 0;
    while (size < cell.size && !strchr(GUESSED_SEPARATORS ":", cell.bytes[size]))
        size++;
    cell.size = size;
    for (size_t i = 0; i < joins->wanted->count; i++) {
        const char *name = joins->wanted->each[i].name;
        if (names_are_equal(cell, (struct cell){.bytes = (const uint8_t *)name, .size = strlen(name)}))
            return true;
    }
    return false;
}

/* A header with the wanted name in another place, or with another separator after it. Its cells are words,
 * which tells it from a row of data such as "domain,a.example". */
static bool could_be_other_header(const struct joins *joins, struct row_cursor row, struct cell entry) {
    const struct layout *layout = joins->layout;
    if (!layout->header.at || layout->width == 1 || row.at == layout->rows.at ||
        (entry.size > 0 && !looks_like_name(entry)))
        return false;
    bool has_name = false;
    for (struct cell cell; cell_next(&row, &cell);) {
        if (!looks_like_name(cell))
            return false;
        has_name = has_name || starts_with_wanted_name(joins, cell);
    }
    return has_name;
}

/* Decimal commas give a row with semicolons or tabs as many cells as one with commas: a.example;1,5 */
static bool ends_with_number_cell(struct cell entry) {
    size_t size = entry.size;
    while (size > 0 && entry.bytes[size - 1] - (unsigned)'0' < 10)
        size--;
    return size > 1 && size < entry.size && (entry.bytes[size - 1] == ';' || entry.bytes[size - 1] == '\t');
}

enum join join_by_row(const struct joins *joins, const struct row_cursor *row, size_t width,
                      struct cell entry) {
    const struct layout *layout = joins->layout;
    if (width > 1 && is_header_name(joins, entry))
        return join_by_names(joins, *row);
    const bool is_suspect = layout->width > 1 ? width != layout->width : layout->header.at != NULL;
    const enum join join = is_suspect ? join_by_separator(joins, row, width) : JOIN_NONE;
    if (join != JOIN_NONE || width == 0)
        return join;
    if (could_be_other_header(joins, *row, entry))
        return JOIN_MAYBE_HEADER;
    return row->separator == ',' && !layout->is_declared && ends_with_number_cell(entry)
               ? JOIN_MAYBE_SEPARATOR
               : JOIN_NONE;
}

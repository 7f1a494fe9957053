/* Most entries never match, so nothing is done in advance about the other cells of their rows. A table is
 * kept as it was read, with the place of each entry, and a row is split again when it is asked for. */
#include "load/fields.h"

#include "load/table.h"

struct kept_table {
    struct buffer bytes;
    struct layout layout;
    size_t first_entry;
    size_t first_row, row_count;
    bool trim, strict;
};

static struct kept_table *kept_tables(const struct fields *fields) {
    return (struct kept_table *)fields->tables.bytes;
}

static size_t table_count(const struct fields *fields) {
    return fields->tables.size / sizeof(struct kept_table);
}

static const struct cell_place *places_of(const struct fields *fields) {
    return (const struct cell_place *)fields->rows.bytes;
}

manygrep_status fields_keep_table(struct fields *fields, struct buffer *bytes, const struct layout *layout,
                                  size_t first_entry, const struct load_options *options) {
    struct kept_table table = {.bytes = *bytes,
                               .layout = *layout,
                               .first_entry = first_entry,
                               .trim = options->trim,
                               .strict = options->strict};
    if (table_count(fields) > 0) {
        const struct kept_table *last = &kept_tables(fields)[table_count(fields) - 1];
        table.first_row = last->first_row + last->row_count;
    }
    table.row_count = fields->rows.size / sizeof(struct cell_place) - table.first_row;
    for (size_t i = 0; i < table.row_count; i++)
        fields->has_long_row |= places_of(fields)[table.first_row + i].is_long;
    TRY(buffer_append(&fields->tables, &table, sizeof table));
    *bytes = (struct buffer){0};
    return MANYGREP_OK;
}

/* The visits to the cells of one row. */
struct visits {
    size_t table;
    field_visitor *visit;
    void *context;
};

static manygrep_status visit_cell(const struct visits *visits, size_t column, struct cell cell) {
    struct buffer scratch = {0};
    TRY(cell_undouble(&cell, &scratch));
    const manygrep_status status =
        visits->visit(visits->context, &(struct kept_cell){visits->table, column, cell.bytes, cell.size});
    if (scratch.bytes)
        buffer_free(&scratch);
    return status;
}

manygrep_status fields_visit_names(const struct fields *fields, size_t table, field_visitor *visit,
                                   void *context) {
    const struct visits visits = {table, visit, context};
    struct row_cursor header = kept_tables(fields)[table].layout.header;
    struct cell name;
    for (size_t column = 0; header.at && cell_next(&header, &name); column++)
        TRY(visit_cell(&visits, column, cell_trimmed(name)));
    return MANYGREP_OK;
}

static manygrep_status visit_row(const struct visits *visits, const struct kept_table *table,
                                 struct cell_place place) {
    const uint8_t *row = table->bytes.bytes + place.row;
    const struct layout *layout = &table->layout;
    struct row_cursor cursor = layout->rows;
    cursor.at = row;
    row_start(&cursor);
    for (size_t column = 0; layout->header.at ? column < layout->width : !cursor.row_ended; column++) {
        struct cell cell = {.bytes = row};
        cell_next(&cursor, &cell);
        const bool is_padding = layout->header.at && column >= layout->named_width && cell.size == 0;
        if (column != place.column && !is_padding)
            TRY(visit_cell(visits, column, table->trim ? cell_stripped(cell, table->strict) : cell));
    }
    return MANYGREP_OK;
}

/* The place of an entry, and the number of its table. NULL if it is from none. */
static const struct cell_place *find_place(const struct fields *fields, size_t entry, size_t *number) {
    size_t low = 0; /* so many tables are known to start at or before the entry */
    for (size_t high = table_count(fields); low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (kept_tables(fields)[middle].first_entry <= entry)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == 0)
        return NULL;
    *number = low - 1;
    const struct kept_table *table = &kept_tables(fields)[*number];
    const size_t row = entry - table->first_entry;
    return row < table->row_count ? &places_of(fields)[table->first_row + row] : NULL;
}

manygrep_status fields_visit_row(const struct fields *fields, size_t entry, field_visitor *visit,
                                 void *context) {
    struct visits visits = {.visit = visit, .context = context};
    const struct cell_place *place = find_place(fields, entry, &visits.table);
    return place ? visit_row(&visits, &kept_tables(fields)[visits.table], *place) : MANYGREP_OK;
}

bool fields_are_long(const struct fields *fields, size_t entry) {
    size_t number;
    const struct cell_place *place = fields->has_long_row ? find_place(fields, entry, &number) : NULL;
    return place && place->is_long;
}

manygrep_status fields_keep_line(struct fields *fields, const struct load_options *options, size_t count,
                                 uint64_t line) {
    while (options->keep_lines && fields->lines.size < count * sizeof line)
        TRY(buffer_append(&fields->lines, &line, sizeof line));
    return MANYGREP_OK;
}

const uint8_t *fields_replacement(const void *fields, size_t entry, size_t *size) {
    return draft_entry(&((const struct fields *)fields)->replacements, entry, size);
}

void fields_free(struct fields *fields) {
    for (size_t i = 0; i < table_count(fields); i++)
        buffer_free(&kept_tables(fields)[i].bytes);
    buffer_free(&fields->tables);
    buffer_free(&fields->rows);
    buffer_free(&fields->lines);
    draft_free(&fields->replacements);
}

/* Most entries never match, so nothing is done in advance about the other cells of their rows. A table is
 * kept as it was read, with a pointer to each entry's row, and a row is split again when it is asked for. */
#include "load/fields.h"

struct kept_table {
    struct buffer bytes;
    struct layout layout;
    size_t first_entry;
    size_t first_row, row_count;
    bool trim;
};

static struct kept_table *kept_tables(const struct fields *fields) {
    return (struct kept_table *)fields->tables.bytes;
}

static size_t table_count(const struct fields *fields) {
    return fields->tables.size / sizeof(struct kept_table);
}

manygrep_status fields_keep_table(struct fields *fields, struct buffer *bytes, const struct layout *layout,
                                  size_t first_entry, bool trim) {
    struct kept_table table = {.bytes = *bytes, .layout = *layout, .first_entry = first_entry, .trim = trim};
    if (table_count(fields) > 0) {
        const struct kept_table *last = &kept_tables(fields)[table_count(fields) - 1];
        table.first_row = last->first_row + last->row_count;
    }
    table.row_count = fields->rows.size / sizeof(const uint8_t *) - table.first_row;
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
        visits->visit(visits->context, &(struct field){visits->table, column, cell.bytes, cell.size});
    if (scratch.bytes)
        buffer_free(&scratch);
    return status;
}

manygrep_status fields_visit_names(const struct fields *fields, size_t table, field_visitor *visit,
                                   void *context) {
    const struct visits visits = {table, visit, context};
    struct cursor header = kept_tables(fields)[table].layout.header;
    struct cell name;
    for (size_t column = 0; header.at && cell_next(&header, &name); column++)
        TRY(visit_cell(&visits, column, cell_trimmed(name)));
    return MANYGREP_OK;
}

static manygrep_status visit_row(const struct visits *visits, const struct kept_table *table,
                                 const uint8_t *row) {
    const struct layout *layout = &table->layout;
    struct cursor cursor = layout->rows;
    cursor.at = row;
    row_start(&cursor);
    for (size_t column = 0; layout->header.at ? column < layout->width : !cursor.row_ended; column++) {
        struct cell cell = {.bytes = row};
        cell_next(&cursor, &cell);
        const bool is_padding = layout->header.at && column >= layout->named_width && cell.size == 0;
        if (column != layout->entry_column && !is_padding)
            TRY(visit_cell(visits, column, table->trim ? cell_trimmed(cell) : cell));
    }
    return MANYGREP_OK;
}

manygrep_status fields_visit_row(const struct fields *fields, size_t entry, field_visitor *visit,
                                 void *context) {
    const uint8_t *const *rows = (const uint8_t *const *)fields->rows.bytes;
    for (size_t i = 0; i < table_count(fields); i++) {
        const struct kept_table *table = &kept_tables(fields)[i];
        const size_t row = entry - table->first_entry;
        if (row < table->row_count)
            return visit_row(&(struct visits){i, visit, context}, table, rows[table->first_row + row]);
    }
    return MANYGREP_OK;
}

const uint8_t *fields_replacement(const struct fields *fields, size_t entry, size_t *size) {
    return draft_entry(&fields->replacements, entry, size);
}

void fields_free(struct fields *fields) {
    for (size_t i = 0; i < table_count(fields); i++)
        buffer_free(&kept_tables(fields)[i].bytes);
    buffer_free(&fields->tables);
    buffer_free(&fields->rows);
    draft_free(&fields->replacements);
}

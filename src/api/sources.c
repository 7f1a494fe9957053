/* The sources of an entry. A row's cells are visited one by one, so they are gathered here for the callback.
 */
#include "api/arguments.h"
#include "api/listing.h"

/* One row. Each name and value is an entry of its draft. */
struct row {
    struct draft names, values;
    struct buffer cells; /* manygrep_cell */
    size_t table;
    struct column_keys keys;
    struct buffer name; /* the one that is being chosen */
};

static manygrep_status keep_value(void *context, const struct kept_cell *field) {
    struct row *row = context;
    row->table = field->table;
    TRY(buffer_append(&row->cells, &(manygrep_cell){.column = field->column + 1}, sizeof(manygrep_cell)));
    return draft_add(&row->values, field->bytes, field->size);
}

static manygrep_status keep_name(void *context, const struct kept_cell *field) {
    struct row *row = context;
    row->name.size = 0;
    TRY(buffer_append(&row->name, field->bytes, field->size));
    TRY(column_keys_choose(&row->keys, field->column, &row->name));
    return draft_add(&row->names, row->name.bytes, row->name.size);
}

/* A table without a header has no names to visit. */
static manygrep_status name_columns(const struct fields *fields, struct row *row, size_t count) {
    TRY(fields_visit_names(fields, row->table, keep_name, row));
    for (size_t column = draft_count(&row->names); column < count; column++)
        TRY(keep_name(row, &(struct kept_cell){.column = column}));
    return MANYGREP_OK;
}

static manygrep_bytes bytes_in(const struct draft *draft, size_t index) {
    size_t size;
    const uint8_t *bytes = draft_entry(draft, index, &size);
    return (manygrep_bytes){size > 0 ? (const char *)bytes : "", size};
}

static manygrep_status tell_source(const struct fields *fields, const struct entry_source *place,
                                   struct row *row, manygrep_source_callback *callback, void *context) {
    TRY(fields_visit_row(fields, place->entry, keep_value, row));
    manygrep_cell *cells = (manygrep_cell *)row->cells.bytes;
    const size_t count = row->cells.size / sizeof *cells;
    if (count > 0)
        TRY(name_columns(fields, row, cells[count - 1].column));
    for (size_t i = 0; i < count; i++) {
        cells[i].name = bytes_in(&row->names, cells[i].column - 1);
        cells[i].value = bytes_in(&row->values, i);
    }
    const manygrep_source source = {sizeof source, place->list->name, place->line, cells, count};
    return callback(context, &source) != 0 ? MANYGREP_STOPPED : MANYGREP_OK;
}

manygrep_status manygrep_list_sources(const manygrep_list *list, size_t index,
                                      manygrep_source_callback *callback, void *context) {
    REQUIRE(list);
    REQUIRE(callback);
    const struct listing *listing = listing_of(list);
    if (!listing->keeps_sources)
        return REFUSE("the list was made without MANYGREP_KEEP_SOURCES");
    if (index >= list->count)
        return REFUSE("there is no entry %zu in a list of %zu", index, list->count);
    struct entry_source place = {.entry = list->repeated[index] ? list->first_equal[index] : (uint32_t)index};
    manygrep_status status = MANYGREP_OK;
    while (status == MANYGREP_OK && next_source(&listing->loaded, &place)) {
        struct row row = {0};
        status = tell_source(&listing->loaded.fields, &place, &row, callback, context);
        draft_free(&row.names);
        draft_free(&row.values);
        buffer_free(&row.cells);
        column_keys_free(&row.keys);
        buffer_free(&row.name);
    }
    return status;
}

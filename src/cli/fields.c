/* Keeping tables for the output, and giving their columns keys. */
#include "cli/fields.h"

#include "cli/decimal.h"
#include "cli/json.h"
#include "cli/output.h"
#include "list/tables.h"

struct kept_table {
    struct buffer bytes;
    struct layout layout;
    struct draft keys; /* one for each column, escaped for JSON */
    size_t first_entry;
    size_t first_row, row_count;
    bool trim;
};

static struct cell draft_item(const struct draft *draft, size_t index) {
    uint64_t span = ((const uint64_t *)draft->spans.bytes)[index];
    if (span_length(span) == 0)
        return (struct cell){.bytes = (const uint8_t *)""};
    return (struct cell){.bytes = draft->bytes.bytes + span_start(span), .size = span_length(span)};
}

static bool has_key(const struct draft *keys, const struct buffer *key) {
    for (size_t i = 0; i < keys->spans.size / sizeof(uint64_t); i++) {
        struct cell other = draft_item(keys, i);
        if (other.size == key->size && memcmp(other.bytes, key->bytes, key->size) == 0)
            return true;
    }
    return false;
}

/* A column with no name goes by its number, and one whose name is taken has its number added. */
static manygrep_status make_keys(struct kept_table *table) {
    struct buffer scratch = {0};
    struct buffer key = {0};
    manygrep_status status = MANYGREP_OK;
    struct cursor header = table->layout.header;
    for (struct cell name; status == MANYGREP_OK && header.at && cell_next(&header, &name);) {
        size_t number = draft_count(&table->keys) + 1;
        name = cell_trimmed(name);
        status = cell_undouble(&name, &scratch);
        key.size = 0;
        put_json_text(&key, name.bytes, name.size);
        while (key.size == 0 || has_key(&table->keys, &key))
            put_formatted(&key, "%s%zu", key.size > 0 ? "_" : "", number);
        if (status == MANYGREP_OK)
            status = draft_add(&table->keys, key.bytes, key.size);
    }
    buffer_free(&scratch);
    buffer_free(&key);
    return status;
}

manygrep_status fields_keep_table(struct fields *fields, struct buffer *bytes, const struct layout *layout,
                                  size_t first_entry, bool trim) {
    struct kept_table table = {.bytes = *bytes, .layout = *layout, .first_entry = first_entry, .trim = trim};
    *bytes = (struct buffer){0};
    if (fields->tables.size > 0) {
        const struct kept_table *last =
            (const struct kept_table *)(fields->tables.bytes + fields->tables.size) - 1;
        table.first_row = last->first_row + last->row_count;
    }
    table.row_count = fields->rows.size / sizeof(const uint8_t *) - table.first_row;
    manygrep_status status = make_keys(&table);
    if (status == MANYGREP_OK)
        status = buffer_append(&fields->tables, &table, sizeof table);
    if (status != MANYGREP_OK) {
        buffer_free(&table.bytes);
        draft_free(&table.keys);
    }
    return status;
}

static void put_field(struct buffer *out, const struct kept_table *table, size_t column, struct cell cell) {
    struct buffer scratch = {0};
    if (table->trim)
        cell = cell_trimmed(cell);
    if (cell_undouble(&cell, &scratch) != MANYGREP_OK)
        exit_without_memory();
    uint8_t digits[DECIMAL_ROOM];
    struct cell key = {.bytes = digits};
    if (table->layout.header.at)
        key = draft_item(&table->keys, column);
    else
        key.size = (size_t)(store_decimal(digits, column + 1, &(struct decimal){0}) - digits);
    put_json_member(out, key.bytes, key.size, cell.bytes, cell.size);
    if (scratch.bytes)
        buffer_free(&scratch);
}

/* Every column up to the header's last name gets a member, even where the row ends early. */
static void put_row(struct buffer *out, const struct kept_table *table, const uint8_t *row) {
    const struct layout *layout = &table->layout;
    struct cursor cursor = layout->rows;
    cursor.at = row;
    row_start(&cursor);
    bool first = true;
    for (size_t column = 0; layout->header.at ? column < layout->width : !cursor.row_ended; column++) {
        struct cell cell = {.bytes = row};
        cell_next(&cursor, &cell);
        bool is_padding = layout->header.at && column >= layout->named_width && cell.size == 0;
        if (column == layout->entry_column || is_padding)
            continue;
        if (!first)
            put_byte(out, ',');
        first = false;
        put_field(out, table, column, cell);
    }
}

void put_fields(struct buffer *out, const struct fields *fields, size_t entry) {
    const struct kept_table *tables = (const struct kept_table *)fields->tables.bytes;
    const uint8_t *const *rows = (const uint8_t *const *)fields->rows.bytes;
    put_byte(out, '{');
    for (size_t i = 0; i < fields->tables.size / sizeof *tables; i++)
        if (entry - tables[i].first_entry < tables[i].row_count)
            put_row(out, &tables[i], rows[tables[i].first_row + entry - tables[i].first_entry]);
    put_byte(out, '}');
}

const uint8_t *fields_replacement(const struct fields *fields, size_t entry, size_t *size) {
    struct cell cell = draft_item(&fields->replacements, entry);
    *size = cell.size;
    return cell.bytes;
}

void fields_free(struct fields *fields) {
    struct kept_table *tables = (struct kept_table *)fields->tables.bytes;
    for (size_t i = 0; i < fields->tables.size / sizeof *tables; i++) {
        buffer_free(&tables[i].bytes);
        draft_free(&tables[i].keys);
    }
    buffer_free(&fields->tables);
    buffer_free(&fields->rows);
    draft_free(&fields->replacements);
}

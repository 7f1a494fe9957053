/* The keys of a table's columns are chosen from their escaped names. Those for values in base64 are chosen
 * last, in the same way. */
#include "cli/print/json_fields.h"

#include "base/utf8.h"
#include "cli/print/decimal.h"
#include "cli/print/json.h"
#include "cli/print/output.h"

#define BASE64_ENDING "_base64"

struct table_keys {
    size_t first;
    size_t columns; /* 0 without a header */
};

/* The making of one table's keys. */
struct naming {
    struct draft *keys;
    struct column_keys taken;
    struct buffer key;
    size_t garbled_column;
};

static manygrep_status add_distinct_key(struct naming *naming, size_t column) {
    TRY(column_keys_choose(&naming->taken, column, &naming->key));
    return draft_add(naming->keys, naming->key.bytes, naming->key.size);
}

/* A real U+FFFD is put as a stray byte is, so that keys which mean the same are spelt the same. */
static manygrep_status add_name(void *context, const struct kept_cell *name) {
    static const uint8_t replacement[] = {0xef, 0xbf, 0xbd};
    struct naming *naming = context;
    const uint8_t *at = name->bytes;
    const uint8_t *end = at + name->size;
    naming->key.size = 0;
    for (const uint8_t *found; (found = memmem(at, (size_t)(end - at), replacement, sizeof replacement));
         at = found + sizeof replacement) {
        put_json_text(&naming->key, at, (size_t)(found - at));
        put_string(&naming->key, "\\ufffd");
    }
    put_json_text(&naming->key, at, (size_t)(end - at));
    if (naming->garbled_column == 0 && !utf8_is_valid(name->bytes, name->size))
        naming->garbled_column = name->column + 1;
    return add_distinct_key(naming, name->column);
}

static manygrep_status add_base64_keys(struct naming *naming, const struct table_keys *table) {
    for (size_t column = 0; column < table->columns; column++) {
        size_t size;
        const uint8_t *key = draft_entry(naming->keys, table->first + column, &size);
        naming->key.size = 0;
        put_bytes(&naming->key, key, size);
        put_string(&naming->key, BASE64_ENDING);
        TRY(add_distinct_key(naming, column));
    }
    return MANYGREP_OK;
}

manygrep_status json_keys_add_table(struct json_keys *keys, const struct fields *fields,
                                    size_t *garbled_column) {
    struct table_keys table = {.first = draft_count(&keys->keys)};
    struct naming naming = {.keys = &keys->keys};
    manygrep_status status = fields_visit_names(fields, keys->tables.size / sizeof table, add_name, &naming);
    table.columns = draft_count(&keys->keys) - table.first;
    if (status == MANYGREP_OK)
        status = add_base64_keys(&naming, &table);
    column_keys_free(&naming.taken);
    buffer_free(&naming.key);
    *garbled_column = naming.garbled_column;
    return status == MANYGREP_OK ? buffer_append(&keys->tables, &table, sizeof table) : status;
}

void json_keys_free(struct json_keys *keys) {
    draft_free(&keys->keys);
    buffer_free(&keys->tables);
}

/* An object that is being put. */
struct object {
    struct buffer *out;
    const struct json_keys *keys;
    bool has_member;
};

static manygrep_status put_field(void *context, const struct kept_cell *field) {
    struct object *object = context;
    const struct json_keys *keys = object->keys;
    const struct table_keys *table = (const struct table_keys *)keys->tables.bytes + field->table;
    uint8_t digits[DECIMAL_ROOM + sizeof BASE64_ENDING];
    struct json_key key = {.text = digits, .base64 = digits};
    if (table->columns > 0) {
        key.text = draft_entry(&keys->keys, table->first + field->column, &key.size);
        key.base64 =
            draft_entry(&keys->keys, table->first + table->columns + field->column, &key.base64_size);
    } else {
        key.size = (size_t)(store_decimal(digits, field->column + 1, &(struct decimal){0}) - digits);
        key.base64_size = key.size + strlen(BASE64_ENDING);
        memcpy(digits + key.size, BASE64_ENDING, sizeof BASE64_ENDING);
    }
    if (object->has_member)
        put_byte(object->out, ',');
    object->has_member = true;
    put_json_member(object->out, &key, field->bytes, field->size);
    return MANYGREP_OK;
}

void put_json_fields(struct buffer *out, const struct json_keys *keys, const struct fields *fields,
                     size_t entry) {
    put_byte(out, '{');
    if (fields_visit_row(fields, entry, put_field, &(struct object){.out = out, .keys = keys}) != MANYGREP_OK)
        exit_without_memory();
    put_byte(out, '}');
}

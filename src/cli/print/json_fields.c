/* A column's key is its name. A column with no name goes by its number, and one whose name is taken has its
 * number added, so that no key occurs twice. */
#include "cli/print/json_fields.h"

#include "cli/print/decimal.h"
#include "cli/print/json.h"
#include "cli/print/output.h"

static struct draft *keys_of_tables(const struct json_keys *keys) {
    return (struct draft *)keys->tables.bytes;
}

static size_t table_count(const struct json_keys *keys) {
    return keys->tables.size / sizeof(struct draft);
}

static bool has_key(const struct draft *keys, const struct buffer *key) {
    for (size_t i = 0, count = draft_count(keys); i < count; i++) {
        size_t size;
        const uint8_t *other = draft_entry(keys, i, &size);
        if (size == key->size && memcmp(other, key->bytes, size) == 0)
            return true;
    }
    return false;
}

static manygrep_status add_key(void *context, const struct field *name) {
    struct draft *keys = context;
    struct buffer key = {0};
    put_json_text(&key, name->bytes, name->size);
    while (key.size == 0 || has_key(keys, &key))
        put_formatted(&key, "%s%zu", key.size > 0 ? "_" : "", name->column + 1);
    const manygrep_status status = draft_add(keys, key.bytes, key.size);
    buffer_free(&key);
    return status;
}

manygrep_status json_keys_add_table(struct json_keys *keys, const struct fields *fields) {
    const size_t table = table_count(keys);
    TRY(buffer_append(&keys->tables, &(struct draft){0}, sizeof(struct draft)));
    return fields_visit_names(fields, table, add_key, &keys_of_tables(keys)[table]);
}

void json_keys_free(struct json_keys *keys) {
    for (size_t i = 0; i < table_count(keys); i++)
        draft_free(&keys_of_tables(keys)[i]);
    buffer_free(&keys->tables);
}

/* An object that is being put. */
struct object {
    struct buffer *out;
    const struct json_keys *keys;
    bool has_member;
};

static manygrep_status put_field(void *context, const struct field *field) {
    struct object *object = context;
    const struct draft *keys = &keys_of_tables(object->keys)[field->table];
    uint8_t digits[DECIMAL_ROOM];
    const uint8_t *key = digits;
    size_t size;
    if (keys->spans.size > 0)
        key = draft_entry(keys, field->column, &size);
    else
        size = (size_t)(store_decimal(digits, field->column + 1, &(struct decimal){0}) - digits);
    if (object->has_member)
        put_byte(object->out, ',');
    object->has_member = true;
    put_json_member(object->out, key, size, field->bytes, field->size);
    return MANYGREP_OK;
}

void put_json_fields(struct buffer *out, const struct json_keys *keys, const struct fields *fields,
                     size_t entry) {
    put_byte(out, '{');
    if (fields_visit_row(fields, entry, put_field, &(struct object){.out = out, .keys = keys}) != MANYGREP_OK)
        exit_without_memory();
    put_byte(out, '}');
}

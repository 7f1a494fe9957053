/* Under --json each match is one object on a line of its own. Its keys are promised to stay.
 *
 * Output may have to wait in memory for its turn, and a long row of a table would be repeated there for every
 * match. So only a mark and the entry's number wait, and the row is put when they go to standard output. */
#include "cli/print/json.h"
#include "cli/print/output.h"
#include "cli/print/writer.h"

/* JSON has every control character escaped, so this one is free. */
#define FIELDS_MARK '\1'

#define STORE_LITERAL(at, text) store_bytes(at, text, sizeof(text) - 1)
#define PUT_MEMBER(out, key, value, size)                                                                    \
    put_json_member(out, &(struct json_key){key, sizeof(key) - 1, key "_base64", sizeof(key "_base64") - 1}, \
                    value, size)

static void put_numbers(struct writer *writer, uint64_t line, const manygrep_match *match) {
    uint8_t *at = put_start(writer->out, 3 * (DECIMAL_ROOM + sizeof ",\"offset\":"));
    at = store_decimal(STORE_LITERAL(at, ",\"line\":"), line, &writer->prefixes.last_line_number);
    at = store_decimal(STORE_LITERAL(at, ",\"offset\":"), match->offset, &writer->prefixes.last_offset);
    at = store_decimal(STORE_LITERAL(at, ",\"length\":"), match->length, &(struct decimal){0});
    put_end(writer->out, STORE_LITERAL(at, ","));
}

static void put_fields_or_mark(struct writer *writer, size_t entry) {
    const struct style *style = writer->style;
    if (writer->out == standard_output() || !fields_are_long(style->fields, entry)) {
        put_json_fields(writer->out, style->keys, style->fields, entry);
    } else {
        put_byte(writer->out, FIELDS_MARK);
        put_bytes(writer->out, &entry, sizeof entry);
    }
}

void put_held(struct writer *writer, const uint8_t *bytes, size_t size) {
    const bool fills_marks = writer->style->fields->has_long_row && writer->out == standard_output();
    for (const uint8_t *mark; fills_marks && size > 0 && (mark = memchr(bytes, FIELDS_MARK, size));) {
        size_t entry;
        memcpy(&entry, mark + 1, sizeof entry);
        put_bytes(writer->out, bytes, (size_t)(mark - bytes));
        put_fields_or_mark(writer, entry);
        size -= (size_t)(mark - bytes) + 1 + sizeof entry;
        bytes = mark + 1 + sizeof entry;
    }
    put_bytes(writer->out, bytes, size);
}

static void put_origin(struct writer *writer, const manygrep_match *match) {
    const struct piece_records *records = writer->piece->records;
    const struct origin *origin = origin_of(writer->piece, match);
    struct buffer *out = writer->out;
    if (origin->spelling == SPELT_AS_LINE) {
        put_string(out, ",\"field\":null");
    } else {
        put_byte(out, ',');
        PUT_MEMBER(out, "field", origin->field_size ? records->field_names + origin->field_start : NULL,
                   origin->field_size);
    }
    uint8_t *at = put_start(out, DECIMAL_ROOM + sizeof ",\"position\":");
    put_end(out, store_decimal(STORE_LITERAL(at, ",\"position\":"), origin->position, &(struct decimal){0}));
    if (origin->spelling == SPELT_AS_SEQUENCE) {
        put_byte(out, ',');
        PUT_MEMBER(out, "id", records->text + origin->id.from, origin->id.to - origin->id.from);
    }
}

static void put_object(struct writer *writer, const manygrep_match *match, const struct shown_match *shown,
                       uint32_t key) {
    const struct style *style = writer->style;
    struct buffer *out = writer->out;
    const size_t entry = query_entry(style->query, key);
    size_t length;
    const uint8_t *spelling = list_entry(style->query->entries, entry, &length);
    put_byte(out, '{');
    PUT_MEMBER(out, "file", (const uint8_t *)writer->prefixes.name, writer->prefixes.name_length);
    put_numbers(writer, shown->line_number, match);
    PUT_MEMBER(out, "entry", spelling, length);
    put_byte(out, ',');
    PUT_MEMBER(out, "match", shown->bytes, shown->size);
    if (has_fields(style->options))
        put_origin(writer, match);
    if (style->query->both_strands)
        put_string(out, query_is_reversed(style->query, key) ? ",\"strand\":\"-\"" : ",\"strand\":\"+\"");
    if (reads_tables(style->options)) {
        put_string(out, ",\"fields\":");
        put_fields_or_mark(writer, entry);
    }
    put_string(out, "}\n");
}

void put_json_matches(struct writer *writer, const struct lines *part) {
    const manygrep_match *match = writer->matches;
    struct buffer scratch = {0};
    for (size_t left = pass_matches(writer, part->offset + part->size); left > 0; left--, match++) {
        const struct shown_match shown = show_match(writer, part, match, &scratch);
        uint32_t key = match->entry;
        do
            put_object(writer, match, &shown, key);
        while (query_next_owner(writer->style->query, &key));
    }
    buffer_free(&scratch);
}

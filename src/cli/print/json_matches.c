/* Under --json each match is one object on a line of its own. Its keys are promised to stay. */
#include "cli/print/json.h"
#include "cli/print/output.h"
#include "cli/print/writer.h"

#define STORE_LITERAL(at, text) store_bytes(at, text, sizeof(text) - 1)
#define PUT_MEMBER(out, key, value, size) put_json_member(out, key, sizeof(key) - 1, value, size)

static void put_numbers(struct writer *writer, uint64_t line, const manygrep_match *match) {
    uint8_t *at = put_start(writer->out, 3 * (DECIMAL_ROOM + sizeof ",\"offset\":"));
    at = store_decimal(STORE_LITERAL(at, ",\"line\":"), line, &writer->prefixes.last_line_number);
    at = store_decimal(STORE_LITERAL(at, ",\"offset\":"), match->offset, &writer->prefixes.last_offset);
    at = store_decimal(STORE_LITERAL(at, ",\"length\":"), match->length, &(struct decimal){0});
    put_end(writer->out, STORE_LITERAL(at, ","));
}

void put_json_matches(struct writer *writer, const struct lines *part) {
    const struct style *style = writer->style;
    struct buffer *out = writer->out;
    const manygrep_match *match = writer->matches;
    for (size_t left = pass_matches(writer, part->offset + part->size); left > 0; left--, match++) {
        size_t length;
        const uint8_t *entry = list_entry(style->list, match->entry, &length);
        put_byte(out, '{');
        PUT_MEMBER(out, "file", (const uint8_t *)writer->prefixes.name, writer->prefixes.name_length);
        put_numbers(writer, part->first + 1, match);
        PUT_MEMBER(out, "entry", entry, length);
        put_byte(out, ',');
        PUT_MEMBER(out, "match", part->bytes + (match->offset - part->offset), match->length);
        if (column_is_given(style->options->list_column)) {
            put_string(out, ",\"fields\":");
            put_json_fields(out, style->keys, style->fields, match->entry);
        }
        put_string(out, "}\n");
    }
}

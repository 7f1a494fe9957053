/* Under --json each match is one object on a line of its own. Its keys are promised to stay.
 *
 * Output may have to wait in memory for its turn, and what is long would be repeated there for every match: a
 * row of a table, the sources of an entry, or the text of a line. So only a mark waits, which is filled in on
 * the way to standard output. */
#include "cli/print/json.h"
#include "cli/print/output.h"
#include "cli/print/writer.h"

/* Lines up to this size are put again for each match. */
#define SHORT_TEXT 512

/* JSON has every control character escaped, so this one is free. A struct mark follows it. */
#define MARK_BYTE '\1'

struct mark {
    enum {
        MARK_FIELDS,
        MARK_SOURCES,
        MARK_TEXT,     /* its bytes follow */
        MARK_SAME_TEXT /* as at the last mark of that kind */
    } kind;
    uint32_t number;   /* of the entry, or the size of the text */
    uint64_t text_end; /* its offset in the input, which tells one text from another */
};

#define STORE_LITERAL(at, text) store_bytes(at, text, sizeof(text) - 1)
#define PUT_MEMBER(out, key, value, size)                                                                    \
    put_json_member(out, &(struct json_key){key, sizeof(key) - 1, key "_base64", sizeof(key "_base64") - 1}, \
                    value, size)

static void put_number(struct buffer *out, const char *key, uint64_t number) {
    put_string(out, key);
    put_end(out, store_decimal(put_start(out, DECIMAL_ROOM), number, &(struct decimal){0}));
}

/* What may be long. */

static void put_sources(struct buffer *out, const struct style *style, uint32_t entry) {
    const char *opening = "{";
    put_byte(out, '[');
    for (struct entry_source source = {.entry = entry}; next_source(style->loaded, &source); opening = ",{") {
        put_string(out, opening);
        PUT_MEMBER(out, "list", (const uint8_t *)source.list->name, strlen(source.list->name));
        put_number(out, ",\"line\":", source.line);
        put_string(out, ",\"fields\":");
        put_json_fields(out, style->keys, &style->loaded->fields, source.entry);
        put_byte(out, '}');
    }
    put_byte(out, ']');
}

static void fill_mark(struct buffer *out, const struct style *style, struct mark mark, const uint8_t *text) {
    if (mark.kind == MARK_FIELDS)
        put_json_fields(out, style->keys, &style->loaded->fields, mark.number);
    else if (mark.kind == MARK_SOURCES)
        put_sources(out, style, mark.number);
    else
        PUT_MEMBER(out, "text", text, mark.number);
}

static void put_mark(struct buffer *out, struct mark mark, const uint8_t *text) {
    put_byte(out, MARK_BYTE);
    put_bytes(out, &mark, sizeof mark);
    put_bytes(out, text, mark.kind == MARK_TEXT ? mark.number : 0);
}

static void put_or_mark(struct writer *writer, struct mark mark, bool is_long, const uint8_t *text) {
    if (!is_long || writer->out == standard_output())
        fill_mark(writer->out, writer->style, mark, text);
    else
        put_mark(writer->out, mark, text);
}

void put_held(struct writer *writer, const uint8_t *bytes, size_t size, uint64_t *last_text_end) {
    const struct style *style = writer->style;
    const bool may_have_marks =
        style->options->json && (style->loaded->fields.has_long_row || style->options->json_extras);
    const uint8_t *text = NULL;
    for (const uint8_t *found; may_have_marks && size > 0 && (found = memchr(bytes, MARK_BYTE, size));) {
        struct mark mark;
        memcpy(&mark, found + 1, sizeof mark);
        const uint8_t *next = found + 1 + sizeof mark;
        if (mark.kind == MARK_TEXT) {
            text = next;
            next += mark.number;
            mark.kind = mark.text_end == *last_text_end ? MARK_SAME_TEXT : MARK_TEXT;
            *last_text_end = mark.text_end;
        }
        put_bytes(writer->out, bytes, (size_t)(found - bytes));
        put_or_mark(writer, mark, true, text);
        size -= (size_t)(next - bytes);
        bytes = next;
    }
    put_bytes(writer->out, bytes, size);
}

/* One object. */

/* The line or record of the last match, without its last line end. */
struct own_text {
    const uint8_t *bytes;
    uint32_t size;
};

static struct own_text text_round(const struct writer *writer, const uint8_t *match) {
    const struct options *options = writer->style->options;
    const struct framed record = record_round(writer->piece, match, options->recipe.records.line_ends);
    const bool has_cr = record.size > 1 && memcmp(record.bytes + record.size - 2, "\r\n", 2) == 0;
    return (struct own_text){record.bytes, record.size - 1 - (has_cr && !options->recipe.strict)};
}

static void put_text(struct writer *writer, const uint8_t *match, uint64_t offset, struct own_text *last) {
    const bool is_same = last->bytes && match <= last->bytes + last->size;
    if (!is_same)
        *last = text_round(writer, match);
    put_byte(writer->out, ',');
    const uint64_t end = offset + (uint64_t)(last->bytes + last->size - match);
    put_or_mark(writer, (struct mark){is_same ? MARK_SAME_TEXT : MARK_TEXT, last->size, end},
                last->size > SHORT_TEXT, last->bytes);
}

static void put_numbers(struct writer *writer, uint64_t line, const manygrep_match *match) {
    uint8_t *at = put_start(writer->out, 3 * (DECIMAL_ROOM + sizeof ",\"offset\":"));
    at = store_decimal(STORE_LITERAL(at, ",\"line\":"), line, &writer->prefixes.last_line_number);
    at = store_decimal(STORE_LITERAL(at, ",\"offset\":"), match->offset, &writer->prefixes.last_offset);
    at = store_decimal(STORE_LITERAL(at, ",\"length\":"), match->length, &(struct decimal){0});
    put_end(writer->out, STORE_LITERAL(at, ","));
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
    put_number(out, ",\"position\":", origin->position);
    if (origin->spelling == SPELT_AS_SEQUENCE) {
        put_byte(out, ',');
        PUT_MEMBER(out, "id", records->text + origin->id.from, origin->id.to - origin->id.from);
    }
}

/* All but the text and the closing brace. */
static void put_members(struct writer *writer, const manygrep_match *match, const struct shown_match *shown,
                        uint32_t key) {
    const struct options *options = writer->style->options;
    const struct loaded_list *loaded = writer->style->loaded;
    const struct query *query = &loaded->query;
    struct buffer *out = writer->out;
    const uint32_t entry = (uint32_t)query_entry(query, key);
    size_t length;
    const uint8_t *spelling = list_entry(query->entries, entry, &length);
    put_byte(out, '{');
    PUT_MEMBER(out, "file", (const uint8_t *)writer->prefixes.name, writer->prefixes.name_length);
    put_numbers(writer, shown->line_number, match);
    PUT_MEMBER(out, "entry", spelling, length);
    put_byte(out, ',');
    PUT_MEMBER(out, "match", shown->bytes, shown->size);
    if (has_fields(options))
        put_origin(writer, match);
    if (query->both_strands)
        put_string(out, query_is_reversed(query, key) ? ",\"strand\":\"-\"" : ",\"strand\":\"+\"");
    if (reads_tables(options)) {
        put_string(out, ",\"fields\":");
        put_or_mark(writer, (struct mark){MARK_FIELDS, .number = entry},
                    fields_are_long(&loaded->fields, entry), NULL);
    }
    if (options->json_extras & JSON_SOURCES) {
        const bool is_long =
            query_next_equal(query, &(uint32_t){entry}) || fields_are_long(&loaded->fields, entry);
        put_string(out, ",\"sources\":");
        put_or_mark(writer, (struct mark){MARK_SOURCES, .number = entry}, is_long, NULL);
    }
}

void put_json_matches(struct writer *writer, const struct lines *part) {
    const manygrep_match *match = writer->ahead.next;
    struct buffer scratch = {0};
    struct own_text text = {0};
    for (size_t left = pass_matches(&writer->ahead, part->offset + part->size); left > 0; left--, match++) {
        const struct shown_match shown = show_match(writer, part, match, &scratch);
        uint32_t key = match->entry;
        do {
            put_members(writer, match, &shown, key);
            if (writer->style->options->json_extras & JSON_TEXT)
                put_text(writer, part->bytes + (match->offset - part->offset), match->offset, &text);
            put_string(writer->out, "}\n");
        } while (query_next_owner(&writer->style->loaded->query, &key));
    }
    buffer_free(&scratch);
}

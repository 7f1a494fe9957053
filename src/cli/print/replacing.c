/* In a string of JSON a replacement is escaped. A number cannot hold one, so it is written anew as a string,
 * with all its matches replaced. */
#include "cli/print/replacing.h"

#include "cli/print/json.h"
#include "cli/print/output.h"

static void put_escaped(struct buffer *out, struct change change) {
    put_json_text(out, change.bytes, change.size);
}

static struct change quote_bare_value(struct writer *writer, const manygrep_match *match,
                                      struct buffer *scratch) {
    const struct piece *piece = writer->piece;
    const struct stretch value = origin_of(piece, match)->value;
    const uint64_t start = piece->offset - piece->records->each[-1].bytes + value.from;
    const uint64_t end = start + (value.to - value.from);
    const uint8_t *bytes = piece->records->text + value.from;
    uint64_t at = start;
    put_byte(scratch, '"');
    for (; match; match = take_stretch(writer, end)) {
        put_bytes(scratch, bytes + (at - start), match->offset - at);
        put_escaped(scratch, replacement_of(writer->style, match));
        at = writer->replaced_end;
    }
    put_bytes(scratch, bytes + (at - start), end - at);
    put_byte(scratch, '"');
    writer->replaced_end = end;
    return (struct change){start, scratch->bytes, scratch->size};
}

struct change replacement_in_record(struct writer *writer, const manygrep_match *match,
                                    struct buffer *scratch) {
    const enum spelling_kind spelling = origin_of(writer->piece, match)->spelling;
    scratch->size = 0;
    if (spelling == SPELT_AS_BARE_JSON)
        return quote_bare_value(writer, match, scratch);
    if (spelling != SPELT_AS_JSON_STRING)
        return replacement_of(writer->style, match);
    put_escaped(scratch, replacement_of(writer->style, match));
    return (struct change){match->offset, scratch->bytes, scratch->size};
}

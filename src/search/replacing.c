/* In a string of JSON a replacement is escaped. A number cannot hold one, so it is written anew as a string,
 * with all its matches replaced. */
#include "search/replacing.h"

#include "record/json_escape.h"

static manygrep_status append_escaped(struct buffer *out, struct change change) {
    for (struct json_escape escape = {.next = change.bytes, .left = change.size}; escape.left > 0;) {
        TRY(buffer_reserve(out, json_escape_room(&escape)));
        out->size = (size_t)(json_escape_some(&escape, out->bytes + out->size) - out->bytes);
    }
    return MANYGREP_OK;
}

/* Moves `*offset` back to the start of the value. */
static manygrep_status quote_bare_value(const struct replacements *replacements, const struct piece *piece,
                                        struct matches_ahead *ahead, const manygrep_match *match,
                                        struct buffer *out, uint64_t *offset) {
    const struct stretch value = origin_of(piece, match)->value;
    const uint64_t start = piece->offset - piece->records->each[-1].bytes + value.from;
    const uint64_t end = start + (value.to - value.from);
    const uint8_t *bytes = piece->records->text + value.from;
    uint64_t at = *offset = start;
    TRY(buffer_append(out, "\"", 1));
    for (; match; match = take_stretch(ahead, end)) {
        TRY(buffer_append(out, bytes + (at - start), match->offset - at));
        TRY(append_escaped(out, replacement_of(replacements, match)));
        at = ahead->replaced_end;
    }
    ahead->replaced_end = end;
    TRY(buffer_append(out, bytes + (at - start), end - at));
    return buffer_append(out, "\"", 1);
}

manygrep_status replacement_in_record(const struct replacements *replacements, const struct piece *piece,
                                      struct matches_ahead *ahead, const manygrep_match *match,
                                      struct buffer *scratch, struct change *change) {
    const enum spelling_kind spelling = origin_of(piece, match)->spelling;
    *change = replacement_of(replacements, match);
    if (spelling != SPELT_AS_BARE_JSON && spelling != SPELT_AS_JSON_STRING)
        return MANYGREP_OK;
    scratch->size = 0;
    TRY(spelling == SPELT_AS_BARE_JSON
            ? quote_bare_value(replacements, piece, ahead, match, scratch, &change->offset)
            : append_escaped(scratch, *change));
    change->bytes = scratch->bytes;
    change->size = scratch->size;
    return MANYGREP_OK;
}

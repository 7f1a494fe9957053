/* Usually the open record fits before the chunk in its lane. A longer one grows in the framer's buffer, and
 * the chunk that ends it takes that buffer over, so its bytes are copied once. */
#include "search/framer.h"

#include "record/framing.h"
#include "record/vector.h"

/* Reads from a file are quickest to the start of a page. */
#define READ_ALIGNMENT (4 * KIB)

void framing_begin(struct framing *framing, struct space *space, size_t size, size_t most_span, size_t span) {
    const size_t spare = most_span - SMALLER(most_span, LARGER(span, HEAD_SIZE) + VECTOR_SLACK);
    framing->lane = (struct view_room){space->bytes, size};
    space->bytes += spare - spare % READ_ALIGNMENT;
    space->device = ON_HOST;
    framing->owned = space->bytes;
}

static bool has_slack(const struct framing *framing) {
    return (size_t)(framing->owned - framing->lane.bytes) + framing->owned_size + VECTOR_SLACK <=
           framing->lane.size;
}

void framing_cut(struct framing *framing, const struct record_options *options,
                 const struct filling *filling) {
    const struct chunk *chunk = &filling->chunk;
    framing->owned_size = chunk->to - chunk->from;
    if (chunk->bytes == framing->owned)
        framing->owned += chunk->from;
    else if (framing->owned_size > 0)
        memcpy((uint8_t *)framing->owned, chunk->bytes + chunk->from, framing->owned_size);
    framing->whole_size = filling->last || !has_slack(framing)
                              ? 0
                              : framing_last_end(options, framing->owned, framing->owned_size);
}

/* Makes the first `size` open bytes the chunk's text. */
static manygrep_status take_open(struct framing *framing, struct framer *framer, size_t size) {
    const struct buffer spare = {framing->joined.bytes, 0, framing->joined.capacity};
    framing->joined = framer->open;
    framer->open = spare;
    framing->text = (struct framed){framing->joined.bytes, (uint32_t)size};
    return buffer_append(&framer->open, framing->joined.bytes + size, framing->joined.size - size);
}

static manygrep_status join_in_lane(struct framing *framing, struct framer *framer) {
    struct buffer *open = &framer->open;
    uint8_t *start = (uint8_t *)framing->owned - open->size;
    if (open->size > 0)
        memcpy(start, open->bytes, open->size);
    framing->text = (struct framed){start, (uint32_t)(open->size + framing->whole_size)};
    framing->room.size = (size_t)(start - framing->lane.bytes);
    open->size = 0;
    return buffer_append(open, framing->owned + framing->whole_size,
                         framing->owned_size - framing->whole_size);
}

static manygrep_status join_apart(struct framing *framing, struct framer *framer,
                                  const struct record_options *options, struct filling *filling) {
    struct buffer *open = &framer->open;
    const size_t fresh = open->size;
    TRY(buffer_reserve(open, framing->owned_size + 1 + VECTOR_SLACK));
    TRY(buffer_append(open, framing->owned, framing->owned_size));
    if (filling->last) {
        filling->terminator_added |= lacks_terminator(open->bytes, open->size, options->line_ends);
        open->size = end_last_line(open->bytes, open->size, options->line_ends);
        return take_open(framing, framer, open->size);
    }
    const size_t whole = framing->whole_size > 0 ? fresh + framing->whole_size
                                                 : framing_known_end(options, open->bytes, open->size, fresh);
    if (whole > 0)
        return take_open(framing, framer, whole);
    /* With a margin, since a record's end may show only in the bytes after it. The view has the exact limit.
     */
    filling->last = framing->is_too_long = open->size > LONGEST_RECORD + MIB;
    return MANYGREP_OK;
}

void framing_take_turn(struct framing *framing, struct framer *framer, const struct record_options *options,
                       struct filling *filling) {
    framing->text = (struct framed){framing->lane.bytes, 0};
    framing->offset = framer->offset;
    framing->room = framing->lane;
    framing->is_too_long = false;
    if (framer->is_over)
        return;
    const bool fits =
        framing->whole_size > 0 && framer->open.size <= (size_t)(framing->owned - framing->lane.bytes);
    const manygrep_status status =
        fits ? join_in_lane(framing, framer) : join_apart(framing, framer, options, filling);
    framer->offset += framing->text.size;
    failure_keep(&filling->failure, status);
    framer->is_over = filling->last |= status != MANYGREP_OK;
    if (framer->is_over)
        buffer_free(&framer->open);
}

/* A piece tells only where its matched lines end, and which lines they are. Everything else follows from that
 * with little scanning: a run of matched lines is found by one look backwards for its start, and the lines
 * between two such runs are never looked at. */
#include "search/selection_runs.h"

/* Moves the first `count` lines, whose size is known, out of `lines`. */
static inline struct lines split_lines(struct lines *lines, uint64_t count, size_t size) {
    struct lines front = {lines->bytes, size, lines->offset, lines->first, count};
    *lines = (struct lines){lines->bytes + size, lines->size - size, lines->offset + size,
                            lines->first + count, lines->count - count};
    return front;
}

/* The start of the line that reaches to `end`, which is its terminator or the end of what there is of it. */
static inline size_t line_start(const uint8_t *bytes, size_t end, uint8_t terminator) {
    const uint8_t *previous = memrchr(bytes, terminator, end);
    return previous ? (size_t)(previous - bytes) + 1 : 0;
}

struct lines take_first_lines(struct lines *lines, uint64_t count, uint8_t terminator) {
    if (count >= lines->count)
        return split_lines(lines, lines->count, lines->size);
    const uint8_t *end = lines->bytes;
    for (uint64_t i = 0; i < count; i++)
        end = (const uint8_t *)rawmemchr(end, terminator) + 1;
    return split_lines(lines, count, (size_t)(end - lines->bytes));
}

struct lines take_last_lines(struct lines *lines, uint64_t count, uint8_t terminator) {
    count = SMALLER(count, lines->count);
    size_t start = count == lines->count ? 0 : lines->size;
    for (uint64_t i = 0; i < count && start > 0; i++)
        start = line_start(lines->bytes, start - 1, terminator);
    struct lines back = *lines;
    *lines = split_lines(&back, lines->count - count, start);
    return back;
}

size_t first_line_size(const struct piece *piece, uint8_t terminator) {
    if (piece->line_count == 0)
        return piece->size;
    return (size_t)((const uint8_t *)rawmemchr(piece->bytes, terminator) - piece->bytes) + 1;
}

size_t open_line_start(const struct piece *piece, uint8_t terminator) {
    return piece->line_count > 0 ? line_start(piece->bytes, piece->size, terminator) : 0;
}

struct runs runs_start(const struct piece *piece, bool starts_line, bool invert, uint8_t terminator) {
    struct runs runs = {
        .rest = {piece->bytes, open_line_start(piece, terminator), piece->offset, piece->lines_before,
                 piece->line_count},
        .piece = piece,
        .invert = invert,
        .terminator = terminator,
    };
    if (!starts_line) {
        take_first_lines(&runs.rest, 1, runs.terminator);
        runs.next_matched = piece->matched_count > 0 && piece->matched[0].index == 0;
    }
    return runs;
}

/* Moves the lines up to the next matched one out of the rest. */
static inline struct lines take_unmatched(struct runs *runs) {
    const struct piece *piece = runs->piece;
    struct lines *rest = &runs->rest;
    if (runs->next_matched == piece->matched_count)
        return split_lines(rest, rest->count, rest->size);
    struct line line = piece->matched[runs->next_matched];
    uint64_t count = piece->lines_before + line.index - rest->first;
    size_t end = (size_t)(piece->bytes + line.end - rest->bytes);
    return split_lines(rest, count, count > 0 ? line_start(rest->bytes, end, runs->terminator) : 0);
}

/* Moves the matched lines that it starts with out of the rest. */
static inline struct lines take_matched(struct runs *runs) {
    const struct piece *piece = runs->piece;
    uint64_t index = runs->rest.first - piece->lines_before;
    uint32_t count = 0;
    for (; runs->next_matched < piece->matched_count &&
           piece->matched[runs->next_matched].index == index + count;
         count++)
        runs->next_matched++;
    const uint8_t *end =
        count > 0 ? piece->bytes + piece->matched[runs->next_matched - 1].end + 1 : runs->rest.bytes;
    return split_lines(&runs->rest, count, (size_t)(end - runs->rest.bytes));
}

bool runs_next(struct runs *runs, struct lines *passed, struct lines *run) {
    uint32_t matched_left = runs->piece->matched_count - runs->next_matched;
    if (runs->invert ? runs->rest.count == matched_left : matched_left == 0)
        return false;
    *passed = runs->invert ? take_matched(runs) : take_unmatched(runs);
    *run = runs->invert ? take_unmatched(runs) : take_matched(runs);
    return true;
}

struct framed record_round(const struct piece *piece, const uint8_t *byte, enum line_ends line_ends) {
    if (!piece->records) {
        const struct framed all = piece->whole_lines;
        const size_t at = (size_t)(byte - all.bytes), start = after_last_terminator(all.bytes, at, line_ends);
        return (struct framed){all.bytes + start,
                               (uint32_t)(at - start + first_terminator(byte, all.size - at, line_ends) + 1)};
    }
    const struct record *record = piece->records->each;
    for (uint32_t count = piece->line_count; count > 1;) {
        const uint32_t half = count / 2;
        record += piece->records->text + record[half - 1].bytes <= byte ? half : 0;
        count -= half;
    }
    return (struct framed){piece->records->text + record[-1].bytes, record->bytes - record[-1].bytes};
}

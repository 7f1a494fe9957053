/* Three things cross the edge between two chunks: the count of lines, a match in a line that has not ended,
 * and a leftmost-longest match that hides those which start inside it. The seam carries them over. */
#include "search/seam.h"

#include "engine/longest.h"

static uint64_t end_of(const manygrep_match *match) {
    return match->offset + match->length;
}

uint32_t seam_choose_ahead(struct answer *answer, uint64_t safe_offset) {
    manygrep_match *matches = answer->matches;
    uint32_t doubtful = 0;
    for (; doubtful < answer->result_count && matches[doubtful].offset < safe_offset; doubtful++)
        safe_offset = LARGER(safe_offset, end_of(&matches[doubtful]));
    if (doubtful < answer->result_count)
        answer->result_count = doubtful + (uint32_t)keep_leftmost_longest(matches + doubtful,
                                                                          answer->result_count - doubtful, 0);
    return doubtful;
}

static void join_longest(struct seam *seam, const struct answer *answer, uint32_t doubtful,
                         struct piece *piece) {
    uint32_t kept = (uint32_t)keep_leftmost_longest(answer->matches, doubtful, seam->resume);
    manygrep_match *first = answer->matches;
    if (kept < doubtful && doubtful < answer->result_count)
        first = memmove(first + doubtful - kept, first, kept * sizeof *first);
    piece->matches = first;
    piece->match_count = kept + answer->result_count - doubtful;
    if (piece->match_count > 0)
        seam->resume = end_of(&first[piece->match_count - 1]);
}

static void join_lines(struct seam *seam, unsigned outputs, enum line_ends ends, const struct answer *answer,
                       struct piece *piece) {
    const bool carried = seam->line_matched && answer->line_count > 0 && !answer->first_line_matched;
    piece->lines_before = seam->lines;
    piece->line_count = answer->line_count;
    piece->matched_count = answer->matched_count + carried;
    piece->first_nul = answer->first_nul;
    piece->open_line_matched = answer->open_line_matched || (seam->line_matched && answer->line_count == 0);
    if (outputs & OUTPUT_LINES) {
        piece->matched = answer->matched - carried;
        if (carried)
            answer->matched[-1] =
                (struct line){(uint32_t)first_terminator(piece->bytes, piece->size, ends), 0};
    }
    seam->lines += answer->line_count;
    seam->line_matched = piece->open_line_matched;
}

void seam_join(struct seam *seam, unsigned outputs, const struct chunk *chunk, const struct answer *answer,
               uint32_t doubtful, struct piece *piece) {
    /* One by one, because clearing the whole struct costs a short text several percent. */
    piece->bytes = chunk->bytes + chunk->from;
    piece->size = answer->to - chunk->from;
    piece->offset = chunk->offset + chunk->from;
    piece->encoded_size = piece->lines_before = piece->match_count = 0;
    piece->line_count = piece->matched_count = 0;
    piece->first_nul = NOWHERE;
    piece->open_line_matched = false;
    piece->matched = NULL;
    piece->matches = NULL;
    piece->records = NULL;
    if (outputs & OUTPUT_ANY_LINES)
        join_lines(seam, outputs, chunk->line_ends, answer, piece);
    if (outputs & OUTPUT_ALL) {
        piece->matches = answer->matches;
        piece->match_count = answer->result_count;
    } else if (outputs & OUTPUT_LONGEST) {
        join_longest(seam, answer, doubtful, piece);
    }
    seam->offset = piece->offset + piece->size;
    seam->line_open = lacks_terminator(piece->bytes, piece->size, chunk->line_ends);
}

void seam_end_line(struct seam *seam, const struct search *search, struct piece *piece) {
    static const struct line only_line = {0, 0};
    const bool by_nul = search->line_ends == LINES_NUL;
    *piece = (struct piece){.bytes = (const uint8_t *)(by_nul ? "" : "\n"),
                            .size = 1,
                            .offset = seam->offset,
                            .terminator_added = true,
                            .lines_before = seam->lines,
                            .line_count = (search->outputs & OUTPUT_ANY_LINES) != 0,
                            .matched_count = seam->line_matched,
                            .first_nul = by_nul ? 0 : NOWHERE,
                            .matched = &only_line};
    seam->line_open = false;
}

/* A match starts where a hit does, so its line is among those that the engine has given. */
#include "search/confirming.h"

static void keep_matched_lines(const struct chunk *chunk, struct answer *answer) {
    const uint64_t start = chunk->offset + chunk->from;
    const manygrep_match *match = answer->matches;
    uint32_t kept = 0, left = answer->result_count;
    for (uint32_t i = 0; i < answer->matched_count && left > 0; i++) {
        const struct line line = answer->matched[i];
        if (match->offset - start < line.end)
            answer->matched[kept++] = line;
        for (; left > 0 && match->offset - start < line.end; left--)
            match++;
    }
    answer->matched_count = kept;
    answer->first_line_matched = kept > 0 && answer->matched[0].index == 0;
    answer->open_line_matched = left > 0;
}

/* Of matches that are equal but for their entries, the first wins. */
static void keep_first_entries(struct answer *answer) {
    manygrep_match *matches = answer->matches;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < answer->result_count; i++)
        if (kept == 0 || matches[i].offset != matches[kept - 1].offset ||
            matches[i].length != matches[kept - 1].length)
            matches[kept++] = matches[i];
    answer->result_count = kept;
}

static manygrep_status make_tallies(struct buffer *tallies, struct answer *answer) {
    TRY(buffer_reserve(tallies, answer->result_count * sizeof *answer->tallies));
    answer->tallies = (struct tally *)tallies->bytes;
    for (uint32_t i = 0; i < answer->result_count; i++)
        answer->tallies[i] = (struct tally){answer->matches[i].entry, 1};
    return MANYGREP_OK;
}

manygrep_status confirm_answer(struct confirming *confirming, const struct query *query, unsigned outputs,
                               struct hits lines, const struct chunk *chunk, struct answer *answer) {
    lines.each = answer->matches;
    lines.count = answer->result_count;
    lines.wants_all = outputs & (OUTPUT_ALL | OUTPUT_TALLIES);
    TRY(query_confirm(query, &lines, &confirming->matches));
    answer->matches = (manygrep_match *)confirming->matches.bytes;
    answer->result_count = (uint32_t)(confirming->matches.size / sizeof *answer->matches);
    if (outputs & OUTPUT_ANY_LINES)
        keep_matched_lines(chunk, answer);
    if (outputs & OUTPUT_LONGEST)
        keep_first_entries(answer);
    return outputs & OUTPUT_TALLIES ? make_tallies(&confirming->tallies, answer) : MANYGREP_OK;
}

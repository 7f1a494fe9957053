/* The hits after the last whole line are dropped, and found again with the next answer. */
#include "search/confirming.h"

manygrep_status confirming_gather(struct confirming *confirming, const struct chunk *chunk,
                                  const struct answer *answer) {
    if (answer->first_nul != NOWHERE)
        confirming->first_nul =
            SMALLER(confirming->first_nul, chunk->offset + chunk->from + answer->first_nul);
    return buffer_append(&confirming->hits, answer->matches, answer->result_count * sizeof *answer->matches);
}

/* Their numbers take a pass over the text, so a mere count goes without them. */
static manygrep_status list_lines(struct confirming *confirming, const struct hits *hits,
                                  struct answer *answer) {
    const size_t *ends = (const size_t *)confirming->confirmed.line_ends.bytes;
    TRY(buffer_reserve(&confirming->lines, (answer->matched_count + (size_t)1) * sizeof *answer->matched));
    answer->matched = (struct line *)confirming->lines.bytes + 1;
    size_t counted = hits->from, index = 0;
    for (uint32_t i = 0; i < answer->matched_count; counted = ends[i++]) {
        index += count_terminators(hits->text + counted, ends[i] - counted, hits->line_ends);
        answer->matched[i] = (struct line){(uint32_t)(ends[i] - hits->from), (uint32_t)index};
    }
    return MANYGREP_OK;
}

static manygrep_status make_tallies(struct buffer *tallies, struct answer *answer) {
    TRY(buffer_reserve(tallies, answer->result_count * sizeof *answer->tallies));
    answer->tallies = (struct tally *)tallies->bytes;
    for (uint32_t i = 0; i < answer->result_count; i++)
        answer->tallies[i] = (struct tally){answer->matches[i].entry, 1};
    return MANYGREP_OK;
}

static enum wanted_matches wanted_for(unsigned outputs) {
    if (outputs & (OUTPUT_ALL | OUTPUT_TALLIES))
        return WANTS_ALL_MATCHES;
    return outputs & OUTPUT_LONGEST ? WANTS_BEST_MATCHES : WANTS_NO_MATCHES;
}

manygrep_status confirm_answer(struct confirming *confirming, const struct query *query, unsigned outputs,
                               struct hits text, uint64_t answered, struct chunk *chunk,
                               struct answer *answer) {
    const struct confirmed *confirmed = &confirming->confirmed;
    struct hits hits = text;
    hits.line_ends = chunk->line_ends;
    hits.from = chunk->offset + chunk->from - hits.offset;
    hits.to = hits.from + after_last_terminator(hits.text + hits.from, answered - hits.offset - hits.from,
                                                hits.line_ends);
    hits.each = (const manygrep_match *)confirming->hits.bytes;
    hits.count = confirming->hits.size / sizeof *hits.each;
    while (hits.count > 0 && hits.each[hits.count - 1].offset - hits.offset >= hits.to)
        hits.count--;
    hits.wanted = wanted_for(outputs);
    TRY(query_confirm(query, &hits, &confirming->confirmed));

    const uint64_t nul = confirming->first_nul - (hits.offset + hits.from), size = confirmed->to - hits.from;
    *answer = (struct answer){.to = (uint32_t)(chunk->from + size),
                              .line_count = answer->line_count - (uint32_t)count_terminators(
                                                                     hits.text + confirmed->to,
                                                                     hits.to - confirmed->to, hits.line_ends),
                              .matched_count = (uint32_t)(confirmed->line_ends.size / sizeof(size_t)),
                              .first_nul = nul < size ? (uint32_t)nul : NOWHERE,
                              .matches = (manygrep_match *)confirmed->matches.bytes,
                              .result_count = (uint32_t)(confirmed->matches.size / sizeof *answer->matches)};
    chunk->to = LARGER(chunk->to, answer->to);
    chunk->size = LARGER(chunk->size, answer->to);
    if (outputs & OUTPUT_LINES)
        TRY(list_lines(confirming, &hits, answer));
    return outputs & OUTPUT_TALLIES ? make_tallies(&confirming->tallies, answer) : MANYGREP_OK;
}

void confirming_free(struct confirming *confirming) {
    buffer_free(&confirming->hits);
    confirmed_free(&confirming->confirmed);
    buffer_free(&confirming->lines);
    buffer_free(&confirming->tallies);
}

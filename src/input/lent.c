/* Text that has been decoded ahead lies in a loan, in host memory or on a card. The chunks inside one are
 * searched where they are, and any number at once. Only the few bytes round the edge between two loans are
 * copied into a chunk of their own, by sequence.c. */
#include "input/reader_kinds.h"

bool lent_claim(struct reader *reader, size_t span, struct claim *claim) {
    struct sequence *sequence = &reader->sequence;
    const size_t margin = sequence->behind + reader->options->look_ahead;
    if (!sequence->loan || sequence->held.size > sequence->held_from ||
        sequence->loan->size - sequence->loan_taken <= margin)
        return false;
    /* In equal parts, so that no chunk is a sliver. */
    const size_t left = sequence->loan->size - sequence->loan_taken - margin;
    span = divide_up(left, divide_up(left, span));
    *claim = (struct claim){.from = sequence->loan_taken,
                            .span = span,
                            .loan = sequence->loan,
                            .behind = sequence->behind,
                            .offset = sequence->offset};
    loan_keep(claim->loan);
    sequence->behind = SMALLER(claim->behind + span, LOOK_BEHIND);
    sequence->loan_taken += claim->behind + span - sequence->behind;
    sequence->offset += claim->behind + span - sequence->behind;
    reader->position = sequence->offset;
    if (claim->loan->device != ON_HOST)
        reader->lent_at = reader->position;
    if (span == left)
        reader->device = ON_HOST;
    return true;
}

manygrep_status lent_fill(const struct reader *reader, const struct claim *claim, const struct space *space,
                          struct filling *filling) {
    struct loan *loan = claim->loan;
    struct chunk *chunk = &filling->chunk;
    *chunk = (struct chunk){.bytes = space->bytes,
                            .size = (uint32_t)(claim->behind + claim->span + reader->options->look_ahead),
                            .from = (uint32_t)claim->behind,
                            .to = (uint32_t)(claim->behind + claim->span),
                            .line_ends = reader->options->line_ends,
                            .offset = claim->offset,
                            .use = reader->options->use};
    if (loan->device != space->device)
        return loan_copy(loan, claim->from, chunk->size, space->bytes);
    *(loan->device == ON_HOST ? &chunk->bytes : &chunk->on_device) = loan->bytes + claim->from;
    filling->loan = loan;
    return MANYGREP_OK;
}

manygrep_status filling_move_to_host(struct filling *filling) {
    struct chunk *chunk = &filling->chunk;
    const size_t from = (size_t)(chunk->on_device - filling->loan->bytes);
    chunk->on_device = NULL;
    return loan_copy(filling->loan, from, chunk->size, (uint8_t *)chunk->bytes);
}

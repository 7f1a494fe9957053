/* The readers of inputs whose bytes can be had at any position: memory, generated text and plain files. A
 * claim is only a pair of positions, so any number of threads can fill chunks of one input at once. */
#include "input/reader_kinds.h"
#include "input/stream.h"

/* Reads from a file start at multiples of this, which shortens a chunk by up to as much. */
#define COPY_ALIGNMENT (4 * KIB)

/* The text that chunks are cut from. Positions count from its first byte that can be looked at. */
struct extent {
    uint64_t size;
    uint64_t first;       /* the first position that a chunk owns */
    uint64_t offset;      /* of that position in the input */
    bool is_end;          /* the input ends at `size`, so a terminator may be due there */
    const uint8_t *bytes; /* all of it, if it is in memory */
    manygrep_status (*copy)(const struct reader *reader, uint64_t position, uint8_t *bytes, size_t size);
};

/* For a first chunk that holds less than the head: that is read on its own, before the chunk. */
static manygrep_status note_head_apart(const struct reader *reader, const struct extent *text, size_t size,
                                       uint8_t *scratch) {
    if (!text->bytes)
        TRY(text->copy(reader, text->first, scratch, size));
    reader_note_head(reader, text->bytes ? text->bytes + text->first : scratch, size);
    return MANYGREP_OK;
}

/* Gives the chunk its bytes, from `position` on: where they are if the engine can, else in the space. */
PORTABLE manygrep_status place(const struct reader *reader, const struct extent *text, uint64_t position,
                               const struct space *space, struct filling *filling) {
    struct chunk *chunk = &filling->chunk;
    const bool reaches_end = text->is_end && position + chunk->size == text->size;
    if (text->bytes) {
        chunk->bytes = text->bytes + position;
        if (!(reaches_end && lacks_terminator(chunk->bytes, chunk->size, chunk->line_ends)) &&
            (!space->can_reach || space->can_reach(space->context, chunk->bytes, chunk->size)))
            return MANYGREP_OK;
    }
    chunk->bytes = space->bytes;
    TRY(text->copy(reader, position, space->bytes, chunk->size));
    if (reaches_end)
        chunk->size = (uint32_t)end_last_line(space->bytes, chunk->size, chunk->line_ends);
    if (reaches_end && filling->last)
        chunk->to = chunk->size;
    return MANYGREP_OK;
}

PORTABLE void fill_from(const struct reader *reader, const struct extent *text, const struct claim *claim,
                        const struct space *space, struct filling *filling) {
    const enum line_ends line_ends = reader->options->line_ends;
    const uint64_t start = claim->from - SMALLER(claim->from, LOOK_BEHIND);
    const uint64_t end = SMALLER(claim->from + claim->span + reader->options->look_ahead, text->size);
    struct chunk *chunk = &filling->chunk;
    *chunk = (struct chunk){.size = (uint32_t)(end - start),
                            .from = (uint32_t)(claim->from - start),
                            .to = (uint32_t)(claim->from + claim->span - start),
                            .line_ends = line_ends,
                            .offset = text->offset + start - text->first};

    const size_t head =
        claim->from == text->first && line_ends ? SMALLER(text->size - text->first, HEAD_SIZE) : 0;
    const bool holds_head = head <= end - claim->from;
    manygrep_status status = holds_head ? MANYGREP_OK : note_head_apart(reader, text, head, space->bytes);
    if (status == MANYGREP_OK)
        status = place(reader, text, start, space, filling);
    if (status != MANYGREP_OK) {
        failure_keep(&filling->failure, status);
        chunk->to = chunk->from;
        filling->last = true;
    } else if (head > 0 && holds_head) {
        reader_note_head(reader, chunk->bytes + chunk->from, head);
    }
}

static struct claim claim_next(struct reader *reader, size_t span) {
    const struct claim claim = {.from = reader->position, .span = span};
    reader->position += span;
    return claim;
}

/* Memory, and text that the caller generates. */

static struct claim claim_memory(struct reader *reader, size_t span) {
    const uint64_t left = reader->size - reader->input->ahead - reader->position;
    if (left <= span)
        reader->state = READER_OVER;
    return claim_next(reader, SMALLER(span, left));
}

static manygrep_status copy_memory(const struct reader *reader, uint64_t position, uint8_t *bytes,
                                   size_t size) {
    const struct input *input = reader->input;
    if (input->kind == INPUT_GENERATED)
        input->fill(input->state, position, bytes, size);
    else if (input->bytes)
        memcpy(bytes, input->bytes + position, size);
    return MANYGREP_OK;
}

static manygrep_status fill_memory(struct reader *reader, const struct claim *claim,
                                   const struct space *space, struct filling *filling) {
    const struct input *input = reader->input;
    const struct extent text = {
        .size = input->size,
        .first = input->behind,
        .offset = input->offset,
        .is_end = input->ahead == 0,
        .bytes = input->kind == INPUT_MEMORY && !reader->options->copies_memory ? input->bytes : NULL,
        .copy = copy_memory};
    filling->last = claim->from + claim->span == input->size - input->ahead;
    fill_from(reader, &text, claim, space, filling);
    return MANYGREP_OK;
}

const struct reader_kind memory_reader = {claim_memory, fill_memory};

/* Plain files. */

/* Shortens a span so that the next chunk's bytes start on a page of the file, as they will in their space:
 * some processors copy slowly between places that are a few bytes out of step. */
static size_t end_in_step(const struct reader *reader, size_t span) {
    if (span < 2 * COPY_ALIGNMENT)
        return span;
    return span - ((uint64_t)reader->start + reader->position + span - LOOK_BEHIND) % COPY_ALIGNMENT;
}

static struct claim claim_file(struct reader *reader, size_t span) {
    struct sequence *sequence = &reader->sequence;
    if (sequence->begun)
        return sequence_claim(reader, span);
    if (reader->size - reader->position >= span + reader->options->look_ahead)
        return claim_next(reader, end_in_step(reader, span));
    sequence->behind = SMALLER(reader->position, LOOK_BEHIND);
    sequence->offset = reader->position - sequence->behind;
    return sequence_claim(reader, span);
}

static manygrep_status copy_file(const struct reader *reader, uint64_t position, uint8_t *bytes,
                                 size_t size) {
    size_t got = 0;
    TRY(read_fully_at(reader->descriptor, (uint64_t)reader->start + position, bytes, size, &got));
    return got == size ? MANYGREP_OK : fail_truncated();
}

static manygrep_status fill_file(struct reader *reader, const struct claim *claim, const struct space *space,
                                 struct filling *filling) {
    if (claim->exclusive)
        return sequence_fill_end_of_file(reader, claim, space, filling);
    const struct extent text = {.size = reader->input->file_size - (uint64_t)reader->start,
                                .copy = copy_file};
    fill_from(reader, &text, claim, space, filling);
    return MANYGREP_OK;
}

const struct reader_kind plain_file_reader = {claim_file, fill_file};

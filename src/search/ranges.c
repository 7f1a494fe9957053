/* Inputs whose bytes can be had at any position, and so by many workers at once: memory and plain files. */
#include "search/pipeline.h"

#include "gpu/engine.h"
#include "search/lines.h"

manygrep_status fail_truncated(void) {
    return FAIL(MANYGREP_ERROR_IO, "file was truncated while it was being searched");
}

void input_note_head(struct input *input, const struct search *search, const uint8_t *bytes, size_t size) {
    if (search->line_ends != LINES_NONE)
        input->nul_in_head = memchr(bytes, '\0', SMALLER(size, HEAD_SIZE)) != NULL;
}

/* Shortens a span so that the next chunk's bytes start on a page of the file, as they will in the lane:
 * some processors copy slowly between places that are a few bytes out of step. */
static size_t end_in_step(const struct track *track, size_t span) {
    if (span < 2 * COPY_ALIGNMENT)
        return span;
    return span - ((uint64_t)track->start + track->position + span - LOOK_BEHIND) % COPY_ALIGNMENT;
}

bool range_claim(const struct searcher *searcher, struct track *track, size_t span, struct range *range) {
    const bool is_file = track->descriptor >= 0;
    const uint64_t end = track->size - (is_file ? 0 : track->input->ahead);
    if (is_file && end - track->position < span + searcher->look_ahead) {
        /* Only reading on finds the end of a file that grows. */
        track->sequence.behind = SMALLER(track->position, LOOK_BEHIND);
        track->sequence.offset = track->position - track->sequence.behind;
        track->reading = READ_SEQUENCE;
        return false;
    }
    if (is_file)
        span = end_in_step(track, span);
    *range = (struct range){track->position, SMALLER(track->position + span, end)};
    track->position = range->to;
    if (range->to == end)
        track->reading = READ_OVER;
    return true;
}

static manygrep_status copy(const struct input *input, int descriptor, uint64_t position, uint8_t *bytes,
                            size_t size) {
    size_t got = size;
    if (input->kind == INPUT_MEMORY)
        memcpy(bytes, input->bytes + position, size);
    else if (input->kind == INPUT_RANGES)
        input->fill(input->state, position, bytes, size);
    else
        TRY(read_fully_at(descriptor, (uint64_t)input->file_start + position, bytes, size, &got));
    return got == size ? MANYGREP_OK : fail_truncated();
}

/* For a first chunk that holds less than the head: that is read on its own, before the chunk. */
static manygrep_status note_head_apart(struct input *input, const struct search *search, int descriptor,
                                       uint64_t position, size_t size, uint8_t *scratch) {
    if (input->kind != INPUT_MEMORY)
        TRY(copy(input, descriptor, position, scratch, size));
    input_note_head(input, search, input->kind == INPUT_MEMORY ? input->bytes + position : scratch, size);
    return MANYGREP_OK;
}

/* Gives the chunk its bytes, from `position` on: where they are if the engine can, else in the lane. */
static manygrep_status fetch(const struct input *input, int descriptor, uint64_t position, bool ends_text,
                             struct slot *slot) {
    struct chunk *chunk = &slot->chunk;
    if (input->kind == INPUT_MEMORY) {
        chunk->bytes = input->bytes + position;
        if (!(ends_text && lacks_terminator(chunk->bytes, chunk->size, chunk->line_ends)) &&
            (!slot->on_gpu || gpu_memory_is_pinned(slot->lane->engine, chunk->bytes, chunk->size)))
            return MANYGREP_OK;
    }
    chunk->bytes = slot->text;
    TRY(copy(input, descriptor, position, slot->text, chunk->size));
    if (ends_text)
        chunk->size = (uint32_t)end_last_line(slot->text, chunk->size, chunk->line_ends);
    if (ends_text && slot->last)
        chunk->to = chunk->size;
    return MANYGREP_OK;
}

void range_read(const struct searcher *searcher, const struct search *search, struct input *input,
                int descriptor, struct range range, struct slot *slot) {
    const bool is_file = descriptor >= 0;
    const uint64_t size = is_file ? input->file_size - (uint64_t)input->file_start : input->size;
    const uint64_t first = is_file ? 0 : input->behind;
    const uint64_t start = range.from - SMALLER(range.from, LOOK_BEHIND);
    const uint64_t end = SMALLER(range.to + searcher->look_ahead, size);
    slot->last = !is_file && range.to == size - input->ahead;
    slot->chunk = (struct chunk){.size = (uint32_t)(end - start),
                                 .from = (uint32_t)(range.from - start),
                                 .to = (uint32_t)(range.to - start),
                                 .line_ends = search->line_ends,
                                 .offset = (is_file ? 0 : input->offset) + start - first};

    const size_t head = range.from == first && search->line_ends ? SMALLER(size - first, HEAD_SIZE) : 0;
    const bool holds_head = head <= end - range.from;
    manygrep_status status = MANYGREP_OK;
    if (!holds_head)
        status = note_head_apart(input, search, descriptor, first, head, slot->text);
    if (status == MANYGREP_OK)
        status = fetch(input, descriptor, start, !is_file && end == size && input->ahead == 0, slot);
    if (status != MANYGREP_OK) {
        failure_keep(&slot->failure, status);
        slot->chunk.to = slot->chunk.from;
        slot->last = true;
    } else if (head > 0 && holds_head) {
        input_note_head(input, search, slot->chunk.bytes + slot->chunk.from, head);
    }
}

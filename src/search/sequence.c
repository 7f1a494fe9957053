/* Cutting chunks from what is read in sequence. The look-ahead of one is held back to start the next. */
#include "search/pipeline.h"

#include "search/lines.h"

#include <errno.h>
#include <sys/stat.h>

/* A lane's text while it is filled. */
struct filling {
    uint8_t *bytes;
    size_t size, wanted;
};

/* Reads once, and returns whether bytes came. A failure ends the sequence. */
static bool read_source(struct sequence *sequence, struct filling *text, int patience) {
    size_t got = 0;
    manygrep_status status = source_read(sequence->source, text->bytes + text->size,
                                         text->wanted - text->size, patience, &got, &sequence->ended);
    failure_keep(&sequence->failure, status);
    if (status != MANYGREP_OK) {
        sequence->ended = true;
        return false;
    }
    text->size += got;
    return got > 0;
}

static void wait_for_pipe(const struct run *run, struct track *track, struct filling *text) {
    const struct consumer *consumer = &run->search->consumer;
    if (consumer->idle)
        consumer->idle(consumer->context);
    while (!run->stopping && !track->sequence.ended &&
           !read_source(&track->sequence, text, WATCH_MILLISECONDS))
        continue;
}

/* Returns whether the pipe has fallen silent. */
static bool read_pipe(const struct run *run, struct track *track, struct filling *text, bool may_wait) {
    if (may_wait)
        wait_for_pipe(run, track, text);
    const double deadline = seconds_now() + FILL_MILLISECONDS * 1e-3;
    while (text->size < text->wanted && !track->sequence.ended) {
        if (run->stopping || !read_source(&track->sequence, text, LINGER_MILLISECONDS))
            return true;
        if (seconds_now() > deadline)
            break;
    }
    return false;
}

/* A decoder cannot tell the end from a cut that falls between its characters, members or frames. */
static void read_file(struct track *track, struct filling *text) {
    struct sequence *sequence = &track->sequence;
    while (text->size < text->wanted && !sequence->ended)
        read_source(sequence, text, WAIT_FOREVER);
    const uint64_t size = track->input->file_size;
    if (!sequence->ended || (uint64_t)track->start + source_bytes_read(sequence->source) >= size)
        return;
    /* Files in /sys state a size that they never had. */
    struct stat now;
    if (fstat(track->descriptor, &now) != 0)
        failure_keep(&sequence->failure, FAIL_ERRNO(errno));
    else if ((uint64_t)now.st_size < size)
        failure_keep(&sequence->failure, fail_truncated());
}

static void read_end_of_file(struct track *track, struct filling *text) {
    struct sequence *sequence = &track->sequence;
    const uint64_t position = (uint64_t)track->start + sequence->offset + text->size;
    const uint64_t left = track->input->is_range ? track->input->range_to - position : UINT64_MAX;
    size_t got = 0;
    manygrep_status status = read_fully_at(track->descriptor, position, text->bytes + text->size,
                                           SMALLER(text->wanted - text->size, left), &got);
    text->size += status == MANYGREP_OK ? got : 0;
    sequence->ended = text->size < text->wanted;
    if (status == MANYGREP_OK && sequence->ended && sequence->offset + text->size < track->size)
        status = fail_truncated();
    failure_keep(&sequence->failure, status);
}

/* Returns whether a pipe has fallen silent. */
static bool read_more(const struct run *run, struct track *track, struct filling *text, bool may_wait) {
    struct sequence *sequence = &track->sequence;
    const bool is_head = sequence->offset == 0 && sequence->behind == 0 && text->size == 0;
    bool silent = false;
    if (is_head)
        text->wanted = LARGER(text->wanted, HEAD_SIZE);
    if (!sequence->source)
        read_end_of_file(track, text);
    else if (track->is_pipe)
        silent = read_pipe(run, track, text, may_wait);
    else
        read_file(track, text);

    if (is_head)
        input_note_head(track->input, run->search, text->bytes, text->size);
    if (is_head && sequence->source && (text->size > 0 || sequence->ended)) {
        track->input->format = source_format(sequence->source);
        if (format_is_decoded(track->input->format))
            track->input->file_start = -1;
    }
    return silent;
}

/* How far a chunk can own its text, given that more will follow. Where that may take long, a line
 * that is whole does not wait for it. */
static uint32_t cut(const struct chunk *chunk, size_t look_ahead, bool is_full) {
    size_t to = chunk->from + look_ahead < chunk->size ? chunk->size - look_ahead : chunk->from;
    if (!is_full && chunk->line_ends != LINES_NONE)
        to += after_last_terminator(chunk->bytes + to, chunk->size - to, chunk->line_ends);
    return (uint32_t)to;
}

static void end_sequence(struct sequence *sequence, struct slot *slot) {
    struct chunk *chunk = &slot->chunk;
    sequence->offset += chunk->size;
    /* A truncated file may lack even the bytes behind. */
    slot->terminator_added =
        chunk->size >= chunk->from && lacks_terminator(slot->text, chunk->size, chunk->line_ends);
    if (slot->terminator_added)
        chunk->size = (uint32_t)end_last_line(slot->text, chunk->size, chunk->line_ends);
    chunk->to = LARGER(chunk->size, chunk->from);
    slot->last = true;
    if (sequence->failure.status != MANYGREP_OK)
        slot->failure = sequence->failure;
}

enum reading sequence_read(struct worker *worker, struct slot *slot, size_t span, bool may_wait) {
    const struct searcher *searcher = worker->searcher;
    struct sequence *sequence = &slot->track->sequence;
    const size_t full = sequence->behind + span + searcher->look_ahead;
    const size_t held = sequence->held.size - sequence->held_from;
    struct filling text = {slot->text, SMALLER(held, full), full};
    if (held > 0)
        memcpy(text.bytes, sequence->held.bytes + sequence->held_from, text.size);
    const bool silent =
        held < full && !sequence->ended && read_more(searcher->run, slot->track, &text, may_wait);

    if (sequence->source && !slot->track->is_pipe)
        slot->encoded_size = source_bytes_read(sequence->source);

    struct chunk *chunk = &slot->chunk;
    *chunk = (struct chunk){.bytes = text.bytes,
                            .size = (uint32_t)SMALLER(text.size, full),
                            .from = (uint32_t)sequence->behind,
                            .line_ends = searcher->run->search->line_ends,
                            .offset = sequence->offset};
    const bool is_full = text.size >= full;
    if (sequence->ended && !is_full) {
        end_sequence(sequence, slot);
        return READ_OVER;
    }
    chunk->to = cut(chunk, searcher->look_ahead, is_full);

    sequence->behind = SMALLER(chunk->to, LOOK_BEHIND);
    const size_t passed = chunk->to - sequence->behind;
    sequence->offset += passed;
    if (held >= full) {
        sequence->held_from += passed;
    } else {
        sequence->held.size = sequence->held_from = 0;
        failure_keep(&worker->failure,
                     buffer_append(&sequence->held, text.bytes + passed, text.size - passed));
    }
    return silent && !is_full ? READ_STARVED : READ_SEQUENCE;
}

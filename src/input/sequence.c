/* The readers of inputs that give their bytes only in sequence: pipes, encoded files, files whose size is
 * untrue, and the end of a plain file. One thread at a time fills a chunk. The chunk cannot own its last
 * bytes, since a match that starts there may go on in what is not read yet, so they are held to start the
 * next.
 *
 * Where a source lends its text, a chunk takes only the first bytes of the loan, and lent.c goes on from
 * there. */
#include "base/threads.h"
#include "input/decode/crew.h"
#include "input/reader_kinds.h"
#include "input/source.h"

#include <errno.h>
#include <sys/stat.h>

enum {
    /* A chunk from a pipe is handed over after a silence of the first length, or when it is as old as the
     * second. Longer times fill chunks better, and show a line later. */
    LINGER_MILLISECONDS = 1,
    FILL_MILLISECONDS = 10
};

/* While gzip waits for a GPU's batch to come free, the CPU decodes on. After this much the worker is let go,
 * since it may be needed to search the text that holds the batches. */
#define STOPGAP_SIZE (256 * KIB)

/* A chunk's space while it is filled. */
struct gathering {
    uint8_t *bytes;
    size_t size, wanted;
    size_t least; /* however soon a loan comes */
    bool may_wait;
    bool silent; /* a pipe had no more */
};

/* Gathers bytes until there are enough, the sequence ends, or a pipe falls silent. */
typedef void gatherer(struct reader *reader, struct gathering *text);

/* Copies what is left of a loan, if that is little. Otherwise it ends the gathering once it has enough for
 * the next chunk to lie in the loan. */
static manygrep_status copy_from_loan(struct reader *reader, struct gathering *text) {
    struct sequence *sequence = &reader->sequence;
    const size_t margin = LOOK_BEHIND + reader->options->look_ahead;
    size_t size = sequence->loan->size - sequence->loan_taken;
    if (size > margin) {
        const size_t enough = text->size + margin - SMALLER(sequence->loan_taken, margin);
        text->wanted = SMALLER(text->wanted, LARGER(enough, text->least));
    }
    size = SMALLER(size, text->wanted - text->size);
    TRY(loan_copy(sequence->loan, sequence->loan_taken, size, text->bytes + text->size));
    text->size += size;
    sequence->loan_taken += size;
    if (sequence->loan_taken == sequence->loan->size) {
        loan_return(sequence->loan);
        sequence->loan = NULL;
    }
    return MANYGREP_OK;
}

/* Reads once, and returns whether text came. A failure ends the sequence. */
static bool read_source(struct reader *reader, struct gathering *text, int patience) {
    struct sequence *sequence = &reader->sequence;
    struct delivery delivery = {text->bytes + text->size, text->wanted - text->size, .takes_loan = true};
    manygrep_status status =
        sequence->loan ? MANYGREP_OK : source_deliver(sequence->source, &delivery, patience);
    text->size += delivery.size;
    if (delivery.loan) {
        sequence->loan = delivery.loan;
        sequence->loan_taken = 0;
    }
    const bool has_come = delivery.size > 0 || sequence->loan;
    if (sequence->loan)
        status = copy_from_loan(reader, text);
    failure_keep(&sequence->failure, status);
    sequence->ended = delivery.ended || status != MANYGREP_OK;
    return has_come;
}

static bool is_stopgap(const struct reader *reader, const struct gathering *text) {
    const struct crew *crew = reader->options->crew;
    return text->size >= STOPGAP_SIZE + 2 * reader->options->look_ahead && crew && crew->has_gpu &&
           source_outer_format(reader->sequence.source) == FORMAT_GZIP;
}

static void wait_for_pipe(struct reader *reader, struct gathering *text) {
    const struct reader_options *options = reader->options;
    if (options->idle)
        options->idle(options->context);
    while (!*options->stopping && !reader->sequence.ended && !read_source(reader, text, WATCH_MILLISECONDS))
        continue;
}

static void gather_from_pipe(struct reader *reader, struct gathering *text) {
    if (text->may_wait)
        wait_for_pipe(reader, text);
    const double deadline = seconds_now() + FILL_MILLISECONDS * 1e-3;
    while (text->size < text->wanted && !reader->sequence.ended) {
        text->silent = *reader->options->stopping || !read_source(reader, text, LINGER_MILLISECONDS);
        if (text->silent || seconds_now() > deadline)
            break;
    }
}

/* A decoder cannot tell the end from a cut that falls between its characters, members or frames. */
static void gather_from_file(struct reader *reader, struct gathering *text) {
    struct sequence *sequence = &reader->sequence;
    while (text->size < text->wanted && !sequence->ended && !is_stopgap(reader, text))
        read_source(reader, text, WAIT_FOREVER);
    const uint64_t size = reader->input->file_size;
    if (!sequence->ended || (uint64_t)reader->start + source_bytes_read(sequence->source) >= size)
        return;
    /* Files in /sys state a size that they never had. */
    struct stat now;
    if (fstat(reader->descriptor, &now) != 0)
        failure_keep(&sequence->failure, FAIL_ERRNO(errno));
    else if ((uint64_t)now.st_size < size)
        failure_keep(&sequence->failure, fail_truncated());
}

static void gather_end_of_file(struct reader *reader, struct gathering *text) {
    struct sequence *sequence = &reader->sequence;
    const uint64_t position = (uint64_t)reader->start + sequence->offset + text->size;
    const uint64_t left = reader->input->is_range ? reader->input->range_to - position : UINT64_MAX;
    size_t got = 0;
    manygrep_status status = read_fully_at(reader->descriptor, position, text->bytes + text->size,
                                           SMALLER(text->wanted - text->size, left), &got);
    text->size += status == MANYGREP_OK ? got : 0;
    sequence->ended = text->size < text->wanted;
    if (status == MANYGREP_OK && sequence->ended && sequence->offset + text->size < reader->size)
        status = fail_truncated();
    failure_keep(&sequence->failure, status);
}

/* The first bytes tell whether the input is binary, and what its format was. */
static void gather_head(struct reader *reader, gatherer *gather, struct gathering *text) {
    const struct sequence *sequence = &reader->sequence;
    struct input *input = reader->input;
    text->wanted = LARGER(text->wanted, HEAD_SIZE);
    text->least = HEAD_SIZE;
    gather(reader, text);
    reader_note_head(reader, text->bytes, text->size);
    if (sequence->source && (text->size > 0 || sequence->ended)) {
        input->format = source_format(sequence->source);
        input->outer_format = source_outer_format(sequence->source);
        input->has_other_mark = source_has_other_mark(sequence->source);
        input->is_unpacked = source_archive(sequence->source) != NULL;
        if (source_is_decoded(sequence->source) || input->is_unpacked)
            input->file_start = -1;
    }
}

/* How far a chunk can own its text, given that more will follow. Where that may take long, a line
 * that is whole does not wait for it. */
static uint32_t cut(const struct chunk *chunk, size_t look_ahead, bool is_full) {
    size_t to = chunk->from + look_ahead < chunk->size ? chunk->size - look_ahead : chunk->from;
    if (!is_full && chunk->line_ends != LINES_NONE)
        to += after_last_terminator(chunk->bytes + to, chunk->size - to, chunk->line_ends);
    return (uint32_t)to;
}

/* The last chunk owns all that it has. */
static void end_sequence(struct sequence *sequence, uint8_t *bytes, struct filling *filling) {
    struct chunk *chunk = &filling->chunk;
    sequence->offset += chunk->size;
    /* A truncated file may lack even the bytes behind. */
    filling->terminator_added =
        chunk->size >= chunk->from && lacks_terminator(bytes, chunk->size, chunk->line_ends);
    if (filling->terminator_added)
        chunk->size = (uint32_t)end_last_line(bytes, chunk->size, chunk->line_ends);
    chunk->to = LARGER(chunk->size, chunk->from);
    filling->last = true;
    if (sequence->failure.status != MANYGREP_OK)
        filling->failure = sequence->failure;
}

/* Keeps what the next chunk starts with: the bytes from just before `to` on. Those that have come
 * from a loan are put back. */
static manygrep_status hold_rest(struct sequence *sequence, const struct gathering *text, size_t to,
                                 bool was_all_held) {
    sequence->behind = SMALLER(to, LOOK_BEHIND);
    const size_t passed = to - sequence->behind;
    sequence->offset += passed;
    if (sequence->loan && sequence->loan_taken >= text->size - passed && !was_all_held) {
        sequence->loan_taken -= text->size - passed;
        sequence->held.size = sequence->held_from = 0;
        return MANYGREP_OK;
    }
    if (was_all_held) {
        sequence->held_from += passed;
        return MANYGREP_OK;
    }
    sequence->held.size = sequence->held_from = 0;
    return buffer_append(&sequence->held, text->bytes + passed, text->size - passed);
}

static manygrep_status fill_in_sequence(struct reader *reader, gatherer *gather, const struct claim *claim,
                                        const struct space *space, struct filling *filling) {
    struct sequence *sequence = &reader->sequence;
    const size_t full = sequence->behind + claim->span + reader->options->look_ahead;
    const size_t held = sequence->held.size - sequence->held_from;
    struct gathering text = {space->bytes, SMALLER(held, full), full, .may_wait = claim->may_wait};
    if (held > 0)
        memcpy(text.bytes, sequence->held.bytes + sequence->held_from, text.size);
    if (held == 0 && sequence->offset == 0 && sequence->behind == 0 && !sequence->ended)
        gather_head(reader, gather, &text);
    else if (held < full && !sequence->ended)
        gather(reader, &text);

    struct chunk *chunk = &filling->chunk;
    *chunk = (struct chunk){.bytes = text.bytes,
                            .size = (uint32_t)SMALLER(text.size, full),
                            .from = (uint32_t)sequence->behind,
                            .line_ends = reader->options->line_ends,
                            .offset = sequence->offset};
    if (sequence->source && !reader->is_pipe)
        filling->encoded_size = source_bytes_read(sequence->source);
    const bool is_full = text.size >= full;
    if (sequence->ended && !is_full) {
        reader->input->lacks_closing_block = sequence->source && source_lacks_closing_block(sequence->source);
        end_sequence(sequence, text.bytes, filling);
        return MANYGREP_OK;
    }
    chunk->to = cut(chunk, reader->options->look_ahead, is_full);
    sequence->starved = text.silent && !is_full;
    return hold_rest(sequence, &text, chunk->to, held >= full);
}

struct claim sequence_claim(struct reader *reader, size_t span) {
    const struct claim claim = {.span = span, .exclusive = true, .may_wait = reader->state == READER_STARVED};
    reader->sequence.begun = true;
    reader->state = READER_BUSY;
    return claim;
}

manygrep_status sequence_fill_end_of_file(struct reader *reader, const struct claim *claim,
                                          const struct space *space, struct filling *filling) {
    return fill_in_sequence(reader, gather_end_of_file, claim, space, filling);
}

static manygrep_status fill_from_source(struct reader *reader, const struct claim *claim,
                                        const struct space *space, struct filling *filling) {
    if (claim->loan)
        return lent_fill(reader, claim, space, filling);
    source_set_behind(reader->sequence.source, claim->is_behind);
    return fill_in_sequence(reader, reader->is_pipe ? gather_from_pipe : gather_from_file, claim, space,
                            filling);
}

static struct claim claim_from_source(struct reader *reader, size_t span) {
    struct claim claim;
    return lent_claim(reader, span, &claim) ? claim : sequence_claim(reader, span);
}

const struct reader_kind source_reader = {claim_from_source, fill_from_source};

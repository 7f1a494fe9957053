/* A reader cuts one input into chunks. Memory, plain files, encoded files and pipes are read in very
 * different ways, but whoever searches them makes the same three calls:
 *
 * - claim: reserves the next chunk. It is quick and does no I/O, and calls must not overlap.
 * - fill:  gets the bytes of a claim. It is slow, and may run for many claims at once.
 * - close: once, when no claim is being filled.
 *
 * A reader takes no lock. Its caller sees to it that claims do not overlap. */
#ifndef INPUT_READER_H
#define INPUT_READER_H

#include "base/chunk.h"
#include "input/input.h"
#include "input/loan.h"

#include <stdatomic.h>

/* The same for all readers of a search, and must outlive them. */
struct reader_options {
    enum line_ends line_ends; /* unless LINES_NONE, a last line that lacks its terminator gets one */
    size_t look_ahead;
    bool decode;
    bool copies_memory;          /* a chunk is never searched where the caller has it */
    struct crew *crew;           /* as in source_options */
    const char *encoding;        /* the same */
    atomic_size_t *member_bytes; /* that are held in memory; NULL unless archives are opened */
    enum text_use use;
    uint64_t output_device, output_inode; /* a file that is refused; inode 0 for none */

    const atomic_bool *stopping; /* ends a wait for a pipe */
    void (*idle)(void *context); /* called before such a wait; may be NULL */
    void *context;
};

enum reader_state {
    READER_READY,
    READER_BUSY,    /* an exclusive claim is out */
    READER_STARVED, /* ready, but a pipe had nothing more, so the next fill will wait for it */
    READER_OVER     /* all has been claimed */
};

/* What a reader that goes in sequence keeps between two chunks. */
struct sequence {
    struct source *source; /* NULL for the end of a plain file */
    struct buffer held;    /* from `held_from` on: bytes that were read and that the next chunk starts with */
    size_t held_from;
    struct loan *loan; /* from `loan_taken` on: the text that follows them; or NULL */
    size_t loan_taken;
    size_t behind;   /* how many of those it only looks at */
    uint64_t offset; /* of the first of them */
    bool begun;      /* a chunk has been claimed */
    bool ended;      /* nothing more will be read */
    bool starved;    /* a pipe fell silent before the last chunk was full */
    struct failure failure;
};

/* Starts as all zeros, which counts as closed. */
struct reader {
    /* For the caller to read. */
    enum reader_state state;
    bool is_pipe;          /* a fill may wait for ever */
    bool holds_descriptor; /* that it opened itself */
    bool is_gzip;          /* as far as it has been read */
    bool is_whole;         /* see reader_open */
    bool lacks_descriptor; /* reader_open failed, but may work when another file has been closed */
    bool is_leased;        /* reader_open failed, but would wait for the file if the input were exclusive */
    uint64_t size;         /* of the text, or 0 if that is known only at its end */
    uint64_t stored_size;  /* of a file or its range, before any decoding */
    uint64_t position;     /* in the text, where the next claim starts */
    uint64_t stored_read;  /* of a file that is decoded: how much of it has given that text */
    bool has_members;      /* left, which are for reader_next_member once the last chunk is done with */
    int device;            /* where the text for the next claim lies, or ON_HOST */
    uint64_t lent_at;      /* the position when a card last lent text, or 0 */

    /* The reader's own. */
    const struct reader_kind *kind;
    const struct reader_options *options;
    struct input *input;
    int descriptor;
    int64_t start; /* the file position of offset 0 in a regular file, else -1 */
    struct sequence sequence;
    struct unpacker *unpacker; /* from the first member on */
};

struct claim {
    uint64_t from;
    size_t span;    /* the most bytes that the chunk may own */
    bool exclusive; /* the reader gives no other claim until reader_release */
    bool may_wait;  /* for a silent pipe */
    bool is_behind; /* for the caller to set: other inputs must be finished before this one */

    /* A claim on text that has been decoded ahead is a holder of its loan, and `from` counts in that. The
     * caller returns the loan when it is done with the chunk. */
    struct loan *loan;
    size_t behind;   /* bytes from `from` on that the chunk only looks at */
    uint64_t offset; /* of `from` in the text */
};

/* The memory for a chunk. It has room for the span or for HEAD_SIZE, whichever is more, with the look-behind,
 * the look-ahead and one terminator. */
struct space {
    uint8_t *bytes;

    /* Whether text that is in memory already can be searched where it is. NULL: always. */
    bool (*can_reach)(const void *context, const uint8_t *bytes, size_t size);
    const void *context;

    int device; /* whose memory can be searched too, or ON_HOST */
};

/* What a fill gives. */
struct filling {
    struct chunk chunk;     /* may own nothing */
    bool last;              /* the input ends with this chunk */
    bool terminator_added;  /* to a file or a pipe, as the chunk's last byte */
    uint64_t encoded_size;  /* bytes read so far of a regular file, where it is decoded */
    struct loan *loan;      /* the claim's, if the chunk lies in it */
    struct failure failure; /* why the input ends too soon */
};

/* Sets all but the chunk to what is usual. */
static inline void filling_begin(struct filling *filling) {
    filling->last = filling->terminator_added = false;
    filling->encoded_size = 0;
    filling->loan = NULL;
    filling->failure.status = MANYGREP_OK;
}

/* Makes a chunk that is on a device into an ordinary one, even if that device is lost. */
manygrep_status filling_move_to_host(struct filling *filling);

/* Opens an input, and notes in it what that shows. A failure leaves the reader closed. `head` has room for
 * HEAD_SIZE + 1 bytes. If the reader then says `is_whole`, all `size` bytes of a small plain file are there,
 * and the caller may take them with reader_take_whole instead of making claims. */
manygrep_status reader_open(struct reader *reader, struct input *input, const struct reader_options *options,
                            uint8_t *head);

/* Counts the input as read, and closes the reader. */
void reader_take_whole(struct reader *reader, const uint8_t *head);

/* How much text lies ready for the next claims, while `device` is a card. */
static inline size_t reader_lent_size(const struct reader *reader) {
    return reader->sequence.loan->size - reader->sequence.loan_taken;
}

/* Whether a reader that goes in sequence has given a claim. */
static inline bool reader_has_begun(const struct reader *reader) {
    return reader->sequence.begun;
}

/* While the state is READER_READY or READER_STARVED. */
struct claim reader_claim(struct reader *reader, size_t span);

/* A fault of the input goes into the filling. The result is for one after which no search can go on. */
manygrep_status reader_fill(struct reader *reader, const struct claim *claim, const struct space *space,
                            struct filling *filling);

/* Ends an exclusive claim after its fill. Like reader_claim, it must not overlap with a claim. */
void reader_release(struct reader *reader, const struct filling *filling);

/* An archive's next member. Its name is NULL if it must wait, or if there is none:
 * then `has_members` ends, and `failure` gets any fault of the archive. */
struct member_names reader_next_member(struct reader *reader, struct failure *failure);

/* Makes an input of that member. */
manygrep_status reader_take_member(struct reader *reader, struct input *member);

/* Whether the next member, or the archive's end, must wait until the reader of some member is closed. */
bool reader_awaits_member(const struct reader *reader);

/* Whether reader_open will say `is_whole` of a member. Only then does it need `head`. */
bool member_is_whole(const struct input *member, const struct reader_options *options);

/* Frees what a member has that was never opened. Does nothing to any other input. */
void member_drop(struct input *member);

/* Does nothing to a closed reader. */
void reader_close(struct reader *reader);

/* Text in memory of up to HEAD_SIZE bytes needs no reader: it is one chunk as it lies. Only if it lacks its
 * last terminator is it copied, to `space`. */
static inline void read_short_text(struct input *input, enum line_ends line_ends, uint8_t *space,
                                   struct filling *filling) {
    const size_t skipped = input->behind - SMALLER(input->behind, LOOK_BEHIND);
    struct chunk *chunk = &filling->chunk;
    *chunk = (struct chunk){.bytes = input->bytes + skipped,
                            .size = (uint32_t)(input->size - skipped),
                            .from = (uint32_t)(input->behind - skipped),
                            .line_ends = line_ends,
                            .offset = input->offset + skipped - input->behind};
    if (line_ends != LINES_NONE)
        input->nul_in_head = memchr(chunk->bytes + chunk->from, '\0', chunk->size - chunk->from) != NULL;
    if (input->ahead == 0 && lacks_terminator(chunk->bytes, chunk->size, line_ends)) {
        chunk->bytes = memcpy(space, chunk->bytes, chunk->size);
        chunk->size = (uint32_t)end_last_line(space, chunk->size, line_ends);
    }
    chunk->to = chunk->size - (uint32_t)input->ahead;
    filling_begin(filling);
    filling->last = true;
}

#endif

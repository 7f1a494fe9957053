/* A printer turns the pieces of one input into output. The work on a piece that needs no order is done ahead,
 * on any thread; the printer itself then only joins the edges of pieces, and passes the rest on in blocks. */
#ifndef CLI_PRINT_PRINTER_H
#define CLI_PRINT_PRINTER_H

#include "cli/print/writer.h"

#define LONGEST_HELD_LINE GIB

/* A copy of text that may yet be printed. */
struct held_text {
    struct buffer bytes;
    struct buffer matches;   /* manygrep_match */
    struct buffer spellings; /* in a search by records: an enum spelling_kind for each match, as a byte */
    uint64_t line_count;
};

/* What lasts from one piece to the next. Starts as all zeros. */
struct printer_state {
    struct groups groups;

    /* For lines. */
    struct held_text open_line; /* the unended one */
    struct held_text history;   /* the unprinted lines just before it, for -B */
    bool open_line_dropped;     /* it is known not to be printed */
    uint64_t context_due;       /* lines still to be printed for -A */

    /* For matches. */
    struct buffer waiting;     /* the output for the unended line */
    uint64_t open_line_offset; /* where that starts */
    uint64_t last_text_end;    /* for put_held */

    /* For matches and for a stream: the writer's, as the last piece left it. */
    uint64_t replaced_end;
};

/* Pieces have one kind of terminator, and the writer has their matches ahead. */
struct printer {
    /* Formats what it can into the writer's buffer, which is `piece->prepared`. Only for a search with no
     * context and no -m. */
    void (*prepare)(struct writer *writer, const struct piece *piece);

    /* Prints up to `quota` selected lines, and their context. False if a line is too long to be held. */
    bool (*print)(struct printer_state *state, struct writer *writer, const struct piece *piece,
                  uint64_t quota);
};

extern const struct printer line_printer;
extern const struct printer match_printer;    /* for -o without -v, and --json */
extern const struct printer stream_printer;   /* for --passthru with no prefix or colour */
extern const struct printer sequence_printer; /* in place of the first, for FASTA and FASTQ */

/* A printer that holds no text calls this first: a replaced stretch may go on in the writer's piece. */
static inline void resume_replacing(const struct printer_state *state, struct writer *writer) {
    writer->ahead.replaced_end = state->replaced_end;
    extend_replaced(&writer->ahead);
}

/* Only under --overlap does that change which matches of a piece are replaced, so it cannot be prepared. */
static inline bool replaces_across_pieces(const struct options *options) {
    return options->overlap && options->replaces;
}

/* What `prepare` leaves at the start of its buffer, before the output. */
struct preparation {
    bool withheld;
    bool verbatim;     /* there is no output: the selected lines are valid, and best written from the piece */
    size_t ended_size; /* of the output for lines that end in the piece */
};

static inline const struct preparation *preparation_of(const struct piece *piece) {
    return piece->prepared && piece->prepared->size > 0 ? (const struct preparation *)piece->prepared->bytes
                                                        : NULL;
}

static inline size_t printer_state_size(const struct printer_state *state) {
    return state->open_line.bytes.size + state->history.bytes.size + state->waiting.size;
}

static inline void printer_state_free(struct printer_state *state) {
    buffer_free(&state->open_line.bytes);
    buffer_free(&state->open_line.matches);
    buffer_free(&state->history.bytes);
    buffer_free(&state->history.matches);
    buffer_free(&state->history.spellings);
    buffer_free(&state->waiting);
}

#endif

/* This printer serves --passthru where no line has a prefix or a colour. Every byte goes out as it comes, or
 * as its replacement, so no text is held and a line may be endless. */
#include "cli/print/output.h"
#include "cli/print/printer.h"

/* The bytes of a piece from `from` up to `to`, both offsets in the input. None if `from` lies further. */
static struct lines stretch_of(const struct piece *piece, uint64_t from, uint64_t to) {
    from = SMALLER(LARGER(from, piece->offset), to);
    return (struct lines){.bytes = piece->bytes + (from - piece->offset), .size = to - from, .offset = from};
}

static uint64_t end_of_text(const struct writer *writer, const struct piece *piece) {
    return piece->offset + piece->size - (piece->terminator_added && writer->keeps_unended_line);
}

/* What lies before the first match may belong to a match of an earlier piece, which is not known yet. */
static uint64_t prepared_from(const struct piece *piece) {
    return piece_starts_line(piece) ? piece->offset : piece->matches[0].offset;
}

static void prepare_stream(struct writer *writer, const struct piece *piece) {
    if (piece->match_count == 0 || piece->size / piece->match_count >= LONG_RUN ||
        replaces_across_pieces(writer->style->options))
        return;
    put_bytes(writer->out, &(struct preparation){0}, sizeof(struct preparation));
    put_replaced(writer, stretch_of(piece, prepared_from(piece), end_of_text(writer, piece)));
}

static bool print_stream(struct printer_state *state, struct writer *writer, const struct piece *piece,
                         uint64_t quota) {
    (void)quota;
    const struct preparation *preparation = preparation_of(piece);
    if (preparation) {
        struct lines head = stretch_of(piece, state->replaced_end, prepared_from(piece));
        put_bytes(writer->out, head.bytes, head.size);
        put_bytes(writer->out, preparation + 1, piece->prepared->size - sizeof *preparation);
        const manygrep_match *last = &piece->matches[piece->match_count - 1];
        state->replaced_end = last->offset + last->length;
    } else {
        resume_replacing(state, writer);
        put_replaced(writer, stretch_of(piece, writer->ahead.replaced_end, end_of_text(writer, piece)));
        state->replaced_end = writer->ahead.replaced_end;
    }
    return true;
}

const struct printer stream_printer = {prepare_stream, print_stream};

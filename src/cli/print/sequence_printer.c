/* This printer shows FASTA and FASTQ records. A piece holds whole ones, so nothing lasts from one piece to
 * the next. Records that follow each other are written as one block, unless each needs a prefix or a colour.
 */
#include "cli/print/output.h"
#include "cli/print/printer.h"

/* The records [from, to) of a piece, as if they were one line. */
static struct lines block_of(const struct piece *piece, uint32_t from, uint32_t to) {
    const struct record *ends = piece->records->each - 1;
    const size_t start = ends[from].bytes - ends[0].bytes;
    return (struct lines){piece->bytes + start, ends[to].bytes - ends[from].bytes, piece->offset + start,
                          piece->lines_before + ends[from].lines - ends[0].lines, 1};
}

static void put_run(struct writer *writer, const struct piece *piece, uint32_t from, uint32_t to) {
    for (const uint32_t step = writes_verbatim(writer) ? to - from : 1; from < to; from += step) {
        const struct lines block = block_of(piece, from, from + step);
        put_block(writer, &block);
    }
}

static void put_selected(struct writer *writer, const struct piece *piece, uint64_t quota) {
    const struct options *options = writer->style->options;
    /* Names would spoil the format, so several files are not reason enough for them. */
    if (options->names != WHEN_ALWAYS) {
        writer->prefixes.name = NULL;
        writer->prefixes.tab &= options->line_numbers || options->byte_offsets;
    }
    for (uint32_t i = 0, from = 0; i < piece->matched_count + options->invert && quota > 0; i++) {
        const uint32_t index = i < piece->matched_count ? piece->matched[i].index : piece->line_count;
        from = options->invert ? from : index;
        const uint32_t count = (uint32_t)SMALLER(index + !options->invert - from, quota);
        put_run(writer, piece, from, from + count);
        quota -= count;
        from = index + 1;
    }
}

static void prepare_sequences(struct writer *writer, const struct piece *piece) {
    const struct options *options = writer->style->options;
    if (options->only_matching ||
        (options->invert && !options->line_numbers && piece->size / (piece->matched_count + 1) >= LONG_RUN))
        return;
    put_bytes(writer->out, &(struct preparation){0}, sizeof(struct preparation));
    put_selected(writer, piece, UNLIMITED);
}

static bool print_sequences(struct printer_state *state, struct writer *writer, const struct piece *piece,
                            uint64_t quota) {
    (void)state;
    const struct preparation *preparation = preparation_of(piece);
    if (preparation)
        put_bytes(writer->out, preparation + 1, piece->prepared->size - sizeof *preparation);
    else if (!writer->style->options->only_matching)
        put_selected(writer, piece, quota);
    return true;
}

const struct printer sequence_printer = {prepare_sequences, print_sequences};

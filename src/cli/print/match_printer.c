/* This printer serves -o and --json. It holds no text, only the output for the unended line, so a line may
 * be endless. */
#include "cli/print/output.h"
#include "cli/print/printer.h"

/* A NUL later in its line withholds a match, so its output waits for the end of the line. In a line longer
 * than this it does not, whatever the size of the pieces. Nor does JSON, unless -I is given. */
#define LONGEST_WAIT MIB

/* Lines of context are not printed, but they join groups as if they were. */
static void enter_group_around(struct writer *writer, uint64_t line) {
    const struct options *options = writer->style->options;
    enter_group(writer, line - SMALLER(line, options->before), line + 1 + options->after);
}

static void put_ended_lines(struct writer *writer, const struct piece *piece, uint64_t quota) {
    struct lines part = {.bytes = piece->bytes, .offset = piece->offset};
    uint32_t count = (uint32_t)SMALLER(piece->matched_count, quota);
    /* Where it does not matter which line a match is in, the last line stands for all. */
    bool by_line = writer->groups || writer->prefixes.line_numbers;
    for (uint32_t i = by_line || count == 0 ? 0 : count - 1; i < count; i++) {
        part.size = piece->matched[i].end;
        part.first = piece->lines_before + piece->matched[i].index;
        if (writer->groups)
            enter_group_around(writer, part.first);
        put_matches(writer, &part);
    }
}

/* Follows `put_ended_lines`. */
static void put_open_line(struct writer *writer, const struct piece *piece) {
    put_matches(writer, &(struct lines){piece->bytes, piece->size, piece->offset,
                                        piece->lines_before + piece->line_count, 0});
}

static void prepare_matches(struct writer *writer, const struct piece *piece) {
    if (piece->match_count == 0 || replaces_across_pieces(writer->style->options))
        return;
    struct preparation preparation = {0};
    put_bytes(writer->out, &preparation, sizeof preparation);
    put_ended_lines(writer, piece, UNLIMITED);
    preparation.ended_size = writer->out->size - sizeof preparation;
    put_open_line(writer, piece);
    preparation.withheld = writer->withheld;
    memcpy(writer->out->bytes, &preparation, sizeof preparation);
}

static void release_waiting(struct printer_state *state, struct writer *writer, uint64_t line) {
    if (state->waiting.size == 0)
        return;
    enter_group_around(writer, line);
    put_held(writer, state->waiting.bytes, state->waiting.size, &state->last_text_end);
    state->waiting.size = 0;
}

static bool print_matches(struct printer_state *state, struct writer *writer, const struct piece *piece,
                          uint64_t quota) {
    if (piece->line_count > 0) {
        release_waiting(state, writer, piece->lines_before);
        state->open_line_offset = piece->offset + open_line_start(piece, writer->style->options->terminator);
    }
    const struct options *options = writer->style->options;
    bool waits = !(options->json && options->binary_files == BINARY_AS_TEXT) &&
                 piece->offset + piece->size - state->open_line_offset <= LONGEST_WAIT;
    const struct preparation *preparation = preparation_of(piece);
    if (preparation) {
        const uint8_t *output = (const uint8_t *)(preparation + 1);
        size_t size = piece->prepared->size - sizeof *preparation;
        size_t ready = waits ? preparation->ended_size : size;
        if (!waits)
            release_waiting(state, writer, piece->lines_before);
        put_held(writer, output, ready, &state->last_text_end);
        put_bytes(&state->waiting, output + ready, size - ready);
        writer->withheld |= preparation->withheld;
        return true;
    }
    resume_replacing(state, writer);
    put_ended_lines(writer, piece, quota);
    if (piece->matched_count < quota) {
        struct buffer *out = writer->out;
        writer->out = &state->waiting;
        put_open_line(writer, piece);
        writer->out = out;
    }
    state->replaced_end = writer->ahead.replaced_end;
    if (!waits)
        release_waiting(state, writer, piece->lines_before + piece->line_count);
    return true;
}

const struct printer match_printer = {prepare_matches, print_matches};

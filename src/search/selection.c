/* An input is text up to its first NUL that matters, and binary from there on; with a NUL in its head, all of
 * it is binary. Lines of text are shown and counted. Of the binary rest it only matters whether one more line
 * is selected. */
#include "search/selection.h"

#include "base/lines.h"

enum line_ends selection_line_ends(const struct selection_options *options) {
    return line_ends_for(options->terminator, options->binary_files);
}

bool selection_heeds_nul(const struct selection_options *options) {
    return selection_line_ends(options) == LINES_LF_OR_NUL &&
           (options->show || options->binary_files == BINARY_SKIPPED);
}

unsigned selection_outputs(const struct selection_options *options) {
    const bool stops_at_line = options->max_count != UNLIMITED && !options->one_enough;
    return options->show || stops_at_line || selection_heeds_nul(options) ? OUTPUT_LINES : OUTPUT_COUNT;
}

/* The head of a range is not that of its file. */
static bool starts_binary(const struct input *input) {
    return input->nul_in_head && !input->is_range;
}

bool selection_skips_whole(const struct selection_options *options, const struct input *input) {
    return options->binary_files == BINARY_SKIPPED && selection_heeds_nul(options) && starts_binary(input);
}

bool selection_sees_binary(const struct selection_options *options, const struct input *input,
                           const struct piece *piece) {
    return selection_heeds_nul(options) && (starts_binary(input) || piece->first_nul != NOWHERE);
}

/* The offset in the input just past the `count`-th selected line of a piece that has so many. */
static uint64_t selected_end(const struct piece *piece, uint32_t count, bool invert,
                             enum line_ends line_ends) {
    if (!invert)
        return piece->offset + piece->matched[count - 1].end + 1;
    uint32_t passed = 0; /* matched lines before the wanted one */
    while (passed < piece->matched_count && piece->matched[passed].index < count + passed)
        passed++;
    if (piece->records)
        return piece->offset + piece->records->each[count + passed - 1].bytes -
               piece->records->each[-1].bytes;
    size_t at = passed > 0 ? piece->matched[passed - 1].end + 1 : 0;
    for (uint32_t index = passed > 0 ? piece->matched[passed - 1].index + 1 : 0; index < count + passed; at++)
        index += is_line_end(piece->bytes[at], line_ends);
    return piece->offset + at;
}

static struct piece piece_before_nul(const struct piece *piece) {
    struct piece text = *piece;
    text.size = piece->first_nul;
    text.first_nul = NOWHERE;
    text.open_line_matched = false;
    text.prepared = NULL;
    text.line_count = (uint32_t)count_terminators(text.bytes, text.size, LINES_LF);
    while (text.matched_count > 0 && text.matched[text.matched_count - 1].end >= text.size)
        text.matched_count--;
    while (text.match_count > 0 && text.matches[text.match_count - 1].offset >= text.offset + text.size)
        text.match_count--;
    return text;
}

/* Counts `count` selected lines of a piece, which follow `earlier` others in it, as far as the limit allows.
 */
static void count_lines(struct selection *selection, const struct selection_options *options,
                        const struct piece *piece, uint32_t earlier, uint32_t count) {
    const uint32_t taken = (uint32_t)SMALLER(count, options->max_count - selection->count);
    selection->count += taken;
    if (taken > 0 && selection->count == options->max_count && !options->one_enough)
        selection->end = selected_end(piece, earlier + taken, options->invert, selection_line_ends(options));
}

/* This and the next return whether the input is done with. */
static bool take_text(struct selection *selection, const struct selection_options *options,
                      struct input *input, const struct piece *text) {
    const uint64_t quota = options->max_count - selection->count;
    const enum showing showing = options->show ? options->show(options->context, input, text, quota) : SHOWN;
    if (showing == NOT_SHOWN)
        return true;
    count_lines(selection, options, text, 0, selected_count(text, options->invert));
    /* A match gives the answer before its line ends, unless a NUL could still void that line. */
    if (options->one_enough && text->open_line_matched && !options->invert && !selection_heeds_nul(options))
        count_lines(selection, options, text, 0, 1);
    if (options->one_enough && selection->count > 0)
        return true;
    return selection->count == options->max_count && showing != SHOWN_OWING_CONTEXT;
}

/* `earlier` of the piece's selected lines came before the NUL. */
static bool take_binary(struct selection *selection, const struct selection_options *options,
                        const struct piece *piece, uint32_t earlier) {
    selection->binary = true;
    if (options->binary_files == BINARY_SKIPPED || selection->count == options->max_count)
        return true;
    if (selected_count(piece, options->invert) == earlier)
        return false;
    count_lines(selection, options, piece, earlier, 1);
    selection->withheld = true;
    return true;
}

enum verdict selection_take(struct selection *selection, const struct selection_options *options,
                            struct input *input, const struct piece *piece) {
    if (!selection->binary && !selection_sees_binary(options, input, piece)) {
        selection->done = take_text(selection, options, input, piece);
    } else if (selection->binary || starts_binary(input)) {
        selection->done = take_binary(selection, options, piece, 0);
    } else {
        const struct piece text = piece_before_nul(piece);
        selection->done = take_text(selection, options, input, &text) ||
                          take_binary(selection, options, piece, selected_count(&text, options->invert));
    }
    return selection->done ? SKIP_INPUT : GO_ON;
}

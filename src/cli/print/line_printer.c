/* This printer shows selected lines and their context. A piece is taken in three parts: the line that it
 * ends, which is joined with what was held of it; its interior; and the line that it leaves open, which is
 * held. */
#include "base/utf8.h"
#include "cli/print/output.h"
#include "cli/print/printer.h"

/* One call of the printer. */
struct printing {
    struct printer_state *state;
    struct writer *writer;
    const struct options *options;
    uint64_t quota;
};

static void forget(struct held_text *held) {
    held->bytes.size = 0;
    held->matches.size = held->spellings.size = 0;
    held->line_count = 0;
}

/* Copies text, with the writer's matches in it. */
static void hold(struct held_text *held, struct writer *writer, const struct lines *text) {
    put_bytes(&held->bytes, text->bytes, text->size);
    held->line_count += text->count;
    pass_matches(&writer->ahead, text->offset);
    const manygrep_match *matches = writer->ahead.next;
    const size_t count = pass_matches(&writer->ahead, text->offset + text->size);
    put_bytes(&held->matches, matches, count * sizeof *matches);
    for (size_t i = 0; has_fields(writer->style->options) && i < count; i++)
        put_byte(&held->spellings, (uint8_t)origin_of(writer->piece, &matches[i])->spelling);
}

/* A writer like the given one, with the matches of held text ahead. */
static struct writer writer_for_held(const struct writer *writer, const struct held_text *held) {
    struct writer other = *writer;
    other.piece = NULL;
    other.ahead.next = other.copies = (const manygrep_match *)held->matches.bytes;
    other.spellings = held->spellings.bytes;
    other.ahead.count = held->matches.size / sizeof *other.ahead.next;
    return other;
}

/* Held text, given the lines that follow it. */
static struct lines held_lines(const struct held_text *held, const struct lines *next) {
    return (struct lines){held->bytes.bytes, held->bytes.size, next->offset - held->bytes.size,
                          next->first - held->line_count, held->line_count};
}

/* Prints the lines at the start of `gap` that -A or --passthru wants, and takes them out of it. */
static void print_context_after(struct printing *printing, struct lines *gap) {
    if (printing->options->passthru)
        printing->state->context_due = gap->count;
    struct lines context = take_first_lines(gap, printing->state->context_due, printing->options->terminator);
    printing->state->context_due -= context.count;
    put_lines(printing->writer, context, false);
}

/* Prints the lines that -B wants before a run: from the end of `gap`, and from the history if that is short.
 */
static void print_context_before(struct printing *printing, struct lines gap) {
    const struct options *options = printing->options;
    struct held_text *history = &printing->state->history;
    if (gap.count < options->before && history->line_count > 0) {
        struct lines earlier = held_lines(history, &gap);
        struct writer writer = writer_for_held(printing->writer, history);
        put_lines(&writer, take_last_lines(&earlier, options->before - gap.count, options->terminator),
                  false);
        printing->writer->withheld |= writer.withheld;
    }
    forget(history);
    put_lines(printing->writer, take_last_lines(&gap, options->before, options->terminator), false);
}

/* Keeps the last lines of `gap` for -B. The history grows to twice what is needed before it is cut, so that
 * each line is moved only once. */
static void remember(struct printing *printing, struct lines gap) {
    const struct options *options = printing->options;
    struct held_text *history = &printing->state->history;
    if (gap.count >= options->before) {
        forget(history);
    } else if (history->line_count / 2 >= options->before) {
        struct lines stale = held_lines(history, &gap);
        struct lines kept = take_last_lines(&stale, options->before, options->terminator);
        struct writer writer = writer_for_held(printing->writer, history);
        const size_t passed = pass_matches(&writer.ahead, kept.offset);
        buffer_drop_front(&history->matches, passed * sizeof(manygrep_match));
        buffer_drop_front(&history->spellings, has_fields(options) ? passed : 0);
        buffer_drop_front(&history->bytes, stale.size);
        history->line_count = kept.count;
    }
    struct lines last = take_last_lines(&gap, options->before, options->terminator);
    hold(history, printing->writer, &last);
}

static struct runs interior_runs(const struct options *options, const struct piece *piece) {
    return runs_start(piece, piece_starts_line(piece), options->invert, options->terminator);
}

static void print_runs(struct printing *printing, struct runs runs) {
    const struct options *options = printing->options;
    bool has_context = options->before > 0 || options->after > 0 || options->passthru;
    struct lines gap;
    struct lines run;
    while (printing->quota > 0 && runs_next(&runs, &gap, &run)) {
        if (has_context) {
            print_context_after(printing, &gap);
            print_context_before(printing, gap);
        }
        if (run.count > printing->quota) {
            struct lines wanted = take_first_lines(&run, printing->quota, options->terminator);
            runs.rest = (struct lines){run.bytes, run.size + runs.rest.size, run.offset, run.first,
                                       run.count + runs.rest.count};
            run = wanted;
        }
        put_lines(printing->writer, run, true);
        printing->quota -= run.count;
        printing->state->context_due = options->after;
    }
    print_context_after(printing, &runs.rest);
    if (options->before > 0 && printing->quota > 0)
        remember(printing, runs.rest);
}

/* Adds `size` bytes of a piece, from `from` on, to the open line. */
static bool extend_open_line(struct printing *printing, const struct piece *piece, size_t from, size_t size) {
    struct held_text *line = &printing->state->open_line;
    bool ended = size > 0 && piece->bytes[from + size - 1] == printing->options->terminator;
    if (line->bytes.size + size - ended > LONGEST_HELD_LINE)
        return false;
    hold(line, printing->writer, &(struct lines){piece->bytes + from, size, piece->offset + from, 0, 0});
    return true;
}

/* The line that ends first in `piece` is printed as a piece of its own. */
static bool print_joined_line(struct printing *printing, const struct piece *piece) {
    struct held_text *line = &printing->state->open_line;
    size_t size = first_line_size(piece, printing->options->terminator);
    if (!extend_open_line(printing, piece, 0, size))
        return false;
    struct line whole = {.end = (uint32_t)line->bytes.size - 1};
    struct piece joined = {
        .bytes = line->bytes.bytes,
        .size = (uint32_t)line->bytes.size,
        .offset = piece->offset + size - line->bytes.size,
        .lines_before = piece->lines_before,
        .line_count = 1,
        .matched_count = piece->matched_count > 0 && piece->matched[0].index == 0,
        .matched = &whole,
    };
    struct writer *own = printing->writer;
    struct writer writer = writer_for_held(own, line);
    printing->writer = &writer;
    print_runs(printing, runs_start(&joined, true, printing->options->invert, printing->options->terminator));
    own->withheld |= writer.withheld;
    printing->writer = own;
    return true;
}

static void print_interior(struct printing *printing, const struct piece *piece) {
    struct writer *writer = printing->writer;
    const struct preparation *preparation = preparation_of(piece);
    if (preparation && !preparation->verbatim) {
        put_bytes(writer->out, preparation + 1, preparation->ended_size);
        writer->withheld |= preparation->withheld;
        return;
    }
    if (preparation)
        writer->checks_utf8 = false;
    print_runs(printing, interior_runs(printing->options, piece));
}

static bool hold_open_line(struct printing *printing, const struct piece *piece) {
    const struct options *options = printing->options;
    struct printer_state *state = printing->state;
    bool may_be_context =
        options->passthru || state->context_due > 0 || (options->before > 0 && printing->quota > 0);
    bool may_be_selected = printing->quota > 0 && !(options->invert && piece->open_line_matched);
    state->open_line_dropped |= !may_be_context && !may_be_selected;
    /* A selected line shows none of its text under -ov, so there its last part will do. */
    if (state->open_line_dropped || (options->only_matching && !may_be_context)) {
        forget(&state->open_line);
        return true;
    }
    size_t from = open_line_start(piece, options->terminator);
    return extend_open_line(printing, piece, from, piece->size - from);
}

static bool print_lines(struct printer_state *state, struct writer *writer, const struct piece *piece,
                        uint64_t quota) {
    struct printing printing = {state, writer, writer->style->options, quota};
    if (piece->line_count > 0) {
        if (!piece_starts_line(piece) && !state->open_line_dropped && !print_joined_line(&printing, piece))
            return false;
        forget(&state->open_line);
        state->open_line_dropped = false;
        print_interior(&printing, piece);
    }
    return hold_open_line(&printing, piece);
}

static void prepare_lines(struct writer *writer, const struct piece *piece) {
    const struct options *options = writer->style->options;
    uint32_t selected = selected_count(piece, options->invert);
    if (selected == 0 && !options->passthru)
        return;
    struct runs runs = interior_runs(options, piece);
    struct preparation preparation = {
        .verbatim = writes_verbatim(writer) &&
                    runs.rest.size / (piece->line_count - selected + 1) >= LONG_RUN &&
                    selected >= piece->line_count / 2 &&
                    (!writer->checks_utf8 || utf8_is_valid(runs.rest.bytes, runs.rest.size)),
    };
    put_bytes(writer->out, &preparation, sizeof preparation);
    struct lines gap;
    struct lines run;
    while (!preparation.verbatim && runs_next(&runs, &gap, &run)) {
        if (options->passthru)
            put_lines(writer, gap, false);
        put_lines(writer, run, true);
    }
    if (options->passthru)
        put_lines(writer, runs.rest, false);
    preparation.withheld = writer->withheld;
    preparation.ended_size = writer->out->size - sizeof preparation;
    memcpy(writer->out->bytes, &preparation, sizeof preparation);
}

const struct printer line_printer = {prepare_lines, print_lines};

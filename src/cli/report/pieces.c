/* Each piece goes through the selection, and what that lets through goes to a printer. Several inputs are
 * searched at once, but their output must come in order. So only the input in front writes to standard
 * output, and the others print into a backlog until their turn comes. */
#include "cli/print/output.h"
#include "cli/report/state.h"

static struct writer writer_for_piece(const struct report *report, const struct input *input,
                                      const struct piece *piece, struct buffer *out) {
    const struct visit *visit = input->state;
    struct writer writer = writer_make(&report->style, input, visit->prefix, out);
    writer.piece = piece;
    writer.ahead.next = piece->matches;
    writer.ahead.count = piece->match_count;
    writer.keeps_unended_line = !visit->among_several;
    return writer;
}

static const struct printer *printer_of(const struct report *report, const struct visit *visit) {
    const struct options *options = report->options;
    bool is_bare =
        !visit->prefix && !options->line_numbers && !options->byte_offsets && !report->style.colored;
    return options->passthru && is_bare ? &stream_printer : report->printer;
}

void prepare_piece(void *context, const struct input *input, const struct piece *piece) {
    const struct report *report = context;
    if (selection_sees_binary(&report->selecting, input, piece))
        return;
    struct writer writer = writer_for_piece(report, input, piece, piece->prepared);
    printer_of(report, input->state)->prepare(&writer, piece);
}

/* Only now is it known whether a separator goes before the backlog. */
void come_to_front(struct report *report, struct input *input) {
    struct visit *visit = input->state;
    if (visit->in_front)
        return;
    visit->in_front = true;
    visit->printer.groups.after_others = report->grouped;
    struct writer writer = {.style = &report->style, .out = standard_output()};
    if (report->grouped && visit->printer.groups.begun)
        put_group_separator(&writer);
    put_held(&writer, visit->backlog.bytes, visit->backlog.size, &visit->printer.last_text_end);
    buffer_free(&visit->backlog);
}

enum showing print_text(void *context, struct input *input, const struct piece *text, uint64_t quota) {
    struct report *report = context;
    struct visit *visit = input->state;
    if (text->in_front) {
        pthread_mutex_lock(&report->lock);
        come_to_front(report, input);
    }
    struct writer writer =
        writer_for_piece(report, input, text, text->in_front ? standard_output() : &visit->backlog);
    if (report->options->group_separator)
        writer.groups = &visit->printer.groups;
    visit->line_too_long = !printer_of(report, visit)->print(&visit->printer, &writer, text, quota);
    visit->withheld |= writer.withheld;
    input->backlog = text->in_front ? 0 : visit->backlog.size + printer_state_size(&visit->printer);
    if (text->in_front) {
        if (report->destination.eager)
            output_flush();
        pthread_mutex_unlock(&report->lock);
    }
    if (visit->line_too_long)
        return NOT_SHOWN;
    return visit->printer.context_due > 0 ? SHOWN_OWING_CONTEXT : SHOWN;
}

void count_progress(struct report *report, struct visit *visit, uint64_t text_bytes, uint64_t file_bytes) {
    file_bytes = LARGER(file_bytes, visit->file_bytes);
    progress_add(&report->progress, text_bytes, file_bytes - visit->file_bytes);
    visit->file_bytes = file_bytes;
}

enum verdict consume_piece(void *context, struct input *input, const struct piece *piece) {
    struct report *report = context;
    struct visit *visit = input->state;
    if (!visit->started)
        visit->meets_cr = cautions_meet_cr(&report->cautions, piece);
    visit->started = true;
    const uint64_t file_bytes =
        input->file_start >= 0 ? piece->offset + piece->size - piece->terminator_added : piece->encoded_size;
    count_progress(report, visit, piece->size, input->kind == INPUT_MEMBER ? 0 : file_bytes);
    if (!report->audit.options || selection_sees_binary(&report->selecting, input, piece))
        return selection_take(&visit->selection, &report->selecting, input, piece);
    if (audit_take(&report->audit, &visit->audit, piece, &visit->selection, &report->selecting) !=
        MANYGREP_OK)
        exit_without_memory();
    if (!visit->selection.done)
        selection_take(&visit->selection, &report->selecting, input, piece);
    return visit->selection.done && audit_lets_stop(&report->audit) ? SKIP_INPUT : GO_ON;
}

/* Inputs end in their order. That is the time for an input's messages, for its count or name, and for its
 * part in the exit status. */
#include "cli/messages.h"
#include "cli/print/output.h"
#include "cli/report/state.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

static void tell(const struct visit *visit, const char *message) {
    output_flush();
    complain("%s: %s", visit->name, message);
}

/* Why an input was not searched as far as it had to be, or NULL. */
static const char *input_error(const struct report *report, const struct input *input) {
    const struct visit *visit = input->state;
    if (visit->found.kind == FOUND_ERROR)
        return strerror(visit->found.error);
    if (visit->found.kind == FOUND_DIRECTORY)
        return strerror(EISDIR);
    if (input->failure && input->failure->is_of_line && selection_skips_whole(&report->selecting, input))
        return NULL;
    /* How far the searcher read ahead of the need depends on the size of its chunks. */
    return input->failure && !visit->selection.done ? input->failure->message : NULL;
}

/* For a message that starts with the number of a line. A part of --shard knows only its own lines. */
static void tell_of_line(const struct input *input, const char *message) {
    const struct visit *visit = input->state;
    output_flush();
    if (input->range_from > 0)
        complain("%s, from byte %" PRIu64 " on: %s", visit->name, input->range_from, message);
    else
        tell(visit, message);
}

static void warn(void *visit, const char *code, const char *text) {
    (void)code;
    output_flush();
    complain("%s: warning: %s", ((const struct visit *)visit)->name, text);
}

static void tell_faults(struct report *report, const struct input *input) {
    const struct options *options = report->options;
    const struct visit *visit = input->state;
    const char *error = input_error(report, input);
    report->troubled |= error || visit->line_too_long || visit->audit.fault_count > 0;
    const bool withheld = visit->withheld || visit->selection.withheld;
    if (withheld && options->binary_files == BINARY_WITHHELD && !report->destination.discards)
        tell(visit, "binary file matches");
    if (visit->line_too_long)
        tell(visit, "a line is longer than 1 GiB, the most that is held for printing; -c, -l, -q and -o have "
                    "no such limit");
    if (visit->audit.fault_count > 0)
        tell_of_line(input, audit_describe_faults(&visit->audit).text);
    if (error && input->failure && input->failure->is_of_line)
        tell_of_line(input, error);
    else if (error && !options->no_messages)
        tell(visit, error);
    if (options->no_messages)
        return;
    if (visit->found.kind == FOUND_LOOP)
        tell(visit, "warning: recursive directory loop");
    const bool skipped = (visit->selection.binary && options->binary_files == BINARY_SKIPPED) ||
                         selection_skips_whole(&report->selecting, input);
    cautions_tell(&report->cautions, (struct ended_input){input, skipped, visit->meets_cr}, warn,
                  input->state);
}

/* An input that could be opened gets its count, or its place under -L, even if reading it then failed. */
static bool was_opened(const struct input *input) {
    const struct visit *visit = input->state;
    if (input->kind == INPUT_NOTHING)
        return visit->found.kind == FOUND_DIRECTORY;
    if (input->kind == INPUT_DESCRIPTOR)
        return descriptor_is_readable(input->descriptor);
    return !input->failure || visit->started || input->failure->status == MANYGREP_ERROR_DATA;
}

static void print_summary(const struct report *report, const struct input *input) {
    const struct visit *visit = input->state;
    enum show show = report->options->show;
    struct writer writer = writer_make(&report->style, input, visit->prefix, standard_output());
    if (show == SHOW_COUNTS)
        put_count(&writer, visit->selection.count);
    else if (show == (visit->selection.count > 0 ? SHOW_FILES_WITH : SHOW_FILES_WITHOUT))
        put_name(&writer, visit->name);
}

/* Leaves standard input where the next command of a script expects it. */
static void leave_standard_input(const struct report *report, const struct input *input) {
    const struct visit *visit = input->state;
    bool counted_out = visit->selection.count == report->options->max_count && !report->selecting.one_enough;
    if (counted_out && input->file_start >= 0) {
        seek_standard_input((uint64_t)input->file_start + visit->selection.end);
    } else if (!counted_out && !seek_standard_input(UNLIMITED) && visit->selection.binary &&
               !report->selecting.one_enough) {
        output_flush();
        drain_standard_input();
    }
}

enum verdict finish_input(void *context, struct input *input, bool abandoned) {
    struct report *report = context;
    struct visit *visit = input->state;
    count_progress(report, visit, 0, input->is_range ? 0 : input->file_size);
    pthread_mutex_lock(&report->lock);
    if (!abandoned) {
        come_to_front(report, input);
        report->grouped |= visit->printer.groups.begun;
        report->selected |= visit->selection.count > 0;
        tell_faults(report, input);
        if (was_opened(input) && has_own_text(input))
            print_summary(report, input);
        if (report->destination.eager)
            output_flush();
        if (visit->found.kind == FOUND_STANDARD_INPUT && visit->started)
            leave_standard_input(report, input);
    }
    bool answered =
        report->selected && report->options->show == SHOW_NOTHING && audit_lets_stop(&report->audit);
    pthread_mutex_unlock(&report->lock);
    if (visit->found.descriptor >= 0)
        close(visit->found.descriptor);
    printer_state_free(&visit->printer);
    buffer_free(&visit->backlog);
    audit_end_input(&report->audit, &visit->audit);
    return answered ? STOP_SEARCH : GO_ON;
}

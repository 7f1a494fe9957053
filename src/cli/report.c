/* The searcher's consumer. It keeps output and messages in the order of the inputs. */
#include "cli/report.h"

#include "cli/needs.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "cli/streams.h"
#include "cli/tallies.h"

#include <errno.h>
#include <unistd.h>

struct report {
    const struct options *options;
    struct style style;
    const struct printer *printer; /* NULL unless text is shown */
    struct selection_options selecting;
    struct destination destination;
    struct walk walk;
    struct shard shard;
    struct progress progress;

    pthread_mutex_t lock; /* guards standard output, and the members below */
    bool grouped;         /* a finished input has printed a group */
    bool selected;
    bool troubled;
};

/* The state of one input. */
struct visit {
    struct found found;
    const char *name;
    const char *prefix; /* the name, or NULL if lines go without it */
    struct selection selection;
    uint64_t file_bytes; /* that the progress has been told of */
    bool among_several;
    bool started;
    bool withheld; /* by the printer, because it was not valid UTF-8 */
    bool line_too_long;
    bool in_front;
    struct buffer backlog;
    struct printer_state printer;
    char path[];
};

static bool next_input(void *context, struct input *input) {
    struct report *report = context;
    const struct options *options = report->options;
    struct found found;
    struct assignment assignment = {.kind = ASSIGNED_WHOLE};
    if (options->shard_count > 0 ? !shard_next(&report->shard, &report->walk, &found, &assignment)
                                 : !walk_next(&report->walk, &found))
        return false;
    size_t path_size = strlen(found.path) + 1;
    if (buffer_reserve(&input->room, sizeof(struct visit) + path_size) != MANYGREP_OK)
        exit_without_memory();
    struct visit *visit = (struct visit *)input->room.bytes;
    *visit = (struct visit){.found = found};
    visit->found.path = memcpy(visit->path, found.path, path_size);
    visit->name = found.kind == FOUND_STANDARD_INPUT ? options->label : visit->path;
    visit->among_several = options->operand_count > 1 || found.nested;
    if (options->names == WHEN_ALWAYS || (options->names == WHEN_AUTO && visit->among_several))
        visit->prefix = visit->name;

    input->state = visit;
    input->exclusive = found.kind == FOUND_STANDARD_INPUT || found.kind == FOUND_DEVICE;
    input->path = visit->path;
    input->descriptor = found.kind == FOUND_STANDARD_INPUT ? STDIN_FILENO : found.descriptor;
    input->is_range = assignment.kind == ASSIGNED_RANGE;
    input->range_from = assignment.from;
    input->range_to = assignment.to;
    if (input->descriptor >= 0)
        input->kind = INPUT_DESCRIPTOR;
    else
        input->kind = found.kind == FOUND_FILE || found.kind == FOUND_DEVICE ? INPUT_PATH : INPUT_NOTHING;
    return true;
}

static struct writer writer_for_piece(const struct report *report, const struct input *input,
                                      const struct piece *piece, struct buffer *out) {
    const struct visit *visit = input->state;
    struct writer writer = writer_make(&report->style, input, visit->prefix, out);
    writer.matches = piece->matches;
    writer.match_count = piece->match_count;
    writer.keeps_unended_line = !visit->among_several;
    return writer;
}

static const struct printer *printer_of(const struct report *report, const struct visit *visit) {
    const struct options *options = report->options;
    bool is_bare =
        !visit->prefix && !options->line_numbers && !options->byte_offsets && !report->style.colored;
    return options->passthru && is_bare ? &stream_printer : report->printer;
}

static void prepare_piece(void *context, const struct input *input, const struct piece *piece) {
    const struct report *report = context;
    if (selection_sees_binary(&report->selecting, input, piece))
        return;
    struct writer writer = writer_for_piece(report, input, piece, piece->prepared);
    printer_of(report, input->state)->prepare(&writer, piece);
}

/* Writes what an input has kept back. Only now is it known whether a separator goes before it. */
static void come_to_front(struct report *report, struct input *input) {
    struct visit *visit = input->state;
    if (visit->in_front)
        return;
    visit->in_front = true;
    visit->printer.groups.after_others = report->grouped;
    if (report->grouped && visit->printer.groups.begun)
        put_group_separator(&(struct writer){.style = &report->style, .out = standard_output()});
    put_bytes(standard_output(), visit->backlog.bytes, visit->backlog.size);
    buffer_free(&visit->backlog);
}

static enum showing print_text(void *context, struct input *input, const struct piece *text, uint64_t quota) {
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

static void count_progress(struct report *report, struct visit *visit, uint64_t text_bytes,
                           uint64_t file_bytes) {
    file_bytes = LARGER(file_bytes, visit->file_bytes);
    progress_add(&report->progress, text_bytes, file_bytes - visit->file_bytes);
    visit->file_bytes = file_bytes;
}

static enum verdict consume_piece(void *context, struct input *input, const struct piece *piece) {
    struct report *report = context;
    struct visit *visit = input->state;
    visit->started = true;
    count_progress(report, visit, piece->size,
                   input->file_start >= 0 ? piece->offset + piece->size - piece->terminator_added
                                          : piece->encoded_size);
    return selection_take(&visit->selection, &report->selecting, input, piece);
}

static void tell(const struct visit *visit, const char *message) {
    output_flush();
    complain("%s: %s", visit->name, message);
}

/* Why an input was not searched as far as it had to be, or NULL. */
static const char *input_error(const struct input *input) {
    const struct visit *visit = input->state;
    if (visit->found.kind == FOUND_ERROR)
        return strerror(visit->found.error);
    if (visit->found.kind == FOUND_DIRECTORY)
        return strerror(EISDIR);
    /* How far the searcher read ahead of the need depends on the size of its chunks. */
    return input->failure && !visit->selection.done ? input->failure->message : NULL;
}

static void tell_faults(struct report *report, const struct input *input) {
    const struct options *options = report->options;
    const struct visit *visit = input->state;
    const char *error = input_error(input);
    report->troubled |= error || visit->line_too_long;
    const bool withheld = visit->withheld || visit->selection.withheld;
    if (withheld && options->binary_files == BINARY_WITHHELD && !report->destination.discards)
        tell(visit, "binary file matches");
    if (visit->line_too_long)
        tell(visit, "a line is longer than 1 GiB, the most that is held for printing; -c, -l, -q and -o have "
                    "no such limit");
    if (options->no_messages)
        return;
    if (error)
        tell(visit, error);
    if (visit->found.kind == FOUND_LOOP)
        tell(visit, "warning: recursive directory loop");
    bool skipped = visit->selection.binary && options->binary_files == BINARY_SKIPPED;
    if (!options->strict && !skipped && format_is_unsupported(input->format)) {
        output_flush();
        warn_not_decoded(visit->name, input->format);
    }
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

static enum verdict finish_input(void *context, struct input *input, bool abandoned) {
    struct report *report = context;
    struct visit *visit = input->state;
    count_progress(report, visit, 0, input->is_range ? 0 : input->file_size);
    pthread_mutex_lock(&report->lock);
    if (!abandoned) {
        come_to_front(report, input);
        report->grouped |= visit->printer.groups.begun;
        report->selected |= visit->selection.count > 0;
        tell_faults(report, input);
        if (was_opened(input))
            print_summary(report, input);
        if (report->destination.eager)
            output_flush();
        if (visit->found.kind == FOUND_STANDARD_INPUT && visit->started)
            leave_standard_input(report, input);
    }
    bool answered = report->selected && report->options->show == SHOW_NOTHING;
    pthread_mutex_unlock(&report->lock);
    if (visit->found.descriptor >= 0)
        close(visit->found.descriptor);
    printer_state_free(&visit->printer);
    buffer_free(&visit->backlog);
    return answered ? STOP_SEARCH : GO_ON;
}

static void flush_while_idle(void *context) {
    struct report *report = context;
    pthread_mutex_lock(&report->lock);
    output_flush();
    pthread_mutex_unlock(&report->lock);
}

static void tell_notice(void *context, const char *message) {
    flush_while_idle(context);
    complain("%s", message);
}

static struct search describe_search(struct report *report) {
    const struct options *options = report->options;
    struct search search = {
        .outputs = outputs_needed(&report->style, &report->selecting),
        .line_ends = selection_line_ends(&report->selecting),
        .decode = !options->strict,
        .consumer =
            {
                .context = report,
                .next = next_input,
                .prepare = report->printer && !order_is_needed(options) ? prepare_piece : NULL,
                .consume = consume_piece,
                .finish = finish_input,
                .idle = flush_while_idle,
                .notice = tell_notice,
            },
    };
    /* Reading its own output is a danger only where each line printed can be found again. */
    if (report->printer && options->max_count > 1) {
        search.output_device = report->destination.device;
        search.output_inode = report->destination.inode;
    }
    return search;
}

/* Tallies are printed only after a search that reached its end. */
static manygrep_status run_search(struct report *report, struct searcher *searcher) {
    const struct options *options = report->options;
    const manygrep_list *list = report->style.list;
    const bool sharded = options->shard_count > 0;
    struct search search = describe_search(report);
    if (sharded) {
        const struct shard_options sharding = shard_needed(options, &report->selecting);
        TRY(shard_start(&report->shard, &sharding, walk_of(options)));
    }
    const size_t tallies_size = shows_tallies(options) ? list->count * sizeof *search.tallies : 0;
    if (shows_tallies(options) && !(search.tallies = block_allocate(tallies_size)))
        return FAIL_MEMORY();
    progress_start(&report->progress, options, sharded ? report->shard.to - report->shard.from : UNLIMITED);
    manygrep_status status = searcher_run(searcher, &search);
    progress_end(&report->progress);
    if (status == MANYGREP_OK && sharded)
        status = shard_check(&report->shard);
    if (status == MANYGREP_OK && search.tallies)
        report->selected = print_tallies(options, list, search.tallies);
    block_free(search.tallies, tallies_size);
    return status;
}

enum exit_status search_and_report(const struct options *options, const struct loaded_list *loaded,
                                   struct searcher *searcher) {
    struct report report = {
        .options = options,
        .printer = printer_needed(options),
        .selecting = selection_needed(options),
        .destination = examine_destination(options->line_buffered),
        .walk = walk_of(options),
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };
    style_start(&report.style, options, loaded);
    report.selecting.show = report.printer ? print_text : NULL;
    report.selecting.context = &report;
    manygrep_status status = run_search(&report, searcher);
    shard_free(&report.shard);
    walk_free(&report.walk);
    output_flush();
    if (report.selected && options->show == SHOW_NOTHING)
        return EXIT_SELECTED;
    if (status != MANYGREP_OK)
        complain("%s", failure_message());
    if (status != MANYGREP_OK || report.troubled)
        return EXIT_TROUBLE;
    return report.selected ? EXIT_SELECTED : EXIT_NONE_SELECTED;
}

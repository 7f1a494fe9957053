/* Inputs end in their order. That is the time for an input's warnings and its outcome. */
#include "api/arguments.h"
#include "api/search/state.h"
#include "api/wording.h"

#include <unistd.h>

static void warn(const struct inquiry *inquiry, const struct visit *visit, const char *code,
                 const char *text) {
    const struct remark remark = {.code = code, .file = visit->name, .place = visit->name, .text = text};
    pass_on_warning(inquiry->options.on_warning, inquiry->options.context, &remark);
}

/* Fails unless the input was searched as far as it had to be, and understood. */
static manygrep_status check_input(const struct input *input) {
    const struct visit *visit = input->state;
    TRY(visit->error ? FAIL_ERRNO(visit->error) : failure_raise(&visit->failure));
    if (!input->is_unpacked && format_hides_text(input->format) && format_decoding(input->format)->is_archive)
        return FAIL(MANYGREP_ERROR_DATA,
                    "%s is not decoded; search its members with MANYGREP_ARCHIVES, or set "
                    "MANYGREP_NO_DECODING to take it as it is",
                    format_name(input->format));
    if (!input->is_unpacked)
        TRY(check_format(input->format, "MANYGREP_NO_DECODING"));
    /* How far the searcher read ahead of the need depends on the size of its chunks. */
    if (input->failure && !visit->selection.done)
        return failure_raise(input->failure);
    if (visit->audit.fault_count > 0)
        return FAIL(MANYGREP_ERROR_DATA, "%s", audit_describe_faults(&visit->audit).text);
    return MANYGREP_OK;
}

static void tell_outcome(struct inquiry *inquiry, const struct input *input) {
    const manygrep_search_options *options = &inquiry->options;
    const struct visit *visit = input->state;
    struct failure failure = {0};
    failure_keep(&failure, with_name(reworded(check_input(input)), visit->name));
    if (inquiry->failure.status == MANYGREP_OK)
        inquiry->failure = failure;
    if (!input->is_unpacked && format_is_unsupported(input->format) && !format_hides_text(input->format))
        warn(inquiry, visit, "not-decoded", format_warning(input->format, true).text);
    if (input->lacks_closing_block)
        warn(inquiry, visit, "no-closing-block", BGZF_WARNING);
    const bool has_failed = failure.status != MANYGREP_OK;
    const manygrep_outcome outcome = {sizeof outcome,
                                      visit->index,
                                      visit->name,
                                      visit->selection.count,
                                      has_failed ? failure.message : NULL,
                                      .status = failure.status};
    /* An archive has told all through its members, unless it has a fault of its own. */
    if (options->on_outcome && (has_failed || !input->is_unpacked))
        inquiry->stopped = options->on_outcome(options->context, &outcome) != 0;
}

enum verdict end_visit(void *context, struct input *input, bool abandoned) {
    struct inquiry *inquiry = context;
    struct visit *visit = input->state;
    inquiry->count += visit->selection.count;
    if (!abandoned)
        inquiry->reading = input->failure ? input->failure->status : MANYGREP_OK;
    if (!abandoned && !inquiry->stopped)
        tell_outcome(inquiry, input);
    if (visit->owns_descriptor)
        close(input->descriptor);
    audit_end_input(&inquiry->audit, &visit->audit);
    return inquiry->stopped ? STOP_SEARCH : GO_ON;
}

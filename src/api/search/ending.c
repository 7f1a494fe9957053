/* Inputs end in their order. That is the time for an input's warnings and its outcome. */
#include "api/arguments.h"
#include "api/search/state.h"
#include "api/wording.h"

#include <unistd.h>

struct warned {
    const manygrep_search_options *options;
    const char *name;
};

static void warn(void *context, const char *code, const char *text) {
    const struct warned *warned = context;
    const struct remark remark = {.code = code, .file = warned->name, .place = warned->name, .text = text};
    pass_on_warning(warned->options->on_warning, warned->options->context, &remark);
}

/* Nobody may be there to read a warning, so text that is sure to be missed is an error. */
static manygrep_status check_decoded(const struct input *input) {
    if (input->ends_like_zip)
        return FAIL(MANYGREP_ERROR_DATA, ZIP_END_WARNING);
    if (input->is_unpacked)
        return MANYGREP_OK;
    if (format_hides_text(input->format) && format_decoding(input->format)->is_archive)
        return FAIL(MANYGREP_ERROR_DATA,
                    "%s is not decoded; search its members with MANYGREP_ARCHIVES, or set "
                    "MANYGREP_NO_DECODING to take it as it is",
                    format_name(input->format));
    return check_format(input->format, "MANYGREP_NO_DECODING");
}

/* Fails unless the input was searched as far as it had to be, and understood. */
static manygrep_status check_input(const struct input *input) {
    const struct visit *visit = input->state;
    TRY(visit->error ? FAIL_ERRNO(visit->error) : failure_raise(&visit->failure));
    TRY(check_decoded(input));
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
    if (check_decoded(input) == MANYGREP_OK)
        cautions_tell(&inquiry->cautions, (struct ended_input){input, .meets_cr = visit->meets_cr}, warn,
                      &(struct warned){options, visit->name});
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

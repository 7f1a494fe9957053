/* One call of manygrep_search from start to end: the results that are wanted decide what the searcher is
 * asked for, and all that went wrong on the way becomes one status. */
#include "api/arguments.h"
#include "api/search/state.h"
#include "api/wording.h"

static bool wants_records(const manygrep_search_options *options) {
    return options->on_record || options->on_finding;
}

static bool wants_matches(const manygrep_search_options *options) {
    return options->on_finding || options->on_matches || options->on_text;
}

static void plan_results(struct inquiry *inquiry) {
    const manygrep_search_options *options = &inquiry->options;
    const struct listing *listing = inquiry->scanner->listing;
    const bool shows = wants_records(options) || wants_matches(options);
    inquiry->selecting =
        (struct selection_options){.invert = options->flags & MANYGREP_INVERT,
                                   .terminator = usual_terminator(listing->recipe.records.line_ends),
                                   .binary_files = BINARY_AS_TEXT,
                                   .max_count = options->max_count ? options->max_count : UNLIMITED,
                                   .show = shows ? tell_results : NULL,
                                   .context = inquiry};
    inquiry->selects = !options->tallies && (!wants_matches(options) || wants_records(options) ||
                                             options->count || options->max_count);
    inquiry->in_order = shows || options->on_outcome || options->on_warning || inquiry->scanner->progress;
    inquiry->replacements = replacements_of(listing, options);
    inquiry->audit = audit_of(&listing->recipe.records);
    inquiry->cautions = cautions_of(&listing->loaded.query, &listing->recipe.records,
                                    recipe_may_miss_at_cr(&listing->recipe));
}

static bool has_input(const struct inquiry *inquiry, manygrep_input_kind kind) {
    for (size_t i = 0; i < inquiry->input_count; i++)
        if (input_at(inquiry->inputs, i).kind == kind)
            return true;
    return false;
}

static struct search describe_search(struct inquiry *inquiry, uint64_t *tallies) {
    const manygrep_search_options *options = &inquiry->options;
    const struct listing *listing = inquiry->scanner->listing;
    const unsigned matches = options->flags & MANYGREP_OVERLAP ? OUTPUT_ALL : OUTPUT_LONGEST;
    struct search search = {
        .outputs = (tallies ? OUTPUT_TALLIES : 0) | (wants_matches(options) ? matches : 0) |
                   (inquiry->selects ? selection_outputs(&inquiry->selecting) : 0),
        .line_ends = !inquiry->selects && may_cross_lines(inquiry->scanner)
                         ? LINES_NONE
                         : listing->recipe.records.line_ends,
        .decode = inquiry->scanner->decode,
        .encoding = options->encoding,
        .use = options->on_text || (inquiry->selecting.invert && options->max_count) ? USES_ALL_TEXT
                                                                                     : USES_NO_TEXT,
        .on_caller = inquiry->in_order,
        .reads_on_caller = has_input(inquiry, MANYGREP_INPUT_CALLBACK),
        .in_order = inquiry->in_order,
        .tallies = tallies,
        .gaps_match = inquiry->selecting.invert,
        .consumer = {.context = inquiry,
                     .next = open_next_input,
                     .member = options->flags & MANYGREP_ARCHIVES ? open_next_member : NULL,
                     .consume = take_next_piece,
                     .finish = end_visit},
    };
    fit_to_list(&search, listing, &listing->recipe.records, wants_records(options));
    return search;
}

/* A lone input is run as such, so that a short text needs no other thread. Its own failure is known already.
 */
static manygrep_status run_searcher(struct inquiry *inquiry, const struct search *search) {
    struct searcher *searcher = inquiry->scanner->searcher;
    if (inquiry->input_count != 1 || (inquiry->options.flags & (MANYGREP_ARCHIVES | MANYGREP_RECURSIVE)))
        return searcher_run(searcher, search);
    struct input input = {0};
    const manygrep_status status =
        open_next_input(inquiry, &input) ? searcher_run_one(searcher, search, &input) : FAIL_MEMORY();
    buffer_free(&input.room);
    return status == inquiry->reading ? MANYGREP_OK : status;
}

/* Where the searcher counts keys, their tallies go to the entries afterwards. */
static manygrep_status run_search(struct inquiry *inquiry) {
    const struct query *query = &inquiry->scanner->listing->loaded.query;
    uint64_t *tallies = inquiry->options.tallies;
    const bool counts_keys = tallies && query_tallied(query) != query->entries;
    const size_t size = query->keys->count * sizeof *tallies;
    if (counts_keys && !(tallies = block_allocate(size)))
        return FAIL_MEMORY();
    const struct search search = describe_search(inquiry, tallies);
    const manygrep_status status = run_searcher(inquiry, &search);
    searcher_await_gpu(inquiry->scanner->searcher); /* for the reason that scanner_search gives */
    if (counts_keys) {
        query_tally(query, tallies, inquiry->options.tallies);
        block_free(tallies, size);
    }
    return status;
}

/* After a search that has reached its end. */
static manygrep_status conclude(struct inquiry *inquiry) {
    for (uint64_t absent = audit_mistyped_paths(&inquiry->audit); absent; absent &= absent - 1) {
        const struct audit_message message = audit_describe_absence(&inquiry->audit, lowest_bit(absent));
        if (inquiry->failure.status == MANYGREP_OK)
            failure_keep(&inquiry->failure, FAIL(MANYGREP_ERROR_DATA, "%s", message.text));
        else
            pass_on_warning(inquiry->options.on_warning, inquiry->options.context,
                            &(struct remark){"absent-field", .text = message.text});
    }
    return inquiry->lacks_memory ? FAIL_MEMORY() : failure_raise(&inquiry->failure);
}

manygrep_status manygrep_search(manygrep_scanner *scanner, const manygrep_input *inputs, size_t count,
                                const manygrep_search_options *options) {
    struct inquiry inquiry = {.scanner = scanner, .inputs = inputs, .input_count = count};
    TRY(import_search_options(scanner, options, &inquiry.options));
    TRY(check_inputs(inputs, count));
    const bool opens_archives = inquiry.options.flags & MANYGREP_ARCHIVES;
    if ((opens_archives || inquiry.options.encoding) && has_input(&inquiry, MANYGREP_INPUT_MEMORY))
        return REFUSE(
            "%s cannot be used with MANYGREP_INPUT_MEMORY, which is searched as it is; give a read callback",
            opens_archives ? "MANYGREP_ARCHIVES" : "`encoding`");
    plan_results(&inquiry);
    TRY(scanner_enter(scanner));
    if (inquiry.selects && !scanner->listing->specialty)
        warn_of_line_break(scanner->listing, inquiry.options.on_warning, inquiry.options.context);
    manygrep_status status = run_search(&inquiry);
    scanner_leave(scanner);
    if (status == MANYGREP_OK)
        status = inquiry.stopped ? MANYGREP_STOPPED : conclude(&inquiry);
    if (inquiry.options.count)
        *inquiry.options.count = inquiry.count;
    walk_free(&inquiry.walk);
    audit_free(&inquiry.audit);
    buffer_free(&inquiry.text);
    buffer_free(&inquiry.scratch);
    return status;
}

/* One search from start to end: it is described to the searcher and run, and its outcome becomes the exit
 * status. state.h tells which file deals with an input meanwhile. */
#include "cli/report/report.h"

#include "cli/print/output.h"
#include "cli/print/tallies.h"
#include "cli/report/needs.h"
#include "cli/report/state.h"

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
    const struct record_options *records = options->by_records ? &options->recipe.records : NULL;
    const struct query *query = &report->style.loaded->query;
    struct search search = {
        .outputs = outputs_needed(&report->style, &report->selecting),
        .line_ends = records ? records->line_ends : selection_line_ends(&report->selecting),
        .records = records,
        .confirms = query_needs_confirming(query) ? query : NULL,
        .gaps_match = options->invert,
        .decode = !options->recipe.strict,
        .encoding = options->encoding,
        .use = text_needed(options, &report->selecting),
        .consumer =
            {
                .context = report,
                .next = next_input,
                .member = options->archives ? next_member : NULL,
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
    const struct query *query = &report->style.loaded->query;
    const bool sharded = options->shard_count > 0;
    struct search search = describe_search(report);
    if (sharded) {
        const struct shard_options sharding = shard_needed(options, &report->selecting);
        TRY(shard_start(&report->shard, &sharding, walk_of(options)));
    }
    const size_t tallies_size =
        shows_tallies(options) ? query_tallied(query)->count * sizeof *search.tallies : 0;
    if (shows_tallies(options) && !(search.tallies = block_allocate(tallies_size)))
        return FAIL_MEMORY();
    progress_start(&report->progress, options, sharded ? report->shard.to - report->shard.from : UNLIMITED);
    manygrep_status status = searcher_run(searcher, &search);
    progress_end(&report->progress);
    if (status == MANYGREP_OK && sharded)
        status = shard_check(&report->shard);
    if (status == MANYGREP_OK && search.tallies)
        report->selected = print_tallies(options, query, search.tallies);
    block_free(search.tallies, tallies_size);
    return status;
}

/* Returns whether there is one. Only a search that has seen all its records can tell. */
static bool tell_absent_fields(struct report *report, bool is_complete) {
    const uint64_t absent = is_complete ? audit_mistyped_paths(&report->audit) : 0;
    for (uint64_t left = absent; left; left &= left - 1)
        complain("%s", audit_describe_absence(&report->audit, lowest_bit(left)).text);
    audit_free(&report->audit);
    return absent != 0;
}

enum exit_status search_and_report(const struct options *options, const struct loaded_list *loaded,
                                   const struct json_keys *keys, struct searcher *searcher) {
    struct report report = {
        .options = options,
        .printer = printer_needed(options),
        .selecting = selection_needed(options),
        .destination = examine_destination(options->line_buffered),
        .walk = walk_of(options),
        .audit = audit_of(&options->recipe.records),
        .cautions =
            cautions_of(&loaded->query, &options->recipe.records, recipe_may_miss_at_cr(&options->recipe)),
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };
    style_start(&report.style, options, loaded, keys);
    report.selecting.show = report.printer ? print_text : NULL;
    report.selecting.context = &report;
    manygrep_status status = run_search(&report, searcher);
    shard_free(&report.shard);
    walk_free(&report.walk);
    output_flush();
    if (tell_absent_fields(&report, status == MANYGREP_OK))
        return EXIT_TROUBLE;
    if (report.selected && options->show == SHOW_NOTHING)
        return EXIT_SELECTED;
    if (status != MANYGREP_OK)
        complain("%s", failure_message());
    if (status != MANYGREP_OK || report.troubled)
        return EXIT_TROUBLE;
    return report.selected ? EXIT_SELECTED : EXIT_NONE_SELECTED;
}

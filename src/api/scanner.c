/* A scanner's life, its guards against sharing and fork, and the way from a piece to the callbacks. */
#include "api/scanner.h"

#include "api/arguments.h"
#include "api/forks.h"

#include <stdio.h>
#include <stdlib.h>

static manygrep_status translate(const manygrep_scanner_options *options,
                                 struct searcher_options *searching) {
    TRY(check_flags(options->flags, MANYGREP_NO_DECODING));
    if ((unsigned)options->engine > MANYGREP_ENGINE_GPU)
        return FAIL(MANYGREP_ERROR_ARGUMENT, "unknown engine %d", (int)options->engine);
    if (options->device_count > MOST_DEVICES)
        return FAIL(MANYGREP_ERROR_LIMIT, "a scanner can use %d devices, not %u", MOST_DEVICES,
                    options->device_count);
    *searching = (struct searcher_options){.engine = options->engine,
                                           .threads = options->threads,
                                           .device_count = options->device_count,
                                           .chunk_size = options->chunk_size};
    for (unsigned i = 0; i < options->device_count; i++) {
        REQUIRE(options->devices);
        TRY(check_device_number(options->devices[i]));
        searching->devices[i] = options->devices[i];
    }
    return MANYGREP_OK;
}

manygrep_status manygrep_scanner_create(const manygrep_list *list, const manygrep_scanner_options *options,
                                        manygrep_scanner **scanner) {
    REQUIRE(scanner);
    *scanner = NULL;
    REQUIRE(list);
    manygrep_scanner_options known;
    struct searcher_options searching;
    struct searcher *searcher;
    TRY(import_options(&known, sizeof known, options,
                       SIZE_THROUGH(manygrep_scanner_options, progress_context)));
    TRY(translate(&known, &searching));
    const struct listing *listing = listing_of(list);
    TRY(searcher_create(listing->loaded.query.keys, &searching, &searcher));
    *scanner = malloc(sizeof **scanner);
    if (!*scanner) {
        searcher_free(searcher);
        return FAIL_MEMORY();
    }
    **scanner = (manygrep_scanner){.list = list,
                                   .listing = listing,
                                   .searcher = searcher,
                                   .decode = !(known.flags & MANYGREP_NO_DECODING),
                                   .progress = known.progress,
                                   .progress_context = known.progress_context,
                                   .forks = fork_count};
    return MANYGREP_OK;
}

void manygrep_scanner_free(manygrep_scanner *scanner) {
    /* A child has neither the searcher's threads nor its GPU, so there it is left as it is. */
    if (scanner && scanner->forks == fork_count)
        searcher_free(scanner->searcher);
    free(scanner);
}

manygrep_status scanner_enter(manygrep_scanner *scanner) {
    REQUIRE(scanner);
    if (scanner->forks != fork_count)
        return FAIL(MANYGREP_ERROR_ARGUMENT,
                    "the scanner was made before a fork; make a new one in the child");
    if (atomic_exchange_explicit(&scanner->busy, true, memory_order_acquire))
        return FAIL(MANYGREP_ERROR_ARGUMENT, "the scanner is in use by another call; give each its own");
    return MANYGREP_OK;
}

void scanner_leave(manygrep_scanner *scanner) {
    atomic_store_explicit(&scanner->busy, false, memory_order_release);
}

manygrep_status manygrep_scanner_statistics(manygrep_scanner *scanner, manygrep_statistics *statistics) {
    REQUIRE(statistics);
    struct search_statistics sums;
    TRY(scanner_enter(scanner));
    searcher_statistics(scanner->searcher, &sums);
    scanner_leave(scanner);
    manygrep_statistics known = {.cpu_bytes = sums.cpu_bytes,
                                 .gpu_bytes = sums.gpu_bytes,
                                 .threads = sums.threads,
                                 .gpu_start_seconds = sums.gpu_start_seconds,
                                 .search_seconds = sums.search_seconds,
                                 .read_seconds = sums.read_seconds,
                                 .match_seconds = sums.match_seconds,
                                 .callback_seconds = sums.consume_seconds};
    snprintf(known.engines, sizeof known.engines, "%s", sums.engine_reason);
    snprintf(known.gpu_problem, sizeof known.gpu_problem, "%s", sums.gpu_notice);
    return export_results(statistics, SIZE_THROUGH(manygrep_statistics, engines), &known, sizeof known);
}

manygrep_status check_kind_for(const manygrep_scanner *scanner, manygrep_kind kind) {
    REQUIRE(scanner);
    TRY(check_kind(kind));
    return kind == MANYGREP_ALL ? require_overlap(scanner->listing, "MANYGREP_ALL") : MANYGREP_OK;
}

void fit_to_list(struct search *search, const struct listing *listing, const struct record_options *records,
                 bool wants_records) {
    const struct query *query = &listing->loaded.query;
    if (!wants_records && !recipe_needs_records(&listing->recipe))
        return;
    search->records = records;
    search->confirms = query_needs_confirming(query) ? query : NULL;
    search->use = USES_ALL_TEXT;
    /* A match finds its way back to a record through the line that it is in. */
    if (search->outputs & OUTPUT_ANY_MATCHES)
        search->outputs |= OUTPUT_LINES;
}

struct call {
    const manygrep_scanner *scanner;
    const struct task *task;
};

static enum verdict deliver(void *context, struct input *input, const struct piece *piece) {
    const struct call *call = context;
    const manygrep_scanner *scanner = call->scanner;
    const struct task *task = call->task;
    if (format_hides_text(input->format))
        return STOP_SEARCH;
    if (task->lines)
        *task->lines += piece->matched_count;
    if (task->take_piece)
        task->take_piece(task->context, piece);
    else if (pass_on_matches(scanner->listing, piece->matches, piece->match_count, task->outputs & OUTPUT_ALL,
                             task->callback, task->context) != 0)
        return STOP_SEARCH;
    if (!scanner->progress)
        return GO_ON;
    uint64_t offset = piece->offset + piece->size;
    if (task->callers_offset)
        offset = task->callers_offset(task->context, offset);
    return scanner->progress(scanner->progress_context, offset) != 0 ? STOP_SEARCH : GO_ON;
}

/* Where no entry can tell, a descriptor is searched by lines: the matches of a line that has come through a
 * pipe then do not wait for the next one. */
static enum line_ends line_ends_of(const manygrep_scanner *scanner, const struct task *task,
                                   const struct input *input) {
    const bool is_live = input->kind == INPUT_DESCRIPTOR && task->callback;
    const bool wants_lines = task->outputs & OUTPUT_ANY_LINES;
    return wants_lines || (is_live && !scanner->list->tables.rules.holds_terminator) ? LINES_LF : LINES_NONE;
}

manygrep_status scanner_search(manygrep_scanner *scanner, const struct task *task, struct input *input) {
    struct call call = {scanner, task};
    struct search search = {.outputs = task->outputs,
                            .line_ends = line_ends_of(scanner, task, input),
                            .decode = scanner->decode,
                            .use = USES_NO_TEXT,
                            .on_caller = task->callback || scanner->progress,
                            .tallies = task->tallies,
                            .consumer = {.context = &call, .consume = deliver}};
    struct record_options rows;
    if (scanner->listing->specialty) {
        rows = scanner->listing->recipe.records;
        search.line_ends = rows.line_ends = row_terminator(scanner->listing) ? LINES_LF : LINES_NUL;
        fit_to_list(&search, scanner->listing, &rows, false);
    }
    const manygrep_status status = searcher_run_one(scanner->searcher, &search, input);
    /* The program may end as soon as the call returns, and CUDA's exit handlers do not wait for a thread that
     * is inside CUDA. No handler of ours could: those that CUDA registers during its start would run first.
     */
    searcher_await_gpu(scanner->searcher);
    if (status == MANYGREP_STOPPED)
        TRY(check_format(input->format, "MANYGREP_NO_DECODING"));
    return status;
}

manygrep_status scanner_run(manygrep_scanner *scanner, const struct task *task, struct input *input) {
    TRY(scanner_enter(scanner));
    const manygrep_status status = scanner_search(scanner, task, input);
    scanner_leave(scanner);
    return status;
}

/* Searching one buffer or descriptor: for matches, for tallies, or for a count of lines. */
#include "api/arguments.h"
#include "api/scanner.h"

#include <errno.h>

/* A list that is not plain needs the whole of manygrep_search. */
static manygrep_status run_as_search(manygrep_scanner *scanner, const struct task *task,
                                     manygrep_input input) {
    const manygrep_search_options options = {.struct_size = sizeof options,
                                             .flags = task->outputs & OUTPUT_ALL ? MANYGREP_OVERLAP : 0,
                                             .count = task->lines,
                                             .tallies = task->tallies,
                                             .context = task->context,
                                             .on_matches = task->callback};
    input.struct_size = sizeof input;
    return manygrep_search(scanner, &input, 1, &options);
}

static manygrep_status run_on_memory(manygrep_scanner *scanner, const struct task *task, const void *text,
                                     size_t size) {
    REQUIRE_ARRAY(text, size, 1);
    if (scanner && scanner->listing->specialty)
        return run_as_search(scanner, task,
                             (manygrep_input){.kind = MANYGREP_INPUT_MEMORY, .bytes = text, .size = size});
    struct input input = {.kind = INPUT_MEMORY, .bytes = text, .size = size};
    return scanner_run(scanner, task, &input);
}

static manygrep_status run_on_descriptor(manygrep_scanner *scanner, const struct task *task, int descriptor) {
    if (descriptor < 0)
        return FAIL_ERRNO(EBADF);
    if (scanner && scanner->listing->specialty)
        return run_as_search(scanner, task,
                             (manygrep_input){.kind = MANYGREP_INPUT_DESCRIPTOR, .descriptor = descriptor});
    struct input input = {.kind = INPUT_DESCRIPTOR, .descriptor = descriptor};
    return scanner_run(scanner, task, &input);
}

manygrep_status manygrep_scan(manygrep_scanner *scanner, const void *text, size_t size, manygrep_kind kind,
                              manygrep_callback *callback, void *context) {
    TRY(check_kind_for(scanner, kind));
    REQUIRE(callback);
    const struct task task = {.outputs = outputs_for(kind), .callback = callback, .context = context};
    return run_on_memory(scanner, &task, text, size);
}

manygrep_status manygrep_scan_fd(manygrep_scanner *scanner, int descriptor, manygrep_kind kind,
                                 manygrep_callback *callback, void *context) {
    TRY(check_kind_for(scanner, kind));
    REQUIRE(callback);
    const struct task task = {.outputs = outputs_for(kind), .callback = callback, .context = context};
    return run_on_descriptor(scanner, &task, descriptor);
}

manygrep_status manygrep_tally(manygrep_scanner *scanner, const void *text, size_t size, uint64_t *tallies) {
    REQUIRE(scanner);
    REQUIRE_ARRAY(tallies, scanner->list->count, sizeof *tallies);
    const struct task task = {.outputs = OUTPUT_TALLIES, .tallies = tallies};
    return run_on_memory(scanner, &task, text, size);
}

manygrep_status manygrep_tally_fd(manygrep_scanner *scanner, int descriptor, uint64_t *tallies) {
    REQUIRE(scanner);
    REQUIRE_ARRAY(tallies, scanner->list->count, sizeof *tallies);
    const struct task task = {.outputs = OUTPUT_TALLIES, .tallies = tallies};
    return run_on_descriptor(scanner, &task, descriptor);
}

manygrep_status manygrep_count_lines(manygrep_scanner *scanner, const void *text, size_t size,
                                     uint64_t *count) {
    REQUIRE(count);
    *count = 0;
    const struct task task = {.outputs = OUTPUT_COUNT, .lines = count};
    return run_on_memory(scanner, &task, text, size);
}

manygrep_status manygrep_count_lines_fd(manygrep_scanner *scanner, int descriptor, uint64_t *count) {
    REQUIRE(count);
    *count = 0;
    const struct task task = {.outputs = OUTPUT_COUNT, .lines = count};
    return run_on_descriptor(scanner, &task, descriptor);
}

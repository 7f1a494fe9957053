/* The walk finds the inputs, one at a time. Each gets a visit, and is described to the searcher. What cannot
 * be searched becomes an input too, with nothing to read, so that its message comes in its turn. */
#include "cli/print/output.h"
#include "cli/report/state.h"

#include <unistd.h>

bool next_input(void *context, struct input *input) {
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

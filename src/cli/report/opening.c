/* The walk finds the inputs, one at a time. Each gets a visit, and is described to the searcher. What cannot
 * be searched becomes an input too, with nothing to read, so that its message comes in its turn. The searcher
 * finds the members of archives, and each of those gets a visit too. */
#include "cli/print/output.h"
#include "cli/report/state.h"

#include <unistd.h>

/* With room for a path of this length. */
static struct visit *make_visit(struct input *input, struct found found, size_t length) {
    if (buffer_reserve(&input->room, sizeof(struct visit) + length + 1) != MANYGREP_OK)
        exit_without_memory();
    struct visit *visit = input->state = (struct visit *)input->room.bytes;
    *visit = (struct visit){.found = found};
    visit->name = visit->found.path = visit->path;
    return visit;
}

static void choose_prefix(const struct options *options, struct visit *visit) {
    visit->among_several = options->operand_count > 1 || visit->found.nested;
    if (options->names == WHEN_ALWAYS || (options->names == WHEN_AUTO && visit->among_several))
        visit->prefix = visit->name;
}

/* Under --archives the walk also finds the files that no --include fits. */
static bool is_not_included(const struct options *options, const char *path, bool is_operand) {
    const char *slash = is_operand ? NULL : strrchr(path, '/');
    return options->archives &&
           filters_exclude(&options->filters, slash ? slash + 1 : path, false, is_operand);
}

bool next_input(void *context, struct input *input) {
    struct report *report = context;
    const struct options *options = report->options;
    struct found found;
    struct assignment assignment = {.kind = ASSIGNED_WHOLE};
    if (options->shard_count > 0 ? !shard_next(&report->shard, &report->walk, &found, &assignment)
                                 : !walk_next(&report->walk, &found))
        return false;
    const size_t length = strlen(found.path);
    struct visit *visit = make_visit(input, found, length);
    memcpy(visit->path, found.path, length + 1);
    if (found.kind == FOUND_STANDARD_INPUT)
        visit->name = options->label;
    choose_prefix(options, visit);

    input->only_if_archive =
        found.kind != FOUND_STANDARD_INPUT && is_not_included(options, found.path, !found.nested);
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

/* As if the archive were a folder. It changes the path meanwhile. */
static bool is_excluded_member(const struct filters *filters, char *path) {
    for (char *slash; (slash = strchr(path, '/')); path = slash + 1) {
        *slash = '\0';
        const bool is_excluded =
            *path && strcmp(path, ".") != 0 && filters_exclude(filters, path, true, false);
        *slash = '/';
        if (is_excluded)
            return true;
    }
    return filters_exclude_by_glob(filters, path, false, false);
}

bool next_member(void *context, const struct input *archive, const char *name, struct input *input) {
    const struct options *options = ((const struct report *)context)->options;
    const char *outer = ((const struct visit *)archive->state)->name;
    const struct found found = {.kind = FOUND_FILE, .nested = true, .descriptor = -1};
    struct visit *visit = make_visit(input, found, strlen(outer) + strlen("{}") + strlen(name));
    char *inner = stpcpy(stpcpy(visit->path, outer), "{"), *end = stpcpy(inner, name);
    if (is_excluded_member(&options->filters, inner))
        return false;
    input->only_if_archive = is_not_included(options, inner, false);
    stpcpy(end, "}");
    choose_prefix(options, visit);
    return true;
}

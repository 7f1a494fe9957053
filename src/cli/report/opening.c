/* The walk finds the inputs, one at a time. Each gets a visit, and is described to the searcher. What cannot
 * be searched becomes an input too, with nothing to read, so that its message comes in its turn. The searcher
 * finds the members of archives, and each of those gets a visit too. */
#include "cli/print/output.h"
#include "cli/report/state.h"

#include <stdio.h>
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

/* As if the archive were a folder. A member whose name is lost could be any. */
static enum wish wish_for(const struct filters *filters, const char *path) {
    if (!*path)
        return WANTED;
    for (const char *slash; (slash = strchr(path, '/')); path = slash + 1) {
        char folder[NAME_MAX + 1];
        snprintf(folder, sizeof folder, "%.*s", (int)SMALLER(slash - path, NAME_MAX), path);
        if (*folder && strcmp(folder, ".") != 0 && filters_exclude(filters, folder, true, false))
            return EXCLUDED;
    }
    return filters_wish(filters, path, false, false);
}

/* A file with hard links is searched once, if any name is wanted. A link that comes after contents that were
 * left out is taken too, and gives a message. */
bool next_member(void *context, const struct input *archive, const struct member_names *names,
                 struct input *input) {
    const struct options *options = ((const struct report *)context)->options;
    const enum wish own = wish_for(&options->filters, names->own);
    const enum wish earlier = names->earlier ? wish_for(&options->filters, names->earlier) : EXCLUDED;
    if (names->is_link ? own != WANTED || earlier == WANTED : LARGER(own, earlier) == EXCLUDED)
        return false;
    const char *outer = ((const struct visit *)archive->state)->name;
    const char *inner = own >= earlier ? names->own : names->earlier;
    const struct found found = {.kind = FOUND_FILE, .nested = true, .descriptor = -1};
    struct visit *visit = make_visit(input, found, strlen(outer) + strlen("{}") + strlen(inner));
    sprintf(visit->path, "%s{%s}", outer, inner);
    choose_prefix(options, visit);
    input->only_if_archive = LARGER(own, earlier) == NOT_INCLUDED;
    return true;
}

/* Each of the caller's inputs, each file under a folder and each member of an archive gets a visit, and is
 * described to the searcher. What cannot be opened becomes an input too, so that its outcome comes in its
 * turn. */
#include "api/arguments.h"
#include "api/search/state.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

/* With room for a path of this length. NULL if memory is short. */
static struct visit *make_visit(struct inquiry *inquiry, struct input *input, size_t index, size_t length) {
    if (buffer_reserve(&input->room, sizeof(struct visit) + length + 1) != MANYGREP_OK) {
        inquiry->lacks_memory = true;
        return NULL;
    }
    struct visit *visit = input->state = (struct visit *)input->room.bytes;
    *visit = (struct visit){.index = index};
    return visit;
}

static bool describe_found(struct inquiry *inquiry, const struct found *found, struct input *input) {
    const size_t length = strlen(found->path), index = inquiry->next_input - 1;
    struct visit *visit = make_visit(inquiry, input, index, length);
    if (!visit) {
        if (found->descriptor >= 0)
            close(found->descriptor);
        return false;
    }
    input->path = memcpy(visit->path, found->path, length + 1);
    visit->name = found->nested ? visit->path : input_at(inquiry->inputs, index).name;
    visit->error = found->kind == FOUND_ERROR ? found->error : found->kind == FOUND_LOOP ? ELOOP : 0;
    visit->owns_descriptor = found->descriptor >= 0;
    input->kind = visit->error ? INPUT_NOTHING : visit->owns_descriptor ? INPUT_DESCRIPTOR : INPUT_PATH;
    input->descriptor = found->descriptor;
    input->exclusive = inquiry->in_order || found->kind == FOUND_DEVICE;
    return true;
}

static bool describe_given(struct inquiry *inquiry, const manygrep_input *given, struct input *input) {
    static const enum input_kind kinds[] = {[MANYGREP_INPUT_PATH] = INPUT_PATH,
                                            [MANYGREP_INPUT_DESCRIPTOR] = INPUT_DESCRIPTOR,
                                            [MANYGREP_INPUT_MEMORY] = INPUT_MEMORY,
                                            [MANYGREP_INPUT_CALLBACK] = INPUT_CALLBACK};
    struct visit *visit = make_visit(inquiry, input, inquiry->next_input - 1, 0);
    if (!visit)
        return false;
    visit->name = given->name;
    input->kind = kinds[given->kind];
    input->path = given->path;
    input->descriptor = given->descriptor;
    input->read = given->read;
    input->read_context = given->read_context;
    if (input->kind == INPUT_MEMORY) {
        input->bytes = given->bytes;
        input->size = given->size;
    }
    input->exclusive = inquiry->in_order || input->kind == INPUT_DESCRIPTOR || input->kind == INPUT_CALLBACK;
    return true;
}

bool open_next_input(void *context, struct input *input) {
    struct inquiry *inquiry = context;
    for (;;) {
        struct found found;
        if (inquiry->walk.operands && walk_next(&inquiry->walk, &found))
            return describe_found(inquiry, &found, input);
        walk_free(&inquiry->walk);
        inquiry->walk = (struct walk){.options.directories = DIRECTORIES_RECURSE};
        if (inquiry->next_input == inquiry->input_count)
            return false;
        const manygrep_input given = input_at(inquiry->inputs, inquiry->next_input++);
        if (given.kind != MANYGREP_INPUT_PATH || !(inquiry->options.flags & MANYGREP_RECURSIVE))
            return describe_given(inquiry, &given, input);
        inquiry->operand = strcmp(given.path, "-") == 0 ? "./-" : (char *)given.path;
        inquiry->walk.operands = &inquiry->operand;
        inquiry->walk.operand_count = 1;
    }
}

/* A file with hard links is searched once, under its first name. */
bool open_next_member(void *context, const struct input *archive, const struct member_names *names,
                      struct input *input) {
    const struct visit *outer = archive->state;
    const char *outer_name = outer->name ? outer->name : "";
    const size_t length = strlen(outer_name) + strlen("{}") + strlen(names->own);
    struct visit *visit =
        names->is_link && names->earlier ? NULL : make_visit(context, input, outer->index, length);
    if (!visit)
        return false;
    snprintf(visit->path, length + 1, "%s{%s}", outer_name, names->own);
    visit->name = visit->path;
    return true;
}

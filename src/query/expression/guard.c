/* The tree tells what a pattern opens with, and that nothing else in it depends on where a match starts. */
#include "query/expression/guard.h"

#include "query/expression/tree.h"

/* The character of the opening repeat, or NULL. */
static const struct node *find_unguarded(const struct tree *tree, bool has_plain_starts) {
    uint32_t item = tree->root && !tree->is_rigid ? tree_node(tree, tree->root)->first_child : 0;
    while (item && tree_node(tree, item)->kind == NODE_NOTHING)
        item = tree_node(tree, item)->next;
    const struct node *repeat = tree_node(tree, item), *character = tree_node(tree, repeat->first_child);
    const bool is_open = repeat->kind == NODE_REPEAT && repeat->most == UNBOUNDED;
    return is_open && character->spelling_size > 0 && (has_plain_starts || repeat->least > 1) ? character
                                                                                              : NULL;
}

static manygrep_status write_guarded(const struct buffer *pattern, const struct node *character,
                                     struct buffer *guarded) {
    static const char opening[] = "(?<!", closing[] = "(?!\\G))";
    const uint8_t *spelling = pattern->bytes + character->spelling_at;
    TRY(buffer_append(guarded, pattern->bytes, character->spelling_at));
    TRY(buffer_append(guarded, opening, strlen(opening)));
    TRY(buffer_append(guarded, spelling, character->spelling_size));
    TRY(buffer_append(guarded, closing, strlen(closing)));
    return buffer_append(guarded, spelling, pattern->size - character->spelling_at);
}

manygrep_status guard_opening_repeat(struct buffer *pattern, bool utf8, bool has_plain_starts) {
    struct tree tree = {0};
    manygrep_status status =
        tree_parse(&tree, pattern->bytes, pattern->size, (struct reading_mode){.utf8 = utf8});
    const struct node *character = status == MANYGREP_OK ? find_unguarded(&tree, has_plain_starts) : NULL;
    if (character) {
        struct buffer guarded = {0};
        status = write_guarded(pattern, character, &guarded);
        buffer_free(pattern);
        *pattern = guarded;
    }
    buffer_free(&tree.nodes);
    return status;
}

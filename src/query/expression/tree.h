/* The shape of a pattern for PCRE2, as far as a filter needs it. A tree may match more than its pattern does,
 * but never less: what it does not know about a character or an assertion, it lets pass. A pattern with
 * syntax that could change the meaning of the rest has no tree at all. */
#ifndef EXPRESSION_TREE_H
#define EXPRESSION_TREE_H

#include "query/expression/characters.h"

#define UNBOUNDED UINT32_MAX

enum node_kind {
    NODE_CHARACTER,
    NODE_NOTHING,    /* as (?i) */
    NODE_ASSERTION,  /* it takes no text */
    NODE_LOOK_AHEAD, /* these two take none either, but their child must match there */
    NODE_LOOK_BEHIND,
    NODE_LINE_START,
    NODE_ANY_TEXT, /* as a back-reference may be */
    NODE_SEQUENCE,
    NODE_CHOICE, /* among sequences */
    NODE_REPEAT
};

/* Nodes are named by their places in the tree. Children come before their parent, and 0 is none. */
struct node {
    enum node_kind kind;
    uint32_t first_child, next;
    uint32_t least, most; /* of a repeat */
    struct characters characters;
    uint32_t spelling_at, spelling_size; /* of a character in the pattern, unless it is quoted */
};

/* Starts as all zeros, and keeps its memory from one pattern to the next. */
struct tree {
    struct buffer nodes;
    uint32_t root;     /* a sequence, or 0 if the pattern is not understood */
    bool ignores_case; /* somewhere */
    bool is_rigid;     /* it refers back, or has a part that gives nothing back */
};

static inline struct node *tree_node(const struct tree *tree, uint32_t index) {
    return (struct node *)tree->nodes.bytes + index;
}

manygrep_status tree_parse(struct tree *tree, const uint8_t *pattern, size_t size, struct reading_mode mode);

/* Whether every match of a node starts at the start of the line. */
bool tree_is_anchored(const struct tree *tree, uint32_t node);

#endif

/* A recursive descent. A function that returns a node returns 0 for what it does not understand. Groups leave
 * no node, since it does not matter here what they capture. */
#include "query/expression/tree.h"

#include "base/ascii.h"

enum {
    DEEPEST_GROUP = 250 /* as in PCRE2 */
};

struct parser {
    struct tree *tree;
    const uint8_t *pattern;
    struct pattern_cursor cursor;
    struct reading_mode mode;
    bool is_quoting; /* between \Q and \E */
    bool looks_behind;
    unsigned depth;
    bool lacks_memory;
};

static uint32_t add_node(struct parser *parser, struct node node) {
    struct buffer *nodes = &parser->tree->nodes;
    parser->lacks_memory |= buffer_append(nodes, &node, sizeof node) != MANYGREP_OK;
    return parser->lacks_memory ? 0 : (uint32_t)(nodes->size / sizeof node - 1);
}

static uint32_t add_leaf(struct parser *parser, enum node_kind kind) {
    parser->tree->is_rigid |= kind == NODE_ANY_TEXT;
    return add_node(parser, (struct node){.kind = kind});
}

PORTABLE bool take(struct parser *parser, const char *text) {
    struct pattern_cursor *cursor = &parser->cursor;
    const bool is_there =
        (size_t)(cursor->end - cursor->at) >= strlen(text) && memcmp(cursor->at, text, strlen(text)) == 0;
    cursor->at += is_there ? strlen(text) : 0;
    return is_there;
}

/* The next byte, or a NUL. */
static uint8_t peek(const struct parser *parser) {
    return parser->cursor.at < parser->cursor.end ? *parser->cursor.at : '\0';
}

static bool skip_past(struct parser *parser, uint8_t byte) {
    struct pattern_cursor *cursor = &parser->cursor;
    const uint8_t *found = memchr(cursor->at, byte, (size_t)(cursor->end - cursor->at));
    cursor->at = found ? found + 1 : cursor->end;
    return found;
}

/* Passes what stands for nothing, and may even lie between an atom and its repeat. */
static void skip_filling(struct parser *parser) {
    for (;;) {
        if (take(parser, "\\E")) {
            parser->is_quoting = false;
            continue;
        }
        if (parser->is_quoting)
            return;
        if (take(parser, "\\Q"))
            parser->is_quoting = true;
        else if (take(parser, "(?#"))
            skip_past(parser, ')');
        else if (parser->mode.is_extended && take(parser, "#"))
            skip_past(parser, '\n');
        else if (parser->mode.is_extended && ascii_is_space(peek(parser)))
            parser->cursor.at++;
        else
            return;
    }
}

/* Atoms. */

static uint32_t parse_choice(struct parser *parser);

static uint32_t parse_inside(struct parser *parser, struct reading_mode mode) {
    const struct reading_mode outer = parser->mode;
    parser->mode = mode;
    const uint32_t inside = ++parser->depth <= DEEPEST_GROUP ? parse_choice(parser) : 0;
    parser->depth--;
    parser->mode = outer;
    return inside && take(parser, ")") ? inside : 0;
}

/* As in (?i) and (?x-i:...). */
static uint32_t parse_flags(struct parser *parser) {
    struct reading_mode mode = parser->mode;
    if (take(parser, "^"))
        mode.ignores_case = mode.is_multiline = mode.is_extended = false;
    for (bool sets = true;; parser->cursor.at++) {
        const uint8_t flag = peek(parser);
        if (flag == '-')
            sets = false;
        else if (flag == 'i')
            parser->tree->ignores_case |= mode.ignores_case = sets;
        else if (flag == 'm')
            mode.is_multiline = sets;
        else if (flag == 'x' && parser->cursor.at[-1] != 'x')
            mode.is_extended = sets;
        else if (flag != 's' && flag != 'n' && flag != 'J' && flag != 'U')
            break;
    }
    if (take(parser, ":"))
        return parse_inside(parser, mode);
    parser->mode = mode;
    return take(parser, ")") ? add_leaf(parser, NODE_NOTHING) : 0;
}

/* One that is inside a look-behind is only an assertion, since its text could lie on either side. */
static uint32_t parse_look(struct parser *parser, enum node_kind kind) {
    const bool is_inside = parser->looks_behind;
    parser->looks_behind |= kind == NODE_LOOK_BEHIND;
    const uint32_t inside = parse_inside(parser, parser->mode);
    parser->looks_behind = is_inside;
    return inside ? add_node(parser, (struct node){is_inside ? NODE_ASSERTION : kind, .first_child = inside})
                  : 0;
}

static uint32_t parse_group(struct parser *parser) {
    if (peek(parser) == '*')
        return 0;
    if (!take(parser, "?") || take(parser, "|"))
        return parse_inside(parser, parser->mode);
    parser->tree->is_rigid |= peek(parser) == '>';
    if (take(parser, ">"))
        return parse_inside(parser, parser->mode);
    if (take(parser, "="))
        return parse_look(parser, NODE_LOOK_AHEAD);
    if (take(parser, "<="))
        return parse_look(parser, NODE_LOOK_BEHIND);
    if (take(parser, "!") || take(parser, "<!"))
        return parse_look(parser, NODE_ASSERTION);
    if (take(parser, "C1)"))
        return add_leaf(parser, NODE_ASSERTION);
    if (take(parser, "P=") || take(parser, "P>") || take(parser, "&") || take(parser, "R") ||
        ascii_is_digit(peek(parser)))
        return skip_past(parser, ')') ? add_leaf(parser, NODE_ANY_TEXT) : 0;
    const bool has_name = take(parser, "P<") || take(parser, "<");
    if (has_name && peek(parser) == '*')
        return 0;
    if (has_name || take(parser, "'"))
        return skip_past(parser, has_name ? '>' : '\'') ? parse_inside(parser, parser->mode) : 0;
    return parse_flags(parser);
}

static uint32_t add_character(struct parser *parser, bool (*read)(struct pattern_cursor *,
                                                                  struct reading_mode, struct characters *)) {
    struct node node = {.kind = NODE_CHARACTER};
    return read(&parser->cursor, parser->mode, &node.characters) ? add_node(parser, node) : 0;
}

static uint32_t add_any_character(struct parser *parser) {
    return add_node(parser, (struct node){NODE_CHARACTER,
                                          .characters = {{UINT64_MAX, UINT64_MAX}, .has_any_other = true}});
}

static uint32_t parse_escape(struct parser *parser) {
    if (take(parser, "N"))
        return peek(parser) == '{' ? 0 : add_any_character(parser);
    if (take(parser, "A"))
        return add_leaf(parser, NODE_LINE_START);
    if (take(parser, "b") || take(parser, "B") || take(parser, "z") || take(parser, "Z") || take(parser, "K"))
        return add_leaf(parser, NODE_ASSERTION);
    if (take(parser, "R") || take(parser, "X"))
        return add_leaf(parser, NODE_ANY_TEXT);
    if (take(parser, "g{") || take(parser, "k{"))
        return skip_past(parser, '}') ? add_leaf(parser, NODE_ANY_TEXT) : 0;
    if (take(parser, "k<"))
        return skip_past(parser, '>') ? add_leaf(parser, NODE_ANY_TEXT) : 0;
    if (peek(parser) < '1' || peek(parser) > '9')
        return add_character(parser, read_character_escape);
    /* With more digits it may be a character in octal. */
    parser->cursor.at++;
    return ascii_is_digit(peek(parser)) ? 0 : add_leaf(parser, NODE_ANY_TEXT);
}

/* Versions of PCRE2 differ on whether {,3} and { 3 } are repeats. */
static bool may_be_count(const struct parser *parser) {
    const uint8_t *at = parser->cursor.at + 1;
    while (at < parser->cursor.end && (ascii_is_digit(*at) || ascii_is_blank(*at) || *at == ','))
        at++;
    return at > parser->cursor.at + 1 && at < parser->cursor.end && *at == '}';
}

static uint32_t parse_atom(struct parser *parser) {
    const uint8_t byte = peek(parser);
    if (parser->is_quoting)
        return add_character(parser, read_literal);
    if (take(parser, "("))
        return parse_group(parser);
    if (take(parser, "\\"))
        return parse_escape(parser);
    if (take(parser, "["))
        return add_character(parser, read_class);
    if (take(parser, "."))
        return add_any_character(parser);
    if (take(parser, "^") || take(parser, "$"))
        return add_leaf(parser, byte == '^' && !parser->mode.is_multiline ? NODE_LINE_START : NODE_ASSERTION);
    /* Some characters beyond ASCII are white space to (?x). */
    if (byte == '*' || byte == '+' || byte == '?' || (byte == '{' && may_be_count(parser)) ||
        (byte >= 0x80 && parser->mode.is_extended))
        return 0;
    return add_character(parser, read_literal);
}

/* Repeats. */

static uint32_t take_number(struct parser *parser, uint32_t absent) {
    uint32_t number = ascii_is_digit(peek(parser)) ? 0 : absent;
    for (; ascii_is_digit(peek(parser)); parser->cursor.at++)
        number = SMALLER(10 * number + (uint32_t)(peek(parser) - '0'), UINT16_MAX);
    return number;
}

static bool take_count(struct parser *parser, struct node *repeat) {
    const struct pattern_cursor start = parser->cursor;
    if (take(parser, "{") && ascii_is_digit(peek(parser))) {
        repeat->least = take_number(parser, 0);
        repeat->most = take(parser, ",") ? take_number(parser, UNBOUNDED) : repeat->least;
        if (take(parser, "}") && repeat->most >= repeat->least)
            return true;
    }
    parser->cursor = start;
    return false;
}

static uint32_t parse_repeated_atom(struct parser *parser) {
    const uint8_t *start = parser->cursor.at;
    const uint32_t atom = parse_atom(parser);
    struct node *node = tree_node(parser->tree, atom);
    if (atom && node->kind == NODE_CHARACTER && !parser->is_quoting) {
        node->spelling_at = (uint32_t)(start - parser->pattern);
        node->spelling_size = (uint32_t)(parser->cursor.at - start);
    }
    skip_filling(parser);
    if (!atom || parser->is_quoting)
        return atom;
    struct node repeat = {NODE_REPEAT, atom, .most = UNBOUNDED};
    if (take(parser, "+"))
        repeat.least = 1;
    else if (take(parser, "?"))
        repeat.most = 1;
    else if (!take(parser, "*") && !take_count(parser, &repeat))
        return atom;
    if (!take(parser, "?"))
        parser->tree->is_rigid |= take(parser, "+");
    return add_node(parser, repeat);
}

/* Sequences and choices. */

struct children {
    uint32_t first, last;
};

/* `first` may have others after it already. */
static void add_children(const struct tree *tree, struct children *children, uint32_t first) {
    *(children->last ? &tree_node(tree, children->last)->next : &children->first) = first;
    for (uint32_t child = first; child; child = tree_node(tree, child)->next)
        children->last = child;
}

static uint32_t parse_sequence(struct parser *parser) {
    struct children items = {0};
    for (skip_filling(parser); parser->cursor.at < parser->cursor.end &&
                               (parser->is_quoting || (peek(parser) != '|' && peek(parser) != ')'));
         skip_filling(parser)) {
        const uint32_t item = parse_repeated_atom(parser);
        if (!item)
            return 0;
        struct node *node = tree_node(parser->tree, item);
        add_children(parser->tree, &items, node->kind == NODE_SEQUENCE ? node->first_child : item);
        /* Its children are now followed by later nodes, so it must let go of them. */
        if (node->kind == NODE_SEQUENCE)
            *node = (struct node){.kind = NODE_ASSERTION};
    }
    return add_node(parser, (struct node){NODE_SEQUENCE, .first_child = items.first});
}

/* The result is a sequence. */
static uint32_t parse_choice(struct parser *parser) {
    struct children branches = {0};
    do {
        const uint32_t branch = parse_sequence(parser);
        if (!branch)
            return 0;
        add_children(parser->tree, &branches, branch);
    } while (take(parser, "|"));
    if (branches.first == branches.last)
        return branches.first;
    const uint32_t choice = add_node(parser, (struct node){NODE_CHOICE, .first_child = branches.first});
    return choice ? add_node(parser, (struct node){NODE_SEQUENCE, .first_child = choice}) : 0;
}

manygrep_status tree_parse(struct tree *tree, const uint8_t *pattern, size_t size, struct reading_mode mode) {
    struct parser parser = {tree, pattern, {pattern, pattern + size}, .mode = mode};
    tree->nodes.size = 0;
    tree->ignores_case = mode.ignores_case;
    tree->is_rigid = false;
    while (mode.utf8 && (take(&parser, "(*UCP)") || take(&parser, "(*UTF)")))
        parser.mode.has_wide_classes = parser.mode.has_wide_digits = true;
    add_leaf(&parser, NODE_ASSERTION);
    const uint32_t root = parser.lacks_memory ? 0 : parse_choice(&parser);
    tree->root = parser.cursor.at == parser.cursor.end ? root : 0;
    return parser.lacks_memory ? FAIL_MEMORY() : MANYGREP_OK;
}

static bool takes_no_text(enum node_kind kind) {
    return kind == NODE_NOTHING || kind == NODE_ASSERTION || kind == NODE_LOOK_AHEAD ||
           kind == NODE_LOOK_BEHIND;
}

bool tree_is_anchored(const struct tree *tree, uint32_t node) {
    const struct node *own = tree_node(tree, node);
    uint32_t child = own->first_child;
    if (own->kind == NODE_SEQUENCE) {
        while (child && takes_no_text(tree_node(tree, child)->kind))
            child = tree_node(tree, child)->next;
        return child && tree_is_anchored(tree, child);
    }
    while (own->kind == NODE_CHOICE && child && tree_is_anchored(tree, child))
        child = tree_node(tree, child)->next;
    return own->kind == NODE_LINE_START || (own->kind == NODE_CHOICE && !child);
}

/* Children come before their parents in a tree, so one pass works out for each node how it can start, what it
 * can be, and its own best filter. A sequence may be entered at any of its items, and its best filter is the
 * cheapest of those and of its items' own. */
#include "query/expression/filter.h"

enum {
    MOST_STARTS = 512, /* of a choice, for what comes before it to be joined to */
    SHORTEST_RUN = 3,
    STARTS_APART = 8 /* in a long literal */
};

struct node_facts {
    struct literals starts;
    struct reach reach;
    struct expression_filter best;
};

static const struct expression_filter no_filter = {.cost = COST_OF_NO_FILTER};

static struct node_facts *facts_of(const struct filter_maker *maker, uint32_t node) {
    return (struct node_facts *)maker->facts.bytes + node;
}

static uint32_t bounded(uint64_t size) {
    return (uint32_t)SMALLER(size, UNBOUNDED);
}

static struct byte_set either_bytes(struct byte_set one, struct byte_set other) {
    for (size_t i = 0; i < COUNT_OF(one.bits); i++)
        one.bits[i] |= other.bits[i];
    return one;
}

static struct reach one_then_other(struct reach one, struct reach other) {
    return (struct reach){either_bytes(one.bytes, other.bytes), bounded((uint64_t)one.least + other.least),
                          bounded((uint64_t)one.most + other.most)};
}

static struct reach one_or_other(struct reach one, struct reach other) {
    return (struct reach){either_bytes(one.bytes, other.bytes), SMALLER(one.least, other.least),
                          LARGER(one.most, other.most)};
}

/* A view has two bytes beyond ASCII for a NUL. */
static struct reach reach_of_character(const struct characters *set) {
    const uint64_t others =
        set->has_any_other || set->other_count > 0 || has_ascii(set, '\0') ? UINT64_MAX : 0;
    return (struct reach){{{set->ascii[0], set->ascii[1], others, others}}, 1, 1};
}

static struct lead *lead_at(const struct filter_maker *maker, uint32_t index) {
    return (struct lead *)maker->leads.bytes + index;
}

static uint32_t leads_made(const struct filter_maker *maker) {
    return (uint32_t)(maker->leads.size / sizeof(struct lead));
}

static void copy_leads(struct filter_maker *maker, const struct expression_filter *filter) {
    for (uint32_t i = 0; i < LARGER(filter->lead_count, 1); i++) {
        const struct lead lead = filter->lead_count > 0
                                     ? *lead_at(maker, filter->first_lead + i)
                                     : (struct lead){filter->before, filter->literals.count};
        maker->store.lacks_memory |= buffer_append(&maker->leads, &lead, sizeof lead) != MANYGREP_OK;
    }
}

/* A filter serves only its node's parent, so its leads may be changed. */
static struct expression_filter following(const struct filter_maker *maker, struct reach before,
                                          struct expression_filter filter) {
    filter.before = one_then_other(before, filter.before);
    for (uint32_t i = filter.first_lead; i < filter.first_lead + filter.lead_count; i++)
        lead_at(maker, i)->before = one_then_other(before, lead_at(maker, i)->before);
    return filter;
}

static void examine_choice(struct filter_maker *maker, const struct tree *tree, const struct node *node,
                           struct node_facts *facts) {
    struct literal_store *store = &maker->store;
    const struct node_facts *first = facts_of(maker, node->first_child);
    struct expression_filter all = {.before = first->best.before};
    bool has_filters = true;
    size_t start_count = 0;
    facts->reach = first->reach;
    for (uint32_t child = node->first_child; child; child = tree_node(tree, child)->next) {
        const struct node_facts *branch = facts_of(maker, child);
        facts->reach = one_or_other(facts->reach, branch->reach);
        start_count += branch->starts.count;
        has_filters &= is_filter(&branch->best);
        all.run_bytes = either_bytes(all.run_bytes, branch->best.run_bytes);
        if (branch->best.run_length > 0 && (all.run_length == 0 || branch->best.run_length < all.run_length))
            all.run_length = branch->best.run_length;
        all.behind = LARGER(all.behind, branch->best.behind);
        all.cost += branch->best.cost;
        all.before = one_or_other(all.before, branch->best.before);
    }
    facts->starts = start_count <= MOST_STARTS ? literals_none(store) : literals_of_nothing(store, false);
    for (uint32_t child = node->first_child; child && start_count <= MOST_STARTS;
         child = tree_node(tree, child)->next)
        literals_add(store, &facts->starts, facts_of(maker, child)->starts);
    if (!has_filters)
        return;
    all.literals = literals_none(store);
    all.first_lead = leads_made(maker);
    for (uint32_t child = node->first_child; child; child = tree_node(tree, child)->next) {
        literals_add(store, &all.literals, facts_of(maker, child)->best.literals);
        copy_leads(maker, &facts_of(maker, child)->best);
    }
    all.lead_count = leads_made(maker) - all.first_lead;
    /* PCRE2 would have to try each branch everywhere, so this is better than no filter whatever it costs. */
    all.cost = SMALLER(all.cost, 0.99 * COST_OF_NO_FILTER);
    facts->best = all;
}

static struct literals starts_of_repeat(struct literal_store *store, const struct node *node,
                                        struct literals once) {
    struct literals starts = literals_copy(store, once);
    uint32_t count = 1;
    for (; count < SMALLER(node->least, LONGEST_LITERAL) && literals_have_open(store, starts); count++)
        starts = literals_joined(store, starts, once, UINT32_MAX);
    if (count < node->most)
        literals_close(store, starts);
    if (node->least == 0)
        starts.count += literals_of_nothing(store, true).count;
    return starts;
}

static void examine_repeat(struct filter_maker *maker, const struct tree *tree, const struct node *node,
                           struct node_facts *facts) {
    const struct node_facts *once = facts_of(maker, node->first_child);
    const struct node *child = tree_node(tree, node->first_child);
    facts->starts = starts_of_repeat(&maker->store, node, once->starts);
    facts->reach = (struct reach){once->reach.bytes, bounded((uint64_t)once->reach.least * node->least),
                                  bounded((uint64_t)once->reach.most * node->most)};
    if (node->least > 0)
        facts->best = once->best;
    if (child->kind != NODE_CHARACTER || node->least < SHORTEST_RUN)
        return;
    const double cost = cost_of_run(maker->census, &child->characters, node->least);
    if (cost < facts->best.cost)
        facts->best =
            (struct expression_filter){cost, .run_bytes = once->reach.bytes, .run_length = node->least};
}

static void offer_literals(const struct filter_maker *maker, struct literals set, const struct reach *before,
                           struct expression_filter *best) {
    const double cost = cost_of_literals(maker->census, &maker->store, set, best->cost);
    if (cost < best->cost)
        *best = (struct expression_filter){cost, *before, .literals = set};
}

/* Follows a sequence from one item on, and returns how it can start from there. More literals are not always
 * better, so each set on the way is offered. Unless the result is needed, it stops where they would be too
 * many to be the best. */
static struct literals follow(struct filter_maker *maker, const struct tree *tree, uint32_t item,
                              bool is_needed, const struct reach *before, struct expression_filter *best) {
    struct literal_store *store = &maker->store;
    struct literals set = literals_of_nothing(store, true);
    for (; item && literals_have_open(store, set); item = tree_node(tree, item)->next) {
        const struct literals next = facts_of(maker, item)->starts;
        if (next.count == 1) {
            literals_extend(store, set, next);
        } else {
            offer_literals(maker, set, before, best);
            const uint32_t most = is_needed ? UINT32_MAX : (uint32_t)(best->cost / KEY_COST);
            if (next.count > most)
                return set;
            set = literals_joined(store, set, next, most);
        }
    }
    offer_literals(maker, set, before, best);
    return set;
}

static void examine_sequence(struct filter_maker *maker, const struct tree *tree, uint32_t first,
                             bool is_root, struct node_facts *facts) {
    facts->starts = follow(maker, tree, first, !is_root, &facts->reach, &facts->best);
    unsigned passed = 1; /* items since the last start, of which each is one literal and so only adds to it */
    for (uint32_t item = first; item && !maker->store.lacks_memory; item = tree_node(tree, item)->next) {
        const struct node_facts *own = facts_of(maker, item);
        if (passed == 0)
            follow(maker, tree, item, false, &facts->reach, &facts->best);
        if (own->best.cost < facts->best.cost)
            facts->best = following(maker, facts->reach, own->best);
        const bool only_adds = own->starts.count == 1 && literal_at(&maker->store, own->starts, 0)->is_open;
        passed = only_adds ? (passed + 1) % STARTS_APART : 0;
        facts->reach = one_then_other(facts->reach, own->reach);
    }
}

/* What a look-behind needs lies somewhere in the text that it has seen. */
static struct expression_filter filter_of_look_behind(const struct node_facts *inside) {
    struct expression_filter filter = inside->best;
    filter.before = (struct reach){0};
    filter.lead_count = 0;
    filter.behind = inside->reach.most;
    return filter;
}

static void examine(struct filter_maker *maker, const struct tree *tree, uint32_t index) {
    const struct node *node = tree_node(tree, index);
    struct node_facts *facts = facts_of(maker, index);
    *facts = (struct node_facts){.best = no_filter};
    if (node->kind == NODE_CHARACTER) {
        facts->starts = literals_of_characters(&maker->store, &node->characters);
        facts->reach = reach_of_character(&node->characters);
    } else if (node->kind == NODE_CHOICE) {
        examine_choice(maker, tree, node, facts);
    } else if (node->kind == NODE_REPEAT) {
        examine_repeat(maker, tree, node, facts);
    } else if (node->kind == NODE_SEQUENCE) {
        examine_sequence(maker, tree, node->first_child, false, facts);
    } else {
        facts->starts = literals_of_nothing(&maker->store, node->kind != NODE_ANY_TEXT);
        if (node->kind == NODE_LOOK_AHEAD)
            facts->best = facts_of(maker, node->first_child)->best;
        if (node->kind == NODE_LOOK_BEHIND)
            facts->best = filter_of_look_behind(facts_of(maker, node->first_child));
        if (node->kind == NODE_ANY_TEXT)
            facts->reach = (struct reach){{{UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX}}, 0, UNBOUNDED};
    }
}

static bool is_optional(const struct node *node) {
    return node->kind == NODE_NOTHING || (node->kind == NODE_REPEAT && node->least == 0);
}

/* Where the pattern matches with its optional head, it also matches without, a little further on. */
static struct expression_filter examine_root(struct filter_maker *maker, const struct tree *tree) {
    struct reach head = {0};
    uint32_t item = tree_node(tree, tree->root)->first_child;
    for (; item && !maker->keeps_head && !tree->is_rigid && is_optional(tree_node(tree, item));
         item = tree_node(tree, item)->next)
        head = one_then_other(head, facts_of(maker, item)->reach);
    struct node_facts facts = {.best = no_filter};
    examine_sequence(maker, tree, item, true, &facts);
    const uint32_t first_lead = leads_made(maker);
    copy_leads(maker, &facts.best);
    facts.best.first_lead = first_lead;
    facts.best.lead_count = leads_made(maker) - first_lead;
    facts.best.before = one_then_other(head, facts.best.before);
    return facts.best;
}

manygrep_status filter_choose(struct filter_maker *maker, const struct tree *tree,
                              struct expression_filter *filter) {
    maker->store.literals.size = maker->leads.size = 0;
    maker->store.lacks_memory = false;
    TRY(buffer_reserve(&maker->facts, (tree->root + (size_t)1) * sizeof(struct node_facts)));
    for (uint32_t index = 1; index < tree->root && !maker->store.lacks_memory; index++)
        examine(maker, tree, index);
    if (!maker->store.lacks_memory)
        *filter = examine_root(maker, tree);
    if (maker->store.lacks_memory)
        *filter = no_filter;
    return MANYGREP_OK;
}

void filter_maker_free(struct filter_maker *maker) {
    buffer_free(&maker->store.literals);
    buffer_free(&maker->facts);
    buffer_free(&maker->leads);
}

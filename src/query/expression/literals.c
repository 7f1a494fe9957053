/* A set may hold a literal twice. That costs a key, and the list drops it. */
#include "query/expression/literals.h"

enum {
    MOST_CHARACTERS = 40, /* of a class that is worth spelling out */
    MOST_JOINED = 64,
    MOST_STORED = 1 << 24
};

static void add_literal(struct literal_store *store, struct literals *set, struct literal literal) {
    store->lacks_memory |= store->literals.size / sizeof literal == MOST_STORED ||
                           buffer_append(&store->literals, &literal, sizeof literal) != MANYGREP_OK;
    set->count += !store->lacks_memory;
}

struct literals literals_of_nothing(struct literal_store *store, bool is_open) {
    struct literals set = literals_none(store);
    add_literal(store, &set, (struct literal){.is_open = is_open});
    return set;
}

static void add_other_character(struct literal_store *store, struct literals *set, uint32_t code) {
    const uint32_t bytes = store->utf8 ? utf8_encode(code) : code;
    struct literal literal = {.length = (uint8_t)(store->utf8 ? utf8_length(code) : 1), .is_open = true};
    memcpy(literal.bytes, &bytes, sizeof bytes);
    if (store->folding)
        literal.length = (uint8_t)list_fold(store->folding, literal.bytes, literal.length);
    for (uint32_t i = 0; i < set->count; i++) {
        struct literal *known = literal_at(store, *set, i);
        if (known->length == literal.length && memcmp(known->bytes, literal.bytes, literal.length) == 0) {
            known->cases = literal.cases;
            return;
        }
    }
    add_literal(store, set, literal);
}

/* A view spells a NUL in its own way, so no literal has one. */
struct literals literals_of_characters(struct literal_store *store, const struct characters *set) {
    const uint64_t capitals = store->folding ? set->ascii[1] & low_bits(26) << 1 : 0;
    const uint64_t folded[] = {set->ascii[0], (set->ascii[1] ^ capitals) | capitals << 32};
    const uint32_t count = count_bits(folded[0]) + count_bits(folded[1]) + set->other_count;
    if (set->has_any_other || count > MOST_CHARACTERS || count == 0 || has_ascii(set, '\0'))
        return literals_of_nothing(store, false);
    struct literals literals = literals_none(store);
    for (uint32_t half = 0; half < 2; half++) {
        for (uint64_t left = folded[half]; left; left &= left - 1) {
            const uint8_t byte = (uint8_t)(64 * half + lowest_bit(left));
            const bool is_folded = store->folding && byte >= 'a' && byte <= 'z';
            const struct cases cases = {is_folded && !has_ascii(set, byte),
                                        is_folded && !has_ascii(set, byte - 'a' + 'A')};
            add_literal(store, &literals, (struct literal){{byte}, 1, true, cases});
        }
    }
    for (unsigned i = 0; i < set->other_count; i++)
        add_other_character(store, &literals, set->others[i]);
    return literals;
}

void literals_add(struct literal_store *store, struct literals *set, struct literals more) {
    for (uint32_t i = 0; i < more.count; i++)
        add_literal(store, set, *literal_at(store, more, i));
}

struct literals literals_copy(struct literal_store *store, struct literals set) {
    struct literals copy = literals_none(store);
    literals_add(store, &copy, set);
    return copy;
}

void literals_close(struct literal_store *store, struct literals set) {
    for (uint32_t i = 0; i < set.count; i++)
        literal_at(store, set, i)->is_open = false;
}

static uint32_t open_count(const struct literal_store *store, struct literals set) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < set.count; i++)
        count += literal_at(store, set, i)->is_open;
    return count;
}

bool literals_have_open(const struct literal_store *store, struct literals set) {
    return open_count(store, set) > 0;
}

/* It is cut between two characters. */
static void append(const struct literal_store *store, struct literal *literal, const struct literal *next) {
    size_t size = SMALLER(next->length, LONGEST_LITERAL - literal->length);
    while (store->utf8 && size > 0 && size < next->length && utf8_is_continuation(next->bytes[size]))
        size--;
    for (size_t at = 0; at < size; at++)
        literal->bytes[literal->length + at] = next->bytes[at];
    literal->cases.upper |= (uint32_t)((next->cases.upper & low_bits((uint32_t)size)) << literal->length);
    literal->cases.lower |= (uint32_t)((next->cases.lower & low_bits((uint32_t)size)) << literal->length);
    literal->length += size;
    literal->is_open = next->is_open && size == next->length;
}

void literals_extend(struct literal_store *store, struct literals set, struct literals next) {
    for (uint32_t i = 0; i < set.count; i++)
        if (literal_at(store, set, i)->is_open)
            append(store, literal_at(store, set, i), literal_at(store, next, 0));
}

struct literals literals_joined(struct literal_store *store, struct literals set, struct literals next,
                                uint32_t most) {
    const uint64_t open = open_count(store, set);
    const bool fits =
        set.count - open + open * next.count <= SMALLER(most, LARGER(MOST_JOINED, set.count + next.count));
    struct literals joined = literals_none(store);
    for (uint32_t i = 0; i < set.count; i++) {
        const bool goes_on = fits && literal_at(store, set, i)->is_open;
        for (uint32_t j = 0; j < (goes_on ? next.count : 1); j++) {
            struct literal literal = *literal_at(store, set, i);
            literal.is_open = false;
            if (goes_on)
                append(store, &literal, literal_at(store, next, j));
            add_literal(store, &joined, literal);
        }
    }
    return joined;
}

/* Climbing a band's prefix ladder from one position.
 *
 * A rung's slot has a fingerprint and two flags in its low half. The high half of a leaf is the only entry
 * with that prefix. That of a branch has a bit for each length, modulo 31, at which an entry ends before the
 * next rung, and a bit for "some go on". Prefixes with one fingerprint may share a branch, which costs
 * lookups and loses nothing. */
#ifndef LIST_LADDER_H
#define LIST_LADDER_H

#include "list/entries.h"

enum {
    SLOT_BRANCH = 1,
    SLOT_USED = 2,
    LENGTH_BITS = 31
};

#define BRANCH_GOES_ON (1U << LENGTH_BITS)

PORTABLE uint32_t rung_fingerprint(uint64_t hash) {
    return ((uint32_t)hash | SLOT_USED) & ~(uint32_t)SLOT_BRANCH;
}

PORTABLE bool slot_has_fingerprint(uint64_t slot, uint32_t fingerprint) {
    return ((uint32_t)slot & ~(uint32_t)SLOT_BRANCH) == fingerprint;
}

/* The slot of a prefix, or 0. */
PORTABLE uint64_t rung_find(const struct slots *slots, uint64_t hash) {
    for (uint32_t index = slot_home(slots, hash);; index = slot_after(slots, index)) {
        uint64_t slot = slots->items[index];
        if (slot == 0 || slot_has_fingerprint(slot, rung_fingerprint(hash)))
            return slot;
    }
}

/* What stays the same during one climb. */
struct climb {
    const struct rules *rules;
    enum fold fold;
    const struct entries *entries;
    const struct text *text;
    uint32_t start;
};

/* Whether an entry that stands at [start, end) is a match. */
PORTABLE bool climb_accepts(const struct climb *climb, uint32_t end) {
    if (climb->rules->holds_terminator && climb->text->by_lines &&
        next_terminator(climb->text, climb->start, end) != end)
        return false;
    return match_may_end(climb->rules, climb->text, end);
}

/* Offers the entries of one length. Returns whether the taker wants more. */
PORTABLE bool climb_try_length(const struct climb *climb, struct prefix *prefix, uint32_t length,
                               match_taker *take, void *context) {
    const struct rules *rules = climb->rules;
    const struct text *text = climb->text;
    uint64_t hash = prefix_hash(rules, climb->fold, text, prefix, length);
    uint64_t after = 0;
    uint32_t tails = 1;
    if (climb->fold == FOLD_UTF8 && rules->has_tails) {
        after =
            text_word(text, end_of_folded(rules->case_flips, text->bytes, text->size, climb->start, length));
        tails = UTF8_LONGEST;
    }
    for (uint32_t tail = 0; tail < tails; tail++) {
        uint32_t end;
        uint32_t entry = find_whole(rules, climb->fold, climb->entries, text, climb->start,
                                    hash_with_tail(hash, after, tail), length, tail, &end);
        if (entry != NO_ENTRY && climb_accepts(climb, end) && !take(context, end - climb->start, entry))
            return false;
    }
    return true;
}

/* Offers the band's matches at a position where one may start: by rising length, unless they have tails.
 * Returns false if the fold has given up, which leaves the longer ones unoffered. */
PORTABLE bool climb_ladder(const struct climb *climb, const struct band *band, match_taker *take,
                           void *context) {
    struct prefix prefix = prefix_at(climb->rules, climb->fold, climb->entries, climb->text, climb->start);
    uint32_t room = climb->text->size - climb->start;
    uint32_t leaf = NO_ENTRY;
    for (const struct rung *rung = band->rungs; rung->length <= room; rung++) {
        uint64_t slot = rung_find(&rung->slots,
                                  prefix_hash(climb->rules, climb->fold, climb->text, &prefix, rung->length));
        uint32_t payload = (uint32_t)(slot >> 32);
        if (!(slot & SLOT_BRANCH)) {
            leaf = slot ? payload : NO_ENTRY;
            break;
        }
        uint32_t lengths = payload & ~BRANCH_GOES_ON;
        uint32_t limit = SMALLER(rung->next_length, room + 1);
        for (uint32_t base = rung->length; lengths && base < limit; base += LENGTH_BITS)
            for (uint32_t bits = lengths; bits && base + lowest_bit(bits) < limit; bits &= bits - 1)
                if (!climb_try_length(climb, &prefix, base + lowest_bit(bits), take, context))
                    return true;
        if (!(payload & BRANCH_GOES_ON))
            break;
    }
    /* After the loop, so that a warp's lanes compare together, whichever rung each has reached. */
    uint32_t end = 0;
    if (leaf != NO_ENTRY &&
        entry_matches(climb->rules, climb->fold, climb->entries, climb->text, climb->start,
                      climb->entries->spans[leaf], &end) &&
        climb_accepts(climb, end))
        take(context, end - climb->start, leaf);
    return !fold_may_give_up(climb->fold) || (!prefix.cursor.uneven && end != GIVEN_UP);
}

#endif

/* A position that passes a band's filter climbs its ladder. Each rung is a hash table of the entries'
 * prefixes of one length, and a slot is a leaf or a branch.
 *
 * The payload of a leaf is the only entry with that prefix. That of a branch has a bit for each length,
 * modulo 31, at which an entry ends before the next rung, and a bit for "some go on". Prefixes with one
 * fingerprint may share a branch, which costs lookups and loses nothing. */
#ifndef LIST_LADDER_H
#define LIST_LADDER_H

#include "list/entries.h"

enum {
    LENGTH_BITS = 31
};

#define BRANCH_GOES_ON (1U << LENGTH_BITS)

/* The first length from `from` on at which an entry of a branch may end, or else the next rung's. */
PORTABLE uint32_t next_ending(const struct rung *rung, uint32_t branch, uint32_t from) {
    const uint32_t lengths = branch & ~BRANCH_GOES_ON, place = (from - rung->length) % LENGTH_BITS;
    const uint32_t ahead = lengths >> place | lengths << (LENGTH_BITS - place);
    return lengths ? SMALLER(from + lowest_bit(ahead), rung->next_length) : rung->next_length;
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

/* Offers the band's matches at a position where one may start: by rising length, unless they have tails.  */
PORTABLE void climb_ladder(const struct climb *climb, const struct band *band, match_taker *take,
                           void *context) {
    struct prefix prefix = prefix_at(climb->rules, climb->fold, climb->entries, climb->text, climb->start);
    const uint32_t room = climb->text->size - climb->start;
    for (const struct rung *rung = band->rungs; rung->length <= room; rung++) {
        const uint64_t slot = slot_find(
            &rung->slots, prefix_hash(climb->rules, climb->fold, climb->text, &prefix, rung->length));
        const uint32_t payload = slot_payload(slot);
        if (!(slot & SLOT_BRANCH)) {
            uint32_t end;
            if (slot &&
                entry_matches(climb->rules, climb->fold, climb->entries, climb->text, climb->start,
                              climb->entries->spans[payload], &end) &&
                climb_accepts(climb, end))
                take(context, end - climb->start, payload);
            return;
        }
        const uint32_t limit = SMALLER(rung->next_length, room + 1);
        for (uint32_t length = rung->length; (length = next_ending(rung, payload, length)) < limit; length++)
            if (!climb_try_length(climb, &prefix, length, take, context))
                return;
        if (!(payload & BRANCH_GOES_ON))
            return;
    }
}

#endif

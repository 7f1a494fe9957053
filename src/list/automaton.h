/* Walking the automaton backwards over a text.
 *
 * A move holds the next state above `finding_bits`, and that state's longest finding below. A finding too
 * large for those bits shows as all ones, so only long and thus rare entries cost a second load. */
#ifndef LIST_AUTOMATON_H
#define LIST_AUTOMATON_H

#include "list/entries.h"

/* A byte's class in one text. A terminator leads back to the start state, so no match holds one. */
PORTABLE uint16_t automaton_class(const struct automaton *automaton, const struct text *text, uint8_t byte) {
    return text->by_lines && is_terminator(text, byte) ? 0 : automaton->classes[byte];
}

/* A walk starts from the move 0. */
PORTABLE uint32_t automaton_step(const struct automaton *automaton, uint32_t move, uint32_t byte_class) {
    return automaton->moves[(move >> automaton->finding_bits) * automaton->class_count + byte_class];
}

PORTABLE uint32_t automaton_finding_mask(const struct automaton *automaton) {
    return (1U << automaton->finding_bits) - 1;
}

/* The longest entry that starts at the byte just taken, or 0. */
PORTABLE uint32_t automaton_finding(const struct automaton *automaton, uint32_t move) {
    uint32_t mask = automaton_finding_mask(automaton);
    return (move & mask) == mask ? automaton->longest[move >> automaton->finding_bits] : move & mask;
}

/* Under FOLD_UTF8: takes the character or invalid byte before `*at`, and moves `*at` to its start. Sets
 * `*uneven` if folding changes its length. `classes` holds automaton_class for each byte. */
PORTABLE uint32_t automaton_step_character(const struct rules *rules, const struct automaton *automaton,
                                           const uint16_t *classes, const struct text *text, uint32_t move,
                                           uint32_t *at, bool *uneven) {
    uint32_t code;
    uint32_t length = character_before(text, *at, &code);
    if (length <= 1)
        return automaton_step(automaton, move, classes[text->bytes[--*at]]);
    *at -= length;
    struct folded folded = fold_character(rules->case_flips, text->bytes + *at, length);
    *uneven |= folded.length != length;
    for (uint32_t i = folded.length; i-- > 0;)
        move = automaton_step(automaton, move, classes[folded.bytes >> 8 * i & 0xff]);
    return move;
}

/* Offers, by falling length, the matches of a finding at a position where one may start. `uneven` says that
 * a character ahead may have been folded to another length. */
PORTABLE void automaton_offer(const struct rules *rules, const struct automaton *automaton,
                              const struct text *text, uint32_t start, uint32_t number, bool uneven,
                              match_taker *take, void *context) {
    while (number) {
        struct finding finding = automaton->findings[number];
        uint32_t end = uneven
                           ? end_of_folded(rules->case_flips, text->bytes, text->size, start, finding.length)
                           : start + finding.length;
        if (match_may_end(rules, text, end) && !take(context, end - start, finding.entry))
            return;
        number = finding.shorter;
    }
}

#endif

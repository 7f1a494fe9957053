/* Finding the entries of an anchored band. Each is known by its anchor, a window of its bytes that need not
 * be at its start. The band's only rung holds those windows, and the payload of a slot is the first of a
 * chain of links. Each link names an entry, which is then compared with the text from its own start. */
#ifndef LIST_ANCHORS_H
#define LIST_ANCHORS_H

#include "list/ladder.h"

enum {
    NO_LINK = 0
};

/* The first link of the window at the climb's start, or NO_LINK. */
PORTABLE uint32_t find_links(const struct climb *climb, const struct band *band) {
    struct prefix prefix = prefix_at(climb->rules, climb->fold, climb->entries, climb->text, climb->start);
    const struct rung *windows = band->rungs;
    return slot_payload(slot_find(
        &windows->slots, prefix_hash(climb->rules, climb->fold, climb->text, &prefix, windows->length)));
}

/* Where the text gives `length` folded bytes before it reaches `at`. Past `size` if no character starts
 * there, or at `at`. */
PORTABLE_COLD uint32_t start_of_folded(const uint16_t *case_flips, const uint8_t *bytes, uint32_t size,
                                       uint32_t at, uint32_t length) {
    const struct text text = {bytes, size, {0, 0}, false};
    if (inside_character(&text, at))
        return size + 1;
    uint32_t given = 0;
    while (given < length && at > 0) {
        uint32_t code;
        if (length - given >= 8 && at >= 8 && !(text_word(&text, at - 8) & EVERY_BYTE(0x80))) {
            at -= 8;
            given += 8;
            continue;
        }
        const uint32_t width = bytes[at - 1] < 0x80 ? 0 : character_before(&text, at, &code);
        at -= LARGER(width, 1);
        given += width > 0 ? fold_character(case_flips, bytes + at, width).length : 1;
    }
    return given == length ? at : size + 1;
}

/* Where a link's entry would start if its window stands at `anchor`. That may be outside the text. */
PORTABLE uint32_t link_start(const struct rules *rules, enum fold fold, const struct text *text,
                             struct link link, uint32_t anchor) {
    if (fold < FOLD_UTF8)
        return anchor - link.lead;
    return start_of_folded(rules->case_flips, text->bytes, text->size, anchor, link.lead);
}

/* Whether a link's entry is a match with its window at `anchor`. If so, the climb has its start. */
PORTABLE bool link_matches(struct climb *climb, struct link link, uint32_t anchor, uint32_t *end) {
    climb->start = link_start(climb->rules, climb->fold, climb->text, link, anchor);
    return climb->start < climb->text->size &&
           entry_matches(climb->rules, climb->fold, climb->entries, climb->text, climb->start,
                         climb->entries->spans[link.entry], end) &&
           match_may_start(climb->rules, climb->text, climb->start) && climb_accepts(climb, *end);
}

#endif

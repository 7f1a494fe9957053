/* Whole-line matching: one lookup for each line, or two where a CR may be left out. */
#ifndef LIST_WHOLE_LINE_H
#define LIST_WHOLE_LINE_H

#include "list/entries.h"

enum {
    BOM_LAST_BYTE = 0xbf
};

/* True only at position 0, after a terminator, or after BOM_LAST_BYTE. */
PORTABLE bool whole_line_may_start(const struct rules *rules, const struct text *text, uint32_t start) {
    if (start == 0 || is_terminator(text, text->bytes[start - 1]))
        return true;
    return !rules->strict_lines && start >= UTF8_BOM_SIZE &&
           utf8_starts_with_bom(text->bytes + start - UTF8_BOM_SIZE, UTF8_BOM_SIZE) &&
           (start == UTF8_BOM_SIZE || is_terminator(text, text->bytes[start - UTF8_BOM_SIZE - 1]));
}

PORTABLE uint32_t folded_length(const struct rules *rules, const struct text *text, uint32_t at,
                                uint32_t end) {
    uint32_t length = end - at;
    while (at < end) {
        if (!(text_word(text, at) & EVERY_BYTE(0x80))) {
            at += 8;
            continue;
        }
        struct folded folded = fold_character(rules->case_flips, text->bytes + at, end - at);
        length -= folded.text_length - folded.length;
        at += folded.text_length;
    }
    return length;
}

/* Offers the matches, by rising length, at a position where a whole line may start. */
PORTABLE void probe_whole_line(const struct rules *rules, enum fold fold, const struct entries *entries,
                               const struct text *text, uint32_t start, match_taker *take, void *context) {
    uint32_t too_far = start + entries->longest + 2;
    uint32_t line_end = next_terminator(text, start, SMALLER(too_far, text->size));
    if (line_end == too_far)
        return;
    uint32_t longest = fold == FOLD_UTF8 ? folded_length(rules, text, start, line_end) : line_end - start;
    bool spare_cr = !rules->strict_lines && line_end > start && text->bytes[line_end - 1] == '\r';
    struct prefix prefix = prefix_at(rules, fold, entries, text, start);
    for (uint32_t length = longest - spare_cr; length <= longest; length++) {
        uint32_t end;
        uint64_t hash = prefix_hash(rules, fold, text, &prefix, length);
        uint32_t entry = find_whole(rules, fold, entries, text, start, hash, length, 0, &end);
        if (entry != NO_ENTRY && !take(context, end - start, entry))
            return;
    }
}

#endif

/* Leftmost-longest, the matches that `grep -o` prints: take the first match, the longest of those that start
 * there, and go on after its end. Each choice depends on the one before, so engines cannot make it. They give
 * the matches in order, by offset and then length, and the host chooses by this one rule. */
#ifndef ENGINE_LONGEST_H
#define ENGINE_LONGEST_H

#include "base/portable.h"
#include "manygrep.h"

/* Whether `match` is chosen. `next` follows it, or is NULL. `*resume` is where the last chosen match ended,
 * and moves on. */
static inline bool is_leftmost_longest(const manygrep_match *match, const manygrep_match *next,
                                       uint64_t *resume) {
    const bool chosen = (match->offset >= *resume) & (!next || next->offset != match->offset);
    *resume = chosen ? match->offset + match->length : *resume;
    return chosen;
}

/* Moves the chosen matches to the front, and counts them. It does not branch on them, since no processor
 * could predict that. */
static inline size_t keep_leftmost_longest(manygrep_match *matches, size_t count, uint64_t resume) {
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const manygrep_match match = matches[i];
        const bool chosen = is_leftmost_longest(&match, i + 1 < count ? &matches[i + 1] : NULL, &resume);
        matches[kept] = match;
        kept += chosen;
    }
    return kept;
}

#endif

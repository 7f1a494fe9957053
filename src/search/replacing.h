/* Which bytes of a text are replaced, and by what. Matches that overlap are replaced as one stretch. Inside
 * JSON the replacement is written so that the line stays JSON. */
#ifndef SEARCH_REPLACING_H
#define SEARCH_REPLACING_H

#include "search/search.h"

/* The matches that one who goes through a text has yet to pass. */
struct matches_ahead {
    const manygrep_match *next;
    size_t count;
    uint64_t replaced_end; /* the offset after the last stretch that was taken */
};

/* What matches are replaced by, as the user gave it. */
struct replacements {
    const uint8_t *bytes; /* for all entries, unless this is NULL */
    size_t size;
    const uint8_t *(*of_entry)(const void *context, size_t entry, size_t *size);
    const void *context;
    const struct query *query;
};

/* What stands in place of the bytes from `offset` up to `replaced_end`. */
struct change {
    uint64_t offset;
    const uint8_t *bytes;
    size_t size;
};

/* Moves past the matches that start before `offset`, and returns how many they were. */
static inline size_t pass_matches(struct matches_ahead *ahead, uint64_t offset) {
    size_t passed = 0;
    for (; ahead->count > 0 && ahead->next->offset < offset; passed++) {
        ahead->next++;
        ahead->count--;
    }
    return passed;
}

/* Where matches overlap: moves past the matches that start inside the last replaced stretch, which grows to
 * their ends. */
static inline void extend_replaced(struct matches_ahead *ahead) {
    for (; ahead->count > 0 && ahead->next->offset < ahead->replaced_end; ahead->next++, ahead->count--)
        ahead->replaced_end = LARGER(ahead->replaced_end, ahead->next->offset + ahead->next->length);
}

/* Takes the next match that starts before `end`, with all that overlap it in a chain, up to `replaced_end`.
 * The longest of those that start first stands for the stretch. NULL if there is none. */
static inline const manygrep_match *take_stretch(struct matches_ahead *ahead, uint64_t end) {
    const manygrep_match *first = ahead->next;
    if (ahead->count == 0 || first->offset >= end)
        return NULL;
    const manygrep_match *match = first + pass_matches(ahead, first->offset + 1) - 1;
    /* The last need not be the longest, since matches may start at different parts of one character. Of equal
     * ones the first is the best. */
    for (const manygrep_match *other = match; other > first; other--)
        if (other[-1].offset == match->offset && other[-1].length >= match->length)
            match = other - 1;
    ahead->replaced_end = match->offset + match->length;
    extend_replaced(ahead);
    return match;
}

static inline struct change replacement_of(const struct replacements *replacements,
                                           const manygrep_match *match) {
    struct change change = {match->offset, replacements->bytes, replacements->size};
    if (!change.bytes)
        change.bytes = replacements->of_entry(replacements->context,
                                              query_entry(replacements->query, match->entry), &change.size);
    return change;
}

/* For a stretch of a piece of records that has just been taken. It may take more stretches, and keep the
 * result in `scratch`. */
manygrep_status replacement_in_record(const struct replacements *replacements, const struct piece *piece,
                                      struct matches_ahead *ahead, const manygrep_match *match,
                                      struct buffer *scratch, struct change *change);

#endif

/* Entries are found through hash tables, so the text at a position must hash as the entry that stands there
 * does, whatever its case. This header has that hash, the slots of the tables, and the comparison with an
 * entry that must follow every hit. */
#ifndef LIST_ENTRIES_H
#define LIST_ENTRIES_H

#include "list/text.h"

#define NO_ENTRY UINT32_MAX

enum {
    LONG_ENTRY = 256 /* a longer one is compared at its end first */
};

/* Takes a match that starts at the position under test, and says whether it wants more. The length is 0 for
 * the empty entry. */
typedef bool match_taker(void *context, uint32_t length, uint32_t entry);

PORTABLE uint64_t hash_mix(uint64_t state, uint64_t word) {
    return multiply_and_fold(state ^ word, 0x9e3779b97f4a7c15ULL);
}

/* `word` holds the last one to eight of `length` bytes, and `state` has mixed in all before them. */
PORTABLE uint64_t hash_finish(uint64_t state, uint64_t word, uint32_t length) {
    uint64_t kept = length ? word << (-length & 7) * 8 : 0;
    return hash_mix(state + length, kept);
}

/* For the host. Reads up to eight bytes past the end. */
static inline uint64_t hash_bytes(uint64_t seed, const uint8_t *bytes, uint32_t length) {
    uint32_t done = 0;
    for (; done + 8 < length; done += 8)
        seed = hash_mix(seed, load_word(bytes + done));
    return hash_finish(seed, load_word(bytes + done), length);
}

/* Hashes ever longer prefixes of the folded text at one position, reading each byte once. */
struct prefix {
    struct fold_cursor cursor;
    uint64_t state;
    uint64_t word;
    uint32_t done;
};

PORTABLE struct prefix prefix_at(const struct rules *rules, enum fold fold, const struct entries *entries,
                                 const struct text *text, uint32_t start) {
    struct prefix prefix = {cursor_at(start), entries->seed, 0, 0};
    prefix.word = read_word(rules, fold, text, &prefix.cursor);
    return prefix;
}

/* Equals hash_bytes. `length` is no less than at the last call. */
PORTABLE uint64_t prefix_hash(const struct rules *rules, enum fold fold, const struct text *text,
                              struct prefix *prefix, uint32_t length) {
    for (; prefix->done + 8 < length; prefix->done += 8) {
        prefix->state = hash_mix(prefix->state, prefix->word);
        prefix->word = read_word(rules, fold, text, &prefix->cursor);
    }
    return hash_finish(prefix->state, prefix->word, length);
}

/* A hash's high half chooses the first slot to try, and its low half is the fingerprint. */
PORTABLE uint32_t slot_home(const struct slots *slots, uint64_t hash) {
    return scale_to((uint32_t)(hash >> 32), slots->count);
}

PORTABLE uint32_t slot_after(const struct slots *slots, uint32_t index) {
    return index + 1 == slots->count ? 0 : index + 1;
}

/* A slot has a fingerprint and these flags in its low half, and a payload in its high one. */
enum {
    SLOT_BRANCH = 1, /* see list/ladder.h */
    SLOT_USED = 2
};

PORTABLE uint32_t fingerprint_of(uint64_t hash) {
    return ((uint32_t)hash | SLOT_USED) & ~(uint32_t)SLOT_BRANCH;
}

PORTABLE uint64_t slot_make(uint64_t hash, uint32_t payload) {
    return (uint64_t)payload << 32 | fingerprint_of(hash);
}

PORTABLE uint32_t slot_payload(uint64_t slot) {
    return (uint32_t)(slot >> 32);
}

PORTABLE bool slot_has_fingerprint(uint64_t slot, uint64_t hash) {
    return ((uint32_t)slot & ~(uint32_t)SLOT_BRANCH) == fingerprint_of(hash);
}

/* The first slot with the hash's fingerprint, or 0. */
PORTABLE uint64_t slot_find(const struct slots *slots, uint64_t hash) {
    for (uint32_t index = slot_home(slots, hash);; index = slot_after(slots, index)) {
        const uint64_t slot = slots->items[index];
        if (slot == 0 || slot_has_fingerprint(slot, hash))
            return slot;
    }
}

/* Whether the entry stands at `start`, and if so where it ends. */
PORTABLE bool entry_matches(const struct rules *rules, enum fold fold, const struct entries *entries,
                            const struct text *text, uint32_t start, uint64_t span, uint32_t *end) {
    const uint8_t *bytes = entries->bytes + span_start(span);
    uint32_t length = span_length(span);
    if (length > text->size - start)
        return false;
    /* Against a text that repeats its start, a long entry is soonest told apart by its end. */
    if (length > LONG_ENTRY && fold < FOLD_UTF8) {
        uint64_t last = text_word(text, start + length - 8);
        if ((fold == FOLD_ASCII ? fold_ascii(last) : last) != load_word(bytes + length - 8))
            return false;
    }
    struct fold_cursor cursor = cursor_at(start);
    for (uint32_t done = 0; done < length; done += 8) {
        uint64_t difference = read_word(rules, fold, text, &cursor) ^ load_word(bytes + done);
        if (length - done < 8 ? difference << (-length & 7) * 8 : difference)
            return false;
    }
    *end = start + length;
    if (fold == FOLD_UTF8) {
        if (cursor.uneven || span_tail(span))
            *end = end_of_folded(rules->case_flips, text->bytes, text->size, start, length);
        for (uint32_t i = 0; i < span_tail(span); i++, ++*end)
            if (*end >= text->size || text->bytes[*end] != bytes[length + i])
                return false;
    }
    return *end <= text->size;
}

/* The hash under which an entry stands in `ends`. `bytes` starts with its tail. */
PORTABLE uint64_t hash_with_tail(uint64_t hash, uint64_t bytes, uint32_t tail) {
    return tail ? hash_mix(hash, bytes & low_bits(8 * tail)) : hash;
}

/* The entry of this hash, length and tail that stands at `start`, or NO_ENTRY. */
PORTABLE uint32_t find_whole(const struct rules *rules, enum fold fold, const struct entries *entries,
                             const struct text *text, uint32_t start, uint64_t hash, uint32_t length,
                             uint32_t tail, uint32_t *end) {
    const struct slots *ends = &entries->ends;
    for (uint32_t index = slot_home(ends, hash);; index = slot_after(ends, index)) {
        uint64_t slot = ends->items[index];
        if (slot == 0)
            return NO_ENTRY;
        if (!slot_has_fingerprint(slot, hash))
            continue;
        uint64_t span = entries->spans[slot_payload(slot)];
        if (span_length(span) == length && span_tail(span) == tail &&
            entry_matches(rules, fold, entries, text, start, span, end))
            return slot_payload(slot);
    }
}

#endif

/* The layout of a list's tables. No one method is fast on every list, so the entries are divided among
 * bands, each with a filter and a ladder or anchors, and an automaton. The tables are plain arrays that hold
 * no pointers, which lets them be copied to a GPU, where the same inline functions read them as on the CPU.
 * docs/internals/matching.md explains the methods. */
#ifndef LIST_TABLES_H
#define LIST_TABLES_H

#include "base/portable.h"

enum fold {
    FOLD_NONE,
    FOLD_ASCII,
    FOLD_UTF8,
    /* These are never a list's own, but a GPU's quick first tries at FOLD_UTF8, for lists without tails. */
    FOLD_LETTERS, /* under only_ascii_cased; gives up at the two other characters that equal an ASCII letter
                   */
    FOLD_PAIRS /* gives up at an uneven character, and at one of three or four bytes that may have a case */
};

enum {
    CASED_CODES = 0x20000, /* no character from here on has a case */
    PAIR_CODES = 0x800,    /* nor fewer than three bytes from here on */
    CASE_FLIP_COUNT = CASED_CODES + PAIR_CODES,
    UNEVEN_PAIR = 0x80,
    ALL_CODES = 0x110000,
    STRAY_BYTE_CODE = 0xd800, /* stands for a byte that is not UTF-8, among the word characters */
    ENTRY_PADDING = 16,       /* readable bytes after the last entry */
    MOST_FINDINGS = 1 << 20,
    MOST_BANDS = 6,
    MOST_ANCHORED_BANDS = 2,
    MOST_NAMED_MEMBERS = 512, /* for cpu/teddy.h, whose buckets would hold every value if they took more */
    GATE_WORDS = 1 << 14,
    MOST_RUNGS = 48, /* two for each doubling of the length, up to the longest entry, and one more */
    LONGEST_SNIPPET = 16,
    WIDEST_STRIDE = 4
};

/* What counts as a match. */
struct rules {
    enum fold fold;
    bool utf8; /* a match does not start inside a character, and word characters are decoded */
    bool whole_words;
    bool whole_lines;
    bool strict_lines;
    bool for_hosts; /* see list_options */

    bool holds_terminator;     /* some entry holds an LF or a NUL */
    bool has_tails;            /* see span_tail */
    bool starts_characters;    /* no entry is empty, or starts with a UTF-8 continuation byte */
    bool only_ascii_cased;     /* FOLD_UTF8: the entries are valid, and caseless beyond ASCII */
    const uint32_t *word_bits; /* or NULL: a bit for each character, or without utf8 for each byte */

    /* FOLD_UTF8. A character's code, exclusive-ored with its item, is folded. After CASED_CODES of those come
     * PAIR_CODES more with the same for the bytes of a two-byte character, or UNEVEN_PAIR. */
    const uint16_t *case_flips;
};

/* The bits in `word_bits`. */
static inline uint32_t word_code_count(const struct rules *rules) {
    return rules->utf8 ? ALL_CODES : 256;
}

/* Where an entry lies among the list's bytes. */
PORTABLE uint64_t span_make(uint64_t start, uint32_t length, uint32_t tail) {
    return start << 27 | tail << 25 | length;
}

PORTABLE uint64_t span_start(uint64_t span) {
    return span >> 27;
}

PORTABLE uint32_t span_length(uint64_t span) {
    return (uint32_t)span & 0x1ffffff;
}

/* Under FOLD_UTF8, the bytes of a cut-off last character. They have no case, so they are compared with the
 * text as it is. They follow the span's length, and neither filter nor ladder knows of them. */
PORTABLE uint32_t span_tail(uint64_t span) {
    return (uint32_t)span >> 25 & 3;
}

/* An open-addressed hash table; 0 is an empty slot. */
struct slots {
    const uint64_t *items;
    uint32_t count;
};

/* The entries, with their case folded. */
struct entries {
    const uint8_t *bytes;
    const uint64_t *spans;
    uint64_t size;
    uint32_t count;
    uint32_t shortest; /* folded bytes */
    uint32_t longest;  /* bytes of text that one match can take */
    uint64_t seed;     /* of the hash; random, so that no list can be made to collide */
    struct slots ends; /* whole entries: those that share a ladder's branch, or all under whole_lines */
};

PORTABLE const uint8_t *entry_bytes(const struct entries *entries, size_t entry) {
    return entries->bytes + span_start(entries->spans[entry]);
}

/* A Bloom filter of snippets, which are `snippet_length` bytes from an entry's start or anchor. It has four
 * bits for each, all in one word. It is probed once for `stride` starts in a row, at the last of them, so it
 * holds each entry's snippet at that many offsets. */
struct filter {
    const uint32_t *words;
    const uint32_t *gate; /* or NULL: see list/filter.h */
    uint32_t shift;       /* there are 2^(32 - shift) words */
    uint32_t snippet_length;
    uint32_t stride; /* 1, 2 or 4 */
};

/* The prefixes of one length. */
struct rung {
    struct slots slots;
    uint32_t length;
    uint32_t next_length;
};

/* An entry of an anchored band: see list/anchors.h. Links are numbered from 1. */
struct link {
    uint32_t entry;
    uint32_t lead; /* its bytes before the anchor */
    uint32_t next; /* another link with that window, or 0 */
};

/* Entries whose lengths lie between two bounds. They are found by their starts, or all by their anchors. */
struct band {
    struct filter filter;
    const uint32_t *members;  /* or NULL, if they are more than MOST_NAMED_MEMBERS */
    const struct link *links; /* or NULL, unless it is anchored */
    uint32_t reach;           /* bytes of text that can lie between a match's start and its anchor */
    uint32_t count;
    uint32_t rung_count;
    struct rung rungs[MOST_RUNGS];
};

/* An entry that the automaton finds. They are numbered from 1, the shortest first. */
struct finding {
    uint32_t entry;
    uint32_t length;
    uint32_t shorter; /* the longest other finding that this one starts with, or 0 */
};

/* Aho-Corasick over the reversed entries. Walked backwards, it yields matches at their starts. */
struct automaton {
    const uint32_t *moves;   /* a row for each state, an item for each class: see list/automaton.h */
    const uint16_t *classes; /* of each byte; class 0 is in no entry */
    const uint32_t *longest; /* each state's longest finding, or 0 */
    const struct finding *findings;
    uint32_t state_count; /* 0: there is no automaton */
    uint32_t class_count;
    uint32_t finding_count; /* with the unused number 0 */
    uint32_t finding_bits;
    uint32_t reach; /* bytes of text that one of its matches can take */

    /* Unless this is 0, the ladders whose first rung is shorter have the same entries as the automaton, and a
     * search uses the one or the other: see list/density.h. */
    uint32_t replaces_below;
};

struct tables {
    struct rules rules;
    struct entries entries;
    struct automaton automaton;
    uint32_t band_count, anchored_count; /* each with the shortest entries first */
    struct band bands[MOST_BANDS];
    struct band anchored[MOST_ANCHORED_BANDS];
};

#endif

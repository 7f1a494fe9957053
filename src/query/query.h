/* A query is what the user searches for. Its entries are what the user gave, and what a match reports. Its
 * keys are the fixed strings that the engines look for. Usually the two are the same. Otherwise each entry
 * expands into any number of keys, and several entries may have the same one:
 *
 *     entry                  keys
 *     "Stop, Anna, stop!"    "stop anna"  "anna stop"       ignoring case and punctuation, by 2-grams
 *     AACG                   AAC  ACG  CGT  GTT             by 3-mers, on both strands
 *
 * Some keys only show where an entry may match, and their hits need confirming.
 *
 * A query never changes once it is built. */
#ifndef QUERY_QUERY_H
#define QUERY_QUERY_H

#include "list/list.h"
#include "record/normal.h"

enum {
    LONGEST_KEY_LENGTH = 1000 /* in words or bytes. Building hashes each key whole, although they overlap. */
};

enum syntax {
    SYNTAX_FIXED,
    SYNTAX_BASIC,
    SYNTAX_EXTENDED,
    SYNTAX_PERL
};

struct query_options {
    struct list_options matching;

    /* Unless this is NULL, the keys are for views (record/view.h) in this form. */
    const struct normal_form *form;
    bool normalizes; /* the form changes more than NULs */

    uint32_t ngram_words; /* or 0; the form must have NORMAL_SPACE */
    uint32_t kmer_length; /* or 0 */
    bool both_strands;
    bool hosts;                 /* with none of the four above; case must be ignored */
    enum syntax syntax;         /* any but the first goes with none of the five above */
    bool measures_costs;        /* query_expression_seconds will be used */
    bool follows_equal_entries; /* query_next_equal will be used */
    bool follows_shared_keys;   /* query_tally and query_next_owner will be used */

    /* Some of the text, or none. Expressions are filtered by the literals that are rare in it. */
    const uint8_t *sample;
    size_t sample_size;
};

/* Where an entry is only a name, such as the id of a sequence, these are what it stands for. They may be far
 * longer than an entry. Starts as all zeros. */
struct passages {
    struct buffer bytes;
    struct buffer ends; /* a uint64_t for each entry */
};

manygrep_status passages_end(struct passages *passages);
void passages_free(struct passages *passages);

/* Entries that have no key, or that may not match as they are meant to. */
struct skipped {
    size_t count;
    size_t first;
};

/* Expressions in which a backslash before a letter means nothing. */
struct stray_escapes {
    size_t count;
    size_t first;
    char letter; /* in that one */
};

struct query {
    manygrep_list *entries; /* of which only the spellings and `repeated` matter, unless it is `keys` too */
    manygrep_list *keys;
    bool both_strands;
    bool has_passages;
    struct skipped emptied, too_short;
    struct skipped odd_ranges; /* under `hosts`; they are searched, but as words */
    struct stray_escapes strays;
    size_t bad_entry; /* that building has failed on, or SIZE_MAX */

    /* The query's own. Each may be NULL. */
    struct hosts *hosts;
    struct expressions *expressions;
    uint32_t *next_equals; /* for each entry: the next that repeats it, or 0 */
    uint32_t *first_keys;  /* of each entry, and after them the number of keys */
    uint32_t *next_owners; /* for each key: the same key in a later entry, or 0 */
};

/* Takes the draft's memory, also on failure. `passages` is empty, or has one for each entry. Free the query
 * after a failure too. */
manygrep_status query_build(struct draft *draft, const struct passages *passages,
                            const struct query_options *options, struct query *query);
void query_free(struct query *query);

size_t query_find_entry(const struct query *query, uint32_t key);

/* Whether the hits of its keys are matches only once confirm.h has made them so. A match then has its
 * entry in place of a key, and so has a tally. */
static inline bool query_needs_confirming(const struct query *query) {
    return query->hosts || query->expressions;
}

/* The list whose members a search's tallies count. */
static inline const manygrep_list *query_tallied(const struct query *query) {
    return query_needs_confirming(query) ? query->entries : query->keys;
}

/* Moves on to the next entry that repeats this one. False if there is none. */
static inline bool query_next_equal(const struct query *query, uint32_t *entry) {
    return (*entry = query->next_equals[*entry]) != 0;
}

/* The entry of a match's key. Of equal keys, an engine reports the first. */
static inline size_t query_entry(const struct query *query, uint32_t key) {
    return query->first_keys ? query_find_entry(query, key) : key;
}

/* Moves on to the same key of the next entry that has it. False if there is none. */
static inline bool query_next_owner(const struct query *query, uint32_t *key) {
    return query->next_owners && (*key = query->next_owners[*key]) != 0;
}

/* Under `both_strands`: whether a key is from the reverse complement of its entry. */
bool query_is_reversed(const struct query *query, uint32_t key);

/* For expressions. The first gives those that have no literal, and the second the time that PCRE2 has spent
 * on one, as sampled. */
const uint32_t *query_keyless_expressions(const struct query *query, size_t *count);
double query_expression_seconds(const struct query *query, size_t entry);

/* An entry in quotes, and cut short if it is long, for a message. */
struct quote {
    char text[72];
};

struct quote query_quote(const struct query *query, size_t entry);

/* Adds the tally of each key to that of every entry that has it. */
void query_tally(const struct query *query, const uint64_t *of_keys, uint64_t *of_entries);

#endif

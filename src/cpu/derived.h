/* The CPU's vector code wants some facts about a list in a form that a byte shuffle can look up, which is
 * of no use to a GPU. So these small tables are not among the list's own. The first CPU engine for a list
 * derives them, and they live as long as the list. */
#ifndef CPU_DERIVED_H
#define CPU_DERIVED_H

#include "cpu/teddy.h"
#include "engine/request.h"
#include "list/list.h"

#include <stdatomic.h>

enum {
    ALPHABET_REACH = 32
};

struct derived_tables {
    struct attachment attachment;
    struct teddy teddies[MOST_BANDS], anchor_teddies[MOST_ANCHORED_BANDS];

    /* See derived_alphabets. */
    struct byte_table alphabets[MOST_BANDS];
    atomic_bool alphabets_claimed, alphabets_ready;

    /* Under whole_words or for_hosts: characters that surely belong to a word. */
    struct byte_table word_bytes;
    struct pair_table word_pairs;

    /* Under FOLD_UTF8: characters beyond ASCII that folding may change, the longer ones by their first byte.
     */
    struct pair_table cased_pairs;
    struct byte_table cased_leads;

    /* For the automaton: the bytes that may lead out of its start state, and automaton_class of each. */
    struct byte_table last_bytes;
    uint16_t classes[LINES_LF_OR_NUL + 1][256];
    bool findings_stand; /* every finding is a match, whatever is around it */
};

/* NULL if memory is short. */
struct derived_tables *derived_tables_for(const manygrep_list *list);

/* For each band, at least the bytes of its first rung, up to ALPHABET_REACH of each entry. Finding them takes
 * a pass over the list, which is left to the first caller; until it is through, others get NULL. */
const struct byte_table *derived_alphabets(struct derived_tables *derived, const struct tables *tables);

#endif

/* The small tables that only the CPU needs. They are derived once for a list, and live as long as it. */
#ifndef CPU_PLAN_H
#define CPU_PLAN_H

#include "cpu/teddy.h"
#include "engine/request.h"
#include "list/list.h"

struct plan {
    struct attachment attachment;
    struct teddy teddy;

    /* Under whole_words: characters that surely belong to a word. */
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
const struct plan *plan_for(const manygrep_list *list);

#endif

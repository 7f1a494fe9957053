/* The last stage of a block turns its candidates into hits, matches and tallies. It needs no vectors, so
 * it is compiled only once: results.c has the full rules, and findings.c a short cut for the automaton.
 *
 * The first two functions take the `count` candidates that are listed in the lane's scratch, and the block's
 * moves, which may be NULL where there is no finding. They return how many of its positions are done: all,
 * unless the results have reached the capacity. */
#ifndef CPU_RESULTS_H
#define CPU_RESULTS_H

#include "cpu/scan.h"

/* Tests them by the full rules, adds the lane's `found`, and marks the hits. */
uint32_t test_candidates(struct scan *scan, const struct block *block, uint32_t count, const uint32_t *moves);

/* For candidates that are all findings, and stand as they are. */
uint32_t accept_findings(struct scan *scan, const struct block *block, uint32_t count, const uint32_t *moves);

/* Counts one occurrence of a tally's subject. */
void count_subject(struct scan *scan, uint32_t subject);

#endif

/* The CPU searches a chunk a block at a time: first bitmaps of the positions where each part of the list
 * may match, then one pass over those. */
#ifndef CPU_BLOCK_H
#define CPU_BLOCK_H

#include "cpu/vector.h"

enum {
    /* Positions in a block. Its text and bitmaps stay in the first-level cache. */
    BLOCK_SIZE = 8192,
    BLOCK_WORDS = BLOCK_SIZE / 64
};

struct block_bits {
    uint64_t terminators[BLOCK_WORDS];
    uint64_t bands[MOST_BANDS][BLOCK_WORDS];
    uint64_t any[BLOCK_WORDS]; /* the union over all parts, with no bit past the block's end */
    uint8_t copy[UTF8_LONGEST + BLOCK_SIZE + VECTOR_OVERRUN + UTF8_LONGEST];
};

/* Fills `bits` for the positions [from, to); `terminators` only under `by_lines` or `whole_lines`. The
 * automaton is left out. */
void sift_block(const struct vector_routines *routines, const struct tables *tables, const struct text *text,
                uint32_t from, uint32_t to, struct block_bits *bits);

/* Walks the automaton over [from, to), and stores each position's finding at findings[position - from].
 * Returns whether folding changed the length of a character. */
bool walk_automaton(const struct tables *tables, const struct text *text, uint32_t from, uint32_t to,
                    uint32_t *findings);

#endif

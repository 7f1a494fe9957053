/* How often a filter would let a place of a text through. The best sign is a sample of the text, where there
 * is one. There are two others. Some bytes are common in any text. And what many expressions of a list have
 * in common is likely to be common in the text that the list is for. */
#ifndef EXPRESSION_CHANCES_H
#define EXPRESSION_CHANCES_H

#include "query/expression/literals.h"
#include "query/expression/tree.h"

#include <stdatomic.h>

/* How many times each run of four characters occurs in the list's expressions, by a hash of it. */
struct census {
    atomic_uint *counts;
    uint32_t size;
    size_t expression_count;
    float byte_chances[2][256]; /* as they are, and with their case folded */

    uint16_t *sampled; /* or NULL: how often the sample has each string of some lengths, by a hash of it */
    size_t sample_size;
};

manygrep_status census_create(struct census *census, size_t expression_count);
manygrep_status census_take_sample(struct census *census, const uint8_t *sample, size_t size);
void census_free(struct census *census);

/* From any thread, and for all expressions before the first cost is asked for. */
void census_add(struct census *census, const struct tree *tree);

/* Costs are in hits for each byte of text. Work that is no hit counts as the hits that would take as long. */
double cost_of_run(const struct census *census, const struct characters *set, uint32_t length);

/* It stops adding up at `enough`. */
double cost_of_literals(const struct census *census, const struct literal_store *store, struct literals set,
                        double enough);

/* Of each literal, however rare it is. */
#define KEY_COST 2e-7

/* Of having PCRE2 search every line. */
#define COST_OF_NO_FILTER 0.04

#endif

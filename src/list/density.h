/* Short entries may be both in the automaton and in bands. The automaton costs the same on any text, and
 * bands cost less unless matches are dense. So a search looks at a few evenly spaced positions of its text,
 * and chooses. Either way it finds the same matches. */
#ifndef LIST_DENSITY_H
#define LIST_DENSITY_H

#include "list/automaton.h"

enum {
    DENSITY_SAMPLES = 256,
    SAMPLED_STEPS = 4, /* longer entries cannot be dense */
    POSITIONS_PER_DENSE_MATCH = 16
};

PORTABLE bool is_replaceable(const struct automaton *automaton, const struct band *band) {
    return !band->links && band->rungs[0].length < automaton->replaces_below;
}

/* A short text has fewer, so that they take a small part of its time. */
PORTABLE uint32_t density_sample_count(uint32_t from, uint32_t to) {
    return SMALLER((to - from) / 64 + 1, (uint32_t)DENSITY_SAMPLES);
}

/* Whether an entry starts at one of the sampled positions of [from, to). */
PORTABLE bool density_sample_matches(const struct automaton *automaton, const struct text *text,
                                     uint32_t from, uint32_t to, uint32_t sample) {
    const uint32_t spacing = (to - from) / density_sample_count(from, to);
    /* Its place in its stretch varies, lest records of that size show only one column. */
    const uint32_t start = from + sample * spacing + scale_to(sample * 0x9e3779b1U, spacing);
    uint32_t move = 0;
    for (uint32_t at = SMALLER(start + SAMPLED_STEPS, text->size); at-- > start;)
        move = automaton_step(automaton, move, automaton->classes[text->bytes[at]]);
    return move & automaton_finding_mask(automaton);
}

PORTABLE bool is_dense(uint32_t matching_samples, uint32_t from, uint32_t to) {
    return matching_samples * POSITIONS_PER_DENSE_MATCH > density_sample_count(from, to);
}

#endif

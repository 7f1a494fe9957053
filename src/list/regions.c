/* Every pointer in struct tables must be named here. One that is left out would point to host memory in a
 * GPU's copy. */
#include "list/regions.h"

#include "list/filter.h"

size_t tables_regions(struct tables *tables, struct region regions[MOST_REGIONS]) {
    size_t count = 0;
#define REGION(array, items)                                                                                 \
    if (array)                                                                                               \
        regions[count++] = (struct region) {                                                                 \
            &(array), (size_t)(items) * sizeof *(array)                                                      \
        }
    struct rules *rules = &tables->rules;
    REGION(rules->case_flips, CASE_FLIP_COUNT);
    REGION(rules->word_bits, word_code_count(rules) / 32);
    struct entries *entries = &tables->entries;
    REGION(entries->bytes, entries->size + ENTRY_PADDING);
    REGION(entries->spans, entries->count);
    REGION(entries->ends.items, entries->ends.count);
    struct automaton *automaton = &tables->automaton;
    REGION(automaton->moves, automaton->state_count * automaton->class_count);
    REGION(automaton->classes, 256);
    REGION(automaton->longest, automaton->state_count);
    REGION(automaton->findings, automaton->finding_count);
    for (uint32_t i = 0; i < tables->band_count + tables->anchored_count; i++) {
        struct band *band =
            i < tables->band_count ? &tables->bands[i] : &tables->anchored[i - tables->band_count];
        REGION(band->filter.words, filter_word_count(&band->filter));
        REGION(band->filter.gate, GATE_WORDS);
        REGION(band->members, band->count);
        REGION(band->links, band->count + 1);
        for (struct rung *rung = band->rungs; rung < band->rungs + band->rung_count; rung++)
            REGION(rung->slots.items, rung->slots.count);
    }
#undef REGION
    return count;
}

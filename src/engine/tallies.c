/* From the keys of tallies to entries. */
#include "engine/tallies.h"

size_t tallies_pending_count(const manygrep_list *list) {
    return list->tables.automaton.finding_count;
}

void tallies_add(const manygrep_list *list, const struct tally *records, size_t count, uint64_t *tallies,
                 uint64_t *pending) {
    const struct automaton *automaton = &list->tables.automaton;
    for (size_t i = 0; i < count; i++) {
        const struct tally *record = &records[i];
        if (record->key >= automaton->finding_count)
            tallies[record->key - automaton->finding_count] += record->count;
        else if (pending)
            pending[record->key] += record->count;
        else
            for (uint32_t number = record->key; number; number = automaton->findings[number].shorter)
                tallies[automaton->findings[number].entry] += record->count;
    }
}

void tallies_settle(const manygrep_list *list, uint64_t *pending, uint64_t *tallies) {
    const struct automaton *automaton = &list->tables.automaton;
    for (uint32_t number = automaton->finding_count; number-- > 1;) {
        const struct finding *finding = &automaton->findings[number];
        tallies[finding->entry] += pending[number];
        if (finding->shorter)
            pending[finding->shorter] += pending[number];
        pending[number] = 0;
    }
}

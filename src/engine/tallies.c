/* From the subjects of tallies to entries. */
#include "engine/tallies.h"

size_t tallies_pending_count(const manygrep_list *list) {
    return list->tables.automaton.finding_count;
}

void tallies_add(const manygrep_list *list, const struct tally *results, size_t count, uint64_t *tallies,
                 uint64_t *pending) {
    const struct automaton *automaton = &list->tables.automaton;
    for (size_t i = 0; i < count; i++) {
        const struct tally *tally = &results[i];
        if (tally->subject >= automaton->finding_count)
            tallies[tally->subject - automaton->finding_count] += tally->count;
        else if (pending)
            pending[tally->subject] += tally->count;
        else
            for (uint32_t number = tally->subject; number; number = automaton->findings[number].shorter)
                tallies[automaton->findings[number].entry] += tally->count;
    }
}

void tallies_flush(const manygrep_list *list, uint64_t *pending, uint64_t *tallies) {
    const struct automaton *automaton = &list->tables.automaton;
    for (uint32_t number = automaton->finding_count; number-- > 1;) {
        const struct finding *finding = &automaton->findings[number];
        tallies[finding->entry] += pending[number];
        if (finding->shorter)
            pending[finding->shorter] += pending[number];
        pending[number] = 0;
    }
}

/* A list of short entries may match at nearly every position, where testing each by the full rules would be
 * slow. So if a block's only matches are the automaton's, and its findings need no test, this file writes or
 * counts them directly. */
#include "cpu/results.h"

#include "list/automaton.h"

enum {
    /* Matches at one position that are written without a branch. A power of two. */
    SHORT_CHAIN = 4
};

/* As automaton_finding for the listed positions, but with no branch, so that the cache misses overlap. */
static void list_findings(const struct scan *scan, uint32_t count, const uint32_t *moves) {
    const struct automaton automaton = scan->tables->automaton;
    struct scratch *scratch = &scan->lane->scratch;
    uint32_t mask = automaton_finding_mask(&automaton);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t move = moves[scratch->positions[i]];
        uint32_t too_large = -(uint32_t)((move & mask) == mask);
        /* The start state has no finding. */
        scratch->findings[i] =
            (move & mask & ~too_large) | automaton.longest[move >> automaton.finding_bits & too_large];
    }
}

static uint32_t tally_findings(struct scan *scan, const struct block *block, uint32_t count) {
    const uint16_t *positions = scan->lane->scratch.positions;
    const uint32_t *numbers = scan->lane->scratch.findings;
    uint32_t *counters = scan->lane->counters;
    for (uint32_t i = 0; i < count; i++) {
        /* Every finding has a counter, and only its first occurrence makes a result. */
        if (counters[numbers[i]] > 0) {
            counters[numbers[i]]++;
            continue;
        }
        count_subject(scan, numbers[i]);
        if (scan->lane->tallies.size / sizeof(struct tally) >= scan->capacity)
            return positions[i] + 1U;
    }
    return block->count;
}

/* Writes a finding's matches by rising length, and returns how many they are; or 0 if they are too many.
 * Finding 0 is its own `shorter`, and what stands for it lands after the real ones. */
PORTABLE uint32_t write_short_chain(const struct finding *findings, uint32_t number, uint64_t offset,
                                    manygrep_match *matches) {
    const struct finding *chain[SHORT_CHAIN];
    uint32_t count = 0;
    UNROLLED for (uint32_t i = 0; i < SHORT_CHAIN; i++) {
        count += number != 0;
        chain[i] = &findings[number];
        number = chain[i]->shorter;
    }
    UNROLLED for (uint32_t i = 0; i < SHORT_CHAIN; i++) {
        matches[(count - 1 - i) % SHORT_CHAIN] = (manygrep_match){offset, chain[i]->length, chain[i]->entry};
    }
    return number ? 0 : count;
}

/* Writes them only if there is room, but always returns how many they are. */
PORTABLE size_t write_chain(const struct finding *findings, uint32_t first, uint64_t offset,
                            manygrep_match *matches, size_t room) {
    size_t count = 0;
    for (uint32_t number = first; number; number = findings[number].shorter)
        count++;
    for (size_t left = count <= room ? count : 0; left-- > 0; first = findings[first].shorter)
        matches[left] = (manygrep_match){offset, findings[first].length, findings[first].entry};
    return count;
}

static uint32_t write_findings(struct scan *scan, const struct block *block, uint32_t count) {
    const struct finding *findings = scan->tables->automaton.findings;
    const uint32_t *numbers = scan->lane->scratch.findings;
    const uint16_t *positions = scan->lane->scratch.positions;
    struct buffer *buffer = &scan->lane->matches;
    uint64_t offset = scan->chunk->offset + block->from;
    bool all = scan->outputs & OUTPUT_ALL;
    size_t needed = SHORT_CHAIN;
    for (uint32_t i = 0; i < count;) {
        if (buffer_reserve(buffer, (needed + count - i) * sizeof(manygrep_match)) != MANYGREP_OK) {
            scan->status = MANYGREP_ERROR_MEMORY;
            break;
        }
        manygrep_match *matches = (manygrep_match *)buffer->bytes;
        size_t filled = buffer->size / sizeof *matches;
        size_t room = buffer->capacity / sizeof *matches;
        for (size_t limit = SMALLER(room - SHORT_CHAIN, scan->capacity); i < count && filled < limit; i++) {
            __builtin_prefetch(&findings[numbers[SMALLER(i + FINDINGS_AHEAD, count - 1)]]);
            __builtin_prefetch(
                &findings[findings[numbers[SMALLER(i + FINDINGS_AHEAD / 2, count - 1)]].shorter]);
            uint32_t number = numbers[i];
            uint64_t start = offset + positions[i];
            if (!all) {
                const struct finding *finding = &findings[number];
                matches[filled++] = (manygrep_match){start, finding->length, finding->entry};
                continue;
            }
            size_t written = write_short_chain(findings, number, start, matches + filled);
            if (written == 0)
                written = write_chain(findings, number, start, matches + filled, room - filled);
            if (written > room - filled) {
                needed = written;
                break;
            }
            filled += written;
        }
        buffer->size = filled * sizeof *matches;
        if (filled >= scan->capacity)
            return positions[i - 1] + 1U;
    }
    return block->count;
}

uint32_t accept_findings(struct scan *scan, const struct block *block, uint32_t count,
                         const uint32_t *moves) {
    list_findings(scan, count, moves);
    return scan->outputs & OUTPUT_TALLIES ? tally_findings(scan, block, count)
                                          : write_findings(scan, block, count);
}

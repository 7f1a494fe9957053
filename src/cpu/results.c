/* A candidate is a position that the quick stages could not rule out. The first half of this file tests
 * each by the full rules, with the functions of src/list that the GPU runs too, and writes its matches in
 * order of length.
 *
 * A list of short entries may match at nearly every position, where that would be slow. So if the
 * automaton is the list's only part and its findings need no test, the second half writes or counts them
 * directly. */
#include "cpu/results.h"

#include "cpu/bitmap.h"
#include "list/automaton.h"
#include "list/ladder.h"
#include "list/whole_line.h"

enum {
    /* Matches at one position that are written without a branch. A power of two. */
    SHORT_CHAIN = 4
};

static void count_subject(struct scan *scan, uint32_t subject) {
    struct cpu_lane *lane = scan->lane;
    if (subject < scan->counter_count && lane->counters[subject] > 0) {
        lane->counters[subject]++;
        return;
    }
    struct tally tally = {subject, 1};
    if (buffer_append(&lane->tallies, &tally, sizeof tally) != MANYGREP_OK)
        scan->status = MANYGREP_ERROR_MEMORY;
    else if (subject < scan->counter_count)
        lane->counters[subject] = 1;
}

/* Appends a match of the position under test, or keeps only its longest. */
static void add_match(struct scan *scan, uint32_t length, uint32_t entry) {
    struct buffer *buffer = &scan->lane->matches;
    manygrep_match match = {scan->chunk->offset + scan->start, length, entry};
    size_t at = buffer->size / sizeof match;
    if (buffer->capacity - buffer->size < sizeof match &&
        buffer_reserve(buffer, sizeof match) != MANYGREP_OK) {
        scan->status = MANYGREP_ERROR_MEMORY;
        return;
    }
    manygrep_match *matches = (manygrep_match *)buffer->bytes;
    if (!(scan->outputs & OUTPUT_ALL) && at > scan->first_match) {
        if (length > matches[at - 1].length)
            matches[at - 1] = match;
        return;
    }
    matches[at] = match;
    buffer->size += sizeof match;
}

static inline bool take(void *context, uint32_t length, uint32_t entry) {
    struct scan *scan = context;
    scan->hit = true;
    if (length > 0 && (scan->outputs & OUTPUT_ANY_MATCHES))
        add_match(scan, length, entry);
    else if (length > 0 && (scan->outputs & OUTPUT_TALLIES))
        count_subject(scan, scan->tables->automaton.finding_count + entry);
    return scan->outputs & OUTPUT_ANY_RESULTS;
}

static bool take_falling(void *context, uint32_t length, uint32_t entry) {
    return take(context, length, entry) &&
           (((struct scan *)context)->outputs & (OUTPUT_ALL | OUTPUT_TALLIES));
}

static void test_finding(struct scan *scan, uint32_t finding) {
    const struct tables *tables = scan->tables;
    if ((scan->outputs & OUTPUT_TALLIES) && !tables->rules.whole_words) {
        scan->hit = true;
        count_subject(scan, finding);
        return;
    }
    automaton_offer(&tables->rules, &tables->automaton, &scan->text, scan->start, finding, scan->uneven,
                    take_falling, scan);
    manygrep_match *matches = (manygrep_match *)scan->lane->matches.bytes;
    for (size_t low = scan->first_match, high = scan->lane->matches.size / sizeof *matches; low + 1 < high;) {
        manygrep_match swapped = matches[low];
        matches[low++] = matches[--high];
        matches[high] = swapped;
    }
}

/* The parts leave a position's matches nearly in order. */
PORTABLE void order_matches(const struct scan *scan) {
    manygrep_match *matches = (manygrep_match *)scan->lane->matches.bytes;
    for (size_t next = scan->first_match + 1; next < scan->lane->matches.size / sizeof *matches; next++) {
        manygrep_match match = matches[next];
        size_t at = next;
        for (; at > scan->first_match && matches[at - 1].length > match.length; at--)
            matches[at] = matches[at - 1];
        matches[at] = match;
    }
}

/* `index` is that of scan->start in its block. */
PORTABLE void test_position(struct scan *scan, enum fold fold, uint32_t index, const uint32_t *moves) {
    const struct tables *tables = scan->tables;
    const struct rules *rules = &tables->rules;
    scan->first_match = scan->lane->matches.size / sizeof(manygrep_match);
    scan->hit = false;
    if (rules->whole_lines) {
        if (whole_line_may_start(rules, &scan->text, scan->start))
            probe_whole_line(rules, fold, &tables->entries, &scan->text, scan->start, take, scan);
        return;
    }
    if (!match_may_start(rules, &scan->text, scan->start))
        return;
    uint32_t finding = moves ? automaton_finding(&tables->automaton, moves[index]) : 0;
    if (finding)
        test_finding(scan, finding);
    struct climb climb = {rules, fold, &tables->entries, &scan->text, scan->start};
    for (uint32_t band = 0; band < tables->band_count; band++)
        if (has_bit(scan->lane->scratch.bands[band], index))
            climb_ladder(&climb, &tables->bands[band], take, scan);
    order_matches(scan);
}

PORTABLE uint32_t test_with_fold(struct scan *scan, enum fold fold, const struct block *block, uint32_t count,
                                 const uint32_t *moves) {
    struct scratch *scratch = &scan->lane->scratch;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t index = scratch->positions[i];
        scan->start = block->from + index;
        test_position(scan, fold, index, moves);
        if (!scan->hit)
            continue;
        set_bit(scratch->hits, index);
        if (wants_only_lines(scan)) {
            uint32_t line_end = next_bit(scratch->terminators, block->words, index);
            while (i + 1 < count && scratch->positions[i + 1] <= line_end)
                i++;
        } else if (result_count(scan->lane) >= scan->capacity) {
            return index + 1;
        }
    }
    return block->count;
}

uint32_t test_candidates(struct scan *scan, const struct block *block, uint32_t count,
                         const uint32_t *moves) {
    enum fold fold = scan->tables->rules.fold;
    return fold == FOLD_NONE    ? test_with_fold(scan, FOLD_NONE, block, count, moves)
           : fold == FOLD_ASCII ? test_with_fold(scan, FOLD_ASCII, block, count, moves)
                                : test_with_fold(scan, FOLD_UTF8, block, count, moves);
}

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

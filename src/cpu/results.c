/* A candidate is a position that the quick stages could not settle. This file tests each by the full rules,
 * with the functions of src/list that the GPU runs too. It merges their matches with those that the quick
 * stages have found, and writes all in order of start and length. */
#include "cpu/results.h"

#include "cpu/bitmap.h"
#include "cpu/sorting.h"
#include "list/automaton.h"
#include "list/ladder.h"
#include "list/whole_line.h"

void count_subject(struct scan *scan, uint32_t subject) {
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

PORTABLE void begin_position(struct scan *scan, uint32_t start) {
    scan->start = start;
    scan->first_match = scan->lane->matches.size / sizeof(manygrep_match);
    scan->hit = false;
}

/* `index` is that of scan->start in its block. */
PORTABLE void test_position(struct scan *scan, enum fold fold, uint32_t index, const uint32_t *moves) {
    const struct tables *tables = scan->tables;
    const struct rules *rules = &tables->rules;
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
    for (uint32_t band = scan->first_band; band < tables->band_count; band++)
        if (has_bit(scan->lane->scratch.bands[band], index))
            climb_ladder(&climb, &tables->bands[band], take, scan);
}

/* The lane's `found`, as far as it has not been taken. */
struct finds {
    const struct found *next, *end;
};

/* Writes the matches that start before `limit`. It stops short only between two starts, and if the results
 * have reached the capacity. */
static void write_finds(struct scan *scan, struct finds *finds, uint32_t limit) {
    struct buffer *buffer = &scan->lane->matches;
    const struct found *next = finds->next, *end = finds->end;
    if ((scan->status = buffer_reserve(buffer, (size_t)(end - next) * sizeof(manygrep_match))) != MANYGREP_OK)
        return;
    manygrep_match *matches = (manygrep_match *)buffer->bytes;
    const uint64_t offset = scan->chunk->offset;
    const bool only_longest = !(scan->outputs & OUTPUT_ALL);
    size_t filled = buffer->size / sizeof *matches;
    for (uint32_t last = NOWHERE; next < end && next->start < limit; last = next++->start) {
        if (filled >= scan->capacity && next->start != last)
            break;
        filled -= only_longest & (next->start == last);
        matches[filled++] = (manygrep_match){offset + next->start, next->length, next->entry};
    }
    buffer->size = filled * sizeof *matches;
    finds->next = next;
}

/* Takes the matches that start before `limit`, as write_finds does. */
static void take_finds(struct scan *scan, struct finds *finds, uint32_t limit) {
    if ((scan->outputs & OUTPUT_ANY_MATCHES) && scan->tables->entries.shortest > 0) {
        write_finds(scan, finds, limit);
        return;
    }
    for (uint32_t last = NOWHERE; finds->next < finds->end && finds->next->start < limit;
         last = finds->next++->start) {
        if (finds->next->start != last) {
            if (result_count(scan->lane) >= scan->capacity)
                return;
            begin_position(scan, finds->next->start);
        }
        take(scan, finds->next->length, finds->next->entry);
    }
}

/* Goes through the candidates and the finds together. */
PORTABLE uint32_t test_with_fold(struct scan *scan, enum fold fold, const struct block *block, uint32_t count,
                                 const uint32_t *moves, struct finds finds) {
    struct scratch *scratch = &scan->lane->scratch;
    for (uint32_t i = 0; scan->status == MANYGREP_OK; i++) {
        const uint32_t index = i < count ? scratch->positions[i] : block->count, start = block->from + index;
        if (finds.next < finds.end && finds.next->start < start) {
            take_finds(scan, &finds, start);
            if (result_count(scan->lane) >= scan->capacity)
                return finds.next[-1].start + 1 - block->from;
        }
        if (i == count)
            break;
        begin_position(scan, start);
        test_position(scan, fold, index, moves);
        for (; finds.next < finds.end && finds.next->start == start; finds.next++)
            take(scan, finds.next->length, finds.next->entry);
        if (!scan->hit)
            continue;
        order_matches(scan);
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
    struct buffer *buffer = &scan->lane->found;
    const size_t found_count = buffer->size / sizeof(struct found);
    for (size_t i = 0; i < found_count && (scan->outputs & OUTPUT_ANY_LINES); i++)
        set_bit(scan->lane->scratch.hits, ((const struct found *)buffer->bytes)[i].start - block->from);
    struct finds finds = {0};
    if (found_count > 0 && !wants_only_lines(scan) &&
        (scan->status = reserve_found(scan, buffer, found_count)) == MANYGREP_OK) {
        sort_found((struct found *)buffer->bytes, found_count, block->from);
        finds = (struct finds){(struct found *)buffer->bytes, (struct found *)buffer->bytes + found_count};
    }
    enum fold fold = scan->tables->rules.fold;
    return fold == FOLD_NONE    ? test_with_fold(scan, FOLD_NONE, block, count, moves, finds)
           : fold == FOLD_ASCII ? test_with_fold(scan, FOLD_ASCII, block, count, moves, finds)
                                : test_with_fold(scan, FOLD_UTF8, block, count, moves, finds);
}

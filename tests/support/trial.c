/* Runs a search, and says where it first departs from the oracle. */
#include "support/trial.h"

#include "support/check.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    TALLY_BEFORE = 1000, /* a search adds to its tallies */
    MOST_SHOWN_BYTES = 200,
    MOST_SHOWN_ENTRIES = 40
};

const unsigned output_sets[OUTPUT_SETS] = {
    OUTPUT_ALL,
    OUTPUT_LONGEST,
    OUTPUT_TALLIES,
    OUTPUT_COUNT,
    OUTPUT_LINES,
    OUTPUT_LINES | OUTPUT_ALL,
    OUTPUT_LINES | OUTPUT_LONGEST,
    OUTPUT_LINES | OUTPUT_TALLIES,
    OUTPUT_COUNT | OUTPUT_ALL,
    OUTPUT_COUNT | OUTPUT_LONGEST,
    OUTPUT_COUNT | OUTPUT_TALLIES,
};

struct trial {
    const struct contest *contest;
    struct string text;
    enum line_ends line_ends;
    unsigned outputs;
    const struct expected *expected;

    /* How far the pieces have come. */
    uint64_t offset;
    size_t line, match;
};

static void show_string(struct string string) {
    fputc('"', stderr);
    for (size_t i = 0; i < SMALLER(string.size, MOST_SHOWN_BYTES); i++) {
        uint8_t byte = string.bytes[i];
        fprintf(stderr, byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\' ? "%c" : "\\x%02x", byte);
    }
    fprintf(stderr, string.size > MOST_SHOWN_BYTES ? "\"... (%zu bytes)" : "\"", string.size);
}

static void show_setting(const struct trial *trial, uint64_t place) {
    static const char *const line_ends[] = {"NONE", "LF", "NUL", "LF_OR_NUL"};
    static const char *const outputs[] = {"COUNT", "LINES", "ALL", "LONGEST", "TALLIES"};
    const struct contest *contest = trial->contest;
    const struct list_options *options = &contest->options;
    fprintf(stderr, "options: utf8 %d, ignore_case %d, whole_words %d, whole_lines %d, strict_lines %d",
            options->utf8, options->ignore_case, options->whole_words, options->whole_lines,
            options->strict_lines);
    fprintf(stderr, ", word_chars %s\nsearch: chunk_size %zu, capacity %zu, LINES_%s",
            options->word_chars ? options->word_chars : "none", contest->sizes.chunk_size,
            contest->sizes.capacity, line_ends[trial->line_ends]);
    for (size_t i = 0; i < COUNT_OF(outputs); i++)
        if (trial->outputs >> i & 1)
            fprintf(stderr, ", OUTPUT_%s", outputs[i]);
    fprintf(stderr, "\nlist of %zu:", contest->count);
    for (size_t i = 0; contest->count <= MOST_SHOWN_ENTRIES && i < contest->count; i++) {
        fputc(' ', stderr);
        show_string(contest->entries[i]);
    }
    size_t from = trial->text.size <= MOST_SHOWN_BYTES ? 0 : LARGER(SMALLER(place, trial->text.size), 8) - 8;
    fprintf(stderr, "\ntext of %zu bytes, from %zu: ", trial->text.size, from);
    show_string((struct string){trial->text.bytes + from, trial->text.size - from});
    fprintf(stderr, "\npiece at %" PRIu64 "\n", trial->offset);
}

/* `place` is the offset of the text that shows the fault. */
#define EXPECT(trial, place, actual, expected)                                                               \
    do {                                                                                                     \
        if ((uint64_t)(actual) != (uint64_t)(expected)) {                                                    \
            show_setting(trial, place);                                                                      \
            CHECK_EQUAL(actual, expected);                                                                   \
        }                                                                                                    \
    } while (0)

static void show_match(const struct trial *trial, const char *label, const manygrep_match *match) {
    if (!match) {
        fprintf(stderr, "%s: no more in this piece\n", label);
        return;
    }
    fprintf(stderr, "%s: offset %" PRIu64 ", length %u, entry %u ", label, match->offset, match->length,
            match->entry);
    if (match->entry < trial->contest->count)
        show_string(trial->contest->entries[match->entry]);
    fputc('\n', stderr);
}

static void compare_bytes(const struct trial *trial, const struct piece *piece) {
    EXPECT(trial, trial->offset, piece->offset, trial->offset);
    size_t size = SMALLER(piece->size, trial->text.size - SMALLER(piece->offset, trial->text.size));
    if (size > 0)
        CHECK_BYTES(piece->bytes, size, trial->text.bytes + piece->offset, size);
    if (size < piece->size)
        CHECK(oracle_is_terminator(trial->line_ends, piece->bytes[size]));
}

static void compare_matches(struct trial *trial, const struct piece *piece) {
    bool all = trial->outputs & OUTPUT_ALL;
    const manygrep_match *matches = all ? trial->expected->all : trial->expected->longest;
    size_t count = all ? trial->expected->all_count : trial->expected->longest_count;
    for (size_t i = 0;; i++, trial->match++) {
        bool due = trial->match < count && matches[trial->match].offset < piece->offset + piece->size;
        const manygrep_match *expected = due ? &matches[trial->match] : NULL;
        const manygrep_match *found = i < piece->match_count ? &piece->matches[i] : NULL;
        if (!expected && !found)
            return;
        if (!expected || !found || memcmp(expected, found, sizeof *found) != 0) {
            show_setting(
                trial, SMALLER(expected ? expected->offset : UINT64_MAX, found ? found->offset : UINT64_MAX));
            show_match(trial, "expected", expected);
            show_match(trial, "found", found);
            check_fail(__FILE__, __LINE__, "match %zu of %zu differs", trial->match, count);
        }
        size_t start = found->offset - piece->offset;
        if (start + found->length > piece->size)
            CHECK_BYTES(piece->bytes + start, found->length, trial->text.bytes + found->offset,
                        found->length);
    }
}

static void compare_lines(struct trial *trial, const struct piece *piece) {
    const struct expected *expected = trial->expected;
    uint64_t end = piece->offset + piece->size;
    uint32_t line_count = 0;
    uint32_t matched_count = 0;
    EXPECT(trial, piece->offset, piece->lines_before, trial->line);
    for (; trial->line < expected->line_count && expected->lines[trial->line].end < end; trial->line++) {
        const struct expected_line *line = &expected->lines[trial->line];
        if (trial->outputs & OUTPUT_LINES) {
            const struct line *next =
                matched_count < piece->matched_count ? &piece->matched[matched_count] : NULL;
            bool line_is_listed = next && piece->offset + next->end == line->end;
            uint64_t start = trial->line ? line[-1].end + 1 : 0;
            EXPECT(trial, line->first_match == SIZE_MAX ? start : line->first_match, line_is_listed,
                   line->matched);
            if (line_is_listed)
                EXPECT(trial, start, next->index, line_count);
        }
        line_count++;
        matched_count += line->matched;
    }
    EXPECT(trial, piece->offset, piece->line_count, line_count);
    EXPECT(trial, piece->offset, piece->matched_count, matched_count);

    const uint8_t *nul = piece->size ? memchr(piece->bytes, '\0', piece->size) : NULL;
    EXPECT(trial, piece->offset, piece->first_nul, nul ? (uint32_t)(nul - piece->bytes) : NOWHERE);

    /* The empty entry may mark a line at any point of it. */
    if (trial->line < expected->line_count) {
        const struct expected_line *open = &expected->lines[trial->line];
        if (!open->matched || open->first_match < end)
            EXPECT(trial, end, piece->open_line_matched, open->matched);
    }
}

static enum verdict compare_piece(void *context, struct input *input, const struct piece *piece) {
    (void)input;
    struct trial *trial = context;
    compare_bytes(trial, piece);
    if (trial->outputs & OUTPUT_ANY_MATCHES)
        compare_matches(trial, piece);
    if (trial->outputs & OUTPUT_ANY_LINES)
        compare_lines(trial, piece);
    trial->offset += piece->size;
    return GO_ON;
}

static void compare_tallies(const struct trial *trial, const uint64_t *tallies) {
    const struct contest *contest = trial->contest;
    uint64_t *occurrences = calloc(contest->count + 1, sizeof *occurrences);
    CHECK(occurrences);
    for (size_t i = 0; i < trial->expected->all_count; i++)
        occurrences[trial->expected->all[i].entry]++;
    for (size_t entry = 0; entry < contest->count; entry++) {
        if (tallies[entry] - TALLY_BEFORE != occurrences[entry]) {
            fprintf(stderr, "entry %zu: ", entry);
            show_string(contest->entries[entry]);
            fputc('\n', stderr);
        }
        EXPECT(trial, 0, tallies[entry] - TALLY_BEFORE, occurrences[entry]);
    }
    free(occurrences);
}

static void fill_from_text(void *state, uint64_t offset, uint8_t *bytes, size_t size) {
    const struct string *text = state;
    CHECK(offset + size <= text->size);
    memcpy(bytes, text->bytes + offset, size);
}

/* Searches a read-only copy that touches an unmapped page at one end, so that a read outside it crashes. */
static void search_fenced_copy(struct searcher *searcher, const struct search *search, struct string text) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    size_t room = round_up(text.size, page);
    uint8_t *fence = mmap(NULL, room + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(fence != MAP_FAILED && mprotect(fence + page, room, PROT_READ | PROT_WRITE) == 0);
    uint8_t *copy = fence + page + (random_one_in(4) ? 0 : room - text.size);
    memcpy(copy, text.bytes, text.size);
    CHECK(mprotect(fence + page, room, PROT_READ) == 0);
    struct input input = {.kind = INPUT_MEMORY, .bytes = copy, .size = text.size};
    CHECK_OK(searcher_run_one(searcher, search, &input));
    munmap(fence, room + 2 * page);
}

/* The text goes through the lanes' own memory, next to what earlier chunks left there. */
static void search_ranges(struct searcher *searcher, const struct search *search, struct string text) {
    struct input input = {.kind = INPUT_GENERATED, .state = &text, .size = text.size, .fill = fill_from_text};
    CHECK_OK(searcher_run_one(searcher, search, &input));
}

void run_trial(const struct contest *contest, struct string text, enum line_ends line_ends, unsigned outputs,
               const struct expected *expected) {
    struct trial trial = {contest, text, line_ends, outputs, expected, 0, 0, 0};
    struct search search = {
        .outputs = outputs,
        .line_ends = line_ends,
        .consumer = {.context = &trial, .consume = compare_piece},
    };
    if (outputs & OUTPUT_TALLIES) {
        search.tallies = calloc(LARGER(contest->count, 1), sizeof *search.tallies);
        CHECK(search.tallies);
        for (size_t entry = 0; entry < contest->count; entry++)
            search.tallies[entry] = TALLY_BEFORE;
    }
    if (random_one_in(3))
        search_ranges(contest->searcher, &search, text);
    else
        search_fenced_copy(contest->searcher, &search, text);

    bool unended = line_ends != LINES_NONE && text.size > 0 &&
                   !oracle_is_terminator(line_ends, text.bytes[text.size - 1]);
    EXPECT(&trial, trial.offset, trial.offset, text.size + unended);
    if (search.tallies)
        compare_tallies(&trial, search.tallies);
    free(search.tallies);
}

void run_all_trials(const struct contest *contest, struct string text, enum line_ends line_ends,
                    const struct expected *expected) {
    for (size_t i = 0; i < (line_ends == LINES_NONE ? LINELESS_OUTPUT_SETS : OUTPUT_SETS); i++)
        run_trial(contest, text, line_ends, output_sets[i], expected);
}

void contest_open(struct contest *contest, const struct string *entries, size_t count,
                  const struct list_options *options) {
    *contest = (struct contest){.entries = entries, .count = count, .options = *options};
    contest->oracle = oracle_create(entries, count, options);
    struct draft draft = {0};
    for (size_t i = 0; i < count; i++)
        CHECK_OK(draft_add(&draft, entries[i].bytes, entries[i].size));
    CHECK_OK(list_build(&draft, options, &contest->list));
}

/* Right answers from the other engine would prove nothing. */
static void retire_searcher(struct contest *contest) {
    if (!contest->searcher)
        return;
    struct search_statistics statistics;
    searcher_statistics(contest->searcher, &statistics);
    CHECK_EQUAL(check_engine() == MANYGREP_ENGINE_GPU ? statistics.cpu_bytes : statistics.gpu_bytes, 0);
    searcher_free(contest->searcher);
    contest->searcher = NULL;
}

void contest_use_sizes(struct contest *contest, size_t chunk_size, size_t capacity) {
    retire_searcher(contest);
    contest->sizes = (struct searcher_options){
        .engine = check_engine(),
        .threads = (unsigned)random_between(1, 3),
        .chunk_size = chunk_size,
        .capacity = capacity,
    };
    CHECK_OK(searcher_create(contest->list, &contest->sizes, &contest->searcher));
}

void contest_close(struct contest *contest) {
    retire_searcher(contest);
    list_free(contest->list);
    oracle_free(contest->oracle);
}

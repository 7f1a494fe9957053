/* Which of many texts hold a match. The texts are joined, with an LF after each, and the engines are asked
 * only for the lines that match, so that they leave a line at its first match and report it once.
 *
 * That still copies and filters all of a long text. So the beginnings of long texts are searched first, in
 * rounds that reach further and further, and a text that has matched takes no part in later rounds. Where few
 * texts match early, a round is wasted work, so each is first tried on a sample. The last round searches all
 * of the texts that are left. It is the only one for a list that is not plain, whose texts cannot be cut. */
#include "api/arguments.h"
#include "api/scanner.h"

#include <stdlib.h>

enum {
    BATCH = 256 * 1024, /* texts that go through the rounds together: enough to keep many threads busy */
    FIRST_REACH = 16,   /* bytes of each text */
    GROWTH = 4,         /* of the reach, from round to round; a text takes part if it has the next round's */
    SAMPLE_SHARE = 64,  /* one text in so many is tried first */
    LEAST_SAMPLE = 32,
    TEXT_COST = 16, /* taking part in a round costs as much as searching so many bytes */
    TEXTS_AHEAD = 8 /* whose bytes are fetched while one is copied */
};

#define WHOLE SIZE_MAX /* as a reach */

struct batch {
    manygrep_scanner *scanner;
    const char *const *texts;
    const size_t *lengths;
    uint8_t *found;
    size_t count;
    uint8_t terminator;

    /* The texts that a round may search, by their indexes. */
    uint32_t *chosen;
    size_t chosen_count;

    /* The joined text. Its parts come from every `stride`th of the chosen texts. */
    size_t stride, part_count;
    uint64_t *starts; /* of each part, and then the end */

    /* For the scanner's progress, which moves only in the last round. */
    uint64_t settled; /* bytes of the texts that are done with */
    bool is_last_round;
};

static uint32_t text_of(const struct batch *batch, size_t part) {
    return batch->chosen[part * batch->stride];
}

/* Yields `part_count` for the end of the joined text. */
static size_t part_at(const struct batch *batch, uint64_t offset) {
    size_t low = 0;
    for (size_t high = batch->part_count; low < high;) {
        const size_t middle = high - (high - low) / 2;
        if (batch->starts[middle] <= offset)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

static void fill(void *state, uint64_t offset, uint8_t *bytes, size_t size) {
    const struct batch batch = *(const struct batch *)state; /* a copy, which no store can change */
    size_t part = part_at(&batch, offset);
    size_t skipped = offset - batch.starts[part];
    for (const uint8_t *end = bytes + size; bytes < end; part++, skipped = 0) {
        __builtin_prefetch(batch.texts[text_of(&batch, SMALLER(part + TEXTS_AHEAD, batch.part_count - 1))]);
        const size_t rest = batch.starts[part + 1] - batch.starts[part] - 1 - skipped;
        bytes = mempcpy(bytes, batch.texts[text_of(&batch, part)] + skipped,
                        SMALLER(rest, (size_t)(end - bytes)));
        if (bytes < end)
            *bytes++ = batch.terminator;
    }
}

static void mark_lines(void *context, const struct piece *piece) {
    const struct batch batch = *(const struct batch *)context;
    size_t part = part_at(&batch, piece->offset);
    if (part_at(&batch, piece->offset + piece->size) - part == piece->line_count) {
        /* No text has an LF of its own here, so a line's number is that of its part. */
        for (uint32_t i = 0; i < piece->matched_count; i++)
            batch.found[text_of(&batch, part + piece->matched[i].index)] = 1;
        return;
    }
    for (uint32_t i = 0; i < piece->matched_count; i++) {
        while (batch.starts[part + 1] <= piece->offset + piece->matched[i].end)
            part++;
        batch.found[text_of(&batch, part)] = 1;
    }
}

/* For a list with an entry that may hold an LF. No line has that, and a match of it may leave its text. */
static void mark_matches(void *context, const struct piece *piece) {
    const struct batch *batch = context;
    size_t part = part_at(batch, piece->offset);
    for (size_t i = 0; i < piece->match_count; i++) {
        const manygrep_match *match = &piece->matches[i];
        while (batch->starts[part + 1] <= match->offset)
            part++;
        if (match->offset + match->length < batch->starts[part + 1])
            batch->found[text_of(batch, part)] = 1;
    }
}

static uint64_t bytes_settled(const void *context, uint64_t offset) {
    const struct batch *batch = context;
    return batch->settled + (batch->is_last_round ? offset - part_at(batch, offset) : 0);
}

/* Whether every match in what comes before this byte is also a match in the whole text. */
static bool may_cut_before(const struct rules *rules, uint8_t byte) {
    if (rules->whole_lines)
        return byte == '\n';
    if (rules->whole_words)
        return byte < 0x80 && !is_word_character(rules, byte);
    return !rules->utf8 || !utf8_is_continuation(byte);
}

/* The length of a text's beginning. The text is longer than `reach`. */
static size_t beginning(const struct rules *rules, const char *text, size_t reach) {
    while (reach > 0 && !may_cut_before(rules, (uint8_t)text[reach]))
        reach--;
    return reach;
}

/* An expression could match the empty line between a text's own terminator and the one that is added. */
static size_t whole_length(const struct batch *batch, uint32_t text) {
    const size_t length = batch->lengths[text];
    return length - (batch->scanner->listing->specialty &&
                     (uint8_t)batch->texts[text][length - 1] == batch->terminator);
}

/* Searches up to `reach` bytes of every `stride`th of the chosen texts. */
static manygrep_status search_round(struct batch *batch, size_t stride, size_t reach) {
    const struct rules *rules = &batch->scanner->list->tables.rules;
    const size_t count = divide_up(batch->chosen_count, stride);
    uint64_t size = batch->starts[0] = 0;
    for (size_t part = 0; part < count; part++) {
        const uint32_t text = batch->chosen[part * stride];
        size +=
            (reach == WHOLE ? whole_length(batch, text) : beginning(rules, batch->texts[text], reach)) + 1;
        batch->starts[part + 1] = size;
    }
    batch->stride = stride;
    batch->part_count = count;
    batch->is_last_round = reach == WHOLE;
    if (batch->is_last_round)
        batch->settled -= size - count;
    const bool may_cross = may_cross_lines(batch->scanner);
    const struct task task = {.outputs = may_cross ? OUTPUT_ALL : OUTPUT_LINES,
                              .take_piece = may_cross ? mark_matches : mark_lines,
                              .context = batch,
                              .callers_offset = bytes_settled};
    struct input input = {.kind = INPUT_GENERATED, .state = batch, .size = size, .fill = fill};
    return scanner_search(batch->scanner, &task, &input);
}

/* Whether the round that is just over has spared later ones more work than it took. */
static bool round_has_paid(const struct batch *batch, size_t reach) {
    uint64_t spared = 0;
    for (size_t part = 0; part < batch->part_count; part++)
        spared += batch->found[text_of(batch, part)] ? batch->lengths[text_of(batch, part)] : 0;
    return spared > batch->part_count * (reach + TEXT_COST);
}

/* Keeps the chosen texts that have no match yet, and `least` bytes or more. */
static void narrow_choice(struct batch *batch, size_t least) {
    size_t count = 0;
    for (size_t i = 0; i < batch->chosen_count; i++) {
        const uint32_t text = batch->chosen[i];
        batch->chosen[count] = text;
        count += !batch->found[text] & (batch->lengths[text] >= least);
    }
    batch->chosen_count = count;
}

static void choose_among_all(struct batch *batch, size_t least) {
    const struct batch all = *batch;
    size_t count = 0;
    for (uint32_t text = 0; text < all.count; text++) {
        all.chosen[count] = text;
        count += !all.found[text] & (all.lengths[text] >= least);
    }
    batch->chosen_count = count;
}

static manygrep_status search_beginnings(struct batch *batch) {
    size_t reach = FIRST_REACH;
    for (choose_among_all(batch, reach * GROWTH); batch->chosen_count > 0;
         narrow_choice(batch, reach * GROWTH)) {
        const size_t stride = LARGER(SMALLER(batch->chosen_count / LEAST_SAMPLE, SAMPLE_SHARE), 1);
        TRY(search_round(batch, stride, reach));
        if (stride > 1 && round_has_paid(batch, reach))
            TRY(search_round(batch, 1, reach));
        reach *= GROWTH;
    }
    return MANYGREP_OK;
}

static manygrep_status search_batch(struct batch *batch) {
    uint64_t end = batch->settled;
    size_t longest = 0;
    for (size_t i = 0; i < batch->count; i++) {
        if (!batch->texts[i] && batch->lengths[i] > 0)
            return FAIL(MANYGREP_ERROR_ARGUMENT, "one of `texts` is NULL, and its length is not 0");
        end += batch->lengths[i];
        longest = LARGER(longest, batch->lengths[i]);
    }
    if (longest / GROWTH >= FIRST_REACH && !batch->scanner->listing->specialty)
        TRY(search_beginnings(batch));
    choose_among_all(batch, 1);
    batch->settled = end; /* less what the last round takes on */
    TRY(search_round(batch, 1, WHOLE));
    batch->settled = end;
    return MANYGREP_OK;
}

manygrep_status manygrep_contains(manygrep_scanner *scanner, const char *const *texts, const size_t *lengths,
                                  size_t count, uint8_t *found) {
    REQUIRE_ARRAY(texts, count, sizeof *texts);
    REQUIRE_ARRAY(lengths, count, sizeof *lengths);
    REQUIRE_ARRAY(found, count, sizeof *found);
    REQUIRE(scanner);
    TRY(require_no_records(scanner->listing));
    TRY(scanner_enter(scanner));
    if (count > 0)
        memset(found, 0, count);
    const size_t room = SMALLER(count, BATCH) + 1;
    struct batch batch = {.scanner = scanner,
                          .terminator = row_terminator(scanner->listing),
                          .chosen = malloc(room * sizeof *batch.chosen),
                          .starts = malloc(room * sizeof *batch.starts)};
    manygrep_status status = batch.chosen && batch.starts ? MANYGREP_OK : FAIL_MEMORY();
    for (size_t first = 0; first < count && status == MANYGREP_OK; first += BATCH) {
        batch.texts = texts + first;
        batch.lengths = lengths + first;
        batch.found = found + first;
        batch.count = SMALLER(count - first, BATCH);
        status = search_batch(&batch);
    }
    free(batch.chosen);
    free(batch.starts);
    scanner_leave(scanner);
    return status;
}

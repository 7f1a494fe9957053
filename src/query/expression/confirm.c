/* An engine's hits say only where an expression might match. This file goes through the lines that hold a
 * hit or a run of a class, or through all if some expression has no filter. It tells line.h the spots in
 * each, and that has PCRE2 try them. */
#include "query/expression/line.h"

#include "record/characters.h"
#include "record/vector.h"
#include "record/view.h"

#include <stdlib.h>

enum {
    HITS_AHEAD = 4 /* whose text is fetched early; after a GPU's answer it is in no cache */
};

struct expression_scratch {
    struct line_trial trial;
    struct buffer runs;    /* struct class_run */
    struct buffer decoded; /* a string of a view, with its NULs as they are */
};

/* One call's state. Positions count from the start of the text. */
struct confirming {
    const struct expressions *expressions;
    const struct hits *hits;
    struct expression_scratch *scratch;
    struct buffer *matches;
    struct spots {
        size_t next_hit, next_run;
    } passed;
    size_t start, end; /* of the present line */
};

static size_t hit_position(const struct confirming *state, size_t index) {
    return index < state->hits->count ? state->hits->each[index].offset - state->hits->offset : SIZE_MAX;
}

static const struct class_run *run_at(const struct confirming *state, size_t index) {
    static const struct class_run none = {.from = SIZE_MAX};
    const struct buffer *runs = &state->scratch->runs;
    return index < runs->size / sizeof none ? (const struct class_run *)runs->bytes + index : &none;
}

static int compare_runs(const void *one, const void *other) {
    const struct class_run *a = one, *b = other;
    return a->from != b->from ? (a->from > b->from) - (a->from < b->from)
                              : (a->class > b->class) - (a->class < b->class);
}

static manygrep_status find_runs(const struct confirming *state) {
    const struct hits *hits = state->hits;
    const struct buffer *classes = &state->expressions->classes;
    struct buffer *runs = &state->scratch->runs;
    runs->size = 0;
    for (uint32_t number = 0; number < classes->size / sizeof(struct run_class); number++) {
        struct run_class class = ((const struct run_class *)classes->bytes)[number];
        class.bytes.bits[0] &=
            ~(1ULL << usual_terminator(hits->line_ends) | 1ULL << other_terminator(hits->line_ends));
        TRY(find_class_runs(&class, number, hits->text, hits->from, hits->to, runs));
    }
    if (runs->size > 0 && classes->size > sizeof(struct run_class))
        qsort(runs->bytes, runs->size / sizeof(struct class_run), sizeof(struct class_run), compare_runs);
    return MANYGREP_OK;
}

static bool is_decided(const struct line_trial *trial) {
    return trial->is_matched && trial->wanted == WANTS_NO_MATCHES;
}

/* Where the trial has other bytes than the line, a spot says only that its expression may match somewhere. */
static inline manygrep_status take_spot(const struct confirming *state, const struct owner *owner,
                                        size_t first, size_t last) {
    struct line_trial *trial = &state->scratch->trial;
    if (trial->bytes != state->hits->text + state->start)
        return line_take_spot(trial, owner->entry, 0, trial->size);
    if (owner->lead && first - state->start < trial->size)
        return line_take_hit(trial, owner, (uint32_t)(first - state->start));
    return line_take_spot(trial, owner->entry, (uint32_t)(first - state->start),
                          (uint32_t)SMALLER(last - state->start, trial->size));
}

/* The cases that the letters of a hit do not have. Folding may have changed the length of a character beyond
 * ASCII, and then nothing is known. */
static struct cases absent_cases(const uint8_t *bytes, uint32_t length) {
    const sixteen_bytes low = load_sixteen(bytes), high = load_sixteen(bytes + 16);
    const uint32_t small =
        truth_bits((sixteen_truths)(low >= 'a')) | truth_bits((sixteen_truths)(high >= 'a')) << 16;
    const uint32_t beyond =
        truth_bits((sixteen_truths)(low >= 0x80)) | truth_bits((sixteen_truths)(high >= 0x80)) << 16;
    return beyond & low_bits(length) ? (struct cases){0} : (struct cases){small, ~small};
}

enum round {
    ROUND_OF_ALL,
    ROUND_OF_WINNERS
};

static manygrep_status take_hit(const struct confirming *state, size_t index, enum round round) {
    const struct expressions *expressions = state->expressions;
    const manygrep_match *hit = &state->hits->each[index];
    const size_t at = hit_position(state, index);
    const bool has_room = state->hits->size - at >= 2 * sizeof(sixteen_bytes);
    const struct cases absent =
        has_room ? absent_cases(state->hits->text + at, hit->length) : (struct cases){0};
    const struct owner *owner = expressions->of_keys.each + expressions->of_keys.firsts[hit->entry];
    for (; owner < expressions->of_keys.each + expressions->of_keys.firsts[hit->entry + 1] &&
           !is_decided(&state->scratch->trial);
         owner++)
        if (!(owner->cases.upper & absent.upper) && !(owner->cases.lower & absent.lower) &&
            (round == ROUND_OF_ALL || is_winner(&state->scratch->trial, owner->entry)))
            TRY(take_spot(state, owner, at, at));
    return MANYGREP_OK;
}

static manygrep_status take_run(const struct confirming *state, const struct class_run *run) {
    const struct owners *owners = &state->expressions->of_classes;
    for (uint32_t i = owners->firsts[run->class];
         i < owners->firsts[run->class + 1] && !is_decided(&state->scratch->trial); i++) {
        const uint32_t length = state->expressions->each[owners->each[i].entry].run_length;
        if (run->to - run->from >= length)
            TRY(take_spot(state, &owners->each[i], run->from, run->to - length));
    }
    return MANYGREP_OK;
}

/* Tries the present line as these bytes. If one match will do, the winners get their turn first. An
 * expression with a run is never one, since its spots must come in order. */
static manygrep_status try_line(const struct confirming *state, const uint8_t *bytes, size_t size) {
    const struct buffer *unfiltered = &state->expressions->unfiltered;
    struct line_trial *trial = &state->scratch->trial;
    struct spots next = state->passed;
    line_trial_begin(trial, bytes, (uint32_t)size);
    for (size_t i = next.next_hit;
         trial->follows_match && hit_position(state, i) < state->end && !is_decided(trial); i++)
        TRY(take_hit(state, i, ROUND_OF_WINNERS));
    for (size_t hit, run; hit = hit_position(state, next.next_hit), run = run_at(state, next.next_run)->from,
                          SMALLER(hit, run) < state->end && !is_decided(trial);)
        TRY(hit <= run ? take_hit(state, next.next_hit++, ROUND_OF_ALL)
                       : take_run(state, run_at(state, next.next_run++)));
    for (size_t i = 0; i < unfiltered->size / sizeof(uint32_t) && !is_decided(trial); i++)
        TRY(line_take_spot(trial, ((const uint32_t *)unfiltered->bytes)[i], 0, trial->size));
    return line_trial_end(trial, state->matches);
}

static manygrep_match *matches_from(const struct confirming *state, size_t size, size_t *count) {
    *count = (state->matches->size - size) / sizeof(manygrep_match);
    return *count > 0 ? (manygrep_match *)(state->matches->bytes + size) : NULL;
}

/* A view has two bytes for a NUL, which PCRE2 must see as one. */
static manygrep_status try_with_nuls(const struct confirming *state, const uint8_t *bytes, size_t size) {
    struct buffer *decoded = &state->scratch->decoded;
    struct map map = {0};
    const size_t before = state->matches->size;
    decoded->size = 0;
    TRY(buffer_reserve(decoded, size));
    for (uint32_t at = 0; at < size; at++) {
        const bool is_nul = is_inner_nul(bytes + at);
        decoded->bytes[decoded->size++] = is_nul ? '\0' : bytes[at];
        if (is_nul)
            map_note(&map, (struct stretch){at, at + 2},
                     (struct stretch){(uint32_t)decoded->size - 1, (uint32_t)decoded->size});
        at += is_nul;
    }
    const manygrep_status status =
        map.lacks_memory ? FAIL_MEMORY() : try_line(state, decoded->bytes, decoded->size);
    size_t count;
    for (manygrep_match *match = matches_from(state, before, &count); count > 0; count--, match++) {
        const struct stretch spelt = map_back(
            &map, (struct stretch){(uint32_t)match->offset, (uint32_t)match->offset + match->length});
        match->offset = spelt.from;
        match->length = spelt.to - spelt.from;
    }
    buffer_free(&map.edits);
    return status;
}

/* Tries a part of the present line, and gives the matches their offsets in the text. */
static manygrep_status try_part(const struct confirming *state, struct stretch part) {
    const uint8_t *bytes = state->hits->text + state->start + part.from;
    const size_t before = state->matches->size, size = part.to - part.from;
    TRY(state->hits->is_view && memchr(bytes, 0xc0, size) ? try_with_nuls(state, bytes, size)
                                                          : try_line(state, bytes, size));
    size_t count;
    for (manygrep_match *match = matches_from(state, before, &count); count > 0; count--, match++)
        match->offset += state->hits->offset + state->start + part.from;
    return MANYGREP_OK;
}

static int compare_entries(const void *one, const void *other) {
    const manygrep_match *a = one, *b = other;
    return (a->entry > b->entry) - (a->entry < b->entry);
}

/* Drops the matches from `second` on whose expression has one between `first` and there. Both are sizes. */
static void drop_repeated(struct buffer *matches, size_t first, size_t second) {
    manygrep_match *each = (manygrep_match *)matches->bytes;
    const size_t from = first / sizeof *each, to = second / sizeof *each;
    if (from == to)
        return;
    qsort(each + from, to - from, sizeof *each, compare_entries);
    size_t kept = to;
    for (size_t i = to; i < matches->size / sizeof *each; i++)
        if (!bsearch(&each[i], each + from, to - from, sizeof *each, compare_entries))
            each[kept++] = each[i];
    matches->size = kept * sizeof *each;
}

/* As for fixed strings, -x disregards a BOM and a CR, and yet an expression may match the line with them. */
static manygrep_status confirm_line(const struct confirming *state) {
    const struct list_options *matching = &state->expressions->dialect.matching;
    struct line_trial *trial = &state->scratch->trial;
    const struct stretch whole = {0, (uint32_t)(state->end - state->start)};
    const struct stretch contents = matching->whole_lines && !matching->strict_lines
                                        ? line_contents(state->hits->text + state->start, whole.to + 1)
                                        : whole;
    const size_t first = state->matches->size;
    TRY(try_part(state, contents));
    const bool is_matched = trial->is_matched;
    if (contents.to - contents.from == whole.to || (is_matched && trial->wanted != WANTS_ALL_MATCHES))
        return MANYGREP_OK;
    const size_t second = state->matches->size;
    TRY(try_part(state, whole));
    drop_repeated(state->matches, first, second);
    trial->is_matched |= is_matched;
    return MANYGREP_OK;
}

/* Moves to the next line that needs a trial, from `start` on. */
static bool find_line(struct confirming *state) {
    const struct hits *hits = state->hits;
    for (; hit_position(state, state->passed.next_hit) < state->start; state->passed.next_hit++)
        __builtin_prefetch(hits->text +
                           SMALLER(hit_position(state, state->passed.next_hit + HITS_AHEAD), hits->to));

    while (run_at(state, state->passed.next_run)->from < state->start)
        state->passed.next_run++;
    const size_t spot = state->expressions->unfiltered.size > 0
                            ? state->start
                            : SMALLER(hit_position(state, state->passed.next_hit),
                                      run_at(state, state->passed.next_run)->from);
    if (spot >= hits->to)
        return false;
    state->start += after_last_terminator(hits->text + state->start, spot - state->start, hits->line_ends);
    state->end = spot + first_terminator(hits->text + spot, hits->to - spot, hits->line_ends);
    return true;
}

manygrep_status expressions_confirm(const struct query *query, const struct hits *hits,
                                    struct confirmed *confirmed) {
    if (!confirmed->scratch && !(confirmed->scratch = calloc(1, sizeof *confirmed->scratch)))
        return FAIL_MEMORY();
    struct line_trial *trial = &confirmed->scratch->trial;
    struct confirming state = {query->expressions, hits, confirmed->scratch, &confirmed->matches,
                               .start = hits->from};
    trial->query = query;
    trial->wanted = hits->wanted;
    TRY(find_runs(&state));
    for (; find_line(&state); state.start = state.end + 1) {
        const size_t before = confirmed->matches.size;
        const manygrep_status status = confirm_line(&state);
        if (status == MANYGREP_ERROR_LIMIT) {
            confirmed->matches.size = before;
            confirmed->to = state.start;
            failure_keep(&confirmed->failure,
                         FAIL(MANYGREP_ERROR_DATA,
                              "is more than PCRE2 can search for %s (%s); the rest was not searched",
                              query_quote(query, trial->failed_entry).text, trial->failure.message));
            return MANYGREP_OK;
        }
        TRY(status);
        if (trial->is_matched)
            TRY(buffer_append(&confirmed->line_ends, &state.end, sizeof state.end));
    }
    return MANYGREP_OK;
}

void expressions_free_scratch(struct confirmed *confirmed) {
    struct expression_scratch *scratch = confirmed->scratch;
    if (!scratch)
        return;
    line_trial_free(&scratch->trial);
    buffer_free(&scratch->runs);
    buffer_free(&scratch->decoded);
    free(scratch);
}

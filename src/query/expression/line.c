/* Under -o, each expression offers its next match, and the leftmost and longest is taken. An offer that this
 * one overlaps is made anew from its end, since the expression may match differently from there. */
#include "query/expression/line.h"

#include "base/threads.h"

#define NO_WINDOW UINT32_MAX

enum {
    FEWEST_SLOTS = 64,
    ALWAYS_TIMED = 1000, /* calls of PCRE2. After these, a look at the clock for each would cost too much. */
    TIMED_ONE_IN = 61,
    SLOW_NANOSECONDS = 100000
};

struct window {
    uint32_t first, last;
    uint32_t next; /* of the same expression */
};

/* An expression, or one of its leads. A lead never has windows. */
struct candidate {
    uint32_t entry, lead;
    bool has_matched;                   /* of a lead */
    uint32_t slot;                      /* in the hash table */
    uint32_t untried;                   /* the first start that no window has */
    uint32_t first_window, last_window; /* the first moves on as they are used up */
};

struct offer {
    struct stretch match;
    uint32_t entry, candidate;
};

#define ITEMS(type, buffer) ((type *)(buffer).bytes)
#define ITEM_COUNT(type, buffer) ((uint32_t)((buffer).size / sizeof(type)))

/* Asking PCRE2. */

static bool is_ascii(const uint8_t *bytes, size_t size) {
    uint64_t all = 0;
    if (size < 8)
        memcpy(&all, bytes, size);
    for (size_t at = 0; at < size && size >= 8; at += 8)
        all |= load_word(bytes + SMALLER(at, size - 8));
    return !(all & EVERY_BYTE(0x80));
}

static manygrep_status find_fragments(struct line_trial *trial) {
    struct stretch fragment = {0, 0};
    trial->fragments.size = 0;
    for (uint32_t code, length; fragment.to <= trial->size; fragment.to += LARGER(length, 1)) {
        length = fragment.to < trial->size
                     ? utf8_decode(trial->bytes + fragment.to, trial->size - fragment.to, &code)
                     : 0;
        if (length == 0 && (fragment.to > fragment.from || fragment.from == 0 || fragment.to == trial->size))
            TRY(buffer_append(&trial->fragments, &fragment, sizeof fragment));
        fragment.from = length == 0 ? fragment.to + 1 : fragment.from;
    }
    trial->subject.fragments = ITEMS(struct stretch, trial->fragments);
    trial->subject.fragment_count = ITEM_COUNT(struct stretch, trial->fragments);
    return MANYGREP_OK;
}

static bool is_wide(struct line_trial *trial) {
    if (!trial->knows_width)
        trial->subject.is_wide =
            trial->query->expressions->dialect.matching.utf8 && !is_ascii(trial->bytes, trial->size);
    trial->knows_width = true;
    return trial->subject.is_wide;
}

static manygrep_status make_subject(struct line_trial *trial) {
    trial->has_subject = true;
    trial->subject = (struct subject){trial->bytes, trial->size, is_wide(trial), NULL, 0};
    if (!trial->judge)
        TRY(judge_create(&trial->judge));
    return trial->subject.is_wide && !utf8_is_valid(trial->bytes, trial->size) ? find_fragments(trial)
                                                                               : MANYGREP_OK;
}

/* A slow call may only have been interrupted, so it stands for itself alone, and the next ones are all timed.
 */
static void note_time(struct line_trial *trial, uint32_t entry, unsigned weight, uint64_t nanoseconds) {
    const bool is_slow = nanoseconds > SLOW_NANOSECONDS;
    trial->call_count = is_slow ? 0 : trial->call_count;
    atomic_fetch_add_explicit(&trial->query->expressions->nanoseconds[entry],
                              nanoseconds * (is_slow ? 1 : weight), memory_order_relaxed);
}

static manygrep_status ask(struct line_trial *trial, uint32_t entry, struct attempt *attempt) {
    const struct expressions *expressions = trial->query->expressions;
    if (!trial->has_subject)
        TRY(make_subject(trial));
    const unsigned weight = !expressions->nanoseconds             ? 0
                            : ++trial->call_count <= ALWAYS_TIMED ? 1
                            : trial->call_count % TIMED_ONE_IN    ? 0
                                                                  : TIMED_ONE_IN;
    trial->last_entry = entry;
    const double began = weight ? seconds_now() : 0;

    const manygrep_status status =
        judge_find(trial->judge, &expressions->each[entry].program, text_of_expression(trial->query, entry),
                   &trial->subject, attempt);
    if (weight)
        note_time(trial, entry, weight, (uint64_t)(1e9 * (seconds_now() - began)));
    attempt->is_found &= status == MANYGREP_OK;
    trial->is_matched |= attempt->is_found;
    if (status == MANYGREP_ERROR_LIMIT &&
        (trial->failure.status == MANYGREP_OK || entry < trial->failed_entry)) {
        trial->failure.status = MANYGREP_OK;
        failure_keep(&trial->failure, status);
        trial->failed_entry = entry;
    }
    return status;
}

/* Candidates. A slot of their hash table holds a candidate's index plus 1, or 0 if it is empty. */

static uint32_t *slot_for(const struct line_trial *trial, uint32_t entry, uint32_t lead) {
    const struct candidate *candidates = ITEMS(struct candidate, trial->candidates);
    uint32_t *slots = ITEMS(uint32_t, trial->slots);
    const uint32_t count = ITEM_COUNT(uint32_t, trial->slots);
    uint32_t at = scale_to((entry + (lead << 20)) * 0x9e3779b1U, count);
    while (slots[at] && (candidates[slots[at] - 1].entry != entry || candidates[slots[at] - 1].lead != lead))
        at = (at + 1) & (count - 1);
    return &slots[at];
}

static manygrep_status grow_slots(struct line_trial *trial) {
    const size_t size = LARGER(4 * trial->slots.size, FEWEST_SLOTS * sizeof(uint32_t));
    TRY(buffer_reserve(&trial->slots, size));
    memset(trial->slots.bytes, 0, trial->slots.size = size);
    for (uint32_t i = 0; i < ITEM_COUNT(struct candidate, trial->candidates); i++) {
        struct candidate *candidate = &ITEMS(struct candidate, trial->candidates)[i];
        uint32_t *slot = slot_for(trial, candidate->entry, candidate->lead);
        *slot = i + 1;
        candidate->slot = (uint32_t)(slot - ITEMS(uint32_t, trial->slots));
    }
    return MANYGREP_OK;
}

static inline manygrep_status find_candidate(struct line_trial *trial, uint32_t entry, uint32_t lead,
                                             struct candidate **candidate) {
    const uint32_t count = ITEM_COUNT(struct candidate, trial->candidates);
    if (4 * count >= ITEM_COUNT(uint32_t, trial->slots))
        TRY(grow_slots(trial));
    uint32_t *slot = slot_for(trial, entry, lead);
    if (!*slot) {
        const struct candidate made = {
            entry, lead, false, (uint32_t)(slot - ITEMS(uint32_t, trial->slots)), 0, NO_WINDOW, NO_WINDOW};
        TRY(buffer_append(&trial->candidates, &made, sizeof made));
        *slot = count + 1;
    }
    *candidate = &ITEMS(struct candidate, trial->candidates)[*slot - 1];
    return MANYGREP_OK;
}

void line_trial_begin(struct line_trial *trial, const uint8_t *bytes, uint32_t size) {
    for (uint32_t i = 0; i < ITEM_COUNT(struct candidate, trial->candidates); i++)
        ITEMS(uint32_t, trial->slots)[ITEMS(struct candidate, trial->candidates)[i].slot] = 0;
    trial->candidates.size = trial->windows.size = 0;
    trial->bytes = bytes;
    trial->size = size;
    trial->follows_match = trial->is_matched && trial->wanted == WANTS_NO_MATCHES;
    trial->is_matched = trial->has_subject = trial->knows_width = false;
    trial->failure.status = MANYGREP_OK;
}

/* Windows. */

static manygrep_status keep_window(struct line_trial *trial, struct candidate *candidate,
                                   struct window window) {
    struct window *last = candidate->last_window == NO_WINDOW
                              ? NULL
                              : &ITEMS(struct window, trial->windows)[candidate->last_window];
    if (last && last->last + 1 == window.first) {
        last->last = window.last;
        return MANYGREP_OK;
    }
    *(last ? &last->next : &candidate->first_window) = candidate->last_window =
        ITEM_COUNT(struct window, trial->windows);
    return buffer_append(&trial->windows, &window, sizeof window);
}

static uint32_t most_bytes(struct line_trial *trial, const struct reach *reach) {
    return has_byte(&reach->bytes, 0x80) && reach->most != UNBOUNDED && is_wide(trial)
               ? (uint32_t)SMALLER((uint64_t)UTF8_LONGEST * reach->most, UNBOUNDED)
               : reach->most;
}

/* The last place that a spot may stand for. A look-behind sees it from further on. */
static inline uint32_t latest_place(struct line_trial *trial, uint32_t entry, uint32_t spot) {
    const uint64_t behind = trial->query->expressions->each[entry].behind;
    return behind ? (uint32_t)SMALLER(spot + behind * (is_wide(trial) ? UTF8_LONGEST : 1), trial->size)
                  : spot;
}

static bool is_out_of_reach(struct line_trial *trial, uint32_t entry, const struct reach *before,
                            uint32_t first, uint32_t last) {
    return last < before->least || (trial->query->expressions->each[entry].is_anchored &&
                                    first > before->most && first > most_bytes(trial, before));
}

/* The starts for a spot that the candidate has not had yet, if any. */
static bool take_window(struct line_trial *trial, struct candidate *candidate, const struct reach *before,
                        uint32_t first, uint32_t last, struct window *window) {
    *window = (struct window){0, 0, NO_WINDOW};
    if (!trial->query->expressions->each[candidate->entry].is_anchored) {
        const uint32_t earliest =
            LARGER(first - SMALLER(first, most_bytes(trial, before)), candidate->untried);
        *window = (struct window){LARGER(first, earliest), last - before->least, NO_WINDOW};
        while (window->first > earliest && has_byte(&before->bytes, trial->bytes[window->first - 1]))
            window->first--;
    }
    if (window->first > window->last || window->first < candidate->untried)
        return false;
    candidate->untried = window->last + 1;
    return true;
}

static manygrep_status try_window(struct line_trial *trial, struct candidate *candidate,
                                  struct window window) {
    struct attempt attempt = {.first = window.first, .last = window.last};
    const manygrep_status status = ask(trial, candidate->entry, &attempt);
    candidate->untried = status == MANYGREP_OK ? attempt.last + 1 : UINT32_MAX;
    candidate->has_matched = attempt.is_found;
    /* Another expression may still decide the line, and whether one does must not depend on their order. */
    return status == MANYGREP_ERROR_LIMIT && trial->wanted == WANTS_NO_MATCHES ? MANYGREP_OK : status;
}

manygrep_status line_take_spot(struct line_trial *trial, uint32_t entry, uint32_t first, uint32_t last) {
    const struct reach *before = &trial->query->expressions->each[entry].before;
    last = latest_place(trial, entry, last);
    if (is_out_of_reach(trial, entry, before, first, last))
        return MANYGREP_OK;
    struct candidate *candidate;
    struct window window;
    TRY(find_candidate(trial, entry, 0, &candidate));
    if (!take_window(trial, candidate, before, first, last, &window))
        return MANYGREP_OK;
    return (trial->wanted == WANTS_NO_MATCHES ? try_window : keep_window)(trial, candidate, window);
}

manygrep_status line_take_hit(struct line_trial *trial, const struct owner *owner, uint32_t at) {
    const struct expressions *expressions = trial->query->expressions;
    const struct reach *lead = &ITEMS(struct reach, expressions->leads)[owner->lead - 1];
    const uint32_t last = latest_place(trial, owner->entry, at);
    if (is_out_of_reach(trial, owner->entry, lead, at, last))
        return MANYGREP_OK;
    if (expressions->each[owner->entry].is_anchored)
        return line_take_spot(trial, owner->entry, at, at);
    struct candidate *candidate;
    struct window window;
    TRY(find_candidate(trial, owner->entry, owner->lead, &candidate));
    if (!candidate->has_matched && take_window(trial, candidate, lead, at, last, &window))
        TRY(try_window(trial, candidate, window));
    return candidate->has_matched && trial->wanted != WANTS_NO_MATCHES
               ? line_take_spot(trial, owner->entry, at, at)
               : MANYGREP_OK;
}

/* Matches. */

/* Sets an offer to its expression's first match from `from` on that is not empty, or else to an empty one. */
static manygrep_status renew(struct line_trial *trial, struct offer *offer, uint32_t from) {
    uint32_t *current = &ITEMS(struct candidate, trial->candidates)[offer->candidate].first_window;
    offer->match = (struct stretch){0, 0};
    while (*current != NO_WINDOW && offer->match.from == offer->match.to) {
        const struct window *window = &ITEMS(struct window, trial->windows)[*current];
        struct attempt attempt = {LARGER(from, window->first), window->last, .wants_longest = true};
        if (attempt.first <= attempt.last)
            TRY(ask(trial, offer->entry, &attempt));
        if (attempt.is_found) {
            offer->match = attempt.match;
            from = LARGER(attempt.match.to, attempt.first) + 1;
        } else {
            *current = attempt.last == trial->size ? NO_WINDOW : window->next;
        }
    }
    return MANYGREP_OK;
}

static bool goes_before(const struct offer *one, const struct offer *other, bool longest_first) {
    if (one->match.from != other->match.from)
        return one->match.from < other->match.from;
    return one->match.to != other->match.to ? (one->match.to > other->match.to) == longest_first
                                            : one->entry < other->entry;
}

static void sift_down(struct line_trial *trial, uint32_t at) {
    struct offer *offers = ITEMS(struct offer, trial->offers);
    const uint32_t count = ITEM_COUNT(struct offer, trial->offers);
    const bool longest_first = trial->wanted == WANTS_BEST_MATCHES;
    const struct offer moved = offers[at];
    for (uint32_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && goes_before(&offers[child + 1], &offers[child], longest_first);
        if (!goes_before(&offers[child], &moved, longest_first))
            break;
        offers[at] = offers[child];
    }
    offers[at] = moved;
}

static manygrep_status gather_offers(struct line_trial *trial) {
    trial->offers.size = 0;
    for (uint32_t i = 0; i < ITEM_COUNT(struct candidate, trial->candidates); i++) {
        struct offer offer = {.entry = ITEMS(struct candidate, trial->candidates)[i].entry, .candidate = i};
        TRY(renew(trial, &offer, 0));
        if (offer.match.to > offer.match.from)
            TRY(buffer_append(&trial->offers, &offer, sizeof offer));
    }
    for (uint32_t at = ITEM_COUNT(struct offer, trial->offers) / 2; at-- > 0;)
        sift_down(trial, at);
    return MANYGREP_OK;
}

static void note_winners(struct line_trial *trial) {
    for (uint32_t i = 0; i < ITEM_COUNT(struct candidate, trial->candidates); i++) {
        const uint32_t entry = ITEMS(struct candidate, trial->candidates)[i].entry;
        if (is_winner(trial, entry))
            trial->winners[entry % MOST_WINNERS] = 0;
    }
    if (trial->is_matched && trial->query->expressions->each[trial->last_entry].run_length == 0)
        trial->winners[trial->last_entry % MOST_WINNERS] = trial->last_entry + 1;
}

manygrep_status line_trial_end(struct line_trial *trial, struct buffer *matches) {
    if (trial->wanted == WANTS_NO_MATCHES) {
        note_winners(trial);
        return trial->is_matched ? MANYGREP_OK : trial->failure.status;
    }
    TRY(gather_offers(trial));
    struct offer *best = ITEMS(struct offer, trial->offers);
    for (uint32_t resume = 0; trial->offers.size > 0; sift_down(trial, 0)) {
        if (best->match.from >= resume || trial->wanted == WANTS_ALL_MATCHES) {
            const manygrep_match match = {.offset = best->match.from,
                                          .length = best->match.to - best->match.from,
                                          .entry = best->entry};
            TRY(buffer_append(matches, &match, sizeof match));
            resume = best->match.to;
        }
        TRY(renew(trial, best, resume));
        if (best->match.to == best->match.from) {
            trial->offers.size -= sizeof *best;
            *best = best[ITEM_COUNT(struct offer, trial->offers)];
        }
    }
    return MANYGREP_OK;
}

void line_trial_free(struct line_trial *trial) {
    judge_free(trial->judge);
    buffer_free(&trial->fragments);
    buffer_free(&trial->candidates);
    buffer_free(&trial->windows);
    buffer_free(&trial->slots);
    buffer_free(&trial->offers);
}

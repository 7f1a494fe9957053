/* PCRE2 has two matchers. The one that backtracks is fast, but gives the first match that it comes to, and
 * can take for ever on (a+)+b. Its DFA is slow, but steady, and gives the longest match. So grep's own
 * syntaxes use the first to find where a match starts, and the DFA to find its end or to take over. The DFA
 * knows no back-references; there a callout refuses each match in turn, and notes the longest.
 *
 * A search for key.*[0-9] may read to the end of the line from each "key". Both matchers can avoid that only
 * if they get all starts in one call, so a window that is costly is widened to the rest of the line.
 *
 * Invalid UTF-8 is never shown to PCRE2, whose machine code has faults in the mode that takes it. */
#include "query/expression/judge.h"

#ifdef HAVE_PCRE2_HEADER
#include "base/threads.h"
#include "query/expression/library.h"

#include <stdlib.h>

/* Memory is taken only as it is used. */
#define LARGEST_STACK (256 * MIB)
#define LARGEST_WORKSPACE (64 * MIB)

#define LONG_REST (8 * KIB) /* of a line */
#define SECONDS_FOR_A_START 1e-6

enum {
    USUAL_STEPS = 10000000, /* PCRE2's own limit */
    STEPS_BEFORE_DFA = 100000,
    STEPS_BEFORE_WIDENING = 4000,
    MOST_RETREATS = 20, /* after these, backtracking is not tried again */
    FIRST_WORKSPACE = 4000
};

struct judge {
    pcre2_match_data *data;
    const PCRE2_SIZE *found;
    pcre2_match_context *context;
    uint32_t steps;         /* the context's limit */
    pcre2_jit_stack *stack; /* NULL while the small one of every thread has been enough */
    struct buffer workspace;

    /* For the callouts. Those of an expression for -P are its own, and find all of this unset. */
    bool seeks_longest;
    size_t longest_end;
    unsigned refused; /* a bit for each other callout whose answer is no */
};

/* Returns 0 for yes. */
static int answer_callout(pcre2_callout_block *block, void *context) {
    struct judge *judge = context;
    if (block->callout_number != CALLOUT_END)
        return block->callout_number <= CALLOUT_SWEEP && (judge->refused >> block->callout_number & 1);
    judge->longest_end = LARGER(judge->longest_end, block->current_position);
    return judge->seeks_longest && block->current_position < block->subject_length;
}

manygrep_status judge_create(struct judge **judge) {
    struct judge *made = *judge = calloc(1, sizeof *made);
    if (!made || !(made->data = pcre2.pcre2_match_data_create_8(1, NULL)) ||
        !(made->context = pcre2.pcre2_match_context_create_8(NULL)))
        return FAIL_MEMORY();
    made->found = pcre2.pcre2_get_ovector_pointer_8(made->data);
    pcre2.pcre2_set_callout_8(made->context, answer_callout, made);
    return MANYGREP_OK;
}

void judge_free(struct judge *judge) {
    if (!judge)
        return;
    pcre2.pcre2_match_data_free_8(judge->data);
    pcre2.pcre2_match_context_free_8(judge->context);
    pcre2.pcre2_jit_stack_free_8(judge->stack);
    buffer_free(&judge->workspace);
    free(judge);
}

/* One search of valid text. Each function below returns what PCRE2 does. */
struct call {
    const uint8_t *bytes;
    size_t size, first, last;
    uint32_t options;
};

static void set_limits(struct judge *judge, const struct call *call, uint32_t steps) {
    pcre2.pcre2_set_offset_limit_8(judge->context, call->last);
    if (steps != judge->steps)
        pcre2.pcre2_set_match_limit_8(judge->context, judge->steps = steps);
}

static int backtrack(struct judge *judge, const struct code *code, const struct call *call, uint32_t steps) {
    set_limits(judge, call, steps);
    const int result = (code->is_machine_code ? pcre2.pcre2_jit_match_8 : pcre2.pcre2_match_8)(
        code->code, call->bytes, call->size, call->first, call->options, judge->data, judge->context);
    if (result != PCRE2_ERROR_JIT_STACKLIMIT || judge->stack)
        return result;
    if (!(judge->stack = pcre2.pcre2_jit_stack_create_8(MIB, LARGEST_STACK, NULL)))
        return PCRE2_ERROR_NOMEMORY;
    pcre2.pcre2_jit_stack_assign_8(judge->context, NULL, judge->stack);
    return backtrack(judge, code, call, steps);
}

static int run_dfa(struct judge *judge, const struct code *code, const struct call *call) {
    struct buffer *workspace = &judge->workspace;
    set_limits(judge, call, UINT32_MAX);
    for (size_t size = FIRST_WORKSPACE;; size = 4 * workspace->capacity) {
        if (buffer_reserve(workspace, size) != MANYGREP_OK)
            return PCRE2_ERROR_NOMEMORY;
        const int result = pcre2.pcre2_dfa_match_8(
            code->code, call->bytes, call->size, call->first, call->options, judge->data, judge->context,
            (int *)workspace->bytes, workspace->capacity / sizeof(int));
        if (result != PCRE2_ERROR_DFA_WSSIZE || workspace->capacity >= LARGEST_WORKSPACE)
            return result;
    }
}

/* A search for one part of one expression. */
struct hearing {
    struct judge *judge;
    struct program *program;
    struct expression_text text;
    bool is_wide, wants_longest;
    bool is_window;  /* later starts are left out, and not just because a match must open the line */
    bool is_widened; /* they were, but that was costly */
    unsigned part;
};

static manygrep_status take_result(const struct judge *judge, int result, struct attempt *attempt) {
    attempt->is_found = result >= 0;
    attempt->match =
        (struct stretch){(uint32_t)SMALLER(judge->found[0], judge->found[1]), (uint32_t)judge->found[1]};
    if (result >= PCRE2_ERROR_NOMATCH)
        return MANYGREP_OK;
    describe_pcre2_error(result);
    return result == PCRE2_ERROR_NOMEMORY ? FAIL_MEMORY() : MANYGREP_ERROR_LIMIT;
}

static manygrep_status ask_dfa(const struct hearing *hearing, struct call call, struct attempt *attempt) {
    const struct codes *codes;
    TRY(program_codes(hearing->program, hearing->text, hearing->is_wide, true, &codes));
    call.options |= hearing->wants_longest ? 0 : PCRE2_DFA_SHORTEST;
    return take_result(hearing->judge, run_dfa(hearing->judge, &codes->each[hearing->part], &call), attempt);
}

/* Finds out only whether there is a match from the first start on. It takes one pass for all starts. */
static manygrep_status sweep(const struct hearing *hearing, struct call call, struct attempt *attempt) {
    call.options |= PCRE2_ANCHORED | PCRE2_DFA_SHORTEST;
    hearing->judge->refused ^= 1U << CALLOUT_SWEEP;
    const manygrep_status status = ask_dfa(hearing, call, attempt);
    hearing->judge->refused ^= 1U << CALLOUT_SWEEP;
    return status;
}

/* Lengthens a match that has been found. */
static manygrep_status try_every_way(struct judge *judge, const struct code *code, const struct call *call,
                                     struct attempt *attempt) {
    judge->seeks_longest = true;
    judge->longest_end = attempt->match.to;
    const int result = backtrack(judge, code, call, USUAL_STEPS);
    judge->seeks_longest = false;
    attempt->match.to = (uint32_t)judge->longest_end;
    return take_result(judge, result, &(struct attempt){0});
}

static bool has_given_up(int result) {
    return result < PCRE2_ERROR_NOMATCH && result != PCRE2_ERROR_NOMEMORY;
}

/* Gives up on a window that is costly. A repeat that never backtracks counts as one step however far it
 * reads, so in a long line the clock is asked too, and twice, since a thread may have been held up. */
static int try_window(struct judge *judge, const struct code *code, const struct call *call) {
    if (call->size - call->last < LONG_REST)
        return backtrack(judge, code, call, STEPS_BEFORE_WIDENING);
    const double allowed = SECONDS_FOR_A_START * (double)(call->last - call->first + 8);
    for (unsigned round = 0; round < 2; round++) {
        const double began = seconds_now();
        const int result = backtrack(judge, code, call, STEPS_BEFORE_WIDENING);
        if (result != PCRE2_ERROR_NOMATCH || seconds_now() - began < allowed)
            return result;
    }
    return PCRE2_ERROR_MATCHLIMIT;
}

/* Finds the first start with a match, for an expression that the DFA can take. */
static manygrep_status find_steadily(const struct hearing *hearing, const struct code *code, struct call call,
                                     struct attempt *attempt) {
    atomic_uchar *retreats = &hearing->program->retreats;
    const bool has_retreated = atomic_load_explicit(retreats, memory_order_relaxed) >= MOST_RETREATS;
    const bool sweeps_first = has_retreated || (hearing->is_widened && call.size - call.first >= LONG_REST);
    if (sweeps_first) {
        TRY(sweep(hearing, call, attempt));
        if (!attempt->is_found || !hearing->wants_longest)
            return MANYGREP_OK;
    }
    if (!has_retreated) {
        const int result = backtrack(hearing->judge, code, &call, STEPS_BEFORE_DFA);
        if (!has_given_up(result))
            return take_result(hearing->judge, result, attempt);
        atomic_fetch_add_explicit(retreats, 1, memory_order_relaxed);
    }
    if (!sweeps_first)
        TRY(sweep(hearing, call, attempt));
    return attempt->is_found && hearing->wants_longest ? ask_dfa(hearing, call, attempt) : MANYGREP_OK;
}

/* If it sets `is_widened`, it ends the hearing as a limit does. */
static manygrep_status hear(struct hearing *hearing, const struct code *code, struct call call,
                            struct attempt *attempt) {
    const struct program *program = hearing->program;
    const bool has_dfa = hearing->text.dialect->syntax != SYNTAX_PERL && !program->has_back_references;
    if (hearing->is_window) {
        const int result = try_window(hearing->judge, code, &call);
        if ((hearing->is_widened = has_given_up(result)))
            return MANYGREP_ERROR_LIMIT;
        TRY(take_result(hearing->judge, result, attempt));
    } else if (has_dfa) {
        TRY(find_steadily(hearing, code, call, attempt));
    } else {
        TRY(take_result(hearing->judge, backtrack(hearing->judge, code, &call, USUAL_STEPS), attempt));
    }
    if (!attempt->is_found || !hearing->wants_longest || program->first_is_longest ||
        attempt->match.to == call.size)
        return MANYGREP_OK;
    call.first = call.last = attempt->match.from;
    return has_dfa ? ask_dfa(hearing, call, attempt) : try_every_way(hearing->judge, code, &call, attempt);
}

/* At the edge of a word, grep takes an invalid byte for the character that it is in Latin-1. */
static bool is_latin1_letter(uint8_t byte) {
    return byte == 0xaa || byte == 0xb5 || byte == 0xba || (byte >= 0xc0 && byte != 0xd7 && byte != 0xf7);
}

static unsigned refused_callouts(const struct subject *subject, struct stretch fragment) {
    const bool has_before = fragment.from > 0 && is_latin1_letter(subject->bytes[fragment.from - 1]);
    const bool has_after = fragment.to < subject->size && is_latin1_letter(subject->bytes[fragment.to]);
    return !has_before << CALLOUT_LETTER_BEFORE | !has_after << CALLOUT_LETTER_AFTER | 1U << CALLOUT_SWEEP;
}

static manygrep_status search_fragment(struct hearing *hearing, const struct subject *subject,
                                       struct stretch fragment, struct attempt *attempt) {
    struct call call = {subject->bytes + fragment.from, fragment.to - fragment.from,
                        LARGER(attempt->first, fragment.from) - fragment.from,
                        SMALLER(attempt->last, fragment.to) - fragment.from,
                        PCRE2_NO_UTF_CHECK | (fragment.from > 0 ? PCRE2_NOTBOL : 0) |
                            (fragment.to < subject->size ? PCRE2_NOTEOL : 0)};
    while (subject->is_wide && call.first < call.size && utf8_is_continuation(call.bytes[call.first]))
        call.first++;
    hearing->judge->refused =
        hearing->text.dialect->syntax == SYNTAX_PERL ? 0 : refused_callouts(subject, fragment);
    const struct codes *codes =
        atomic_load_explicit(&hearing->program->codes[hearing->is_wide][false], memory_order_acquire);
    if (!codes)
        TRY(program_codes(hearing->program, hearing->text, hearing->is_wide, false, &codes));
    for (hearing->part = 0; hearing->part < codes->count && call.first <= call.last; hearing->part++) {
        struct attempt own;
        TRY(hear(hearing, &codes->each[hearing->part], call, &own));
        const struct stretch match = {fragment.from + own.match.from, fragment.from + own.match.to};
        if (own.is_found && (!attempt->is_found || match.from < attempt->match.from ||
                             (match.from == attempt->match.from && match.to > attempt->match.to)))
            attempt->match = match;
        attempt->is_found |= own.is_found;
    }
    return MANYGREP_OK;
}

static manygrep_status search_line(struct hearing *hearing, const struct subject *subject,
                                   struct attempt *attempt) {
    attempt->is_found = false;
    if (subject->fragment_count == 0)
        return search_fragment(hearing, subject, (struct stretch){0, subject->size}, attempt);
    size_t passed = 0;
    for (size_t limit = subject->fragment_count; passed < limit;) {
        const size_t middle = (passed + limit) / 2;
        if (subject->fragments[middle].to < attempt->first)
            passed = middle + 1;
        else
            limit = middle;
    }
    for (; passed < subject->fragment_count && subject->fragments[passed].from <= attempt->last &&
           !attempt->is_found;
         passed++)
        TRY(search_fragment(hearing, subject, subject->fragments[passed], attempt));
    return MANYGREP_OK;
}

manygrep_status judge_find(struct judge *judge, struct program *program, struct expression_text text,
                           const struct subject *subject, struct attempt *attempt) {
    struct hearing hearing = {judge,
                              program,
                              text,
                              subject->is_wide && program->has_wide_form,
                              .wants_longest = attempt->wants_longest,
                              .is_window = attempt->last > 0 && attempt->last < subject->size};
    const manygrep_status status = search_line(&hearing, subject, attempt);
    if (!hearing.is_widened)
        return status;
    hearing.is_window = false;
    attempt->last = subject->size;
    return search_line(&hearing, subject, attempt);
}

#else
manygrep_status judge_create(struct judge **judge) {
    (void)judge;
    __builtin_trap();
}

void judge_free(struct judge *judge) {
    (void)judge;
}

manygrep_status judge_find(struct judge *judge, struct program *program, struct expression_text text,
                           const struct subject *subject, struct attempt *attempt) {
    (void)judge, (void)program, (void)text, (void)subject, (void)attempt;
    __builtin_trap();
}
#endif

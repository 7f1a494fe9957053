/* A recursive descent that writes as it reads. The two syntaxes differ only in which operators need a
 * backslash, and in where an operator stands for itself. */
#include "query/expression/posix.h"

#include "base/ascii.h"
#include "query/expression/brackets.h"

#include <stdio.h>

#define REFUSE_EXPRESSION(...) FAIL(MANYGREP_ERROR_DATA, __VA_ARGS__)
#define NO_LIMIT UINT32_MAX

enum {
    MOST_REPEATS = 32767,
    DEEPEST_GROUP = 200 /* PCRE2 takes 250, and the translation adds some */
};

struct translator {
    struct pattern_writer writer;
    struct translation_options options;
    struct translation *facts;
    bool is_basic;
    const uint8_t *start, *at, *end;
    unsigned depth, group_count;
    unsigned closed_groups; /* a bit for each that can be referred to here */
    unsigned choices;       /* places where PCRE2 must choose; two for one that may go wrong alone */
};

static void put(struct translator *state, const char *text) {
    write_text(&state->writer, text);
}

static void write_callout(struct translator *state, enum callout callout) {
    put(state, (char[]){'(', '?', 'C', (char)('0' + callout), ')', '\0'});
}

/* The length of an operator at the cursor, or 0. All of those that this is for need a backslash in basic
 * syntax. */
static size_t operator_length(const struct translator *state, const uint8_t *at, uint8_t operator) {
    const size_t length = 1 + state->is_basic;
    return (size_t)(state->end - at) >= length &&
                   at[length - 1] == operator&&(!state->is_basic || at[0] == '\\')
               ? length
               : 0;
}

static bool take_operator(struct translator *state, uint8_t operator) {
    const size_t length = operator_length(state, state->at, operator);
    state->at += length;
    return length > 0;
}

static bool ends_branch(const struct translator *state, const uint8_t *at) {
    return at == state->end || operator_length(state, at, '|') ||
           ((state->depth > 0 || state->is_basic) && operator_length(state, at, ')'));
}

/* Repeats. */

struct repeat {
    uint32_t least, most;
};

static uint32_t take_number(struct translator *state, uint32_t absent) {
    uint32_t number = absent;
    for (const uint8_t *first = state->at; state->at < state->end && ascii_is_digit(*state->at); state->at++)
        number =
            SMALLER((state->at == first ? 0 : 10 * number) + (uint32_t)(*state->at - '0'), MOST_REPEATS + 1);
    return number;
}

/* In extended syntax, a { that starts no count stands for itself. */
static manygrep_status take_count(struct translator *state, struct repeat *repeat, bool *is_there) {
    const uint8_t *start = state->at;
    if (!(*is_there = take_operator(state, '{')))
        return MANYGREP_OK;
    const uint8_t *inside = state->at;
    repeat->least = repeat->most = take_number(state, 0);
    if (state->at < state->end && *state->at == ',') {
        state->at++;
        repeat->most = take_number(state, NO_LIMIT);
    }
    const bool is_empty = state->at == inside, has_third = state->at < state->end && *state->at == ',';
    *is_there = take_operator(state, '}');
    if (!*is_there && !has_third && !state->is_basic) {
        state->at = start;
        return MANYGREP_OK;
    }
    if (!*is_there || is_empty || repeat->most < repeat->least)
        return REFUSE_EXPRESSION(
            "a count in braces must be N, N,M with M at least N, or such a pair with one left out");
    if (repeat->least > MOST_REPEATS || (repeat->most > MOST_REPEATS && repeat->most != NO_LIMIT))
        return REFUSE_EXPRESSION("a count in braces is over %d", MOST_REPEATS);
    return MANYGREP_OK;
}

static manygrep_status take_repeat(struct translator *state, struct repeat *repeat, bool *is_there) {
    *is_there = true;
    if (state->at < state->end && *state->at == '*') {
        state->at++;
        *repeat = (struct repeat){0, NO_LIMIT};
    } else if (take_operator(state, '+')) {
        *repeat = (struct repeat){1, NO_LIMIT};
    } else if (take_operator(state, '?')) {
        *repeat = (struct repeat){0, 1};
    } else {
        return take_count(state, repeat, is_there);
    }
    return MANYGREP_OK;
}

enum atom_kind {
    ATOM_CHARACTER,
    ATOM_GROUP,
    ATOM_OTHER /* it needs a group in order to be repeated */
};

/* The atom is the end of the pattern, from `start` on. */
static void write_repeat(struct translator *state, size_t start, enum atom_kind kind, struct repeat repeat) {
    struct buffer *out = state->writer.out;
    const size_t size = out->size - start;
    if (buffer_reserve(out, size + sizeof "(?:)" + 2 * sizeof "{32767,32767}") != MANYGREP_OK) {
        state->writer.lacks_memory = true;
        return;
    }
    if (kind == ATOM_OTHER) {
        memmove(out->bytes + start + 3, out->bytes + start, size);
        memcpy(out->bytes + start, (char[]){'(', '?', ':'}, 3);
        out->size += 3;
        put(state, ")");
    }
    char count[sizeof "{4294967295,4294967295}"];
    if (repeat.most != NO_LIMIT) {
        sprintf(count, "{%u,%u}", repeat.least, repeat.most);
    } else if (state->options.for_dfa && kind == ATOM_CHARACTER && repeat.least > 0) {
        sprintf(count, "{%u}", repeat.least);
        put(state, count);
        buffer_append(out, out->bytes + start, size);
        sprintf(count, "*");
    } else {
        sprintf(count, "{%u,}", repeat.least);
    }
    put(state, count);
    state->choices += repeat.least == repeat.most ? (kind == ATOM_CHARACTER ? 0 : state->choices > 0)
                      : kind == ATOM_CHARACTER    ? 1
                                                  : 2;
}

/* Atoms. */

static manygrep_status take_choice(struct translator *state);

static manygrep_status take_group(struct translator *state) {
    if (++state->depth > DEEPEST_GROUP)
        return REFUSE_EXPRESSION("groups are nested more than %d deep", DEEPEST_GROUP);
    const unsigned number = ++state->group_count;
    put(state, state->facts->has_back_references && number <= 9 ? "(" : "(?:");
    TRY(take_choice(state));
    if (!take_operator(state, ')'))
        return REFUSE_EXPRESSION("a %s is never closed", state->is_basic ? "\\(" : "(");
    put(state, ")");
    state->depth--;
    state->closed_groups |= number <= 9 ? 1U << number : 0;
    return MANYGREP_OK;
}

/* The edge of a word may lie at an invalid byte, which PCRE2 never sees. To -w that is no letter. */
static void write_look(struct translator *state, const char *opening, bool is_for_w) {
    put(state, opening);
    write_word_class(&state->writer, false, is_for_w);
    if (state->writer.is_wide && !is_for_w) {
        put(state, opening[2] == '<' ? "|\\A" : "|\\z");
        write_callout(state, opening[2] == '<' ? CALLOUT_LETTER_BEFORE : CALLOUT_LETTER_AFTER);
    }
    put(state, ")");
}

/* In `pairs`, = is a word character and ! anything else: first before the place, and then after it. */
static void write_word_edge(struct translator *state, const char *pairs) {
    put(state, "(?:");
    for (const char *pair = pairs; *pair; pair += 2) {
        put(state, pair > pairs ? "|" : "");
        write_look(state, pair[0] == '=' ? "(?<=" : "(?<!", false);
        write_look(state, pair[1] == '=' ? "(?=" : "(?!", false);
    }
    put(state, ")");
}

/* Returns whether the letter after a backslash makes an assertion. */
static bool write_assertion(struct translator *state, uint8_t letter) {
    if (letter == '`' || letter == '\'')
        put(state, letter == '`' ? "^" : "$");
    else if (letter == '<' || letter == '>')
        write_word_edge(state, letter == '<' ? "!=" : "=!");
    else if (letter == 'b' || letter == 'B')
        write_word_edge(state, letter == 'b' ? "!==!" : "==!!");
    else
        return false;
    return true;
}

static manygrep_status write_back_reference(struct translator *state, unsigned number) {
    if (!(state->closed_groups >> number & 1))
        return REFUSE_EXPRESSION("\\%u refers to no group that has ended before it", number);
    char text[sizeof "(?i:\\g{4294967295})"];
    sprintf(text, "(?%s:\\g{%u})", state->writer.dialect->matching.ignore_case ? "i" : "", number);
    put(state, text);
    state->facts->has_back_references = true;
    state->choices += 2;
    return MANYGREP_OK;
}

static void take_literal(struct translator *state) {
    uint32_t code;
    state->at += read_character(state->writer.dialect->matching.utf8, state->at, state->end, &code);
    write_literal(&state->writer, code);
}

static manygrep_status take_escape(struct translator *state, enum atom_kind *kind, bool *is_assertion) {
    if (++state->at == state->end)
        return REFUSE_EXPRESSION("it ends with a backslash");
    const uint8_t letter = *state->at++;
    if (letter >= '1' && letter <= '9') {
        *kind = ATOM_GROUP;
        return write_back_reference(state, letter - '0');
    }
    if (letter == 's' || letter == 'S') {
        const uint8_t *bracket = (const uint8_t *)(letter == 's' ? "[:space:]]" : "^[:space:]]");
        return write_bracket(&state->writer, &bracket, bracket + strlen((const char *)bracket));
    }
    if (letter == 'w' || letter == 'W') {
        write_word_class(&state->writer, letter == 'W', false);
    } else if (!(*is_assertion = write_assertion(state, letter))) {
        if (ascii_is_letter(letter) && !state->facts->stray_escape)
            state->facts->stray_escape = letter;
        state->at--;
        take_literal(state);
    }
    return MANYGREP_OK;
}

static manygrep_status take_atom(struct translator *state, bool is_first, enum atom_kind *kind,
                                 bool *is_assertion) {
    const uint8_t byte = *state->at;
    *kind = ATOM_CHARACTER;
    *is_assertion = (byte == '^' && (is_first || !state->is_basic)) ||
                    (byte == '$' && (!state->is_basic || ends_branch(state, state->at + 1)));
    if (take_operator(state, '(')) {
        *kind = ATOM_GROUP;
        return take_group(state);
    }
    if (byte == '\\')
        return take_escape(state, kind, is_assertion);
    if (byte == '[') {
        state->at++;
        return write_bracket(&state->writer, &state->at, state->end);
    }
    if (byte == '.' || *is_assertion)
        put(state, (char[]){(char)*state->at++, '\0'});
    else
        take_literal(state);
    return MANYGREP_OK;
}

/* Branches. */

/* A repeat with nothing but assertions before it stands for itself in basic syntax. In extended syntax it
 * repeats those, or nothing. */
static manygrep_status take_branch(struct translator *state) {
    const uint8_t *first = state->at;
    for (bool has_text = false; !ends_branch(state, state->at);) {
        const size_t start = state->writer.out->size;
        const struct translation before = *state->facts;
        enum atom_kind kind = ATOM_OTHER;
        struct repeat repeat;
        bool is_assertion = true, is_repeated = false;
        if (!state->is_basic && state->at == first)
            TRY(take_repeat(state, &repeat, &is_repeated));
        if (!is_repeated)
            TRY(take_atom(state, state->at == first, &kind, &is_assertion));
        has_text |= !is_assertion;
        for (kind = is_assertion ? ATOM_OTHER : kind; has_text || !state->is_basic; kind = ATOM_OTHER) {
            TRY(take_repeat(state, &repeat, &is_repeated));
            if (!is_repeated)
                break;
            write_repeat(state, start, kind, repeat);
            if (repeat.most > 1) {
                state->facts->widest_choice = before.widest_choice;
                state->facts->branch_count = before.branch_count;
            }
        }
    }
    return MANYGREP_OK;
}

static manygrep_status take_choice(struct translator *state) {
    const size_t position = (size_t)(state->at - state->start), start = state->writer.out->size;
    const bool is_divided = state->options.part_count > 1 && position == state->options.widest_choice;
    const unsigned closed_before = state->closed_groups;
    unsigned closed_in_any = closed_before;
    size_t count = 0;
    do {
        const size_t branch = state->writer.out->size;
        state->closed_groups = closed_before;
        put(state, count > (is_divided ? state->options.part : 0) ? "|" : "");
        TRY(take_branch(state));
        closed_in_any |= state->closed_groups;
        if (is_divided && count % state->options.part_count != state->options.part)
            state->writer.out->size = LARGER(branch, start);
        count++;
    } while (take_operator(state, '|'));
    state->closed_groups = closed_in_any;
    state->choices += count > 1 ? 2 : 0;
    if (count > state->facts->branch_count) {
        state->facts->widest_choice = position;
        state->facts->branch_count = count;
    }
    return MANYGREP_OK;
}

static manygrep_status translate(struct translator *state) {
    const struct list_options *matching = &state->writer.dialect->matching;
    const bool whole_words = matching->whole_words;
    state->writer.out->size = 0;
    if (state->options.for_dfa && !matching->whole_lines) {
        put(state, "(?:|");
        write_callout(state, CALLOUT_SWEEP);
        put(state, ".*)");
    }
    if (whole_words)
        write_look(state, "(?<!", true);
    put(state, "(?:");
    TRY(take_choice(state));
    if (state->at < state->end)
        return REFUSE_EXPRESSION("a \\) closes no group");
    put(state, ")");
    if (whole_words)
        write_look(state, "(?!", true);
    if (state->facts->has_back_references)
        write_callout(state, CALLOUT_END);
    state->facts->has_wide_form = state->writer.would_differ;
    state->facts->first_is_longest = state->choices <= 1 || matching->whole_lines;
    return state->writer.lacks_memory ? FAIL_MEMORY() : MANYGREP_OK;
}

static manygrep_status posix_translate(const struct dialect *dialect, const uint8_t *bytes, size_t size,
                                       struct translation_options options, struct buffer *pattern,
                                       struct translation *facts) {
    if (dialect->matching.utf8 && !utf8_is_valid(bytes, size))
        return REFUSE_EXPRESSION("it is not valid UTF-8; with LC_ALL=C it would match bytes");
    const struct translator fresh = {{dialect, pattern, .is_wide = options.is_wide},
                                     options,
                                     facts,
                                     dialect->syntax == SYNTAX_BASIC,
                                     bytes,
                                     bytes,
                                     .end = bytes + size};
    struct translator state = fresh;
    TRY(translate(&state));
    if (!facts->has_back_references)
        return MANYGREP_OK;
    /* Only now is it known that groups must capture. */
    state = fresh;
    TRY(translate(&state));
    facts->branch_count = 1;
    return MANYGREP_OK;
}

static manygrep_status perl_translate(const struct dialect *dialect, const uint8_t *bytes, size_t size,
                                      struct buffer *pattern) {
    const bool whole_words = dialect->matching.whole_words;
    struct translator state = {.writer = {dialect, pattern, .is_wide = dialect->has_wide_words}};
    pattern->size = 0;
    TRY(buffer_reserve(pattern, size + 1));
    if (whole_words) {
        write_look(&state, "(?<!", true);
        put(&state, "(?:");
    }
    TRY(buffer_append(pattern, bytes, size));
    if (whole_words) {
        put(&state, "\\E)");
        write_look(&state, "(?!", true);
    }
    return state.writer.lacks_memory ? FAIL_MEMORY() : MANYGREP_OK;
}

manygrep_status translate_expression(struct expression_text text, struct translation_options options,
                                     struct buffer *pattern, struct translation *facts) {
    struct translation own;
    facts = facts ? facts : &own;
    *facts = (struct translation){.first_is_longest = text.dialect->syntax == SYNTAX_PERL};
    return text.dialect->syntax == SYNTAX_PERL
               ? perl_translate(text.dialect, text.bytes, text.size, pattern)
               : posix_translate(text.dialect, text.bytes, text.size, options, pattern, facts);
}

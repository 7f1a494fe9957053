/* Each flag is looked up in the table. Where none fits, the message guesses what a mistyped one was meant
 * to be. */
#include "cli/flags/arguments.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    LONGEST_NAME = 40
};

/* The insertions, deletions, changes and swaps of neighbours that turn `typed` into `name`. */
static size_t edit_distance(const char *typed, size_t typed_length, const char *name, size_t name_length) {
    size_t cost[LONGEST_NAME + 1][LONGEST_NAME + 1];
    for (size_t i = 0; i <= typed_length; i++) {
        for (size_t j = 0; j <= name_length; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            size_t best = SMALLER(cost[i - 1][j], cost[i][j - 1]) + 1;
            best = SMALLER(best, cost[i - 1][j - 1] + (typed[i - 1] != name[j - 1]));
            if (i > 1 && j > 1 && typed[i - 1] == name[j - 2] && typed[i - 2] == name[j - 1])
                best = SMALLER(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[typed_length][name_length];
}

/* The long name that `typed` comes closest to, whole or abbreviated, or NULL if none is close. */
static const char *nearest_name(const char *typed) {
    size_t length = strcspn(typed, "=");
    if (length < 3 || length > LONGEST_NAME)
        return NULL;
    const char *nearest = NULL;
    /* Scores count half edits, so that a whole name wins over an abbreviation that is as close. */
    size_t best = 2 * (length / 3) + 2;
    for (size_t id = 0; id < NUMBER_OF_FLAGS; id++) {
        const char *names[] = {flags[id].name, flags[id].alias};
        for (size_t i = 0; i < COUNT_OF(names) && names[i]; i++) {
            size_t name_length = strlen(names[i]);
            size_t whole = 2 * edit_distance(typed, length, names[i], name_length);
            size_t abbreviated = 2 * edit_distance(typed, length, names[i], SMALLER(length, name_length)) + 1;
            size_t score = SMALLER(whole, abbreviated);
            if (score < best) {
                best = score;
                nearest = names[i];
            }
        }
    }
    return nearest;
}

/* Adds a suggestion to the present failure. */
static manygrep_status suggest(manygrep_status status, const char *typed) {
    const char *nearest = nearest_name(typed);
    return nearest ? FAIL(status, "%s; did you mean '--%s'?", failure_message(), nearest) : status;
}

enum fit {
    FIT_NONE,
    FIT_LATER_PREFIX,
    FIT_OWN_PREFIX,
    FIT_PREFIX,
    FIT_WHOLE
};

static enum fit fit_of(const struct flag *flag, const char *typed, size_t length) {
    enum fit fit = FIT_NONE;
    const char *names[] = {flag->name, flag->alias};
    for (size_t i = 0; i < COUNT_OF(names) && names[i]; i++) {
        if (length == 0 || strncmp(names[i], typed, length) != 0)
            continue;
        if (names[i][length] == '\0')
            return FIT_WHOLE;
        fit = flag->traits & AFTER_0_1 ? FIT_LATER_PREFIX : flag->traits & OWN ? FIT_OWN_PREFIX : FIT_PREFIX;
    }
    return fit;
}

static manygrep_status refuse_ambiguous(const char *typed, size_t length) {
    manygrep_status status = REFUSE("option '--%.*s' is ambiguous; it could be", (int)length, typed);
    for (size_t id = 0; id < NUMBER_OF_FLAGS; id++) {
        if (fit_of(&flags[id], typed, length) == FIT_NONE)
            continue;
        const char *name = strncmp(flags[id].name, typed, length) == 0 ? flags[id].name : flags[id].alias;
        failure_describe("%s --%s", failure_message(), name);
    }
    return status;
}

static manygrep_status find_long(const char *typed, size_t length, enum flag_id *found) {
    enum fit best = FIT_NONE;
    bool tied = false;
    for (size_t id = 0; id < NUMBER_OF_FLAGS; id++) {
        enum fit fit = fit_of(&flags[id], typed, length);
        if (fit >= best)
            tied = fit == best;
        if (fit > best) {
            best = fit;
            *found = (enum flag_id)id;
        }
    }
    if (best == FIT_NONE)
        return suggest(REFUSE("unrecognized option '--%.100s'", typed), typed);
    return tied ? refuse_ambiguous(typed, length) : MANYGREP_OK;
}

static manygrep_status read_long(struct arguments *arguments, const char *typed, struct argument *argument) {
    size_t length = strcspn(typed, "=");
    TRY(find_long(typed, length, &argument->flag));
    const struct flag *flag = &flags[argument->flag];
    if (typed[length] == '=') {
        argument->value = typed + length + 1;
        return flag->value ? MANYGREP_OK : REFUSE("option '--%s' doesn't allow an argument", flag->name);
    }
    if (!flag->value || flag->traits & OPTIONAL_VALUE)
        return MANYGREP_OK;
    if (!*arguments->words)
        return REFUSE("option '--%s' requires an argument", flag->name);
    argument->value = *arguments->words++;
    return MANYGREP_OK;
}

/* -NUM. Digits past those that are kept only make a huge number huger. */
static void read_digits(struct arguments *arguments, struct argument *argument) {
    const char *digits = arguments->bundle;
    size_t length = strspn(digits, "0123456789");
    size_t zeros = SMALLER(strspn(digits, "0"), length - 1);
    snprintf(arguments->digits, sizeof arguments->digits, "%.*s", (int)(length - zeros), digits + zeros);
    arguments->bundle += length;
    argument->flag = FLAG_CONTEXT;
    argument->value = arguments->digits;
}

static manygrep_status read_short(struct arguments *arguments, struct argument *argument) {
    char letter = *arguments->bundle;
    if (letter >= '0' && letter <= '9') {
        read_digits(arguments, argument);
        return MANYGREP_OK;
    }
    size_t id = 0;
    while (id < NUMBER_OF_FLAGS && !strchr(flags[id].letters, letter))
        id++;
    if (id == NUMBER_OF_FLAGS)
        return suggest(REFUSE("invalid option -- '%c'", letter), arguments->word + 1);
    arguments->bundle++;
    argument->flag = (enum flag_id)id;
    if (!flags[id].value)
        return MANYGREP_OK;
    if (!*arguments->bundle && !*arguments->words)
        return REFUSE("option requires an argument -- '%c'", letter);
    argument->value = *arguments->bundle ? arguments->bundle : *arguments->words++;
    arguments->bundle = "";
    return MANYGREP_OK;
}

struct arguments arguments_start(char **words) {
    return (struct arguments){
        .words = words, .operand_ends_flags = getenv("POSIXLY_CORRECT") != NULL, .bundle = ""};
}

manygrep_status arguments_next(struct arguments *arguments, struct argument *argument) {
    *argument = (struct argument){.kind = ARGUMENT_FLAG};
    if (*arguments->bundle)
        return read_short(arguments, argument);
    if (!arguments->flags_ended && *arguments->words && strcmp(*arguments->words, "--") == 0) {
        arguments->flags_ended = true;
        arguments->words++;
    }
    char *word = *arguments->words;
    if (!word) {
        argument->kind = ARGUMENT_END;
        return MANYGREP_OK;
    }
    arguments->words++;
    if (arguments->flags_ended || word[0] != '-' || word[1] == '\0') {
        arguments->flags_ended |= arguments->operand_ends_flags;
        argument->kind = ARGUMENT_OPERAND;
        argument->operand = word;
        return MANYGREP_OK;
    }
    if (word[1] == '-')
        return read_long(arguments, word + 2, argument);
    arguments->word = word;
    arguments->bundle = word + 1;
    return read_short(arguments, argument);
}

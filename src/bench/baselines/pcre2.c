/* The PCRE2 baseline. The sorted entries are factored into a trie-shaped pattern, so that `ab`, `abc` and
 * `ad` become a(?:b(?:(?C)|c(?C))|d(?C)), and that is split into as few parts as PCRE2's size limit allows.
 * The callout at the end of an entry takes the match and fails it, so one call finds every occurrence. */
#include "bench/baselines/pcre2_matcher.h"

#ifdef HAVE_PCRE2

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_PATTERN = 1 << 20, /* what compiles into 64 KiB is far shorter */
    DEEPEST_GROUP = 1024,      /* writing and compiling both recurse */
    FIRST_GUESS = 4096,        /* entries in a pattern */
    PATTERN_SLACK = 32 /* a pattern is full within one part in so many; more would cost trial compiles */
};

struct pattern {
    char *text;
    size_t length; /* past LONGEST_PATTERN if it did not fit */
};

struct tables {
    pcre2_code **codes;
    size_t count;
};

static void put(struct pattern *pattern, const char *text) {
    const size_t length = strlen(text);
    if (pattern->length + length <= LONGEST_PATTERN)
        memcpy(pattern->text + pattern->length, text, length);
    pattern->length += length;
}

static void put_byte(struct pattern *pattern, uint8_t byte) {
    char spelled[8] = {(char)byte};
    if (!isalnum(byte))
        snprintf(spelled, sizeof spelled, "\\x%02x", byte);
    put(pattern, spelled);
}

/* The entries from `first` to `last` share their first `at` bytes, which are written already. */
static void put_trie(struct pattern *pattern, const struct literal *first, const struct literal *last,
                     uint32_t at, unsigned depth) {
    for (; at < first->length && first->bytes[at] == last->bytes[at]; at++)
        put_byte(pattern, first->bytes[at]);
    if (first == last) {
        put(pattern, "(?C)");
        return;
    }
    if (depth == DEEPEST_GROUP) {
        pattern->length += LONGEST_PATTERN;
        return;
    }
    const char *separator = "(?:";
    while (first <= last && pattern->length <= LONGEST_PATTERN) {
        const struct literal *end = first;
        while (first->length > at && end < last && end[1].bytes[at] == first->bytes[at])
            end++;
        put(pattern, separator);
        put_trie(pattern, first, end, at, depth + 1);
        separator = "|";
        first = end + 1;
    }
    put(pattern, ")");
}

struct compiler {
    const struct literals *literals;
    struct pattern pattern;
    pcre2_compile_context *context;
    int error;
};

/* Under -w and -x a look-behind rules most starts out. `offer_match` has the whole rule. */
static pcre2_code *compile(struct compiler *compiler, size_t from, size_t count) {
    const struct literals *literals = compiler->literals;
    struct pattern *pattern = &compiler->pattern;
    pattern->length = 0;
    if (literals->flags & MANYGREP_WHOLE_LINES)
        put(pattern, "(?<![^\\n\\xbf])");
    else if (literals->flags & MANYGREP_WHOLE_WORDS)
        put(pattern, "(?<!\\w)");
    put_trie(pattern, literals->items + from, literals->items + from + count - 1, 0, 0);
    compiler->error = PCRE2_ERROR_PATTERN_TOO_LARGE;
    if (pattern->length > LONGEST_PATTERN)
        return NULL;
    size_t offset;
    return pcre2_compile((PCRE2_SPTR)pattern->text, pattern->length,
                         literals->flags & MANYGREP_IGNORE_CASE ? PCRE2_CASELESS : 0, &compiler->error,
                         &offset, compiler->context);
}

/* Compiles as many entries as fit. `*count` is a guess at that number, and becomes it. */
static pcre2_code *compile_fullest(struct compiler *compiler, size_t from, size_t *count) {
    const size_t left = compiler->literals->count - from;
    pcre2_code *best = NULL;
    size_t fitting = 0, too_many = left + 1, tried = SMALLER(*count, left);
    for (size_t step = 1 + tried / PATTERN_SLACK;
         fitting < left && (too_many > left || too_many - fitting > 1 + fitting / PATTERN_SLACK); step *= 2) {
        pcre2_code *code = compile(compiler, from, tried);
        if (code) {
            pcre2_code_free(best);
            best = code;
            fitting = tried;
        } else {
            too_many = tried;
        }
        if (!best)
            tried = tried > step ? tried - step : 1;
        else
            tried = too_many > left ? SMALLER(tried + step, left) : (fitting + too_many) / 2;
    }
    *count = fitting;
    return best;
}

static size_t code_memory(const pcre2_code *code) {
    size_t compiled = 0, machine_code = 0;
    pcre2_pattern_info(code, PCRE2_INFO_SIZE, &compiled);
    pcre2_pattern_info(code, PCRE2_INFO_JITSIZE, &machine_code);
    return compiled + machine_code;
}

/* Returns 0, or PCRE2's number for an error. */
static int compile_all(struct compiler *compiler, struct tables *tables, size_t *memory) {
    for (size_t from = 0, count = FIRST_GUESS; from < compiler->literals->count; from += count) {
        pcre2_code *code = compile_fullest(compiler, from, &count);
        const int error = code ? pcre2_jit_compile(code, PCRE2_JIT_COMPLETE) : compiler->error;
        if (error)
            return error;
        tables->codes[tables->count++] = code;
        *memory += code_memory(code);
    }
    return 0;
}

static void *build(const struct literals *literals, struct row *row) {
    static struct tables tables;
    tables.codes = allocate(literals->count, sizeof(pcre2_code *));
    struct compiler compiler = {
        literals, {allocate(LONGEST_PATTERN, 1), 0}, pcre2_compile_context_create(NULL), 0};
    int error = PCRE2_ERROR_NOMEMORY;
    if (compiler.context) {
        pcre2_set_parens_nest_limit(compiler.context, DEEPEST_GROUP);
        error = compile_all(&compiler, &tables, &row->memory);
    }
    pcre2_compile_context_free(compiler.context);
    free(compiler.pattern.text);

    char words[120];
    if (error) {
        pcre2_get_error_message(error, (PCRE2_UCHAR *)words, sizeof words);
        give_up(row, STATE_CANNOT, "it refuses the list: %s", words);
        return NULL;
    }
    pcre2_config(PCRE2_CONFIG_VERSION, words);
    snprintf(row->note, sizeof row->note, "version %.*s, %zu pattern%s", (int)strcspn(words, " "), words,
             tables.count, tables.count == 1 ? "" : "s");
    return &tables;
}

static void *make_scratch(const void *tables) {
    (void)tables;
    return make_matcher();
}

static int take_match(pcre2_callout_block *callout, void *block) {
    offer_match(block, callout->start_match, (uint32_t)(callout->current_position - callout->start_match), 0);
    return 1;
}

static int search(const void *built, void *own, struct block *block) {
    const struct tables *tables = built;
    const struct matcher *scratch = own;
    pcre2_set_callout(scratch->context, take_match, block);
    for (size_t i = 0; i < tables->count; i++) {
        const int result = pcre2_jit_match(tables->codes[i], block->text, block->end, block->from, 0,
                                           scratch->data, scratch->context);
        if (result != PCRE2_ERROR_NOMATCH)
            return result;
    }
    return 0;
}

#define FUNCTIONS build, make_scratch, search
#else
#define FUNCTIONS NULL, NULL, NULL
#endif

const struct baseline pcre2_baseline = {"PCRE2", PCRE2_ONE, PCRE2_ALL, "libpcre2-dev", FUNCTIONS};

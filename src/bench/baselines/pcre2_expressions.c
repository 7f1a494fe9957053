/* The PCRE2 baseline for expressions. Each is compiled to machine code by itself, and they are tried in turn,
 * on a block or on a line. */
#include "bench/baselines/pcre2_matcher.h"

#ifdef HAVE_PCRE2

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    JIT_STACK = 8 << 20
};

struct scratch {
    struct counter counter;
    const struct expressions *expressions;
    const struct matcher *matcher;
};

struct expression *compile_expression(const struct literal *literal, struct row *row) {
    char *text = with_line_anchors(literal);
    int error;
    size_t offset, compiled = 0, machine_code = 0;
    pcre2_code *code = pcre2_compile((PCRE2_SPTR)text, PCRE2_ZERO_TERMINATED,
                                     PCRE2_MULTILINE | PCRE2_ALT_CIRCUMFLEX, &error, &offset, NULL);
    free(text);
    if (code)
        error = pcre2_jit_compile(code, PCRE2_JIT_COMPLETE);
    if (error) {
        char words[120];
        pcre2_get_error_message(error, (PCRE2_UCHAR *)words, sizeof words);
        give_up(row, STATE_CANNOT, "PCRE2 refuses expression %u: %s", literal->entry + 1, words);
        return NULL;
    }
    pcre2_pattern_info(code, PCRE2_INFO_SIZE, &compiled);
    pcre2_pattern_info(code, PCRE2_INFO_JITSIZE, &machine_code);
    row->memory += compiled + machine_code;
    return (struct expression *)code;
}

struct matcher *make_matcher(void) {
    const struct matcher made = {pcre2_match_context_create(NULL), pcre2_match_data_create(1, NULL)};
    pcre2_jit_stack *stack = pcre2_jit_stack_create(JIT_STACK, JIT_STACK, NULL);
    if (!made.context || !made.data || !stack)
        return NULL;
    pcre2_jit_stack_assign(made.context, NULL, stack);
    pcre2_set_match_limit(made.context, UINT32_MAX);
    return memcpy(allocate(1, sizeof made), &made, sizeof made);
}

int expression_matches(const struct expression *expression, const struct matcher *matcher,
                       const uint8_t *line, size_t size) {
    const int result =
        pcre2_jit_match((const pcre2_code *)expression, line, size, 0, 0, matcher->data, matcher->context);
    return result >= 0 ? 1 : result == PCRE2_ERROR_NOMATCH ? 0 : result;
}

static void *build(const struct literals *literals, struct row *row) {
    static struct expressions expressions;
    expressions =
        (struct expressions){allocate(literals->count, sizeof(struct expression *)), literals->count};
    for (size_t i = 0; i < literals->count; i++) {
        expressions.items[i] = compile_expression(&literals->items[i], row);
        if (!expressions.items[i])
            return NULL;
    }
    char version[64];
    pcre2_config(PCRE2_CONFIG_VERSION, version);
    snprintf(row->note, sizeof row->note, "version %.*s", (int)strcspn(version, " "), version);
    return &expressions;
}

/* After a match, an expression goes on from the line after the one in which that started. */
int mark_for_each(const struct expressions *expressions, const struct matcher *matcher,
                  struct counter *counter, const uint8_t *lines, size_t size) {
    const size_t *match = pcre2_get_ovector_pointer(matcher->data);
    for (size_t i = 0; i < expressions->count; i++) {
        for (size_t at = 0; at <= size;) {
            const int found = expression_matches(expressions->items[i], matcher, lines + at, size - at);
            if (found < 0)
                return found;
            if (!found)
                break;
            at += match[0];
            mark_line(counter, at);
            const uint8_t *newline = memchr(lines + at, '\n', size - at);
            at = (newline ? (size_t)(newline - lines) : size) + 1;
        }
    }
    return 0;
}

int any_matches(const struct expressions *expressions, const struct matcher *matcher, const uint8_t *line,
                size_t size) {
    int found = 0;
    for (size_t i = 0; i < expressions->count && !found; i++)
        found = expression_matches(expressions->items[i], matcher, line, size);
    return found;
}

static int mark_lines(struct counter *counter, const uint8_t *lines, size_t size) {
    const struct scratch *scratch = (const struct scratch *)counter;
    return mark_for_each(scratch->expressions, scratch->matcher, counter, lines, size);
}

static int line_matches(struct counter *counter, const uint8_t *line, size_t size) {
    const struct scratch *scratch = (const struct scratch *)counter;
    return any_matches(scratch->expressions, scratch->matcher, line, size);
}

static void *make_scratch(const void *tables) {
    const struct matcher *matcher = make_matcher();
    if (!matcher)
        return NULL;
    struct scratch *scratch = allocate(1, sizeof *scratch);
    *scratch = (struct scratch){{.mark_lines = mark_lines, .line_matches = line_matches}, tables, matcher};
    return scratch;
}

#define FUNCTIONS build, make_scratch, count_matching_lines
#else
#define FUNCTIONS NULL, NULL, NULL
#endif

const struct baseline pcre2_expressions = {"PCRE2", PCRE2_ONE, PCRE2_ALL, "libpcre2-dev", FUNCTIONS};

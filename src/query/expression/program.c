/* Every expression is compiled once before the search, to see that it can be, and that code is
 * thrown away. Two threads that need the same form at once both compile it, and one keeps its result. */
#include "query/expression/program.h"

#include "base/library.h"

#ifdef HAVE_PCRE2_HEADER
#include "query/expression/guard.h"
#include "query/expression/library.h"
#include "query/expression/machine_faults.h"

#include <stdlib.h>

enum {
    MOST_PARTS = 4096
};

struct pcre2_calls pcre2;
static struct library libpcre2 = {"libpcre2-8.so.0", LIBRARY_NAMES(PCRE2_FUNCTIONS), &pcre2, false};

manygrep_status load_pcre2(void) {
    return library_load(&libpcre2, "regular-expression");
}

/* From version 10.43 on, \d can be kept to ASCII while the others are not. */
#ifndef PCRE2_EXTRA_ASCII_BSD
#define PCRE2_EXTRA_ASCII_BSD 0
#endif

bool perl_has_wide_classes(void) {
    return PCRE2_EXTRA_ASCII_BSD != 0;
}

void describe_pcre2_error(int error) {
    PCRE2_UCHAR message[200] = "";
    pcre2.pcre2_get_error_message_8(error, message, sizeof message);
    failure_describe("%s", (const char *)message);
}

/* MANYGREP_ERROR_LIMIT means that the pattern is too large. */
static manygrep_status compile(const struct dialect *dialect, const uint8_t *pattern, size_t size,
                               uint32_t more_options, pcre2_code **code) {
    const bool is_perl = dialect->syntax == SYNTAX_PERL, utf8 = dialect->matching.utf8;
    const bool is_unicode = is_perl && utf8 && perl_has_wide_classes();
    const uint32_t options = more_options | PCRE2_DOLLAR_ENDONLY | PCRE2_USE_OFFSET_LIMIT |
                             PCRE2_NEVER_BACKSLASH_C | (utf8 ? PCRE2_UTF : PCRE2_NEVER_UTF) |
                             (is_unicode ? PCRE2_UCP : 0) |
                             (!is_perl                        ? PCRE2_DOTALL
                              : dialect->matching.ignore_case ? PCRE2_CASELESS
                                                              : 0);
    pcre2_compile_context *context = pcre2.pcre2_compile_context_create_8(NULL);
    if (!context)
        return FAIL_MEMORY();
    pcre2.pcre2_set_compile_extra_options_8(context,
                                            (dialect->matching.whole_lines ? PCRE2_EXTRA_MATCH_LINE : 0) |
                                                is_unicode * PCRE2_EXTRA_ASCII_BSD);
    int error = 0;
    PCRE2_SIZE offset = 0;
    *code = pcre2.pcre2_compile_8(pattern, size, options, &error, &offset, context);
    pcre2.pcre2_compile_context_free_8(context);
    if (*code)
        return MANYGREP_OK;
    describe_pcre2_error(error);
    if (error == PCRE2_ERROR_HEAP_FAILED)
        return FAIL_MEMORY();
    if (error == PCRE2_ERROR_PATTERN_TOO_LARGE)
        return FAIL(MANYGREP_ERROR_LIMIT,
                    "it is too large for PCRE2; make several expressions of it, or lower its counts");
    return is_perl ? FAIL(MANYGREP_ERROR_DATA, "%s, at its byte %zu", failure_message(), (size_t)offset)
                   : MANYGREP_ERROR_DATA;
}

static void free_codes(struct codes *codes) {
    for (unsigned part = 0; codes && part < codes->count; part++)
        pcre2.pcre2_code_free_8(codes->each[part].code);
    free(codes);
}

static manygrep_status compile_part(struct expression_text text, struct translation_options options,
                                    struct buffer *pattern, pcre2_code **code) {
    TRY(translate_expression(text, options, pattern, NULL));
    const bool is_plain = !options.for_dfa && needs_plain_starts(pattern->bytes, pattern->size);
    if (!options.for_dfa)
        TRY(guard_opening_repeat(pattern, text.dialect->matching.utf8, is_plain));
    return compile(text.dialect, pattern->bytes, pattern->size, is_plain ? PCRE2_NO_START_OPTIMIZE : 0, code);
}

static manygrep_status compile_parts(const struct program *program, struct expression_text text, bool is_wide,
                                     bool for_dfa, struct codes **codes) {
    struct codes *made = *codes = calloc(1, sizeof *made + program->part_count * sizeof *made->each);
    struct buffer pattern = {0};
    manygrep_status status = made ? MANYGREP_OK : FAIL_MEMORY();
    for (unsigned part = 0; status == MANYGREP_OK && part < program->part_count; part++)
        status = compile_part(
            text,
            (struct translation_options){is_wide, for_dfa, part, program->part_count, program->widest_choice},
            &pattern, &made->each[made->count++].code);
    buffer_free(&pattern);
    return status;
}

static manygrep_status check_code(const struct dialect *dialect, const uint8_t *pattern, size_t size) {
    pcre2_code *code = NULL;
    const manygrep_status status = compile(dialect, pattern, size, 0, &code);
    pcre2.pcre2_code_free_8(code);
    return status;
}

/* The wide form for the DFA is the largest. */
static manygrep_status check_posix(struct program *program, struct expression_text text,
                                   const struct buffer *pattern, size_t branch_count) {
    if (!program->has_wide_form && pattern->size < KIB && !memchr(pattern->bytes, '{', pattern->size))
        return check_code(text.dialect, pattern->bytes, pattern->size);
    for (;; program->part_count *= 2) {
        struct codes *codes = NULL;
        const manygrep_status status =
            compile_parts(program, text, program->has_wide_form, !program->has_back_references, &codes);
        free_codes(codes);
        if (status != MANYGREP_ERROR_LIMIT ||
            2 * (size_t)program->part_count > SMALLER(branch_count, MOST_PARTS))
            return status;
    }
}

manygrep_status program_check(struct program *program, struct expression_text text, struct buffer *pattern,
                              uint32_t *stray_escape) {
    struct translation facts;
    TRY(translate_expression(text, (struct translation_options){0}, pattern, &facts));
    program->part_count = 1;
    *stray_escape = facts.stray_escape;
    program->widest_choice = (uint32_t)facts.widest_choice;
    program->has_wide_form = facts.has_wide_form;
    program->has_back_references = facts.has_back_references;
    program->first_is_longest = facts.first_is_longest;
    if (text.dialect->syntax != SYNTAX_PERL)
        return check_posix(program, text, pattern, facts.branch_count);
    /* What -w puts round it could hide a fault, or make one. */
    TRY(check_code(text.dialect, text.bytes, text.size));
    const manygrep_status status =
        pattern->size > text.size ? check_code(text.dialect, pattern->bytes, pattern->size) : MANYGREP_OK;
    return status == MANYGREP_ERROR_DATA
               ? FAIL(status,
                      "it cannot stand in a group, where -w puts it; write \\b round its words instead")
               : status;
}

/* A pattern may turn machine code off, and a system may forbid it. PCRE2 then interprets. */
static void make_machine_code(struct code *code) {
    size_t size = 0;
    code->is_machine_code = pcre2.pcre2_jit_compile_8(code->code, PCRE2_JIT_COMPLETE) == 0 &&
                            pcre2.pcre2_pattern_info_8(code->code, PCRE2_INFO_JITSIZE, &size) == 0 &&
                            size > 0;
}

manygrep_status program_codes(struct program *program, struct expression_text text, bool is_wide,
                              bool for_dfa, const struct codes **codes) {
    _Atomic(struct codes *) *place = &program->codes[is_wide][for_dfa];
    struct codes *known = atomic_load_explicit(place, memory_order_acquire), *made = NULL;
    if ((*codes = known))
        return MANYGREP_OK;
    const manygrep_status status = compile_parts(program, text, is_wide, for_dfa, &made);
    const bool is_interpreted =
        for_dfa || (text.dialect->syntax == SYNTAX_PERL && needs_interpreter(text.bytes, text.size));
    for (unsigned part = 0; status == MANYGREP_OK && !is_interpreted && part < made->count; part++)
        make_machine_code(&made->each[part]);
    if (status != MANYGREP_OK || !atomic_compare_exchange_strong(place, &known, made))
        free_codes(made);
    *codes = atomic_load(place);
    return status;
}

void program_free(struct program *program) {
    for (size_t i = 0; i < 4; i++)
        free_codes(program->codes[i / 2][i % 2]);
}

#else
manygrep_status load_pcre2(void) {
    return fail_without_library("regular-expression", "libpcre2");
}

bool perl_has_wide_classes(void) {
    __builtin_trap();
}

manygrep_status program_check(struct program *program, struct expression_text text, struct buffer *pattern,
                              uint32_t *stray_escape) {
    (void)program, (void)text, (void)pattern, (void)stray_escape;
    __builtin_trap();
}

void program_free(struct program *program) {
    (void)program;
}
#endif

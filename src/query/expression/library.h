/* What program.c and judge.c share, and only where the build has PCRE2's header: its functions, which are
 * called through `pcre2` once load_pcre2 has found them, and the code that it compiles. */
#ifndef EXPRESSION_LIBRARY_H
#define EXPRESSION_LIBRARY_H

#include "base/library.h"
#include "query/expression/program.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

/* clang-format off */
#define PCRE2_FUNCTIONS(each)                                                                                \
    each(pcre2_compile_8) each(pcre2_code_free_8) each(pcre2_jit_compile_8) each(pcre2_get_error_message_8)  \
    each(pcre2_compile_context_create_8) each(pcre2_compile_context_free_8)                                  \
    each(pcre2_set_compile_extra_options_8) each(pcre2_pattern_info_8)                                       \
    each(pcre2_match_8) each(pcre2_jit_match_8) each(pcre2_dfa_match_8)                                      \
    each(pcre2_match_data_create_8) each(pcre2_match_data_free_8) each(pcre2_get_ovector_pointer_8)          \
    each(pcre2_match_context_create_8) each(pcre2_match_context_free_8) each(pcre2_set_callout_8)            \
    each(pcre2_set_offset_limit_8) each(pcre2_set_match_limit_8)                                             \
    each(pcre2_jit_stack_create_8) each(pcre2_jit_stack_assign_8) each(pcre2_jit_stack_free_8)
/* clang-format on */

extern struct pcre2_calls { LIBRARY_POINTERS(PCRE2_FUNCTIONS) } pcre2;

/* One form of an expression, compiled in one or more parts. */
struct codes {
    unsigned count;
    struct code {
        pcre2_code *code;
        bool is_machine_code;
    } each[];
};

/* Compiles it unless that has been done. */
manygrep_status program_codes(struct program *program, struct expression_text text, bool is_wide,
                              bool for_dfa, const struct codes **codes);

/* Sets this thread's message to that for an error of PCRE2. */
void describe_pcre2_error(int error);

#endif

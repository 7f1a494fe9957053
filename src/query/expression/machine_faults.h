/* PCRE2, and above all its machine code, gives wrong answers for some shapes of pattern. These functions know
 * them by their bytes. They may take a harmless pattern for one, which only makes it slower. */
#ifndef EXPRESSION_MACHINE_FAULTS_H
#define EXPRESSION_MACHINE_FAULTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Whether it must be compiled with PCRE2_NO_START_OPTIMIZE. */
bool needs_plain_starts(const uint8_t *pattern, size_t size);

/* Whether an expression for -P must do without machine code. */
bool needs_interpreter(const uint8_t *pattern, size_t size);

#endif

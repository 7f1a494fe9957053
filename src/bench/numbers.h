/* Both of the benchmark's programs take counts and sizes on their command lines, and read them alike. */
#ifndef BENCH_NUMBERS_H
#define BENCH_NUMBERS_H

#include "base/status.h"

/* Reads the value `text` of `flag`. `units` names the powers of 1024 that may follow the digits.
 * Errors: ARGUMENT for what is no such number, LIMIT for one past `most`. */
manygrep_status parse_whole_number(const char *flag, const char *text, const char *units, uint64_t most,
                                   uint64_t *number);

#endif

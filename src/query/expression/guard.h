/* A pattern that opens with a repeat of one character, as .*= or [a-z]{40,}= does, reads a whole run of such
 * characters from each start in it. That takes time by the square of the run's length. But a match from
 * inside the run is also one from the start before, so only the first start that is tried in a run can
 * succeed. A guard before the repeat turns the others away.
 *
 *     [a-z]{40,}=      (?<![a-z](?!\G))[a-z]{40,}=
 *
 * PCRE2 has shortcuts of its own for * and +, among the optimizations of the start. */
#ifndef EXPRESSION_GUARD_H
#define EXPRESSION_GUARD_H

#include "base/memory.h"

/* Adds the guard if the pattern needs one. `has_plain_starts` says that it is compiled without the shortcuts.
 */
manygrep_status guard_opening_repeat(struct buffer *pattern, bool utf8, bool has_plain_starts);

#endif

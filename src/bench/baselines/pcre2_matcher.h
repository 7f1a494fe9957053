/* What one thread needs to run PCRE2's machine code, for both baselines that do. It is never freed, since
 * a baseline's process ends with its row. */
#ifndef BENCH_BASELINES_PCRE2_MATCHER_H
#define BENCH_BASELINES_PCRE2_MATCHER_H

#include "bench/baselines/lines.h"

#ifdef HAVE_PCRE2
#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

/* From make_matcher. */
struct matcher {
    pcre2_match_context *context;
    pcre2_match_data *data;
};
#endif

#endif

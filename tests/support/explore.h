/* A test gives the shape of a list, and this runs rounds of random searches for lists of that shape, under
 * changing options, texts and sizes. */
#ifndef TESTS_EXPLORE_H
#define TESTS_EXPLORE_H

#include "support/sample.h"

/* Bits that stand for the members of struct list_options. */
enum option {
    WITH_UTF8 = 1,
    WITH_IGNORE_CASE = 2,
    WITH_WHOLE_WORDS = 4,
    WITH_WHOLE_LINES = 8,
    WITH_STRICT_LINES = 16,
    WITH_WORD_CHARS = 32,
    OPTION_SETS = 64
};

struct list_options options_from(unsigned bits);

struct shape {
    void (*write_list)(struct sample *sample);
    unsigned rounds; /* on the GPU; the CPU engine is cheap to test, and gets more */
    enum alphabet alphabet;
    unsigned options; /* enum option: those that every round has. The first round has no others. */
};

void explore(struct shape shape);

#endif

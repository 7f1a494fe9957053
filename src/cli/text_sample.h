/* A look at the first input before the list is built, so that expressions can be filtered by the literals
 * that are rare in it. It changes the speed of a search, and never its results. */
#ifndef CLI_TEXT_SAMPLE_H
#define CLI_TEXT_SAMPLE_H

#include "cli/options.h"

enum {
    TEXT_SAMPLE_SIZE = 64 * KIB
};

/* Returns how many bytes it has taken: none unless the input is a large file of plain text. */
size_t take_text_sample(const struct options *options, uint8_t sample[TEXT_SAMPLE_SIZE]);

#endif

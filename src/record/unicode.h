/* What normal forms need to know of Unicode. It comes from utf8proc, which is loaded at first use. */
#ifndef RECORD_UNICODE_H
#define RECORD_UNICODE_H

#include "base/portable.h"
#include "base/status.h"

enum {
    LONGEST_DECOMPOSITION = 4
};

/* Before any of the others. */
manygrep_status unicode_load(void);

/* The canonical decomposition of a character, which may be the character itself. Returns its length. */
size_t unicode_decompose(uint32_t code, uint32_t codes[LONGEST_DECOMPOSITION]);

/* Marks that follow each other are sorted by this. It is 0 for all other characters. */
unsigned unicode_combining_class(uint32_t code);

/* The categories P and S. */
bool unicode_is_punctuation_or_symbol(uint32_t code);

#endif

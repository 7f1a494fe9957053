/* The loops over every byte of a text, once for each instruction set. */
#ifndef CPU_VECTOR_H
#define CPU_VECTOR_H

#include "list/text.h"

enum {
    /* These loops take 64 positions at a time, and may read this far past the last 64. */
    VECTOR_OVERRUN = 64
};

struct vector_routines {
    const char *name;

    /* Sets a bit for each byte that equals either value. */
    void (*find_bytes)(const uint8_t *bytes, size_t words, uint8_t one, uint8_t other, uint64_t *bits);

    /* Sets a bit for each position that passes the filter. */
    void (*sift)(const struct filter *filter, const uint8_t *bytes, size_t words, uint64_t *bits);
};

extern const struct vector_routines portable_routines;

/* The best that this processor has, up to the one named by MANYGREP_ISA. */
const struct vector_routines *vector_routines(void);

#endif

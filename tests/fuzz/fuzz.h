/* What the fuzzers share. Each file beside this one is a program, whose input opens with its settings. */
#ifndef TESTS_FUZZ_H
#define TESTS_FUZZ_H

#include "base/memory.h"
#include "support/check.h"
#include "support/oracle.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

/* 0 where the input has ended. */
static inline uint8_t take_byte(struct string *input) {
    if (input->size == 0)
        return 0;
    input->size--;
    return *input->bytes++;
}

/* Takes what comes before `end`, or all that is left, and passes `end`. */
static inline struct string take_until(struct string *input, uint8_t end) {
    struct string part = {input->bytes, 0};
    while (input->size > 0 && take_byte(input) != end)
        part.size++;
    return part;
}

static inline void append(struct buffer *buffer, const void *bytes, size_t size) {
    CHECK_OK(buffer_append(buffer, bytes, size));
}

#endif

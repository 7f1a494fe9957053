/* What the fuzzers share. Each file beside this one is a program, whose input opens with its settings. */
#ifndef TESTS_FUZZ_H
#define TESTS_FUZZ_H

#include "base/memory.h"
#include "record/vector.h"
#include "support/check.h"
#include "support/oracle.h"

#include <stdlib.h>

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

/* A copy with just the slack that src/record may read, so that ASan sees any read past that. Free it. */
static inline uint8_t *copy_with_slack(const uint8_t *bytes, size_t size, uint8_t filling) {
    uint8_t *copy = malloc(size + VECTOR_SLACK);
    CHECK(copy);
    memset(copy + size, filling, VECTOR_SLACK);
    return size > 0 ? memcpy(copy, bytes, size) : copy;
}

/* As a view spells them. */
static inline void append_with_inner_nuls(struct buffer *buffer, const uint8_t *bytes, size_t size) {
    for (size_t i = 0; i < size; i++)
        append(buffer, bytes[i] ? &bytes[i] : (const uint8_t *)"\xc0\x80", bytes[i] ? 1 : 2);
}

#endif

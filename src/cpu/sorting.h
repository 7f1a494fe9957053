/* The matches of a block are found band by band and rung by rung, but are wanted by start and length. Their
 * starts are sorted by radix, which has no branch to mispredict. That leaves the lengths of a ladder's
 * matches in order, and an insertion sort places the few anchored ones. */
#ifndef CPU_SORTING_H
#define CPU_SORTING_H

#include "cpu/scan.h"

enum {
    DIGIT_BITS = 7,
    DIGITS = 1 << DIGIT_BITS,
    FEWEST_FOR_RADIX = 16
};

_Static_assert(BLOCK_SIZE <= DIGITS * DIGITS, "a position in a block has two digits");

PORTABLE void sort_by_digit(const struct found *found, size_t count, uint32_t from, uint32_t shift,
                            struct found *sorted) {
    uint32_t places[DIGITS] = {0};
    for (size_t i = 0; i < count; i++)
        places[((found[i].start - from) >> shift) % DIGITS]++;
    for (uint32_t digit = 0, sum = 0; digit < DIGITS; digit++) {
        const uint32_t here = places[digit];
        places[digit] = sum;
        sum += here;
    }
    for (size_t i = 0; i < count; i++)
        sorted[places[((found[i].start - from) >> shift) % DIGITS]++] = found[i];
}

PORTABLE uint64_t found_order(const struct found *found) {
    return (uint64_t)found->start << 32 | found->length;
}

/* The array has room for twice `count`. `from` is the block's first position. */
PORTABLE void sort_found(struct found *found, size_t count, uint32_t from) {
    if (count >= FEWEST_FOR_RADIX) {
        sort_by_digit(found, count, from, 0, found + count);
        sort_by_digit(found + count, count, from, DIGIT_BITS, found);
    }
    for (size_t next = 1; next < count; next++) {
        if (found_order(&found[next - 1]) < found_order(&found[next]))
            continue;
        const struct found moved = found[next];
        size_t at = next;
        for (; at > 0 && found_order(&found[at - 1]) > found_order(&moved); at--)
            found[at] = found[at - 1];
        found[at] = moved;
    }
}

#endif

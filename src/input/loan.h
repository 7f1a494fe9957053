/* Text that a source lends from where it was decoded, so that nobody has to copy it and it can stay on a
 * device. A loan counts its holders, and its memory is used again once the last has returned it. Every
 * function here may be called from any thread, but all loans must be back before their source is closed. */
#ifndef INPUT_LOAN_H
#define INPUT_LOAN_H

#include "base/chunk.h"
#include "base/status.h"

#include <stdatomic.h>

struct loan {
    const uint8_t *bytes; /* read only, in the memory of `device` */
    size_t size;
    int device; /* ON_HOST, or a card's number */

    /* The lender's own. */
    atomic_uint holders;
    manygrep_status (*fetch)(struct loan *loan, size_t from, size_t size, uint8_t *bytes);
    void (*recycle)(struct loan *loan);
};

/* Adds a holder, who must return the loan too. */
static inline void loan_keep(struct loan *loan) {
    atomic_fetch_add(&loan->holders, 1);
}

/* Takes NULL. */
static inline void loan_return(struct loan *loan) {
    if (loan && atomic_fetch_sub(&loan->holders, 1) == 1)
        loan->recycle(loan);
}

/* Copies part of the text to host memory. If the device is lost, the CPU inflates the text again. */
static inline manygrep_status loan_copy(struct loan *loan, size_t from, size_t size, uint8_t *bytes) {
    if (loan->device != ON_HOST)
        return loan->fetch(loan, from, size, bytes);
    memcpy(bytes, loan->bytes + from, size);
    return MANYGREP_OK;
}

#endif

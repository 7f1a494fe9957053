/* A store keeps an inflater's batches, and makes each when it is first needed. Their number is fixed, which
 * bounds the memory for inflating. The crew's lock guards it. */
#ifndef INPUT_STORE_H
#define INPUT_STORE_H

#include "codec/gzip/inflater.h"

/* Starts as all zeros but for the inflater. */
struct store {
    const struct inflater *inflater;
    unsigned made_count, free_count;
    struct batch *free[MOST_BATCHES];
    struct failure failure;    /* the inflater's first, after which no batch is given out */
    _Atomic uint64_t inflated; /* text that its batches have given; this needs no lock */
};

/* How many batches may be out when an input takes one. One that may stall is left unread for long, with all
 * the batches that it holds. So it gets none of the last third, which the input in front can count on. */
static inline unsigned store_share(const struct store *store, bool may_stall) {
    const unsigned all = store->inflater->sizes.batches;
    return may_stall ? all - all / 3 : all;
}

/* NULL if none is to be had. */
struct batch *store_take(struct store *store, bool may_stall);
void store_give_back(struct store *store, struct batch *batch);

/* Makes the batches that so many files, of this size in all, will need, and rehearses them side by side. It
 * comes before any other use of the store, and needs no lock. */
void store_stock(struct store *store, uint64_t files, uint64_t size);

/* Once all batches are back. */
void store_free(struct store *store);

#endif

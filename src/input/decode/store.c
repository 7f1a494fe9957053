/* The batch that came back last goes out first, so a small search touches the memory of only a few. */
#include "input/decode/store.h"

struct batch *store_take(struct store *store, bool may_stall) {
    const unsigned all = store->inflater->sizes.batches, left = all - store->made_count + store->free_count;
    if (left <= (may_stall ? all / 3 : 0) || store->failure.status != MANYGREP_OK)
        return NULL;
    if (store->free_count > 0)
        return store->free[--store->free_count];
    struct batch *batch = store->inflater->make_batch(store->inflater, store->made_count);
    store->made_count += batch != NULL;
    return batch;
}

void store_give_back(struct store *store, struct batch *batch) {
    store->free[store->free_count++] = batch;
}

void store_free(struct store *store) {
    while (store->free_count > 0)
        store->inflater->free_batch(store->free[--store->free_count]);
}

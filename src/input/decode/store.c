/* The batch that came back last goes out first, so a small search touches the memory of only a few. */
#include "input/decode/store.h"

#include "base/threads.h"
#include "input/decode/tuning.h"

struct batch *store_take(struct store *store, bool may_stall) {
    if (store->made_count - store->free_count >= store_share(store, may_stall) ||
        store->failure.status != MANYGREP_OK)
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

static void rehearse(void *store, size_t from, size_t to) {
    for (struct batch **batch = ((struct store *)store)->free + from; from < to; from++, batch++)
        (*batch)->inflater->rehearse(*batch);
}

void store_stock(struct store *store, uint64_t files, uint64_t size) {
    const struct inflater *inflater = store->inflater;
    const size_t each = SMALLER(LARGER(size / LARGER(files, 1), SMALL_BUNDLE), inflater->sizes.owned);
    while (store->made_count < SMALLER(size / each, inflater->sizes.batches)) {
        struct batch *batch = inflater->make_batch(inflater, store->made_count);
        if (!batch)
            break;
        batch->size = each;
        store->made_count++;
        store_give_back(store, batch);
    }
    parallel_for(store->free_count, store->free_count, 1, rehearse, store);
}

void store_free(struct store *store) {
    while (store->free_count > 0)
        store->inflater->free_batch(store->free[--store->free_count]);
}

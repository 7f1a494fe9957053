/* Each array beside the caller's costs a pass at the end, so it is made only once records are many. */
#include "search/sums.h"

#include "search/tuning.h"

void sums_begin(struct sums *sums, const manygrep_list *list, uint64_t *tallies) {
    size_t shard_size = (list->count + tallies_pending_count(list) + 1) * sizeof *tallies;
    *sums = (struct sums){.list = list,
                          .shard_count = (unsigned)SMALLER(1 + TALLY_BUDGET / shard_size, MOST_SHARDS)};
    sums->shards[0].tallies = tallies;
    for (unsigned i = 0; i < sums->shard_count; i++)
        pthread_mutex_init(&sums->shards[i].lock, NULL);
}

/* Locks the first shard that is free and has, or can get, an array; failing that, waits for the first. */
static struct shard *take_shard(struct sums *sums, unsigned usable) {
    for (unsigned i = 0; i < usable; i++) {
        struct shard *shard = &sums->shards[i];
        if (pthread_mutex_trylock(&shard->lock) != 0)
            continue;
        if (!shard->tallies)
            shard->tallies = block_allocate(sums->list->count * sizeof *shard->tallies);
        if (shard->tallies)
            return shard;
        pthread_mutex_unlock(&shard->lock);
    }
    pthread_mutex_lock(&sums->shards[0].lock);
    return &sums->shards[0];
}

void sums_add(struct sums *sums, const struct tally *records, size_t count) {
    if (count == 0)
        return;
    size_t so_far = atomic_fetch_add_explicit(&sums->records, count, memory_order_relaxed) + count;
    size_t pending_count = tallies_pending_count(sums->list);
    struct shard *shard = take_shard(sums, so_far > sums->list->count ? sums->shard_count : 0);
    /* Without `pending` a record may cost a count for each of many nested entries, so that comes sooner. */
    if (!shard->pending && pending_count > 0 && so_far > pending_count / 64)
        shard->pending = block_allocate(pending_count * sizeof *shard->pending);
    tallies_add(sums->list, records, count, shard->tallies, shard->pending);
    pthread_mutex_unlock(&shard->lock);
}

void sums_end(struct sums *sums) {
    const manygrep_list *list = sums->list;
    uint64_t *total = sums->shards[0].tallies;
    for (unsigned i = 0; i < sums->shard_count; i++) {
        struct shard *shard = &sums->shards[i];
        if (shard->pending) {
            tallies_settle(list, shard->pending, total);
            block_free(shard->pending, tallies_pending_count(list) * sizeof *total);
        }
        if (i > 0 && shard->tallies) {
            for (size_t entry = 0; entry < list->count; entry++)
                total[entry] += shard->tallies[entry];
            block_free(shard->tallies, list->count * sizeof *total);
        }
        pthread_mutex_destroy(&shard->lock);
    }
}

/* Tallies need no order, so each thread adds an answer's to whichever of several arrays is free. Each array
 * beside the caller's costs a pass at the end, so it is made only once results are many. */
#include "search/sums.h"

/* For extra copies of the tallies, which let workers add at the same time. */
#define TALLY_BUDGET (32 * MIB)

void sums_begin(struct sums *sums, const manygrep_list *list, uint64_t *tallies) {
    size_t sheet_size = (list->count + tallies_pending_count(list) + 1) * sizeof *tallies;
    *sums = (struct sums){.list = list,
                          .sheet_count = (unsigned)SMALLER(1 + TALLY_BUDGET / sheet_size, MOST_SHEETS)};
    sums->sheets[0].tallies = tallies;
    for (unsigned i = 0; i < sums->sheet_count; i++)
        pthread_mutex_init(&sums->sheets[i].lock, NULL);
}

/* Locks the first sheet that is free and has, or can get, an array; failing that, waits for the first. */
static struct sheet *take_sheet(struct sums *sums, unsigned usable) {
    for (unsigned i = 0; i < usable; i++) {
        struct sheet *sheet = &sums->sheets[i];
        if (pthread_mutex_trylock(&sheet->lock) != 0)
            continue;
        if (!sheet->tallies)
            sheet->tallies = block_allocate(sums->list->count * sizeof *sheet->tallies);
        if (sheet->tallies)
            return sheet;
        pthread_mutex_unlock(&sheet->lock);
    }
    pthread_mutex_lock(&sums->sheets[0].lock);
    return &sums->sheets[0];
}

void sums_add(struct sums *sums, const struct tally *results, size_t count) {
    if (count == 0)
        return;
    size_t so_far = atomic_fetch_add_explicit(&sums->results, count, memory_order_relaxed) + count;
    size_t pending_count = tallies_pending_count(sums->list);
    struct sheet *sheet = take_sheet(sums, so_far > sums->list->count ? sums->sheet_count : 0);
    /* Without `pending` a result may cost a count for each of many nested entries, so that comes sooner. */
    if (!sheet->pending && pending_count > 0 && so_far > pending_count / 64)
        sheet->pending = block_allocate(pending_count * sizeof *sheet->pending);
    tallies_add(sums->list, results, count, sheet->tallies, sheet->pending);
    pthread_mutex_unlock(&sheet->lock);
}

void sums_end(struct sums *sums) {
    const manygrep_list *list = sums->list;
    uint64_t *total = sums->sheets[0].tallies;
    for (unsigned i = 0; i < sums->sheet_count; i++) {
        struct sheet *sheet = &sums->sheets[i];
        if (sheet->pending) {
            tallies_flush(list, sheet->pending, total);
            block_free(sheet->pending, tallies_pending_count(list) * sizeof *total);
        }
        if (i > 0 && sheet->tallies) {
            for (size_t entry = 0; entry < list->count; entry++)
                total[entry] += sheet->tallies[entry];
            block_free(sheet->tallies, list->count * sizeof *total);
        }
        pthread_mutex_destroy(&sheet->lock);
    }
}

/* Hyperscan, or Vectorscan, compiles the entries as literals into one block-mode database. All threads search
 * with it, each with a scratch of its own. */
#include "bench/baselines/baseline.h"

#ifdef HAVE_HYPERSCAN

#include <hs/hs.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct tables {
    hs_database_t *database;
    const struct literal *literals; /* by Hyperscan's id */
};

static hs_database_t *compile(const struct literals *literals, struct row *row) {
    const size_t count = literals->count;
    const char **bytes = allocate(count, sizeof *bytes);
    size_t *lengths = allocate(count, sizeof *lengths);
    unsigned *flags = allocate(count, sizeof *flags);
    unsigned *ids = allocate(count, sizeof *ids);
    for (size_t i = 0; i < count; i++) {
        bytes[i] = (const char *)literals->items[i].bytes;
        lengths[i] = literals->items[i].length;
        flags[i] = literals->flags & MANYGREP_IGNORE_CASE ? HS_FLAG_CASELESS : 0;
        ids[i] = (unsigned)i;
    }
    hs_database_t *database = NULL;
    hs_compile_error_t *error = NULL;
    if (hs_compile_lit_multi(bytes, flags, ids, lengths, (unsigned)count, HS_MODE_BLOCK, NULL, &database,
                             &error) != HS_SUCCESS) {
        give_up(row, STATE_CANNOT, "it refuses the list: %s", error ? error->message : "no reason given");
        hs_free_compile_error(error);
    }
    free(bytes);
    free(lengths);
    free(flags);
    free(ids);
    return database;
}

static void *build(const struct literals *literals, struct row *row) {
    hs_database_t *database = compile(literals, row);
    if (!database)
        return NULL;
    hs_database_size(database, &row->memory);
    snprintf(row->note, sizeof row->note, "version %.*s", (int)strcspn(hs_version(), " "), hs_version());
    struct tables *tables = allocate(1, sizeof *tables);
    *tables = (struct tables){database, literals->items};
    return tables;
}

static void *make_scratch(const void *tables) {
    hs_scratch_t *scratch = NULL;
    hs_alloc_scratch(((const struct tables *)tables)->database, &scratch);
    return scratch;
}

struct taker {
    const struct literal *literals;
    struct block *block;
};

/* The start follows from the length, which is cheaper than asking Hyperscan to track it. */
static int take_match(unsigned id, unsigned long long start, unsigned long long end, unsigned flags,
                      void *context) {
    (void)start, (void)flags;
    const struct taker *taker = context;
    const struct literal *literal = &taker->literals[id];
    offer_match(taker->block, taker->block->from + end - literal->length, literal->length, literal->entry);
    return 0;
}

static int search(const void *built, void *scratch, struct block *block) {
    const struct tables *tables = built;
    struct taker taker = {tables->literals, block};
    return hs_scan(tables->database, (const char *)block->text + block->from,
                   (unsigned)(block->end - block->from), 0, scratch, take_match, &taker);
}

#define FUNCTIONS build, make_scratch, search
#else
#define FUNCTIONS NULL, NULL, NULL
#endif

const struct baseline hyperscan_baseline = {"Hyperscan", HYPERSCAN_ONE, HYPERSCAN_ALL,
                                            "libhyperscan-dev or libvectorscan-dev", FUNCTIONS};

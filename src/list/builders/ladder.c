/* A ladder is built one rung at a time, from the shortest prefixes up; list/ladder.h describes its slots.
 * Threads insert the entries' prefixes by compare-and-swap. An entry that is alone with its prefix becomes
 * a leaf and is done. The others turn their slot into a branch, and go on to the next rung or, if they are
 * too short for it, to `ends`, the table of whole entries.
 *
 * That table is filled in the same way. Equal entries always meet in it, where the first of them wins and
 * the others are marked as repeated. */
#include "list/builders/build.h"

#include "base/threads.h"
#include "list/ladder.h"

#include <stdatomic.h>

/* A higher first rung would spend more on hashing each false candidate than it saves in lookups. */
#define HIGHEST_FIRST_RUNG 64

struct insertion {
    const struct build *build;
    const struct subset *members;
    const struct rung *rung; /* NULL for `ends` */
    struct slots slots;
    uint64_t *items;
    atomic_size_t used;
};

static uint32_t branch_bit(const struct insertion *insertion, uint32_t entry) {
    const struct rung *rung = insertion->rung;
    uint32_t length = span_length(insertion->build->tables->entries.spans[entry]);
    return length >= rung->next_length ? BRANCH_GOES_ON : 1U << (length - rung->length) % LENGTH_BITS;
}

static void move_on(const struct insertion *insertion, uint32_t entry) {
    enum place place = branch_bit(insertion, entry) == BRANCH_GOES_ON ? PLACE_BRANCHING : PLACE_END;
    __atomic_store_n(&insertion->build->places[entry], place, __ATOMIC_RELAXED);
}

/* Each of these returns whether it took an empty slot. */
static bool insert_prefix(const struct insertion *insertion, uint32_t entry, uint64_t hash) {
    for (uint32_t index = slot_home(&insertion->slots, hash);; index = slot_after(&insertion->slots, index)) {
        uint64_t *item = &insertion->items[index];
        uint64_t slot = __atomic_load_n(item, __ATOMIC_RELAXED);
        while (slot == 0 || slot_has_fingerprint(slot, hash)) {
            uint32_t payload = slot_payload(slot);
            bool was_leaf = slot && !(slot & SLOT_BRANCH);
            uint64_t wanted = slot_make(hash, entry);
            if (slot) {
                uint32_t bits =
                    branch_bit(insertion, entry) | (was_leaf ? branch_bit(insertion, payload) : payload);
                wanted = slot_make(hash, bits) | SLOT_BRANCH;
            }
            if (wanted != slot &&
                !__atomic_compare_exchange_n(item, &slot, wanted, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
                continue;
            if (slot)
                move_on(insertion, entry);
            if (was_leaf)
                move_on(insertion, payload);
            return slot == 0;
        }
    }
}

static bool entries_equal(const struct entries *entries, uint32_t one, uint32_t other) {
    uint64_t span = entries->spans[one];
    return span_length(span) == span_length(entries->spans[other]) &&
           span_tail(span) == span_tail(entries->spans[other]) &&
           memcmp(entry_bytes(entries, one), entry_bytes(entries, other),
                  span_length(span) + span_tail(span)) == 0;
}

static bool insert_whole(const struct insertion *insertion, uint32_t entry, uint64_t hash) {
    const struct entries *entries = &insertion->build->tables->entries;
    uint64_t wanted = slot_make(hash, entry);
    for (uint32_t index = slot_home(&insertion->slots, hash);; index = slot_after(&insertion->slots, index)) {
        uint64_t *item = &insertion->items[index];
        uint64_t slot = __atomic_load_n(item, __ATOMIC_RELAXED);
        while (slot == 0 ||
               ((uint32_t)slot == (uint32_t)wanted && entries_equal(entries, entry, slot_payload(slot)))) {
            if ((slot == 0 || wanted < slot) &&
                !__atomic_compare_exchange_n(item, &slot, wanted, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
                continue;
            if (slot)
                list_note_repeated(insertion->build->list, slot_payload(LARGER(slot, wanted)),
                                   slot_payload(SMALLER(slot, wanted)));
            return slot == 0;
        }
    }
}

static uint64_t hash_of(const struct insertion *insertion, uint32_t entry) {
    const struct entries *entries = &insertion->build->tables->entries;
    const uint8_t *bytes = entry_bytes(entries, entry);
    if (insertion->rung)
        return hash_bytes(entries->seed, bytes, insertion->rung->length);
    uint32_t length = span_length(entries->spans[entry]);
    return hash_with_tail(hash_bytes(entries->seed, bytes, length), load_word(bytes + length),
                          span_tail(entries->spans[entry]));
}

static void insert(void *context, size_t from, size_t to) {
    struct insertion *insertion = context;
    size_t used = 0;
    for (; from < to; from += INSERTS_AT_ONCE) {
        uint64_t hashes[INSERTS_AT_ONCE];
        size_t count = SMALLER(to - from, INSERTS_AT_ONCE);
        for (size_t i = 0; i < count; i++) {
            hashes[i] = hash_of(insertion, subset_entry(insertion->members, from + i));
            __builtin_prefetch(&insertion->items[slot_home(&insertion->slots, hashes[i])]);
        }
        for (size_t i = 0; i < count; i++) {
            uint32_t entry = subset_entry(insertion->members, from + i);
            used += insertion->rung ? insert_prefix(insertion, entry, hashes[i])
                                    : insert_whole(insertion, entry, hashes[i]);
        }
    }
    insertion->used += used;
}

/* A miss looks at 2.5 slots in a half-full table. One that fits the caches anyway can be emptier. */
uint32_t slots_for(size_t count) {
    return (uint32_t)(LARGER(2 * count, SMALLER(4 * count, 256 * KIB)) + 16);
}

static void mark_done(void *context, size_t from, size_t to) {
    const struct insertion *insertion = context;
    for (size_t i = from; i < to; i++)
        insertion->build->places[subset_entry(insertion->members, i)] = PLACE_DONE;
}

/* Fills a table, and once more at a smaller size if the members turn out to take few slots. */
static manygrep_status build_table(const struct build *build, const struct subset *members,
                                   const struct rung *rung, struct slots *slots) {
    struct insertion insertion = {.build = build, .members = members, .rung = rung};
    insertion.slots.count = slots_for(members->count);
    for (bool first = true;; first = false) {
        size_t size = insertion.slots.count * sizeof(uint64_t);
        insertion.slots.items = insertion.items = block_allocate(size);
        if (!insertion.items)
            return FAIL_MEMORY();
        if (rung)
            parallel_for(build->threads, members->count, (size_t)64 * BUILD_GRAIN, mark_done, &insertion);
        parallel_for(build->threads, members->count, BUILD_GRAIN, insert, &insertion);
        if (!first || slots_for(insertion.used) > insertion.slots.count / 4) {
            *slots = insertion.slots;
            return list_keep(build->list, insertion.items, size);
        }
        block_free(insertion.items, size);
        insertion.slots.count = slots_for(insertion.used);
    }
}

/* The next of 4, 6, 8, 12, 16, 24, 32 and so on. */
static uint32_t rung_above(uint32_t length) {
    uint32_t power = 4;
    while (2 * power <= length)
        power *= 2;
    return length < power ? power : length < power + power / 2 ? power + power / 2 : 2 * power;
}

manygrep_status build_ladder(struct build *build, const struct subset *members, uint32_t shortest,
                             struct band *band) {
    struct subset climbing = {0};
    manygrep_status status = MANYGREP_OK;
    for (uint32_t length = SMALLER(shortest, HIGHEST_FIRST_RUNG);
         status == MANYGREP_OK && members->count > 0;) {
        struct rung *rung = &band->rungs[band->rung_count++];
        rung->length = length;
        /* Entries that share a long start mostly differ by the time that the first of them ends. */
        rung->next_length = length = SMALLER(rung_above(length), length < shortest ? shortest : UINT32_MAX);
        struct subset next = {0};
        status = build_table(build, members, rung, &rung->slots);
        if (status == MANYGREP_OK)
            status = pick_entries(build, members, PLACE_BRANCHING, 0, UINT32_MAX, &next);
        subset_free(&climbing);
        climbing = next;
        members = &climbing;
    }
    subset_free(&climbing);
    return status;
}

manygrep_status build_ends(struct build *build, enum place place) {
    struct subset members;
    TRY(pick_entries(build, NULL, place, 0, UINT32_MAX, &members));
    manygrep_status status = build_table(build, &members, NULL, &build->tables->entries.ends);
    subset_free(&members);
    return status;
}

manygrep_status drop_repeats(struct build *build, enum place place) {
    struct subset members;
    TRY(pick_entries(build, NULL, place, 0, UINT32_MAX, &members));
    struct insertion insertion = {.build = build, .members = &members};
    insertion.slots.count = slots_for(members.count);
    const size_t size = insertion.slots.count * sizeof(uint64_t);
    insertion.slots.items = insertion.items = block_allocate(size);
    const manygrep_status status = insertion.items ? MANYGREP_OK : FAIL_MEMORY();
    if (insertion.items)
        parallel_for(build->threads, members.count, BUILD_GRAIN, insert, &insertion);
    for (size_t i = 0; i < members.count; i++)
        if (build->list->repeated[subset_entry(&members, i)])
            build->places[subset_entry(&members, i)] = PLACE_DONE;
    block_free(insertion.items, size);
    subset_free(&members);
    return status;
}

/* The table of an anchored band, which list/anchors.h describes. Threads put the links into their chains by
 * compare-and-swap. */
#include "list/builders/build.h"

#include "base/threads.h"
#include "list/anchors.h"

struct linking {
    const struct build *build;
    const struct subset *members;
    const struct band *band;
    struct link *links;
    uint64_t *slots;
    atomic_uint longest_lead;
};

/* Puts a link at the head of its window's chain. */
static void insert_link(const struct linking *linking, uint32_t number, uint64_t hash) {
    const struct slots *slots = &linking->band->rungs[0].slots;
    for (uint32_t index = slot_home(slots, hash);; index = slot_after(slots, index)) {
        uint64_t slot = __atomic_load_n(&linking->slots[index], __ATOMIC_RELAXED);
        while (slot == 0 || slot_has_fingerprint(slot, hash)) {
            linking->links[number].next = slot_payload(slot);
            if (__atomic_compare_exchange_n(&linking->slots[index], &slot, slot_make(hash, number), false,
                                            __ATOMIC_RELAXED, __ATOMIC_RELAXED))
                return;
        }
    }
}

static void link_entries(void *context, size_t from, size_t to) {
    struct linking *linking = context;
    const struct entries *entries = &linking->build->tables->entries;
    const struct rung *windows = linking->band->rungs;
    uint32_t longest_lead = 0;
    for (; from < to; from += INSERTS_AT_ONCE) {
        uint64_t hashes[INSERTS_AT_ONCE];
        const size_t count = SMALLER(to - from, INSERTS_AT_ONCE);
        for (size_t i = 0; i < count; i++) {
            const uint32_t entry = subset_entry(linking->members, from + i),
                           lead = linking->build->leads[entry];
            linking->links[from + i + 1] = (struct link){entry, lead, NO_LINK};
            linking->build->places[entry] = PLACE_DONE;
            longest_lead = LARGER(longest_lead, lead);
            hashes[i] = hash_bytes(entries->seed, entry_bytes(entries, entry) + lead, windows->length);
            __builtin_prefetch(&linking->slots[slot_home(&windows->slots, hashes[i])]);
        }
        for (size_t i = 0; i < count; i++)
            insert_link(linking, (uint32_t)(from + i + 1), hashes[i]);
    }
    raise_to(&linking->longest_lead, longest_lead);
}

manygrep_status build_links(struct build *build, const struct subset *members, struct band *band) {
    struct linking linking = {.build = build, .members = members, .band = band};
    struct rung *windows = &band->rungs[band->rung_count++];
    windows->length = window_length(&band->filter);
    windows->slots.count = slots_for(members->count);
    const size_t slots_size = windows->slots.count * sizeof *linking.slots;
    windows->slots.items = linking.slots = block_allocate(slots_size);
    TRY(list_keep(build->list, linking.slots, slots_size));
    const size_t links_size = (members->count + 1) * sizeof *linking.links;
    band->links = linking.links = block_allocate(links_size);
    TRY(list_keep(build->list, linking.links, links_size));
    parallel_for(build->threads, members->count, BUILD_GRAIN, link_entries, &linking);
    band->reach = longest_match(&build->tables->rules, linking.longest_lead);
    return MANYGREP_OK;
}

/* Open addressing, and at most half full. */
#include "query/ranges.h"

struct range_slot {
    uint64_t high, low;
    uint32_t entry;
    uint32_t kind; /* 0 if the slot is empty */
};

manygrep_status range_table_create(struct range_table *table, size_t count, uint64_t seed) {
    table->slot_count = 2 * count + 1;
    table->seed = seed;
    table->slots = block_allocate(table->slot_count * sizeof *table->slots);
    return table->slots ? MANYGREP_OK : FAIL_MEMORY();
}

void range_table_free(struct range_table *table) {
    block_free(table->slots, table->slot_count * sizeof *table->slots);
}

static uint32_t kind_of(struct address_range range) {
    return 1 + 2 * (uint32_t)range.length + range.is_ipv6;
}

/* The range's slot, or the empty one where it belongs. */
static struct range_slot *slot_for(const struct range_table *table, struct address_range range) {
    const uint64_t factor = 0x9e3779b97f4a7c15ULL, kind = kind_of(range);
    const uint64_t hash =
        multiply_and_fold((multiply_and_fold(range.high ^ table->seed, factor) + kind) ^ range.low, factor);
    for (size_t index = scale_to((uint32_t)(hash >> 32), (uint32_t)table->slot_count);;
         index = index + 1 == table->slot_count ? 0 : index + 1) {
        struct range_slot *slot = &table->slots[index];
        if (slot->kind == 0 || (slot->kind == kind && slot->high == range.high && slot->low == range.low))
            return slot;
    }
}

static void note_length(struct range_table *table, struct address_range range) {
    uint32_t *starts = &table->lengths_by_start[range.is_ipv6][range.high >> 48];
    for (size_t i = 0; i < (size_t)1 << (16 - SMALLER(range.length, 16)); i++)
        starts[i] |= 1U << range.length % 32;
    uint8_t *lengths = table->lengths[range.is_ipv6];
    size_t at = table->length_counts[range.is_ipv6];
    if (memchr(lengths, range.length, at))
        return;
    for (table->length_counts[range.is_ipv6]++; at > 0 && lengths[at - 1] < range.length; at--)
        lengths[at] = lengths[at - 1];
    lengths[at] = range.length;
}

uint32_t range_table_add(struct range_table *table, struct address_range range, uint32_t entry) {
    struct range_slot *slot = slot_for(table, range);
    if (slot->kind == 0) {
        *slot = (struct range_slot){range.high, range.low, entry, kind_of(range)};
        note_length(table, range);
    }
    return slot->entry;
}

size_t range_table_find(const struct range_table *table, struct address_range address,
                        uint32_t entries[RANGE_LENGTHS]) {
    const uint32_t near = table->lengths_by_start[address.is_ipv6][address.high >> 48];
    size_t count = 0;
    for (unsigned i = 0; near && i < table->length_counts[address.is_ipv6]; i++) {
        const unsigned length = table->lengths[address.is_ipv6][i];
        const struct range_slot *slot =
            near >> length % 32 & 1 ? slot_for(table, address_widen(address, length)) : NULL;
        if (slot && slot->kind)
            entries[count++] = slot->entry;
    }
    return count;
}

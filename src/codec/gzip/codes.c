/* A table is indexed by the next bits, lowest first, so a short code stands at every index that ends with it.
 * The table therefore starts with one entry and is doubled for each length, by a copy of itself, before the
 * codes of that length are put in. */
#include "codec/gzip/codes.h"

#include <pthread.h>

typedef uint32_t entry_maker(uint32_t symbol, uint32_t length);

/* A small block leaves most symbols without a code, in no order that a branch could foresee. */
PORTABLE uint32_t list_coded_symbols(const uint8_t *lengths, uint32_t symbol_count, uint16_t *coded) {
    uint32_t count = 0;
    for (uint32_t symbol = 0; symbol < symbol_count; symbol++) {
        coded[count] = (uint16_t)symbol;
        count += lengths[symbol] > 0;
    }
    return count;
}

PORTABLE void build(uint32_t *table, uint32_t table_bits, struct long_codes *all, const uint8_t *lengths,
                    uint32_t symbol_count, entry_maker *make) {
    uint32_t counts[LONGEST_CODE + 1] = {0}, next_ranks[LONGEST_CODE + 1];
    uint16_t coded[FIXED_LITERAL_SYMBOLS];
    const uint32_t coded_count = list_coded_symbols(lengths, symbol_count, coded);
    for (uint32_t i = 0; i < coded_count; i++)
        counts[lengths[coded[i]]]++;
    for (uint32_t length = 1, code = 0, rank = 0; length <= LONGEST_CODE; length++) {
        all->ranking.limits[length] = (code + counts[length]) << (LONGEST_CODE - length);
        all->ranking.offsets[length] = rank - code;
        next_ranks[length] = rank;
        rank += counts[length];
        code = 2 * (code + counts[length]);
    }
    for (uint32_t i = 0; i < coded_count; i++)
        all->by_rank[next_ranks[lengths[coded[i]]]++] = make(coded[i], lengths[coded[i]]);

    table[0] = IS_LONGER;
#pragma GCC unroll 16
    for (uint32_t length = 1, rank = 0; length <= table_bits; length++) {
        memcpy(table + (1 << (length - 1)), table, sizeof *table << (length - 1));
        for (; rank < next_ranks[length]; rank++)
            table[reverse_bits(rank - all->ranking.offsets[length], length)] = all->by_rank[rank];
    }
}

void codes_build(struct codes *codes, const struct code_lengths *lengths) {
    build(codes->literals, LITERAL_TABLE_BITS, &codes->long_literals, lengths->lengths,
          lengths->literal_count, literal_entry);
    build(codes->distances, DISTANCE_TABLE_BITS, &codes->long_distances,
          lengths->lengths + lengths->literal_count, lengths->distance_count, distance_entry);
}

static struct codes fixed;

static void build_fixed(void) {
    struct code_lengths lengths = {FIXED_LITERAL_SYMBOLS, FIXED_DISTANCE_SYMBOLS, {0}};
    for (uint32_t index = 0; index < sizeof lengths.lengths; index++)
        lengths.lengths[index] = fixed_code_length(index);
    codes_build(&fixed, &lengths);
}

const struct codes *fixed_codes(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, build_fixed);
    return &fixed;
}

static uint32_t find(uint32_t entry, const struct long_codes *all, uint32_t table_bits, uint64_t bits) {
    return entry != IS_LONGER ? entry : longer_entry(&all->ranking, all->by_rank, table_bits, (uint32_t)bits);
}

uint32_t find_literal(const struct codes *codes, uint64_t bits) {
    return find(peek_literal(codes, bits), &codes->long_literals, LITERAL_TABLE_BITS, bits);
}

uint32_t find_distance(const struct codes *codes, uint64_t bits) {
    return find(peek_distance(codes, bits), &codes->long_distances, DISTANCE_TABLE_BITS, bits);
}

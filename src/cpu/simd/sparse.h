/* A match can start only at a run of bytes from the list's alphabet that is as long as the band's shortest
 * entry, and under whole_words only at the start of a word. In prose, a list of hashes or long words has
 * few such places. Finding them is cheaper than probing the filter everywhere, so this file lists them and
 * probes only there. Where they turn out to be many, it leaves the next blocks to filters.h. */
#ifndef CPU_SIMD_SPARSE_H
#define CPU_SIMD_SPARSE_H

#include "cpu/simd/filters.h"
#include "cpu/simd/positions.h"

/* The bitmap of runs has a word more than the block. A bit says that `block->run_length` bytes from there on
 * are in the alphabet. Bands come by rising length, so each goes on from the last one's. */
static void find_runs(const struct scan *scan, struct block *block, const struct byte_table *alphabet,
                      uint32_t length) {
    typedef uint64_t bits_vector __attribute__((vector_size(VECTOR_SIZE)));
    uint64_t *restrict runs = scan->lane->scratch.runs;
    size_t words = block->words;
    if (block->run_length == 0) {
        const struct byte_table table = *alphabet;
        const uint8_t *bytes = block->bytes;
        const uint8_t *ahead = text_to_prefetch(scan, block);
        for (size_t i = 0; i <= words; i++) {
            __builtin_prefetch(ahead + SMALLER(i, words - 1) * 64);
            runs[i] = find_bytes(bytes + i * 64, &table);
        }
        block->run_length = 1;
    }
    while (block->run_length < length) {
        uint32_t more = SMALLER(block->run_length, length - block->run_length);
        for (size_t i = 0; i <= words; i += VECTOR_SIZE / sizeof *runs) {
            bits_vector here = (bits_vector)load_vector(runs + i);
            here &= here >> more | (bits_vector)load_vector(runs + i + 1) << (64 - more);
            memcpy(runs + i, &here, sizeof here);
        }
        block->run_length += more;
    }
}

/* Keeps the listed positions that pass. Whatever its stride, a filter holds each entry's first snippet. */
PORTABLE uint32_t probe_positions(const struct filter filter, uint32_t snippet_words, const uint8_t *bytes,
                                  uint16_t *positions, uint32_t count) {
    uint32_t last_scale = filter_last_scale(&filter);
    uint32_t left = 0;
    for (uint32_t done = 0; done < count; done += CANDIDATES_AT_ONCE) {
        uint32_t hashes[CANDIDATES_AT_ONCE];
        const uint16_t *waiting = positions + done;
        size_t size = SMALLER(count - done, CANDIDATES_AT_ONCE);
        for (size_t i = 0; i < size; i++) {
            hashes[i] = filter_hash(bytes + waiting[i], snippet_words, last_scale);
            __builtin_prefetch(filter.words + (hashes[i] >> filter.shift));
        }
        for (size_t i = 0; i < size; i++) {
            positions[left] = waiting[i];
            left += filter_test(filter.words[hashes[i] >> filter.shift], hashes[i]);
        }
    }
    return left;
}

/* Lists the last position of each group of `stride` in which a match may start. `bits` is scratch. */
static uint32_t list_groups(struct scratch *scratch, uint32_t words, uint32_t stride, uint64_t *bits) {
    if (stride == 1)
        return list_positions(scratch->runs, scratch->starts, words, scratch->positions);
    for (uint32_t i = 0; i < words; i++) {
        uint64_t starts = scratch->runs[i] & scratch->starts[i];
        starts |= starts << 1;
        bits[i] = stride == 2 ? starts & EVERY_BYTE(0xaa) : (starts | starts << 2) & EVERY_BYTE(0x88);
    }
    return list_positions(bits, bits, words, scratch->positions);
}

/* Replaces `count` listed groups by their starts, and returns how many those are. */
static uint32_t list_starts(struct scratch *scratch, uint32_t words, uint32_t stride, uint64_t *bits,
                            uint32_t count) {
    if (stride == 1)
        return count;
    clear_bitmap(bits, words);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t first = scratch->positions[i] + 1 - stride;
        bits[first / 64] |= low_bits(stride) << first % 64 & scratch->runs[first / 64];
    }
    return list_positions(bits, scratch->starts, words, scratch->positions);
}

/* Unless probing in vectors is cheaper, lists the positions that pass the band's filter. */
static bool try_sparse_probes(const struct scan *scan, struct block *block, uint32_t index, uint32_t *count) {
    struct scratch *scratch = &scan->lane->scratch;
    struct method_choices *choices = &scan->lane->choices;
    const struct entries *entries = &scan->tables->entries;
    const struct band *band = &scan->tables->bands[index];
    if (choices->dense_blocks[index] > 0) {
        choices->dense_blocks[index]--;
        return false;
    }
    if (band->rungs[0].length == 0 || choices->filtered_bytes / BYTES_PER_ENTRY_FOR_ALPHABET < entries->count)
        return false;
    const struct byte_table *alphabet = derived_alphabet(scan->derived, entries);
    if (!alphabet)
        return false;
    find_runs(scan, block, alphabet, SMALLER(band->rungs[0].length, ALPHABET_REACH));
    /* Groups shorten the list, which is slow to write without AVX-512's instruction for that. */
    const uint32_t stride = VECTOR_SIZE < 64 ? band->filter.stride : 1;
    *count = list_groups(scratch, block->words, stride, scratch->bands[index]);
    uint32_t cost =
        *count * band->filter.stride * (is_near(&band->filter) ? VECTOR_SIZE / LONE_PROBE_DIVISOR : 1);
    if (cost > block->count) {
        /* A near miss may be chance. */
        choices->dense_blocks[index] =
            SMALLER(RETRY_BLOCKS, RETRY_BLOCKS * (cost - block->count) / block->count);
        return false;
    }
    UNROLLED for (uint32_t snippet_words = 1; snippet_words <= LONGEST_SNIPPET / 4; snippet_words++) {
        if (snippet_words == filter_snippet_words(&band->filter))
            *count = probe_positions(band->filter, snippet_words, block->bytes, scratch->positions, *count);
    }
    *count = list_starts(scratch, block->words, stride, scratch->bands[index], *count);
    return true;
}

#endif

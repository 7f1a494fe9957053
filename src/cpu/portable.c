/* The loops over every byte, in plain C. */
#include "cpu/vector.h"

#include "list/filter.h"

static void find_bytes(const uint8_t *bytes, size_t words, uint8_t one, uint8_t other, uint64_t *bits) {
    for (size_t i = 0; i < words; i++) {
        bits[i] = 0;
        for (unsigned at = 0; at < 64; at += 8, bytes += 8)
            bits[i] |= (uint64_t)(bytes_equal(load_word(bytes), one) | bytes_equal(load_word(bytes), other))
                       << at;
    }
}

static void sift(const struct filter *filter, const uint8_t *bytes, size_t words, uint64_t *bits) {
    uint32_t key_words = filter_key_words(filter);
    uint32_t last_mask = filter_last_mask(filter);
    for (size_t i = 0; i < words; i++, bytes += 64) {
        uint64_t passed = 0;
        for (uint32_t at = 0; at < 64; at += filter->stride) {
            uint32_t hash = filter_hash(bytes + at + filter->stride - 1, key_words, last_mask);
            passed |= (uint64_t)(filter_test(filter->words[hash >> filter->shift], hash) & 1) << at;
        }
        bits[i] = passed * low_bits(filter->stride);
    }
}

const struct vector_routines portable_routines = {"portable", find_bytes, sift};

const struct vector_routines *vector_routines(void) {
    return &portable_routines;
}

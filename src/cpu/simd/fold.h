/* The tables hold the entries with their case folded, so a block's text is folded into a copy before the
 * filters see it: ASCII in vectors, and other characters that may have a case one by one. Every byte must
 * keep its position. A character whose length would change is therefore left as it is, and the starts
 * before it become candidates whatever the filters say. */
#ifndef CPU_SIMD_FOLD_H
#define CPU_SIMD_FOLD_H

#include "cpu/simd/positions.h"

/* `all` gathers the bits of all bytes. */
PORTABLE void fold_ascii_vectors(const uint8_t *bytes, uint8_t *copy, byte_vector *all) {
    EACH_VECTOR(at) {
        byte_vector vector = load_vector(bytes + at);
        *all |= vector;
        signed_vector upper = (signed_vector)(vector + (0x80 - 'A')) < (int8_t)(INT8_MIN + 26);
        vector |= (byte_vector)upper & 0x20;
        memcpy(copy + at, &vector, sizeof vector);
    }
}

/* Returns false, and leaves the copy as it is, if the character's length would change. */
PORTABLE bool fold_one(const uint16_t *case_flips, const uint8_t *bytes, size_t size, uint8_t *copy) {
    struct folded folded = fold_character(case_flips, bytes, size);
    if (folded.length != folded.text_length)
        return false;
    for (uint32_t i = 0; i < folded.length; i++)
        copy[i] = (uint8_t)(folded.bytes >> 8 * i);
    return true;
}

/* The starts from which a filter or a lookup would see the character at `at`. */
static void force_starts_before(const struct scan *scan, uint32_t at, struct block *block) {
    uint64_t *forced = scan->lane->scratch.forced;
    uint32_t seen = SMALLER(scan->tables->entries.longest / 2, BLOCK_OVERRUN);
    if (!block->has_forced)
        clear_bitmap(forced, block->words);
    block->has_forced = true;
    set_bits_between(forced, at - SMALLER(at, seen), SMALLER(at + 1, block->count));
}

/* Fills `words` times 64 bytes of `copy` from the text at `from`, with zeros past its end, and may write
 * UTF8_LONGEST more. Returns whether some character was left out because its length would change; if there
 * is a `block`, the starts that this concerns are forced. */
static bool fold_text(const struct scan *scan, uint32_t from, size_t words, uint8_t *copy,
                      struct block *block) {
    const struct rules *rules = &scan->tables->rules;
    const uint8_t *bytes = scan->text.bytes + from;
    size_t size = scan->text.size - from;
    size_t whole = SMALLER(words, size / 64);
    byte_vector all = {0};
    for (size_t i = 0; i < whole; i++)
        fold_ascii_vectors(bytes + i * 64, copy + i * 64, &all);
    if (whole < words) {
        memset(copy + whole * 64, 0, (words - whole) * 64);
        memcpy(copy + whole * 64, bytes + whole * 64, size - whole * 64);
        fold_ascii_vectors(copy + whole * 64, copy + whole * 64, &all);
    }
    if (rules->fold != FOLD_UTF8 || !nonzero_bytes(all & 0x80))
        return false;
    bool uneven = false;
    for (size_t at = 0; at < SMALLER(words * 64, size); at += 64) {
        /* A character folded from the last word may reach into this one, but only with continuation bytes. */
        if (is_ascii(copy + at))
            continue;
        const uint8_t *seen = at + 64 < size ? bytes + at : copy + at;
        uint64_t cased =
            find_pairs(seen, &scan->derived->cased_pairs) | find_bytes(seen, &scan->derived->cased_leads);
        for (cased &= low_bits(size - at); cased; cased &= cased - 1) {
            size_t lead = at + lowest_bit(cased);
            if (fold_one(rules->case_flips, bytes + lead, size - lead, copy + lead))
                continue;
            uneven = true;
            if (block)
                force_starts_before(scan, lead, block);
        }
    }
    return uneven;
}

/* Returns whether some character could not be folded. */
static bool fold_block(const struct scan *scan, struct block *block) {
    if (scan->tables->rules.fold == FOLD_NONE)
        return false;
    uint8_t *copy = scan->lane->scratch.copy;
    block->bytes = copy;
    return fold_text(scan, block->from, block->words + BLOCK_OVERRUN / 64, copy, block);
}

#endif

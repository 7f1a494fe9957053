/* The candidates of a block. */
#include "cpu/block.h"

#include "list/automaton.h"
#include "list/whole_line.h"

static void set_range(uint64_t *bits, uint32_t from, uint32_t to) {
    for (; from < to; from++)
        bits[from / 64] |= (uint64_t)1 << from % 64;
}

/* Folds the case of `size` bytes from `from` into `copy`, where that keeps their length. The starts whose
 * keys would hold any other character get a bit in `forced`, up to `count`. */
static void fold_block(const struct rules *rules, const struct text *text, uint32_t from, uint32_t size,
                       uint8_t *copy, uint32_t count, uint64_t *forced) {
    for (uint32_t at = 0; at < size;) {
        uint64_t word = text_word(text, from + at);
        if (rules->fold != FOLD_UTF8 || !(word & EVERY_BYTE(0x80))) {
            word = fold_ascii(word);
            memcpy(copy + at, &word, SMALLER(8, size - at));
            at += 8;
            continue;
        }
        struct folded folded =
            fold_character(rules->case_flips, text->bytes + from + at, text->size - from - at);
        memcpy(copy + at, &folded.bytes, sizeof folded.bytes);
        if (folded.length != folded.text_length)
            set_range(forced, at - SMALLER(at, LONGEST_KEY + WIDEST_STRIDE), SMALLER(at + 1, count));
        at += folded.text_length;
    }
}

static void sift_line_starts(const struct vector_routines *routines, const uint8_t *bytes, size_t words,
                             struct block_bits *bits) {
    routines->find_bytes(bytes, words, BOM_LAST_BYTE, BOM_LAST_BYTE, bits->any);
    uint64_t carry = 1;
    for (size_t i = 0; i < words; i++) {
        uint64_t before = bits->any[i] | bits->terminators[i];
        bits->any[i] = before << 1 | carry;
        carry = before >> 63;
    }
}

void sift_block(const struct vector_routines *routines, const struct tables *tables, const struct text *text,
                uint32_t from, uint32_t to, struct block_bits *bits) {
    const struct rules *rules = &tables->rules;
    uint32_t count = to - from;
    size_t words = divide_up(count, 64);
    uint32_t readable = (uint32_t)words * 64 + VECTOR_OVERRUN;
    const uint8_t *bytes = text->bytes + from;
    if (text->size - from < readable) {
        memset(bits->copy, 0, readable);
        bytes = memcpy(bits->copy, bytes, text->size - from);
    }
    if (text->by_lines || rules->whole_lines)
        routines->find_bytes(bytes, words, text->terminators[0], text->terminators[1], bits->terminators);
    memset(bits->any, 0, words * sizeof(uint64_t));
    if (rules->whole_lines) {
        sift_line_starts(routines, bytes, words, bits);
    } else if (rules->fold != FOLD_NONE && tables->band_count > 0) {
        fold_block(rules, text, from, SMALLER(readable, text->size - from), bits->copy, count, bits->any);
        bytes = bits->copy;
    }
    for (uint32_t band = 0; band < tables->band_count; band++) {
        routines->sift(&tables->bands[band].filter, bytes, words, bits->bands[band]);
        for (size_t i = 0; i < words && rules->fold == FOLD_UTF8; i++)
            bits->bands[band][i] |= bits->any[i];
    }
    for (uint32_t band = 0; band < tables->band_count; band++)
        for (size_t i = 0; i < words; i++)
            bits->any[i] |= bits->bands[band][i];
    bits->any[words - 1] &= low_bits(count - ((uint32_t)words - 1) * 64);
}

bool walk_automaton(const struct tables *tables, const struct text *text, uint32_t from, uint32_t to,
                    uint32_t *findings) {
    const struct automaton *automaton = &tables->automaton;
    uint16_t classes[256];
    for (unsigned byte = 0; byte < 256; byte++)
        classes[byte] = automaton_class(automaton, text, (uint8_t)byte);
    memset(findings, 0, (to - from) * sizeof *findings);
    bool uneven = false;
    uint32_t move = 0;
    for (uint32_t at = SMALLER(to + automaton->reach, text->size); at > from;) {
        if (tables->rules.fold == FOLD_UTF8)
            move = automaton_step_character(&tables->rules, automaton, classes, text, move, &at, &uneven);
        else
            move = automaton_step(automaton, move, classes[text->bytes[--at]]);
        if (at >= from && at < to)
            findings[at - from] = automaton_finding(automaton, move);
    }
    return uneven;
}

/* Reading a text as the rules see it: bounded loads, characters, case, and the edges of a match. */
#ifndef LIST_TEXT_H
#define LIST_TEXT_H

#include "base/utf8.h"
#include "list/tables.h"

struct text {
    const uint8_t *bytes;
    uint32_t size;
    uint8_t terminators[2]; /* equal where there is only one */
    bool by_lines;          /* no match holds a terminator */
};

PORTABLE bool is_terminator(const struct text *text, uint8_t byte) {
    return byte == text->terminators[0] || byte == text->terminators[1];
}

/* Bit i tells whether byte i of `word` is a terminator. */
PORTABLE uint32_t terminators_in(const struct text *text, uint64_t word) {
    return bytes_equal(word, text->terminators[0]) | bytes_equal(word, text->terminators[1]);
}

PORTABLE_COLD uint64_t word_near_edge(const uint8_t *bytes, uint32_t size, uint32_t at) {
    uint64_t word = 0;
    for (uint32_t i = 0; i < 8 && at + i < size; i++)
        word |= (uint64_t)bytes[at + i] << 8 * i;
    return word;
}

/* Eight bytes from any position, with zeros for those past the end. */
PORTABLE uint64_t text_word(const struct text *text, uint32_t at) {
#ifdef __CUDA_ARCH__
    bool inside = at >= 8 && at + 16 <= text->size;
#else
    bool inside = at + 8 <= text->size;
#endif
    return inside ? load_word(text->bytes + at) : word_near_edge(text->bytes, text->size, at);
}

/* The length of the valid character that ends just before `at`, which is not 0; or 0 if none does. */
PORTABLE uint32_t character_before(const struct text *text, uint32_t at, uint32_t *code) {
    uint32_t length = 1;
    while (length < UTF8_LONGEST && length < at && utf8_is_continuation(text->bytes[at - length]))
        length++;
    return utf8_decode(text->bytes + at - length, length, code) == length ? length : 0;
}

PORTABLE bool inside_character(const struct text *text, uint32_t at) {
    uint32_t back = 0;
    while (back < UTF8_LONGEST - 1 && back < at && utf8_is_continuation(text->bytes[at - back]))
        back++;
    uint32_t code;
    return back > 0 && utf8_decode(text->bytes + at - back, text->size - at + back, &code) > back;
}

/* Lower-cases the ASCII letters among eight bytes. */
PORTABLE uint64_t fold_ascii(uint64_t word) {
    uint64_t low = word & EVERY_BYTE(0x7f);
    uint64_t upper = (low + EVERY_BYTE(0x80 - 'A')) & ~(low + EVERY_BYTE(0x7f - 'Z')) & ~word;
    return word | (upper & EVERY_BYTE(0x80)) >> 2;
}

/* The top bit of each byte that may belong to a character which fold_ascii does not fold well enough. The
 * other bits are noise. Only ı and ſ, after C4 and C5, are equal to an ASCII letter. */
PORTABLE uint64_t beyond_ascii_fold(const struct rules *rules, uint64_t word) {
    if (!rules->only_ascii_cased)
        return word;
    return word & ~(((word ^ EVERY_BYTE(0xc4)) & EVERY_BYTE(0x7e)) + EVERY_BYTE(0x7e));
}

/* One character, or one invalid byte, with its case folded. That never makes it longer. */
struct folded {
    uint32_t bytes; /* the first one lowest */
    uint16_t length;
    uint16_t text_length;
};

PORTABLE struct folded fold_character(const uint16_t *case_flips, const uint8_t *bytes, size_t size) {
    uint32_t code;
    uint32_t length = utf8_decode(bytes, size, &code);
    struct folded folded = {bytes[0], 1, 1};
    if (length > 0) {
        code ^= code < CASED_CODES ? case_flips[code] : 0;
        folded.bytes = utf8_encode(code);
        folded.length = (uint16_t)utf8_length(code);
        folded.text_length = (uint16_t)length;
    }
    return folded;
}

/* Where the text from `at` on has given `length` folded bytes. Past `size` if no character ends there. */
PORTABLE_COLD uint32_t end_of_folded(const uint16_t *case_flips, const uint8_t *bytes, uint32_t size,
                                     uint32_t at, uint32_t length) {
    uint32_t given = 0;
    while (given < length && at < size) {
        struct folded folded = fold_character(case_flips, bytes + at, size - at);
        given += folded.length;
        at += folded.text_length;
    }
    return given == length ? at : size + 1;
}

/* Gives the folded text from a position on, eight bytes at a time. */
struct fold_cursor {
    uint32_t at;
    uint32_t spill; /* the rest of a character that did not fit the last word */
    uint16_t spill_length;
    bool uneven; /* folding has changed the length of a character */
};

PORTABLE struct fold_cursor cursor_at(uint32_t at) {
    struct fold_cursor cursor = {at, 0, 0, false};
    return cursor;
}

/* A word, and the cursor after it. By value, so that a cursor can stay in registers. */
struct read_step {
    uint64_t word;
    struct fold_cursor cursor;
};

PORTABLE_COLD struct read_step read_characters(const uint16_t *case_flips, const uint8_t *bytes,
                                               uint32_t size, struct fold_cursor cursor) {
    uint64_t word = cursor.spill;
    uint32_t filled = cursor.spill_length;
    cursor.spill = cursor.spill_length = 0;
    while (filled < 8 && cursor.at < size) {
        struct folded folded = fold_character(case_flips, bytes + cursor.at, size - cursor.at);
        cursor.at += folded.text_length;
        cursor.uneven |= folded.length != folded.text_length;
        word |= (uint64_t)folded.bytes << 8 * filled;
        if (filled + folded.length > 8) {
            cursor.spill = folded.bytes >> 8 * (8 - filled);
            cursor.spill_length = (uint16_t)(filled + folded.length - 8);
        }
        filled += folded.length;
    }
    struct read_step step = {word, cursor};
    return step;
}

/* Here and below, `fold` is rules->fold, passed apart so that a hot loop can make it a constant. */
PORTABLE uint64_t read_word(const struct rules *rules, enum fold fold, const struct text *text,
                            struct fold_cursor *cursor) {
    uint64_t word = text_word(text, cursor->at);
    if (fold == FOLD_UTF8 && (cursor->spill || (beyond_ascii_fold(rules, word) & EVERY_BYTE(0x80)))) {
        struct read_step step = read_characters(rules->case_flips, text->bytes, text->size, *cursor);
        *cursor = step.cursor;
        return step.word;
    }
    cursor->at += 8;
    return fold == FOLD_NONE ? word : fold_ascii(word);
}

PORTABLE bool is_word_character(const struct rules *rules, uint32_t code) {
    return rules->word_bits[code / 32] >> code % 32 & 1;
}

PORTABLE bool word_character_before(const struct rules *rules, const struct text *text, uint32_t at) {
    if (at == 0)
        return false;
    uint32_t code = text->bytes[at - 1];
    const bool is_valid = code < 0x80 || !rules->utf8 || character_before(text, at, &code);
    return is_word_character(rules, is_valid ? code : (uint32_t)STRAY_BYTE_CODE);
}

PORTABLE bool word_character_at(const struct rules *rules, const struct text *text, uint32_t at) {
    if (at >= text->size)
        return false;
    uint32_t code = text->bytes[at];
    const bool is_valid =
        code < 0x80 || !rules->utf8 || utf8_decode(text->bytes + at, text->size - at, &code);
    return is_word_character(rules, is_valid ? code : (uint32_t)STRAY_BYTE_CODE);
}

PORTABLE bool match_may_start(const struct rules *rules, const struct text *text, uint32_t start) {
    if (rules->utf8 && inside_character(text, start))
        return false;
    return !rules->whole_words || !word_character_before(rules, text, start);
}

PORTABLE bool match_may_end(const struct rules *rules, const struct text *text, uint32_t end) {
    return !rules->whole_words || !word_character_at(rules, text, end);
}

/* The first terminator in [at, limit), or `limit`, which is at most the text's size. */
PORTABLE uint32_t next_terminator(const struct text *text, uint32_t at, uint32_t limit) {
    for (; at < limit; at += 8) {
        uint32_t found = terminators_in(text, text_word(text, at));
        if (found)
            return SMALLER(at + lowest_bit(found), limit);
    }
    return limit;
}

#endif

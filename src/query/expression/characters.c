/* A set may hold too much. The negation of such a set would hold too little, so a class also keeps the ASCII
 * characters that it surely has, and is negated by those. */
#include "query/expression/characters.h"

#include "base/ascii.h"

#define NO_CODE UINT32_MAX
#define LETTERS (low_bits(26) << 1) /* the capitals, in the second word of ASCII */

struct class {
    struct characters maybe;
    uint64_t surely[2];
};

static void add_code(struct characters *set, uint32_t code) {
    if (code < 0x80)
        set->ascii[code / 64] |= (uint64_t)1 << code % 64;
    else if (set->other_count < MOST_OTHER_CHARACTERS)
        set->others[set->other_count++] = code;
    else
        set->has_any_other = true;
}

static void add_range(struct class *class, uint32_t first, uint32_t last) {
    for (uint32_t code = first; code <= last && (code < 0x80 || !class->maybe.has_any_other); code++) {
        add_code(&class->maybe, code);
        if (code < 0x80)
            class->surely[code / 64] |= (uint64_t)1 << code % 64;
    }
}

/* Case. */

/* PCRE2 takes the first of each row for a case of the others, and a list does not. */
static const uint32_t signs[][4] = {{0x212a, 'k', 'K', 'k'},
                                    {0x212b, 0xe5, 0xc5, 0xe5},
                                    {0x2126, 0x3c9, 0x3a9, 0x3c9},
                                    {0x1e9e, 0xdf, 0xdf, 0xdf},
                                    {0x3f4, 0x3b8, 0x398, 0x3d1}};

/* Whether the two agree on its cases but for those signs, in every version of Unicode. */
static bool has_known_cases(uint32_t code) {
    static const uint32_t ranges[][2] = {{0, 0x17e},       {0x1a0, 0x1a1},   {0x1af, 0x1b0},  {0x218, 0x21b},
                                         {0x391, 0x3af},   {0x3b1, 0x3ce},   {0x400, 0x4bf},  {0x531, 0x109f},
                                         {0x1ea0, 0x1ef9}, {0x3000, 0xa63f}, {0xac00, 0xd7ff}};
    bool is_known = false;
    for (size_t i = 0; i < COUNT_OF(ranges); i++)
        is_known |= code >= ranges[i][0] && code <= ranges[i][1];
    return is_known;
}

static bool has_code(const struct characters *set, uint32_t code) {
    bool has = code < 0x80 && has_ascii(set, code);
    for (unsigned i = 0; i < set->other_count; i++)
        has |= set->others[i] == code;
    return has;
}

static void add_other_cases(struct characters *set, bool utf8) {
    for (unsigned i = 0; utf8 && i < set->other_count; i++)
        set->has_any_other |= !has_known_cases(set->others[i]);
    if (utf8 && set->has_any_other) {
        add_code(set, 'k');
        add_code(set, 's');
    }
    const uint64_t letters = (set->ascii[1] | set->ascii[1] >> 32) & LETTERS;
    set->ascii[1] |= letters | letters << 32;
    if (utf8 && has_ascii(set, 's'))
        add_code(set, 0x17f);
    for (size_t i = 0; utf8 && i < COUNT_OF(signs); i++)
        if (has_code(set, signs[i][1]) ||
            (set->other_count > 0 && (has_code(set, signs[i][2]) || has_code(set, signs[i][3]))))
            add_code(set, signs[i][0]);
}

/* Named classes. */

static bool is_word(uint32_t byte) {
    return ascii_is_alphanumeric(byte) || byte == '_';
}

static bool is_vertical(uint32_t byte) {
    return byte >= '\n' && byte <= '\r';
}

static void add_all_that(struct class *class, bool (*holds)(uint32_t), bool is_negated, bool has_others) {
    for (uint32_t code = 0; code < 0x80; code++)
        if (holds(code) != is_negated)
            add_range(class, code, code);
    class->maybe.has_any_other |= has_others || is_negated;
}

static void add_unknown(struct class *class) {
    class->maybe = (struct characters){.ascii = {UINT64_MAX, UINT64_MAX}, .has_any_other = true};
}

/* From just past [: */
static bool read_named_class(struct pattern_cursor *cursor, struct reading_mode mode, struct class *class) {
    static const struct {
        const char *name;
        bool (*holds)(uint32_t);
    } names[] = {{"alnum:]", ascii_is_alphanumeric},
                 {"alpha:]", ascii_is_letter},
                 {"blank:]", ascii_is_blank},
                 {"cntrl:]", ascii_is_control},
                 {"digit:]", ascii_is_digit},
                 {"graph:]", ascii_is_visible},
                 {"lower:]", ascii_is_lower},
                 {"print:]", ascii_is_printable},
                 {"punct:]", ascii_is_punctuation},
                 {"space:]", ascii_is_space},
                 {"upper:]", ascii_is_upper},
                 {"xdigit:]", ascii_is_hex_digit},
                 {"word:]", is_word}};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const size_t length = strlen(names[i].name);
        if ((size_t)(cursor->end - cursor->at) >= length && memcmp(cursor->at, names[i].name, length) == 0) {
            cursor->at += length;
            add_all_that(class, names[i].holds, false, mode.has_wide_classes);
            return true;
        }
    }
    return false;
}

/* Escapes. */

static bool take(struct pattern_cursor *cursor, uint8_t byte) {
    const bool is_there = cursor->at < cursor->end && *cursor->at == byte;
    cursor->at += is_there;
    return is_there;
}

/* Up to `most` digits. NO_CODE if there is none. */
static uint32_t read_digits(struct pattern_cursor *cursor, unsigned base, unsigned most) {
    uint32_t code = NO_CODE;
    for (; most > 0 && cursor->at < cursor->end && ascii_is_hex_digit(*cursor->at); most--, cursor->at++) {
        const unsigned digit =
            ascii_is_digit(*cursor->at) ? *cursor->at - '0' : (*cursor->at | 0x20) - 'a' + 10;
        if (digit >= base)
            break;
        code = (code == NO_CODE ? 0 : code * base) + digit;
    }
    return code;
}

static uint32_t read_code(struct pattern_cursor *cursor, bool utf8) {
    uint32_t code;
    const uint32_t length =
        cursor->at < cursor->end ? read_character(utf8, cursor->at, cursor->end, &code) : 0;
    cursor->at += length;
    return length > 0 ? code : NO_CODE;
}

/* An escape for one character, or NO_CODE. */
static uint32_t read_escaped_code(struct pattern_cursor *cursor, bool utf8) {
    static const char controls[] = {
        ['a'] = '\a', ['e'] = 27, ['f'] = '\f', ['n'] = '\n', ['r'] = '\r', ['t'] = '\t'};
    if (cursor->at < cursor->end && *cursor->at == '0')
        return read_digits(cursor, 8, 3);
    if (take(cursor, 'x')) {
        if (!take(cursor, '{'))
            return read_digits(cursor, 16, 2);
        const uint32_t code = read_digits(cursor, 16, 6);
        return take(cursor, '}') && code < (utf8 ? ALL_CODES : 256) ? code : NO_CODE;
    }
    const uint32_t code = read_code(cursor, utf8);
    if (!ascii_is_alphanumeric(code))
        return code;
    return code < sizeof controls && controls[code] ? (uint32_t)controls[code] : NO_CODE;
}

/* Returns whether there is an escape for a class. */
static bool read_escaped_class(struct pattern_cursor *cursor, struct reading_mode mode, struct class *class) {
    const uint8_t letter = cursor->at < cursor->end && ascii_is_letter(*cursor->at) ? *cursor->at : 0;
    const bool is_negated = !(letter & 0x20);
    switch (letter | 0x20) {
    case 'd':
        add_all_that(class, ascii_is_digit, is_negated, mode.has_wide_digits);
        break;
    case 'w':
    case 's':
        add_all_that(class, (letter | 0x20) == 'w' ? is_word : ascii_is_space, is_negated,
                     mode.has_wide_classes);
        break;
    case 'h':
    case 'v':
        add_all_that(class, (letter | 0x20) == 'h' ? ascii_is_blank : is_vertical, is_negated, true);
        break;
    case 'p': {
        const uint8_t *last = cursor->end - cursor->at < 2 ? NULL
                              : cursor->at[1] != '{'
                                  ? cursor->at + 1
                                  : memchr(cursor->at, '}', (size_t)(cursor->end - cursor->at));
        if (!last)
            return false;
        cursor->at = last;
        add_unknown(class);
        break;
    }
    default:
        return false;
    }
    cursor->at++;
    return true;
}

static bool finish_set(struct characters *set, uint32_t code, struct reading_mode mode) {
    if (code == NO_CODE)
        return false;
    *set = (struct characters){0};
    add_code(set, code);
    if (mode.ignores_case)
        add_other_cases(set, mode.utf8);
    return true;
}

bool read_literal(struct pattern_cursor *cursor, struct reading_mode mode, struct characters *set) {
    return finish_set(set, read_code(cursor, mode.utf8), mode);
}

bool read_character_escape(struct pattern_cursor *cursor, struct reading_mode mode, struct characters *set) {
    struct class class = {0};
    if (!read_escaped_class(cursor, mode, &class))
        return finish_set(set, read_escaped_code(cursor, mode.utf8), mode);
    *set = class.maybe;
    return true;
}

/* Classes. */

static bool starts_named_class(const struct pattern_cursor *cursor) {
    return cursor->end - cursor->at > 1 && cursor->at[0] == '[' &&
           (cursor->at[1] == ':' || cursor->at[1] == '.' || cursor->at[1] == '=');
}

static bool starts_range(const struct pattern_cursor *cursor) {
    return cursor->end - cursor->at > 1 && cursor->at[0] == '-' && cursor->at[1] != ']';
}

static bool read_class_member(struct pattern_cursor *cursor, struct reading_mode mode, struct class *class) {
    if (starts_named_class(cursor)) {
        cursor->at += 2;
        return cursor->at[-1] == ':' && read_named_class(cursor, mode, class) && !starts_range(cursor);
    }
    const bool is_escaped = take(cursor, '\\');
    if (is_escaped && read_escaped_class(cursor, mode, class))
        return !starts_range(cursor);
    const uint32_t first = (is_escaped ? read_escaped_code : read_code)(cursor, mode.utf8);
    uint32_t last = first;
    if (starts_range(cursor)) {
        cursor->at++;
        if (starts_named_class(cursor))
            return false;
        last = (take(cursor, '\\') ? read_escaped_code : read_code)(cursor, mode.utf8);
    }
    if (first == NO_CODE || last == NO_CODE)
        return false;
    add_range(class, first, last);
    return true;
}

bool read_class(struct pattern_cursor *cursor, struct reading_mode mode, struct characters *set) {
    struct class class = {0};
    const bool is_negated = take(cursor, '^');
    do {
        if (!read_class_member(cursor, mode, &class))
            return false;
    } while (!take(cursor, ']'));
    *set = is_negated
               ? (struct characters){.ascii = {~class.surely[0], ~class.surely[1]}, .has_any_other = true}
               : class.maybe;
    if (mode.ignores_case && !is_negated)
        add_other_cases(set, mode.utf8);
    return true;
}

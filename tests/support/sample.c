/* The alphabets, and how entries and texts are drawn from them. */
#include "support/sample.h"

#include "support/check.h"

#include <stdlib.h>

#define BOM "\xef\xbb\xbf"
#define ANY_OF(array) ((array)[random_below(COUNT_OF(array))])
#define LETTERS(...)                                                                                         \
    { (const char *const[]){__VA_ARGS__}, COUNT_OF(((const char *const[]){__VA_ARGS__})) }

/* An empty string stands for NUL. */
struct letters {
    const char *const *each;
    size_t count;
};

#define KELVIN_SIGN "\u212a"
#define COMBINING_ACUTE "\u0301"
#define MICRO_SIGN "\u00b5"
#define PROSGEGRAMMENI "\u1fbe"

static const struct letters alphabets[] = {
    [ALPHABET_TWO] = LETTERS("a", "b"),
    [ALPHABET_DNA] = LETTERS("A", "C", "G", "T"),
    [ALPHABET_WORDS] = LETTERS("a", "b", "c", "d", "e", "e", "f", "g", "h", "i", "k", "l", "m", "n", "o", "p",
                               "r", "s", "t", "u", "y", "E", "I", "S", "T", "0", "7", "_", ".", "-"),
    [ALPHABET_CASE_EDGES] = LETTERS("a", "z", "A", "Z", "@", "`", "[", "{", "_", "\x7f", "0", "\x10", "9",
                                    ":", "/", "\xc1", "\xe1"),
    [ALPHABET_SEPARATORS] = LETTERS("a", "a", "b", "B", " ", "-", "\n", "", "\r", BOM),
    [ALPHABET_UNICODE] =
        LETTERS("a", "k", "K", KELVIN_SIGN, "é", "É", "ß", "ÿ", "я", "Я", "σ", "ς", MICRO_SIGN, "ǅ", "中",
                "€", "·", "×", "÷", "\u0663", COMBINING_ACUTE, "😀", "𐐨", "𐐀", " "),
    [ALPHABET_RESIZING] =
        LETTERS("i", "I", "ı", "İ", "s", "S", "ſ", "Ⱥ", "ⱥ", "ɐ", "Ɐ", "ι", PROSGEGRAMMENI, "a", "-"),
    [ALPHABET_INVALID] =
        LETTERS("a", "é", "É", "€", "ſ", "ⱥ", "😀", " ", "\xc3", "\xa9", "\x89", "\xc5", "\xe2", "\xe2\x82",
                "\xac", "\xf0\x9f\x98", "\x80", "\xff", "\xc1\x81", "\xed\xa0\x80", "\xf4\x90\x80\x80"),
};

/* Beyond these, only ASCII letters change their case here. */
static const struct letters cases[] = {
    LETTERS("i", "I", "ı"),
    LETTERS("s", "S", "ſ"),
    LETTERS("Ⱥ", "ⱥ"),
    LETTERS("ɐ", "Ɐ"),
    LETTERS("é", "É"),
    LETTERS("ÿ", "Ÿ"),
    LETTERS("я", "Я"),
    LETTERS("σ", "ς", "Σ"),
    LETTERS("ǆ", "ǅ", "Ǆ"),
    LETTERS("𐐨", "𐐀"),
    LETTERS(MICRO_SIGN, "μ", "Μ"),
    LETTERS("ι", "Ι", PROSGEGRAMMENI),
};

static const struct letters word_breaks =
    LETTERS(" ", " ", " ", " ", "\t", ".", "-", "_", "1", "é", "·", "€", "中", "𐐨", "😀", COMBINING_ACUTE,
            "\xff", "\xa9", "\xc3", "\r", BOM);

static const struct string line_breaks[] = {
    STRING("\n"),     STRING("\n"),     STRING("\n"),     STRING("\n"),
    STRING("\0"),     STRING("\0"),     STRING("\r\n"),   STRING("\r\0"),
    STRING("\n" BOM), STRING("\0" BOM), STRING("\r\r\n"), STRING("\n" BOM BOM),
};

/* Characters whose case and class are the same in every glibc that has C.UTF-8. */
static const uint32_t stable_codes[][2] = {
    {0x0000, 0x017f}, {0x01c4, 0x01cc}, {0x023a, 0x0250}, {0x0300, 0x0344},   {0x0391, 0x03c9},
    {0x0400, 0x045f}, {0x0660, 0x0669}, {0x1fbe, 0x1fbe}, {0x20a0, 0x20b5},   {0x212a, 0x212a},
    {0x2c60, 0x2c6f}, {0x4e00, 0x9fa5}, {0xfeff, 0xfeff}, {0x10400, 0x1044f}, {0x1f600, 0x1f64f},
};

static bool is_stable(uint32_t code) {
    for (size_t i = 0; i < COUNT_OF(stable_codes); i++)
        if (code >= stable_codes[i][0] && code <= stable_codes[i][1])
            return true;
    return false;
}

/* Cut and joined bytes can spell any character, and the oracle's glibc may know it differently. */
static void break_unstable_characters(const struct sample *sample, struct buffer *buffer) {
    for (size_t at = 0; sample->options.utf8 && at < buffer->size; at++) {
        uint32_t code;
        if (oracle_decode(buffer->bytes + at, buffer->size - at, &code) > 1 && !is_stable(code))
            buffer->bytes[at] = 0xff;
    }
}

static void append(struct buffer *buffer, const void *bytes, size_t size) {
    CHECK_OK(buffer_append(buffer, bytes, size));
}

static void append_one_of(struct buffer *buffer, const struct letters *letters) {
    const char *letter = letters->each[random_below(letters->count)];
    append(buffer, letter, LARGER(strlen(letter), 1));
}

static void append_letters(struct buffer *buffer, enum alphabet alphabet, size_t count) {
    while (count-- > 0) {
        if (alphabet == ALPHABET_BYTES)
            append(buffer, &(uint8_t){(uint8_t)random_word()}, 1);
        else
            append_one_of(buffer, &alphabets[alphabet]);
    }
}

static const struct letters *cases_of(const uint8_t *character, size_t width) {
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        for (size_t j = 0; j < cases[i].count; j++)
            if ((uint8_t)cases[i].each[j][0] == character[0] &&
                strncmp(cases[i].each[j], (const char *)character, width) == 0)
                return &cases[i];
    return NULL;
}

/* Most strings keep their ASCII letters within ASCII, since one that is resized may take another way. */
static void append_in_any_case(struct buffer *buffer, struct string string) {
    bool resize_ascii = random_one_in(8);
    for (size_t at = 0, width; at < string.size; at += LARGER(width, 1)) {
        uint32_t code;
        width = oracle_decode(string.bytes + at, string.size - at, &code);
        bool look_up = width > 1 || (width == 1 && resize_ascii);
        const struct letters *others = look_up ? cases_of(string.bytes + at, width) : NULL;
        if (others)
            append_one_of(buffer, others);
        else if ((code | 0x20) >= 'a' && (code | 0x20) <= 'z' && random_one_in(2))
            append(buffer, &(uint8_t){(uint8_t)(code ^ 0x20)}, 1);
        else
            append(buffer, string.bytes + at, LARGER(width, 1));
    }
}

void spell_bytes(struct sample *sample, const void *bytes, size_t size) {
    append(&sample->spelling, bytes, size);
}

void spell_random(struct sample *sample, size_t size) {
    size_t end = sample->spelling.size + size;
    while (sample->spelling.size < end)
        spell_letters(sample, 1);
    sample->spelling.size = end;
}

void spell_letters(struct sample *sample, size_t count) {
    append_letters(&sample->spelling, sample->alphabet, count);
}

void spell_in_any_case(struct sample *sample, struct string string) {
    append_in_any_case(&sample->spelling, string);
}

struct string sample_end_entry(struct sample *sample) {
    if (sample->count == sample->room) {
        sample->room = 2 * sample->room + 16;
        sample->entries = reallocarray(sample->entries, sample->room, sizeof *sample->entries);
    }
    size_t size = sample->spelling.size;
    uint8_t *bytes = malloc(LARGER(size, 1));
    CHECK(sample->entries && bytes);
    break_unstable_characters(sample, &sample->spelling);
    if (size > 0)
        memcpy(bytes, sample->spelling.bytes, size);
    sample->spelling.size = 0;
    return sample->entries[sample->count++] = (struct string){bytes, size};
}

struct string sample_any_entry(const struct sample *sample) {
    return sample->count ? sample->entries[random_below(sample->count)] : (struct string)STRING("");
}

void sample_shuffle(struct sample *sample) {
    for (size_t i = 1; i < sample->count; i++) {
        struct string *other = &sample->entries[random_below(i + 1)];
        struct string kept = *other;
        *other = sample->entries[i];
        sample->entries[i] = kept;
    }
}

void sample_free(struct sample *sample) {
    for (size_t i = 0; i < sample->count; i++)
        free((void *)sample->entries[i].bytes);
    free(sample->entries);
    buffer_free(&sample->spelling);
}

static void append_entry(const struct sample *sample, struct buffer *text) {
    struct string entry = sample_any_entry(sample);
    if (random_one_in(sample->options.ignore_case ? 2 : 10))
        append_in_any_case(text, entry);
    else
        append(text, entry.bytes, entry.size);
}

static void append_near_miss(const struct sample *sample, struct buffer *text) {
    size_t start = text->size;
    append_entry(sample, text);
    size_t size = text->size - start;
    if (size == 0)
        return;
    size_t place = start + (random_one_in(3) ? size - 1 : random_below(size));
    switch (random_below(4)) {
    case 0:
        text->size = place;
        break;
    case 1:
        text->bytes[place] = random_one_in(2) ? '\n' : '\0';
        break;
    default:
        text->bytes[place] ^= (uint8_t)(1U << random_below(8));
    }
}

/* How one text is made up: some are all matches and terminators, others have long stretches of neither. */
struct texture {
    size_t longest_filler;
    enum alphabet filler;
    uint64_t breaks_per_line;
};

static struct texture any_texture(const struct sample *sample, size_t size) {
    const size_t fillers[] = {0, 3, 3, size / 100 + 8, size / 8};
    static const uint64_t breaks[] = {1, 2, 4, 10, 100, UINT64_MAX};
    struct texture texture;
    texture.longest_filler = ANY_OF(fillers);
    texture.filler = random_one_in(3) ? ALPHABET_WORDS : sample->alphabet;
    texture.breaks_per_line = sample->options.whole_lines && !random_one_in(8) ? 1 : ANY_OF(breaks);
    return texture;
}

static void append_break(const struct texture *texture, struct buffer *text) {
    struct string line_break = ANY_OF(line_breaks);
    if (random_one_in(texture->breaks_per_line))
        append(text, line_break.bytes, line_break.size);
    else
        append_one_of(text, &word_breaks);
}

void sample_write_text(const struct sample *sample, size_t size, struct buffer *text) {
    struct texture texture = any_texture(sample, size);
    bool needs_breaks = sample->options.whole_words || sample->options.whole_lines;
    uint64_t breaks_in_ten = needs_breaks ? 8 : random_below(8);
    size_t end = text->size + size;
    CHECK_OK(buffer_reserve(text, size));
    if (size > 0 && random_one_in(8))
        append(text, BOM, strlen(BOM));
    while (text->size < end) {
        uint64_t choice = random_below(10);
        if (choice < 4)
            append_entry(sample, text);
        else if (choice < 6)
            append_near_miss(sample, text);
        else if (choice < 9)
            append_letters(text, texture.filler, random_between(0, texture.longest_filler + 1));
        if (random_below(10) < breaks_in_ten && (text->size < end || random_one_in(2)))
            append_break(&texture, text);
    }
    if (size > 0 && random_one_in(16))
        append(text, "\r", 1);
    break_unstable_characters(sample, text);
}

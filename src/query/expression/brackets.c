/* PCRE2's own classes and its own idea of case differ from the C library's, which grep follows. So other
 * cases are written out, and classes are put together from the properties of Unicode that the C library uses.
 */
#include "query/expression/brackets.h"

#include "base/ascii.h"

#include <stdio.h>

#define REFUSE_BRACKET(...) FAIL(MANYGREP_ERROR_DATA, __VA_ARGS__)

#define ALPHANUMERIC "\\p{Alphabetic}\\p{Nd}"
#define BLANK "\\x{1680}\\x{2000}-\\x{2006}\\x{2008}-\\x{200a}\\x{205f}\\x{3000}"
#define GRAPHIC "\\p{L}\\p{M}\\p{N}\\p{P}\\p{S}\\p{Cf}\\p{Co}\\xa0\\x{2007}\\x{202f}"
#define TITLE_PAIRS "\\x{1c5}\\x{1c8}\\x{1cb}\\x{1f2}"

static const struct named_class {
    const char *name;
    const char *beyond_ascii;
    const char *but_not; /* a class that is taken out of those, or NULL */
} classes[] = {
    {"alpha", ALPHANUMERIC, "0-9"},
    {"upper", "\\p{Uppercase}\\p{Lt}", NULL},
    {"lower", "\\p{Lowercase}" TITLE_PAIRS, NULL},
    {"alnum", ALPHANUMERIC, NULL},
    {"digit", "", NULL},
    {"xdigit", "", NULL},
    {"space", BLANK "\\x{2028}\\x{2029}", NULL},
    {"blank", BLANK, NULL},
    {"cntrl", "\\x80-\\x9f\\x{2028}\\x{2029}", NULL},
    {"graph", GRAPHIC, NULL},
    {"print", GRAPHIC "\\p{Zs}", NULL},
    {"punct", GRAPHIC, ALPHANUMERIC},
};

enum {
    CLASS_ALPHA,
    CLASS_UPPER,
    CLASS_LOWER
};

void write_text(struct pattern_writer *writer, const char *text) {
    writer->lacks_memory |= buffer_append(writer->out, text, strlen(text)) != MANYGREP_OK;
}

static void write_code(struct pattern_writer *writer, uint32_t code) {
    char text[16] = {'\\', (char)code};
    const bool is_plain = ascii_is_alphanumeric(code);
    if (!ascii_is_printable(code))
        snprintf(text, sizeof text, "\\x{%x}", code);
    write_text(writer, text + is_plain);
}

/* Those that are another case of a character in [first, last], and not in there themselves. */
static void write_other_cases(struct pattern_writer *writer, uint32_t first, uint32_t last) {
    const struct dialect *dialect = writer->dialect;
    const struct case_pair *pairs = (const struct case_pair *)dialect->case_pairs.bytes;
    const struct case_pair *end = pairs + dialect->case_pairs.size / sizeof *pairs;
    const uint32_t only = folded_code(dialect, first);
    for (const struct case_pair *group = pairs, *next; group < end; group = next) {
        if (first == last && group->folded > only)
            break;
        bool is_member = group->folded >= first && group->folded <= last;
        for (next = group; next < end && next->folded == group->folded; next++)
            is_member |= next->code >= first && next->code <= last;
        if (is_member && (group->folded < first || group->folded > last))
            write_code(writer, group->folded);
        for (const struct case_pair *pair = group; is_member && pair < next; pair++)
            if (pair->code < first || pair->code > last)
                write_code(writer, pair->code);
    }
}

static void write_range(struct pattern_writer *writer, uint32_t first, uint32_t last) {
    write_code(writer, first);
    if (last > first) {
        write_text(writer, "-");
        write_code(writer, last);
    }
    if (writer->dialect->matching.ignore_case)
        write_other_cases(writer, first, last);
}

void write_literal(struct pattern_writer *writer, uint32_t code) {
    const bool may_have_cases =
        writer->dialect->matching.ignore_case && (code >= 0x80 || ascii_is_letter(code));
    write_text(writer, may_have_cases ? "[" : "");
    if (may_have_cases)
        write_range(writer, code, code);
    else
        write_code(writer, code);
    write_text(writer, may_have_cases ? "]" : "");
}

void write_word_class(struct pattern_writer *writer, bool is_negated, bool with_own) {
    const bool utf8 = writer->dialect->matching.utf8;
    writer->would_differ |= utf8;
    write_text(writer, is_negated ? "[^\\w" : "[\\w");
    write_text(writer, writer->is_wide ? ALPHANUMERIC : "");
    const struct buffer *own = &writer->dialect->word_chars;
    for (size_t at = 0; with_own && at < own->size;) {
        uint32_t code;
        at += LARGER(read_character(utf8, own->bytes + at, own->bytes + own->size, &code), 1);
        write_code(writer, code);
    }
    write_text(writer, "]");
}

/* One member of a bracket. */
struct member {
    const struct named_class *class; /* or NULL */
    uint32_t code;
    bool may_bound_range;
};

static manygrep_status find_class(const struct dialect *dialect, const uint8_t *name, size_t size,
                                  struct member *member) {
    for (size_t i = 0; i < COUNT_OF(classes); i++) {
        if (strlen(classes[i].name) != size || memcmp(classes[i].name, name, size) != 0)
            continue;
        const bool is_any_letter = dialect->matching.ignore_case && (i == CLASS_UPPER || i == CLASS_LOWER);
        *member = (struct member){&classes[is_any_letter ? CLASS_ALPHA : i], 0, false};
        return MANYGREP_OK;
    }
    return REFUSE_BRACKET("there is no class [:%.*s:]", (int)SMALLER(size, 40), (const char *)name);
}

static manygrep_status read_member(const struct dialect *dialect, const uint8_t **at, const uint8_t *end,
                                   struct member *member) {
    const uint8_t *start = *at;
    const bool utf8 = dialect->matching.utf8;
    *member = (struct member){.may_bound_range = true};
    if (start[0] != '[' || end - start < 2 || (start[1] != ':' && start[1] != '.' && start[1] != '=')) {
        *at += read_character(utf8, start, end, &member->code);
        return MANYGREP_OK;
    }
    const uint8_t *name = start + 2,
                  *stop = memmem(name, (size_t)(end - name), (uint8_t[]){start[1], ']'}, 2);
    if (!stop)
        return REFUSE_BRACKET("a [%c is never closed", start[1]);
    *at = stop + 2;
    if (start[1] == ':')
        return find_class(dialect, name, (size_t)(stop - name), member);
    member->may_bound_range = start[1] == '.';
    if (stop == name || name + read_character(utf8, name, stop, &member->code) != stop)
        return REFUSE_BRACKET("[%c %c] must hold one character", start[1], start[1]);
    return MANYGREP_OK;
}

static void write_class(struct pattern_writer *writer, const struct named_class *class, unsigned *apart) {
    write_text(writer, "[:");
    write_text(writer, class->name);
    write_text(writer, ":]");
    writer->would_differ |= writer->dialect->matching.utf8 && *class->beyond_ascii;
    if (writer->is_wide && class->but_not)
        *apart |= 1U << (class - classes);
    else if (writer->is_wide)
        write_text(writer, class->beyond_ascii);
}

/* Up to and past the ]. `*apart` gets a bit for each class that a class of PCRE2 cannot hold. */
static manygrep_status write_members(struct pattern_writer *writer, const uint8_t **at, const uint8_t *end,
                                     unsigned *apart) {
    for (const uint8_t *first = *at; *at < end && (**at != ']' || *at == first);) {
        if (**at == '-' && *at > first && end - *at > 1 && (*at)[1] != ']')
            return REFUSE_BRACKET("a - in brackets must come first or last, or make a range");
        struct member low, high;
        TRY(read_member(writer->dialect, at, end, &low));
        high = low;
        if (end - *at > 1 && **at == '-' && (*at)[1] != ']') {
            ++*at;
            TRY(read_member(writer->dialect, at, end, &high));
            if (!low.may_bound_range || !high.may_bound_range || high.code < low.code)
                return REFUSE_BRACKET("a range in brackets must go from one character to a later one");
        }
        if (low.class)
            write_class(writer, low.class, apart);
        else
            write_range(writer, low.code, high.code);
    }
    if (*at == end)
        return REFUSE_BRACKET("a [ is never closed");
    ++*at;
    return MANYGREP_OK;
}

/* As in [:space:], which is a slip for [[:space:]]. `end` is past the ]. */
static bool lacks_outer_brackets(const uint8_t *first, const uint8_t *end) {
    const size_t size = (size_t)(end - first) - 1;
    size_t colons = 0;
    for (size_t i = 0; i < size; i++)
        colons += first[i] == ':';
    return first[0] == ':' && first[size - 1] == ':' && colons < size && !memchr(first, '-', size) &&
           !memchr(first, '[', size);
}

manygrep_status write_bracket(struct pattern_writer *writer, const uint8_t **at, const uint8_t *end) {
    const bool is_negated = *at < end && **at == '^';
    const uint8_t *first = *at += is_negated;
    const size_t start = writer->out->size;
    unsigned apart = 0;
    write_text(writer, is_negated ? "[^" : "[");
    TRY(write_members(writer, at, end, &apart));
    if (lacks_outer_brackets(first, *at))
        return REFUSE_BRACKET("a class is written as [[:space:]], not [:space:]");
    if (apart) {
        writer->out->size = start;
        write_text(writer, is_negated ? "(?:(?![" : "(?>[");
        TRY(write_members(writer, &first, end, &apart));
    }
    write_text(writer, "]");
    for (unsigned left = apart; left; left &= left - 1) {
        write_text(writer, "|(?![");
        write_text(writer, classes[lowest_bit(left)].but_not);
        write_text(writer, "])[");
        write_text(writer, classes[lowest_bit(left)].beyond_ascii);
        write_text(writer, "]");
    }
    write_text(writer, !apart ? "" : is_negated ? ").)" : ")");
    return MANYGREP_OK;
}

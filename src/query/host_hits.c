/* Confirming the hits of hosts' keys, by the bytes round each. */
#include "base/ascii.h"
#include "list/text.h"
#include "query/hosts.h"

#include <stdlib.h>

enum {
    MOST_HYPHENS = 62, /* in a row, in a label */
    CONTEXT = 80       /* on either side of a hit: those or an address, and what shows where they end */
};

/* The text round one place. */
struct surroundings {
    const struct rules *rules;
    struct text text;
};

static uint8_t byte_at(const struct surroundings *near, uint32_t at) {
    return at < near->text.size ? near->text.bytes[at] : '\0';
}

/* Chinese, Japanese and Korean leave no space round a host. Their characters start at U+3000. */
static bool script_changes(const struct surroundings *near, uint32_t at) {
    const uint8_t before = byte_at(near, at - 1), after = byte_at(near, at);
    if (before < 0x80)
        return after >= 0xe3 && before != '.';
    return after < 0x80 && (byte_at(near, at - 3) >= 0xe3 || byte_at(near, at - 4) >= 0xf0);
}

static bool word_goes_on(const struct surroundings *near, uint32_t at) {
    return word_character_at(near->rules, &near->text, at) && !script_changes(near, at);
}

/* URLs and JSON put letters and digits there that are no part of a word: %2F, \n. */
static bool follows_escape(const struct surroundings *near, uint32_t at) {
    const uint8_t last = byte_at(near, at - 1);
    return (byte_at(near, at - 2) == '\\' && (last == 'n' || last == 'r' || last == 't')) ||
           (byte_at(near, at - 3) == '%' && ascii_is_hex_digit(byte_at(near, at - 2)) &&
            ascii_is_hex_digit(last));
}

/* As in wget%205.6.7.8. Only a space or a sign counts, since SQL's %bad.example% has no escape. */
static bool is_inside_escape(const struct surroundings *near, uint32_t at) {
    if (byte_at(near, at - 1) != '%' || !follows_escape(near, at + 2))
        return false;
    const int code =
        (int)strtol((char[]){(char)byte_at(near, at), (char)byte_at(near, at + 1), '\0'}, NULL, 16);
    const uint8_t next = byte_at(near, at + 2);
    return (ascii_is_space(code) || ascii_is_punctuation(code)) &&
           (ascii_is_alphanumeric(next) || next == ':');
}

static bool starts_word(const struct surroundings *near, uint32_t at) {
    return word_character_before(near->rules, &near->text, at) ? follows_escape(near, at)
                                                               : !is_inside_escape(near, at);
}

static bool starts_host(const struct surroundings *near, uint32_t at) {
    return starts_word(near, at) || script_changes(near, at);
}

/* Hyphens belong to a label only between its other characters, and not in an arrow or as a dash. */
static bool label_goes_on(const struct surroundings *near, uint32_t end) {
    uint32_t at = end;
    while (at - end < MOST_HYPHENS && byte_at(near, at) == '-')
        at++;
    return word_goes_on(near, at);
}

static bool starts_label(const struct surroundings *near, uint32_t start) {
    uint32_t at = start;
    while (start - at < MOST_HYPHENS && byte_at(near, at - 1) == '-')
        at--;
    return starts_host(near, at);
}

static bool stands_alone(const struct surroundings *near, enum host_kind kind, uint32_t start, uint32_t end) {
    if (kind == HOST_OTHER)
        return starts_word(near, start) && !word_character_at(near->rules, &near->text, end);
    if (kind == HOST_NAME && !starts_label(near, start))
        return false;
    return !label_goes_on(near, end + (byte_at(near, end) == '.'));
}

/* Addresses. A result that is the position given means that there is none. */

static uint32_t after_digits(const struct surroundings *near, uint32_t at) {
    while (ascii_is_digit(byte_at(near, at)))
        at++;
    return at;
}

/* Passes up to `count` numbers with dots between them, and says how many there were. */
static uint32_t after_numbers(const struct surroundings *near, uint32_t at, unsigned *count) {
    const unsigned most = *count;
    at = after_digits(near, at);
    for (*count = 1; *count < most && byte_at(near, at) == '.' && ascii_is_digit(byte_at(near, at + 1));
         ++*count)
        at = after_digits(near, at + 1);
    return at;
}

static bool parse(const struct surroundings *near, uint32_t start, uint32_t end,
                  struct address_range *address) {
    return !word_goes_on(near, end) && address_parse(near->text.bytes + start, end - start, address);
}

/* One more number may follow, which is a port as tcpdump writes it. */
static uint32_t ipv4_end(const struct surroundings *near, uint32_t start, struct address_range *address) {
    unsigned own = 4, all = 6;
    const uint32_t end = after_numbers(near, start, &own);
    after_numbers(near, start, &all);
    const bool follows_number = byte_at(near, start - 1) == '.' && ascii_is_digit(byte_at(near, start - 2));
    return !follows_number && all < 6 && parse(near, start, end, address) ? end : start;
}

/* A word of one to four hexadecimal digits. */
static uint32_t after_group(const struct surroundings *near, uint32_t start) {
    uint32_t end = start;
    while (end < start + 4 && ascii_is_hex_digit(byte_at(near, end)))
        end++;
    return word_goes_on(near, end) ? start : end;
}

/* Passes all groups and colons that could belong together. `*last` is where the last group starts. */
static uint32_t after_groups(const struct surroundings *near, uint32_t start, uint32_t *last) {
    uint32_t end = after_group(near, *last = start);
    while (byte_at(near, end) == ':') {
        const bool is_double = byte_at(near, end + 1) == ':';
        const uint32_t group = end + 1 + is_double, next = after_group(near, group);
        if (next == group)
            return is_double ? group : end;
        *last = group;
        end = next;
    }
    return end;
}

/* The address may end in one of IPv4, or be followed by a port, which then is not its own. */
static uint32_t ipv6_end(const struct surroundings *near, uint32_t start, bool may_have_port,
                         struct address_range *address) {
    uint32_t last;
    unsigned numbers = 4;
    const uint32_t groups_end = after_groups(near, start, &last);
    const uint32_t dotted_end = after_numbers(near, last, &numbers);
    const bool ends_with_number = last > start && after_digits(near, last) == groups_end;
    const uint32_t end = ends_with_number && numbers == 4 ? dotted_end : groups_end;
    if (parse(near, start, end, address))
        return end;
    return may_have_port && ends_with_number && parse(near, start, last - 1, address) ? last - 1 : start;
}

/* Whether what looks like the start of an IPv6 address lies inside one. */
static bool continues_ipv6(const struct surroundings *near, uint32_t start) {
    if (byte_at(near, start - 1) != ':')
        return false;
    struct address_range address;
    for (uint32_t earlier = start - 1; earlier-- > start - SMALLER(start, sizeof "abcd:" - 1);)
        if ((byte_at(near, earlier) == ':' ? earlier + 2 == start : starts_host(near, earlier)) &&
            ipv6_end(near, earlier, false, &address) > start)
            return true;
    return false;
}

static uint32_t address_end(const struct surroundings *near, uint32_t start, struct address_range *address) {
    if (!starts_host(near, start))
        return start;
    if (byte_at(near, after_group(near, start)) != ':')
        return ipv4_end(near, start, address);
    return continues_ipv6(near, start) ? start : ipv6_end(near, start, true, address);
}

/* Keeps the matches that start at one place sorted by length, and else as they come. */
static manygrep_status add_match(struct buffer *matches, manygrep_match match) {
    TRY(buffer_append(matches, &match, sizeof match));
    manygrep_match *first = (manygrep_match *)matches->bytes, *at = first + matches->size / sizeof match - 1;
    for (; at > first && at[-1].offset == match.offset && at[-1].length > match.length; at--)
        at[0] = at[-1];
    *at = match;
    return MANYGREP_OK;
}

static manygrep_status add_ranges(const struct range_table *ranges, struct address_range address,
                                  manygrep_match match, bool wants_all, struct buffer *matches) {
    uint32_t entries[RANGE_LENGTHS];
    const size_t count = range_table_find(ranges, address, entries);
    for (size_t i = 0; i < (wants_all ? count : SMALLER(count, 1)); i++) {
        match.entry = entries[i];
        TRY(add_match(matches, match));
    }
    return MANYGREP_OK;
}

manygrep_status hosts_confirm(const struct query *query, const struct hits *hits, struct buffer *matches) {
    const struct hosts *hosts = query->hosts;
    uint64_t last_address = UNLIMITED; /* several keys may start one */
    matches->size = 0;
    for (size_t i = 0; i < hits->count; i++) {
        const manygrep_match *hit = &hits->each[i];
        const size_t position = hit->offset - hits->offset;
        const uint32_t start = (uint32_t)SMALLER(position, CONTEXT);
        const size_t size = start + SMALLER(hits->size - position, hit->length + CONTEXT);
        const struct surroundings near = {&query->keys->tables.rules,
                                          {.bytes = hits->text + position - start, .size = (uint32_t)size}};
        const struct host_key key = hosts->keys[hit->entry];
        manygrep_match match = {.offset = hit->offset, .length = hit->length, .entry = key.entry};
        if (key.has_entry && stands_alone(&near, hosts->kinds[key.entry], start, start + hit->length))
            TRY(add_match(matches, match));
        if (!key.starts_address || hit->offset == last_address)
            continue;
        last_address = hit->offset;
        struct address_range address;
        match.length = address_end(&near, start, &address) - start;
        if (match.length > 0)
            TRY(add_ranges(&hosts->ranges, address, match, hits->wanted == WANTS_ALL_MATCHES, matches));
    }
    return MANYGREP_OK;
}

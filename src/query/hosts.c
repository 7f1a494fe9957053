/* From entries to keys. A range's keys are the ways in which its addresses can start. They are long enough to
 * be rare in a log, but few. Those of IPv4 have three numbers as far as the list can afford it, and else two.
 */
#include "query/hosts.h"

#include "base/ascii.h"
#include "base/threads.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    ENTRIES_AT_ONCE = 16384,
    KEYS_FOR_ANY_LIST = 65536, /* of three numbers, that wide ranges may add */
    KEYS_FOR_EACH_RANGE = 8,
    LONGEST_START = sizeof "255.255.255.255 "
};

static bool is_label_byte(uint8_t byte) {
    return ascii_is_alphanumeric(byte) || byte == '-' || byte == '_' || byte >= 0x80;
}

/* Two labels or more, of which the last is no number. */
static bool is_name(const uint8_t *bytes, size_t size) {
    size_t label = 0; /* where the present one starts */
    bool is_number = true;
    for (size_t at = 0; at < size; at++) {
        if (bytes[at] == '.' ? at == label : !is_label_byte(bytes[at]))
            return false;
        is_number = bytes[at] == '.' || (is_number && ascii_is_digit(bytes[at]));
        label = bytes[at] == '.' ? at + 1 : label;
    }
    return label > 0 && !is_number;
}

void hosts_narrow_to_key(enum host_kind kind, const uint8_t **bytes, size_t *size) {
    if (kind == HOST_SUBDOMAINS && **bytes == '*') {
        ++*bytes;
        --*size;
    }
    *size -= kind != HOST_OTHER && (*bytes)[*size - 1] == '.';
}

static enum host_kind kind_of(const uint8_t *bytes, size_t size) {
    if (size < 2)
        return HOST_OTHER;
    const enum host_kind kind = bytes[bytes[0] == '*'] == '.' ? HOST_SUBDOMAINS : HOST_NAME;
    const uint8_t *key = bytes;
    size_t key_size = size;
    hosts_narrow_to_key(kind, &key, &key_size);
    if (key_size > 1 && is_name(key + (kind == HOST_SUBDOMAINS), key_size - (kind == HOST_SUBDOMAINS)))
        return kind;
    return address_parse_range(bytes, size, &(struct address_range){0}) ? HOST_ADDRESSES : HOST_OTHER;
}

/* As 192.0.2.0/33, 192.0.2.0/255.255.255.0, 192.0.2.1-192.0.2.9 and 192.0.2.* do. */
static bool resembles_range(const uint8_t *bytes, size_t size) {
    size_t dots = 0, colons = 0, marks = 0; /* the first two before the first mark */
    for (size_t at = 0; at < size; at++) {
        const bool is_mark = bytes[at] == '/' || bytes[at] == '-' || bytes[at] == '*';
        if (!is_mark && bytes[at] != '.' && bytes[at] != ':' && bytes[at] != ' ' &&
            !ascii_is_hex_digit(bytes[at]))
            return false;
        dots += bytes[at] == '.' && marks == 0;
        colons += bytes[at] == ':' && marks == 0;
        marks += is_mark;
        if (ascii_is_letter(bytes[at]) && dots > 0)
            return false;
    }
    return marks > 0 && (colons >= 2 || (dots >= 2 && colons == 0)) && bytes[size - 1] != '/';
}

static bool is_odd_range(const struct query *query, size_t entry) {
    if (query->hosts->kinds[entry] != HOST_OTHER || query->entries->repeated[entry])
        return false;
    size_t size;
    const uint8_t *bytes = list_entry(query->entries, entry, &size);
    return resembles_range(bytes, size);
}

static void classify_some(void *context, size_t from, size_t to) {
    const struct query *query = context;
    for (size_t entry = from; entry < to; entry++) {
        size_t size;
        const uint8_t *bytes = list_entry(query->entries, entry, &size);
        query->hosts->kinds[entry] = query->entries->repeated[entry] ? HOST_OTHER : kind_of(bytes, size);
    }
}

/* `counts` has the IPv4 ranges of each length. */
static unsigned widest_affordable(const size_t counts[33], size_t range_count) {
    unsigned length = 20;
    for (size_t keys = 0; length > 12; length--)
        if ((keys += counts[length - 1] << (25 - length)) >
            KEYS_FOR_ANY_LIST + KEYS_FOR_EACH_RANGE * range_count)
            break;
    return length;
}

/* Also counts the entries that only resemble a range, for a warning. */
static manygrep_status tabulate_ranges(struct query *query) {
    manygrep_list *entries = query->entries;
    struct hosts *hosts = query->hosts;
    size_t count = 0, ipv4_counts[33] = {0};
    for (size_t entry = 0; entry < entries->count; entry++) {
        count += hosts->kinds[entry] == HOST_ADDRESSES;
        if (is_odd_range(query, entry) && query->odd_ranges.count++ == 0)
            query->odd_ranges.first = entry;
    }
    TRY(range_table_create(&hosts->ranges, count, entries->tables.entries.seed));
    for (uint32_t entry = 0; entry < entries->count; entry++) {
        if (hosts->kinds[entry] != HOST_ADDRESSES)
            continue;
        size_t size;
        const uint8_t *bytes = list_entry(entries, entry, &size);
        struct address_range range = {0};
        address_parse_range(bytes, size, &range);
        const uint32_t first = range_table_add(&hosts->ranges, range, entry);
        if (first != entry)
            list_note_repeated(entries, entry, first);
        if (!range.is_ipv6)
            ipv4_counts[range.length]++;
    }
    hosts->widest_with_three = widest_affordable(ipv4_counts, count);
    return MANYGREP_OK;
}

manygrep_status hosts_classify(struct query *query, unsigned threads) {
    query->hosts = calloc(1, sizeof *query->hosts);
    if (!query->hosts || !(query->hosts->kinds = block_allocate(query->entries->count)))
        return FAIL_MEMORY();
    parallel_for(threads, query->entries->count, ENTRIES_AT_ONCE, classify_some, query);
    return tabulate_ranges(query);
}

static manygrep_status add_start(struct buffer *text, const char *start) {
    TRY(buffer_append(text, " ", text->size > 0));
    return buffer_append(text, start, strlen(start));
}

static manygrep_status spell_ipv4_starts(const struct hosts *hosts, struct address_range range,
                                         struct buffer *text) {
    const unsigned bits = range.length == 32 ? 32 : range.length >= hosts->widest_with_three ? 24 : 16;
    const uint64_t count = (uint64_t)1 << (bits - SMALLER(range.length, bits));
    for (uint64_t i = 0; i < count; i++) {
        const uint64_t address = range.high + (i << (64 - bits));
        char start[LONGEST_START + 1], *at = start;
        for (unsigned done = 8; done <= bits; done += 8) {
            const unsigned number = address >> (64 - done) & 0xff;
            for (unsigned unit = number >= 100 ? 100 : number >= 10 ? 10 : 1; unit > 0; unit /= 10)
                *at++ = (char)('0' + number / unit % 10);
            *at++ = done < 32 ? '.' : '\0';
        }
        *at = '\0';
        TRY(add_start(text, start));
    }
    return MANYGREP_OK;
}

static int fewest_digits(unsigned group) {
    return 1 + (group > 0xf) + (group > 0xff) + (group > 0xfff);
}

/* A group may have leading zeros, and one that is zero may be left out. `second` is negative for any. */
static manygrep_status spell_groups(unsigned first, int second, struct buffer *text) {
    char start[LONGEST_START];
    if (first == 0)
        TRY(add_start(text, "::"));
    for (int digits = fewest_digits(first); digits <= 4; digits++) {
        const int length = sprintf(start, "%0*x:%s", digits, first, second == 0 ? ":" : "");
        if (second <= 0)
            TRY(add_start(text, start));
        for (int more = fewest_digits((unsigned)second); second >= 0 && more <= 4; more++) {
            sprintf(start + length - (second == 0), "%0*x:", more, (unsigned)second);
            TRY(add_start(text, start));
        }
    }
    return MANYGREP_OK;
}

static manygrep_status spell_ipv6_starts(struct address_range range, struct buffer *text) {
    const unsigned bits = range.length >= 29 ? 32 : 16;
    const uint64_t count = (uint64_t)1 << (bits - SMALLER(range.length, bits));
    for (uint64_t i = 0; i < count; i++) {
        const uint64_t address = range.high + (i << (64 - bits));
        TRY(spell_groups((unsigned)(address >> 48), bits == 32 ? (int)(address >> 32 & 0xffff) : -1, text));
    }
    return MANYGREP_OK;
}

manygrep_status hosts_spell_starts(const struct hosts *hosts, const uint8_t *bytes, size_t size,
                                   struct buffer *text) {
    struct address_range range = {0};
    address_parse_range(bytes, size, &range);
    text->size = 0;
    return range.is_ipv6 ? spell_ipv6_starts(range, text) : spell_ipv4_starts(hosts, range, text);
}

manygrep_status hosts_link_keys(struct query *query) {
    const manygrep_list *keys = query->keys;
    struct hosts *hosts = query->hosts;
    if (!(hosts->keys = block_allocate(keys->count * sizeof *hosts->keys)))
        return FAIL_MEMORY();
    for (uint32_t entry = 0; entry < query->entries->count; entry++) {
        for (uint32_t key = query->first_keys[entry]; key < query->first_keys[entry + 1]; key++) {
            struct host_key *reported = &hosts->keys[keys->repeated[key] ? keys->first_equal[key] : key];
            if (hosts->kinds[entry] == HOST_ADDRESSES)
                reported->starts_address = true;
            else if (reported->has_entry)
                list_note_repeated(query->entries, entry, reported->entry);
            else
                *reported = (struct host_key){entry, true, reported->starts_address};
        }
    }
    return MANYGREP_OK;
}

void hosts_free(struct query *query) {
    struct hosts *hosts = query->hosts;
    if (!hosts)
        return;
    if (hosts->keys)
        block_free(hosts->keys, query->keys->count * sizeof *hosts->keys);
    block_free(hosts->kinds, query->entries->count);
    range_table_free(&hosts->ranges);
    free(hosts);
}

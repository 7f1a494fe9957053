/* A line only ever shrinks, so it is rewritten in place. Nearly all lines are one bare indicator, and a table
 * of the bytes that could mean more lets those pass in one look. */
#include "load/feed.h"

#include "base/address.h"
#include "base/ascii.h"
#include "list/tables.h"

#include <inttypes.h>

/* A list is judged by so much of its start, but for disguises in square brackets. */
#define SAMPLE_SIZE (64 * KIB)

/* Some bytes of a line. */
struct words {
    uint8_t *bytes;
    size_t size;
};

PORTABLE bool starts_with(struct words words, const char *start) {
    return ascii_starts_with(words.bytes, words.size, start);
}

PORTABLE bool equals(struct words words, const char *text) {
    return words.size == strlen(text) && starts_with(words, text);
}

PORTABLE bool is_one_of(uint8_t byte, const char *set) {
    return byte != '\0' && strchr(set, byte);
}

static struct words after(struct words words, size_t size) {
    return (struct words){words.bytes + size, words.size - size};
}

static struct words trimmed(struct words words) {
    if (words.size > 0 && !has_plain_edges(words.bytes, words.size))
        strip_white_space((const uint8_t **)&words.bytes, &words.size);
    return words;
}

/* Moves the first word out of trimmed words. */
static struct words take_word(struct words *words) {
    struct words word = {words->bytes, 0};
    while (word.size < words->size && !ascii_is_blank(word.bytes[word.size]))
        word.size++;
    *words = trimmed(after(*words, word.size));
    return word;
}

/* How many bytes at the start could be those of a host's name. */
static size_t name_size(struct words words) {
    size_t size = 0;
    while (size < words.size && (words.bytes[size] >= 0x80 || ascii_is_alphanumeric(words.bytes[size]) ||
                                 is_one_of(words.bytes[size], ".-_")))
        size++;
    return size;
}

static bool has_dot(struct words words) {
    return memchr(words.bytes, '.', words.size);
}

/* Defanging. */

static const struct {
    const char *defanged, *restored;
} disguises[] = {{"[.]", "."}, {"(.)", "."}, {"[dot]", "."}, {"[:]", ":"}, {"[://]", "://"}, {"[@]", "@"}};

/* The disguise that the words start with, or the number of them. */
static size_t disguise_at(struct words words) {
    size_t i = words.bytes[0] == '[' || words.bytes[0] == '(' ? 0 : COUNT_OF(disguises);
    const uint8_t second = words.size > 1 ? words.bytes[1] | 0x20 : 0;
    while (i < COUNT_OF(disguises) &&
           (second != (disguises[i].defanged[1] | 0x20) || !starts_with(words, disguises[i].defanged)))
        i++;
    return i;
}

static bool starts_with_hxxp(struct words words) {
    if ((words.bytes[0] | 0x20) != 'h' || !starts_with(words, "hxxp"))
        return false;
    words = after(words, starts_with(words, "hxxps") ? 5 : 4);
    return starts_with(words, ":") || starts_with(words, "[:]") || starts_with(words, "[://]");
}

static struct words restored(struct words words) {
    uint8_t *out = words.bytes;
    for (struct words rest = words; rest.size > 0;) {
        const size_t i = disguise_at(rest);
        if (i < COUNT_OF(disguises)) {
            out = mempcpy(out, disguises[i].restored, strlen(disguises[i].restored));
            rest = after(rest, strlen(disguises[i].defanged));
            continue;
        }
        if (starts_with_hxxp(rest))
            rest.bytes[1] = rest.bytes[2] = rest.bytes[0] == 'H' && rest.bytes[3] == 'P' ? 'T' : 't';
        *out++ = rest.bytes[0];
        rest = after(rest, 1);
    }
    return (struct words){words.bytes, (size_t)(out - words.bytes)};
}

void feed_restore_entries(struct draft *draft, size_t first) {
    uint64_t *spans = (uint64_t *)draft->spans.bytes;
    for (size_t entry = first; entry < draft_count(draft); entry++) {
        const uint64_t start = span_start(spans[entry]);
        const struct words words =
            restored((struct words){draft->bytes.bytes + start, span_length(spans[entry])});
        spans[entry] = span_make(start, (uint32_t)words.size, 0);
    }
}

/* Adblock rules. */

/* The host of ||HOST^, or no bytes. */
static struct words blocked_host(struct words line) {
    const bool is_framed = line.size > 3 && starts_with(line, "||") && line.bytes[line.size - 1] == '^';
    const struct words host = {line.bytes + 2, is_framed ? line.size - 3 : 0};
    return name_size(host) == host.size ? host : (struct words){0};
}

static bool starts_options(struct words words) {
    static const char *const options[] = {"third-party", "script",         "image",
                                          "popup",       "document",       "subdocument",
                                          "stylesheet",  "xmlhttprequest", "important"};
    for (size_t i = 0; i < COUNT_OF(options); i++)
        if (equals(words, options[i]) ||
            (starts_with(words, options[i]) && words.bytes[strlen(options[i])] == ','))
            return true;
    return starts_with(words, "domain=") || starts_with(words, "~");
}

/* Only an adblock list's heading tells such a line, as /ads/ or ad*.js, from an indicator. */
static bool may_be_adblock_rule(struct words line) {
    const uint8_t first = line.bytes[0];
    bool has_mark = first < 0x80 && !ascii_is_alphanumeric(first) && first != ':';
    for (size_t at = 0; at < line.size; at++)
        has_mark |= is_one_of(line.bytes[at], "$^*");
    return has_mark;
}

static bool is_adblock_rule(struct words line) {
    if (starts_with(line, "|") || starts_with(line, "@@") || line.bytes[line.size - 1] == '^')
        return true;
    bool is_in_path = false;
    for (struct words rest = line; rest.size > 0; rest = after(rest, 1)) {
        is_in_path |= rest.bytes[0] == '/';
        const bool hides_element =
            rest.bytes[0] == '#' && !is_in_path && rest.size > 2 &&
            (rest.bytes[1] == '#' || (is_one_of(rest.bytes[1], "@?$%") && rest.bytes[2] == '#'));
        if (hides_element || (rest.bytes[0] == '$' && starts_options(after(rest, 1))))
            return true;
    }
    return false;
}

/* Lines. */

struct feeding {
    struct draft *draft;
    struct table_notes *notes;
    uint64_t line;
    uint64_t skipped_rules;
    bool is_adblock_list; /* its heading has passed */
};

static void note(const struct feeding *feeding, uint64_t *line) {
    *line = *line ? *line : feeding->line;
}

static manygrep_status add_entry(struct feeding *feeding, struct words entry) {
    struct draft *draft = feeding->draft;
    if (entry.size > LONGEST_ENTRY)
        return FAIL(MANYGREP_ERROR_LIMIT, "line %" PRIu64 " is longer than the %zu MiB that an entry may be",
                    feeding->line, LONGEST_ENTRY / MIB);
    const uint64_t span = span_make((uint64_t)(entry.bytes - draft->bytes.bytes), (uint32_t)entry.size, 0);
    return buffer_append(&draft->spans, &span, sizeof span);
}

static manygrep_status add_examined_entry(struct feeding *feeding, struct words entry) {
    struct split_notes *notes = &feeding->notes->entries;
    const uint32_t edge = invisible_edge(entry.bytes, entry.size);
    if (edge && notes->mark.line == 0)
        notes->mark = (struct edge_note){feeding->line, edge};
    if (!utf8_is_valid(entry.bytes, entry.size))
        note(feeding, &notes->first_invalid_line);
    return add_entry(feeding, entry);
}

static bool is_address(struct words word) {
    return address_parse_range(word.bytes, word.size, &(struct address_range){0});
}

/* Where a hosts file sends what it blocks. */
static bool is_sink(struct words word) {
    return equals(word, "0.0.0.0") || equals(word, "127.0.0.1") || equals(word, "0") || equals(word, "::");
}

/* In a hosts file, a comment needs no blank before it. */
static manygrep_status add_hosts(struct feeding *feeding, struct words hosts) {
    const uint8_t *comment = memchr(hosts.bytes, '#', hosts.size);
    hosts.size = comment ? (size_t)(comment - hosts.bytes) : hosts.size;
    while (hosts.size > 0) {
        const struct words host = take_word(&hosts);
        if (has_dot(host) && !is_address(host) && !equals(host, "localhost.localdomain"))
            TRY(add_examined_entry(feeding, host));
    }
    return MANYGREP_OK;
}

static bool is_number(struct words word) {
    while (word.size > 0 && ascii_is_digit(word.bytes[word.size - 1]))
        word.size--;
    return word.size == 0;
}

/* Every hosts file starts with lines that name the machine itself. */
static bool names_own_machine(struct words first, struct words rest) {
    const struct words name = take_word(&rest);
    const bool is_own =
        starts_with(name, "localhost") || equals(name, "broadcasthost") || starts_with(name, "ip6-");
    return is_own && (!has_dot(name) || equals(name, "localhost.localdomain")) &&
           (is_address(first) || starts_with(first, "fe80::"));
}

/* It has a tab or quoted cells, or a separator follows the address or name that it starts with. */
static bool seems_to_have_columns(struct words line) {
    struct words cell = {line.bytes, 0};
    while (cell.size < line.size && !is_one_of(line.bytes[cell.size], " ,;|#"))
        cell.size++;
    return memchr(line.bytes, '\t', line.size) || line.bytes[0] == '"' ||
           memmem(line.bytes, line.size, "\",\"", 3) ||
           (cell.size < line.size && (is_address(cell) || (name_size(cell) == cell.size && has_dot(cell))));
}

static struct words without_boms(struct words words) {
    while (utf8_starts_with_bom(words.bytes, words.size))
        words = after(words, UTF8_BOM_SIZE);
    return words;
}

static bool is_comment_mark(uint8_t byte) {
    return byte == '#' || byte == ';';
}

static struct words without_comment(struct words line) {
    if (line.size > 0 && is_one_of(line.bytes[0], "#;!"))
        line.size = 0;
    for (size_t at = 1; at < line.size; at++)
        if (is_comment_mark(line.bytes[at]) && ascii_is_blank(line.bytes[at - 1]))
            line.size = at;
    return trimmed(line);
}

static manygrep_status take_line(struct feeding *feeding, struct words line) {
    line = trimmed(without_boms(line));
    if (starts_with(line, "[Adblock")) {
        feeding->is_adblock_list = true;
        return MANYGREP_OK;
    }
    line = restored(without_comment(line));
    if (line.size == 0)
        return MANYGREP_OK;
    const struct words host = blocked_host(line);
    if (host.size > 0)
        return add_examined_entry(feeding, host);
    struct words rest = line;
    const struct words first = take_word(&rest);
    if (rest.size > 0 && is_sink(first))
        return add_hosts(feeding, rest);
    if (is_adblock_rule(line) || (feeding->is_adblock_list && may_be_adblock_rule(line))) {
        feeding->skipped_rules++;
        note(feeding, &feeding->notes->lines[WARNING_SKIPPED_RULE]);
        return MANYGREP_OK;
    }
    if (names_own_machine(first, rest))
        return MANYGREP_OK;
    if (rest.size > 0 && is_number(rest) && is_address(first))
        return add_entry(feeding, first);
    if (seems_to_have_columns(line))
        note(feeding, &feeding->notes->lines[WARNING_FEED_COLUMNS]);
    return add_examined_entry(feeding, line);
}

/* A line of only such bytes is an entry as it is. */
static bool is_ordinary(uint8_t byte) {
    const uint64_t below_64 =
        low_bits('9' - '-' + 1) << '-' | 1ULL << '%' | 1ULL << '&' | 1ULL << '=' | 1ULL << '?';
    const uint64_t from_64 = low_bits(26) << ('A' - 64) | low_bits(26) << ('a' - 64) | 1ULL << ('_' - 64);
    return byte < 0x80 && ((byte < 64 ? below_64 : from_64) >> byte % 64 & 1);
}

/* So is a colon, but for that of hxxp: or hxxps:. */
static bool is_ordinary_colon(const uint8_t *line, uint8_t *at) {
    const ptrdiff_t length = at > line && (at[-1] | 0x20) == 's' ? 5 : 4;
    return *at == ':' && (at - line < length || !starts_with((struct words){at - length, 4}, "hxxp"));
}

manygrep_status feed_split(struct draft *draft, size_t start, struct table_notes *notes,
                           uint64_t *skipped_rules) {
    bool ordinary[256];
    for (unsigned byte = 0; byte < COUNT_OF(ordinary); byte++)
        ordinary[byte] = is_ordinary((uint8_t)byte);
    TRY(buffer_append(&draft->bytes, "\n", 1));
    struct feeding feeding = {.draft = draft, .notes = notes};
    const uint8_t *end = draft->bytes.bytes + draft->bytes.size;
    for (uint8_t *at = draft->bytes.bytes + start; at < end;) {
        struct words line = {at, 0};
        while (ordinary[*at] || is_ordinary_colon(line.bytes, at))
            at++;
        const bool is_bare = is_line_break(*at) && at > line.bytes && !feeding.is_adblock_list;
        while (!is_line_break(*at))
            at++;
        line.size = (size_t)(at - line.bytes);
        at += at[0] == '\r' && at[1] == '\n' ? 2 : 1;
        feeding.line++;
        TRY(is_bare ? add_entry(&feeding, line) : take_line(&feeding, line));
    }
    *skipped_rules += feeding.skipped_rules;
    return draft_check_limits(draft_count(draft), draft->bytes.size);
}

/* The hint. */

static bool has_disguise(const uint8_t *bytes, size_t size, uint8_t opener) {
    const uint8_t *end = bytes + size;
    for (const uint8_t *at = bytes; (at = memchr(at, opener, (size_t)(end - at))); at++) {
        const size_t i = disguise_at((struct words){(uint8_t *)at, (size_t)(end - at)});
        const uint8_t *next = i < COUNT_OF(disguises) ? at + strlen(disguises[i].defanged) : end;
        if (at > bytes && ascii_is_alphanumeric(at[-1]) && next < end &&
            (ascii_is_alphanumeric(*next) || *next == '/'))
            return true;
    }
    return false;
}

static bool has_hxxp(struct words words) {
    while (words.size > 0 && !starts_with_hxxp(words))
        words = after(words, 1);
    return words.size > 0;
}

/* A line that is no comment. Under a heading of comments, any that could be an indicator will do. */
static bool is_feed_line(struct words line, bool has_heading) {
    struct words rest = line;
    const struct words first = take_word(&rest), second = take_word(&rest);
    return blocked_host(line).size > 0 || (is_sink(first) && has_dot(first) && has_dot(second)) ||
           (second.size > 0 && is_comment_mark(second.bytes[0]) && is_address(first)) ||
           (has_heading && memchr(first.bytes, '.', first.size - 1));
}

static bool has_feed_line(struct words file) {
    const bool has_heading =
        file.size > 1 && is_comment_mark(file.bytes[0]) &&
        (ascii_is_blank(file.bytes[1]) || is_line_break(file.bytes[1]) || file.bytes[1] == file.bytes[0]);
    for (struct row_cursor cursor = {.at = file.bytes, .end = file.bytes + file.size};
         cursor.at < cursor.end;) {
        struct words line = {(uint8_t *)cursor.at, 0};
        line_skip(&cursor);
        line.size = (size_t)(cursor.at - line.bytes);
        line = trimmed(line);
        if (line.size > 0 && !is_comment_mark(line.bytes[0]) && is_feed_line(line, has_heading))
            return true;
    }
    return false;
}

bool looks_like_feed(const uint8_t *bytes, size_t size) {
    const struct words sample = without_boms((struct words){(uint8_t *)bytes, SMALLER(size, SAMPLE_SIZE)});
    return size > 0 && (has_feed_line(sample) || has_hxxp(sample) ||
                        has_disguise(sample.bytes, sample.size, '(') || has_disguise(bytes, size, '['));
}

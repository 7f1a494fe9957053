/* The keys of hosts and the confirming of their hits. Every match must be its entry, or an address in its
 * range, and no part of a longer word; and each such name or address that stands between blanks must match.
 * An input is the entries with 0x01 between them, 0x02, and the text. */
#include "fuzz.h"

#include "query/confirm.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <stdlib.h>

enum {
    MOST_HOSTS = 16,
    WIDEST_RANGE = 7 /* the keys of a wider one take too long to look for here */
};

struct range {
    int family; /* 0 if it is none */
    unsigned length;
    uint8_t bytes[16];
};

static struct range read_address(struct string text) {
    char spelling[INET6_ADDRSTRLEN] = "";
    struct range range = {0};
    if (text.size >= sizeof spelling || memchr(text.bytes, '\0', text.size))
        return range;
    memcpy(spelling, text.bytes, text.size);
    if (inet_pton(AF_INET, spelling, range.bytes) == 1)
        range.family = AF_INET;
    else if (inet_pton(AF_INET6, spelling, range.bytes) == 1)
        range.family = AF_INET6;
    range.length = range.family == AF_INET ? 32 : 128;
    return range;
}

static struct range read_range(struct string text) {
    const bool has_length = memchr(text.bytes, '/', text.size);
    struct range range = read_address(take_until(&text, '/'));
    if (!has_length)
        return range;
    const size_t digits = text.size;
    unsigned length = 0;
    while (text.size > 0 && isdigit(text.bytes[0]) && digits <= 3)
        length = 10 * length + take_byte(&text) - '0';
    range.family = digits > 0 && text.size == 0 && length <= range.length ? range.family : 0;
    range.length = length;
    return range;
}

static bool holds(struct range range, struct range inner) {
    unsigned same = 0;
    while (same < range.length && !((range.bytes[same / 8] ^ inner.bytes[same / 8]) & 0x80 >> same % 8))
        same++;
    return range.family && range.family == inner.family && same == range.length && same <= inner.length;
}

static bool is_spelt(const uint8_t *bytes, struct string spelling) {
    size_t same = 0;
    while (same < spelling.size && tolower(bytes[same]) == tolower(spelling.bytes[same]))
        same++;
    return same == spelling.size;
}

static struct string entry_of(const manygrep_list *list, size_t index) {
    struct string entry;
    entry.bytes = list_entry(list, index, &entry.size);
    return entry;
}

static int compare_hits(const void *one, const void *other) {
    const manygrep_match *a = one, *b = other;
    return a->offset != b->offset ? (int)(a->offset - b->offset) : (int)(a->length - b->length);
}

/* As an engine would. */
static void find_hits(const manygrep_list *keys, struct string text, struct buffer *hits) {
    for (uint32_t key = 0; key < keys->count; key++) {
        const struct string spelling = entry_of(keys, key);
        for (size_t at = 0; !keys->repeated[key] && at + spelling.size <= text.size; at++)
            if (is_spelt(text.bytes + at, spelling))
                append(hits, &(manygrep_match){.offset = at, .length = (uint32_t)spelling.size, .entry = key},
                       sizeof(manygrep_match));
    }
    if (hits->size > 0)
        qsort(hits->bytes, hits->size / sizeof(manygrep_match), sizeof(manygrep_match), compare_hits);
}

struct found {
    const manygrep_list *entries;
    struct string text;
    const manygrep_match *matches;
    size_t count;
};

static bool is_word_byte(struct string text, size_t at) {
    return at < text.size && (isalnum(text.bytes[at]) || text.bytes[at] == '_');
}

static bool follows_escape(struct string text, size_t at) {
    return (at >= 2 && text.bytes[at - 2] == '\\') || (at >= 3 && text.bytes[at - 3] == '%');
}

/* Chinese, Japanese and Korean may touch a word in ASCII. Their characters start with a byte from 0xe3 on. */
static bool starts_with_cjk(struct string text) {
    return text.bytes[0] >= 0xe3;
}

static bool ends_with_cjk(struct string text, size_t end) {
    return text.bytes[end - 1] >= 0x80 &&
           ((end >= 3 && text.bytes[end - 3] >= 0xe3) || (end >= 4 && text.bytes[end - 4] >= 0xf0));
}

static void check_match(const struct found *found, const manygrep_match *match) {
    CHECK(match->length > 0 && match->offset + match->length <= found->text.size);
    CHECK(match->entry < found->entries->count && !found->entries->repeated[match->entry]);
    const struct string text = found->text, matched = {text.bytes + match->offset, match->length};
    const struct string entry = entry_of(found->entries, match->entry);
    const size_t star = entry.bytes[0] == '*' && matched.bytes[0] == '.';
    if (read_range(entry).family) {
        CHECK(holds(read_range(entry), read_address(matched)));
    } else {
        const size_t size = entry.size - star;
        CHECK(size == matched.size || (size == matched.size + 1 && entry.bytes[entry.size - 1] == '.'));
        CHECK(is_spelt(entry.bytes + star, matched));
    }
    const size_t end = match->offset + match->length;
    CHECK(!is_word_byte(text, end) || ends_with_cjk(text, end));
    CHECK(!is_word_byte(text, match->offset - 1) || matched.bytes[0] == '.' || starts_with_cjk(matched) ||
          follows_escape(text, match->offset));
}

/* Under its own number, or that of an earlier entry that means the same. */
static bool has_match(const struct found *found, struct string word, size_t entry) {
    const struct range range = read_range(entry_of(found->entries, entry));
    for (size_t i = 0; i < found->count; i++) {
        const manygrep_match *match = &found->matches[i];
        const struct range other = read_range(entry_of(found->entries, match->entry));
        if (found->text.bytes + match->offset == word.bytes && match->entry <= entry &&
            (range.family ? match->length == word.size && holds(range, other) && holds(other, range)
                          : match->length + 1 >= word.size))
            return true;
    }
    return false;
}

static void check_words(const struct found *found) {
    for (struct string rest = found->text; rest.size > 0;) {
        const struct string word = take_until(&rest, ' ');
        const struct range address = read_address(word);
        for (size_t i = 0; i < found->entries->count && word.size > 0; i++) {
            const struct string entry = entry_of(found->entries, i);
            const struct range range = read_range(entry);
            if (range.family
                    ? holds(range, address)
                    : entry.size == word.size && entry.bytes[0] != '*' && is_spelt(word.bytes, entry))
                CHECK(has_match(found, word, i));
        }
    }
}

/* Matches are in order, with the narrowest range first, and the best are the first of each kind. */
static void check_order(const struct found *all, const struct buffer *best) {
    struct buffer firsts = {0};
    for (size_t i = 0; i < all->count; i++) {
        const manygrep_match *match = &all->matches[i];
        const int order = i == 0 ? 1 : compare_hits(match, match - 1);
        CHECK(order >= 0);
        if (order > 0)
            append(&firsts, match, sizeof *match);
        else
            CHECK(read_range(entry_of(all->entries, match->entry)).length <
                  read_range(entry_of(all->entries, match[-1].entry)).length);
    }
    CHECK_BYTES(best->bytes, best->size, firsts.bytes, firsts.size);
    buffer_free(&firsts);
}

static void build_query(struct string entries, struct query *query) {
    struct draft draft = {0};
    while (entries.size > 0 && draft_count(&draft) < MOST_HOSTS) {
        const struct string entry = take_until(&entries, 1);
        const struct range range = read_range(entry);
        if (!range.family || range.length >= WIDEST_RANGE)
            CHECK_OK(draft_add(&draft, entry.bytes, entry.size));
    }
    const struct query_options options = {.matching = {.ignore_case = true, .threads = 1}, .hosts = true};
    CHECK_OK(query_build(&draft, &(struct passages){0}, &options, query));
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    struct string text = {bytes, size};
    struct query query;
    build_query(take_until(&text, 2), &query);
    struct buffer each = {0};
    struct confirmed all = {0}, best = {0};
    find_hits(query.keys, text, &each);
    struct hits hits = {text.bytes,
                        text.size,
                        .to = text.size,
                        .line_ends = LINES_LF,
                        .wanted = WANTS_BEST_MATCHES,
                        .each = (const manygrep_match *)each.bytes,
                        .count = each.size / sizeof(manygrep_match)};
    CHECK_OK(query_confirm(&query, &hits, &best));
    hits.wanted = WANTS_ALL_MATCHES;
    CHECK_OK(query_confirm(&query, &hits, &all));
    const struct found found = {query.entries, text, (const manygrep_match *)all.matches.bytes,
                                all.matches.size / sizeof(manygrep_match)};
    for (size_t i = 0; i < found.count; i++)
        check_match(&found, &found.matches[i]);
    check_words(&found);
    check_order(&found, &best.matches);
    buffer_free(&each);
    confirmed_free(&all);
    confirmed_free(&best);
    query_free(&query);
    return 0;
}

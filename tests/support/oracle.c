/* Entries and text become symbols, and from each position of the text a trie of the entries is walked. */
#include "support/oracle.h"

#include "support/check.h"

#include <locale.h>
#include <stdlib.h>
#include <wchar.h>
#include <wctype.h>

enum {
    LAST_CODE = 0x10ffff,
    FIRST_STRAY = LAST_CODE + 1, /* plus its value: the symbol of a byte that is no part of a character */
    NO_NODE = 0,
    ROOT = 1
};

#define NO_ENTRY UINT32_MAX

struct edge {
    uint32_t parent, symbol, child;
};

struct oracle {
    struct list_options options;
    bool by_character;  /* otherwise every byte is a character */
    struct edge *edges; /* a hash table */
    size_t edge_slots;
    uint32_t *entry_at; /* for each node, the first entry that ends there */
    uint32_t node_count;
};

/* What is known of one byte of the text. */
struct cell {
    uint32_t symbol;
    uint8_t width; /* of the character that starts here; 0 inside one */
    bool in_word;
};

struct scan {
    const struct oracle *oracle;
    struct string text;
    enum line_ends line_ends;
    struct cell *cells;
    size_t line_start, line_end;
    struct expected *expected;
    size_t match_room;
};

static void *zeroed(size_t count, size_t size) {
    void *memory = calloc(count + 1, size);
    CHECK(memory);
    return memory;
}

static locale_t unicode(void) {
    static locale_t locale;
    if (!locale)
        locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    CHECK_THAT(locale, "the tests need the locale C.UTF-8");
    return locale;
}

size_t oracle_decode(const uint8_t *bytes, size_t size, uint32_t *code) {
    *code = bytes[0];
    if (bytes[0] < 0x80)
        return 1;
    wchar_t wide;
    mbstate_t state = {0};
    locale_t previous = uselocale(unicode());
    size_t length = mbrtowc(&wide, (const char *)bytes, size, &state);
    uselocale(previous);
    if (length > 4 || wide > LAST_CODE)
        return 0;
    *code = (uint32_t)wide;
    return length;
}

bool oracle_is_terminator(enum line_ends line_ends, uint8_t byte) {
    if (byte == '\n')
        return line_ends == LINES_LF || line_ends == LINES_LF_OR_NUL;
    return byte == '\0' && (line_ends == LINES_NUL || line_ends == LINES_LF_OR_NUL);
}

static struct cell read_character(const struct oracle *oracle, const uint8_t *bytes, size_t size) {
    uint32_t code = bytes[0];
    size_t width = oracle->by_character ? oracle_decode(bytes, size, &code) : code < 0x80;
    if (width == 0)
        return (struct cell){.symbol = FIRST_STRAY + bytes[0], .width = 1};
    const char *more = oracle->options.word_chars;
    return (struct cell){
        .symbol = oracle->options.ignore_case ? towupper_l(code, unicode()) : code,
        .width = (uint8_t)width,
        .in_word =
            iswalnum_l(code, unicode()) || code == '_' || (more && memmem(more, strlen(more), bytes, width)),
    };
}

/* The edge, or the free slot where it would go. */
static struct edge *find_edge(const struct oracle *oracle, uint32_t parent, uint32_t symbol) {
    size_t slot =
        (((uint64_t)parent << 21 | symbol) * 0x9e3779b97f4a7c15ULL >> 32) * oracle->edge_slots >> 32;
    for (;; slot = (slot + 1) % oracle->edge_slots) {
        struct edge *edge = &oracle->edges[slot];
        if (edge->child == NO_NODE || (edge->parent == parent && edge->symbol == symbol))
            return edge;
    }
}

static void insert(struct oracle *oracle, struct string entry, uint32_t index) {
    uint32_t node = ROOT;
    for (size_t at = 0; at < entry.size;) {
        struct cell cell = read_character(oracle, entry.bytes + at, entry.size - at);
        struct edge *edge = find_edge(oracle, node, cell.symbol);
        if (edge->child == NO_NODE)
            *edge = (struct edge){node, cell.symbol, oracle->node_count++};
        node = edge->child;
        at += cell.width;
    }
    if (oracle->entry_at[node] == NO_ENTRY)
        oracle->entry_at[node] = index;
}

struct oracle *oracle_create(const struct string *entries, size_t count, const struct list_options *options) {
    size_t most_nodes = ROOT + 1;
    for (size_t i = 0; i < count; i++)
        most_nodes += entries[i].size;
    struct oracle *oracle = zeroed(1, sizeof *oracle);
    oracle->options = *options;
    oracle->by_character = options->utf8 && (options->ignore_case || options->whole_words);
    oracle->edge_slots = 2 * most_nodes;
    oracle->edges = zeroed(oracle->edge_slots, sizeof *oracle->edges);
    oracle->entry_at = zeroed(most_nodes, sizeof *oracle->entry_at);
    memset(oracle->entry_at, 0xff, most_nodes * sizeof *oracle->entry_at);
    oracle->node_count = ROOT + 1;
    for (size_t i = 0; i < count; i++)
        insert(oracle, entries[i], (uint32_t)i);
    return oracle;
}

void oracle_free(struct oracle *oracle) {
    free(oracle->edges);
    free(oracle->entry_at);
    free(oracle);
}

/* The cell past the text's end is no part of a word. */
static struct cell *read_text(const struct oracle *oracle, struct string text) {
    struct cell *cells = zeroed(text.size + 1, sizeof *cells);
    for (size_t at = 0; at < text.size; at += cells[at].width) {
        cells[at] = read_character(oracle, text.bytes + at, text.size - at);
        for (size_t inside = 1; inside < cells[at].width; inside++)
            cells[at + inside].in_word = cells[at].in_word;
    }
    cells[text.size].width = 1;
    return cells;
}

static bool is_whole_line(const struct scan *scan, size_t start, size_t end) {
    const uint8_t *bytes = scan->text.bytes;
    bool lenient = !scan->oracle->options.strict_lines;
    bool after_bom = start == scan->line_start + 3 && memcmp(bytes + start - 3, "\xef\xbb\xbf", 3) == 0;
    bool before_cr = end + 1 == scan->line_end && bytes[end] == '\r';
    return (start == scan->line_start || (lenient && after_bom)) &&
           (end == scan->line_end || (lenient && before_cr));
}

static bool is_whole_word(const struct scan *scan, size_t start, size_t end) {
    bool word_before = start > 0 && scan->cells[start - 1].in_word;
    bool word_after = scan->cells[end].width > 0 && scan->cells[end].in_word;
    return !word_before && !word_after;
}

/* The text from `start` to `end` leads to `node`. */
static void consider(struct scan *scan, uint32_t node, size_t start, size_t end) {
    const struct list_options *options = &scan->oracle->options;
    uint32_t entry = scan->oracle->entry_at[node];
    if (entry == NO_ENTRY)
        return;
    if (options->whole_lines ? !is_whole_line(scan, start, end)
                             : options->whole_words && !is_whole_word(scan, start, end))
        return;

    struct expected *expected = scan->expected;
    struct expected_line *line = &expected->lines[expected->line_count];
    line->matched = true;
    if (end == start)
        return;
    line->first_match = SMALLER(line->first_match, start);
    if (expected->all_count == scan->match_room) {
        scan->match_room = 2 * scan->match_room + 64;
        expected->all = reallocarray(expected->all, scan->match_room, sizeof *expected->all);
        CHECK(expected->all);
    }
    expected->all[expected->all_count++] = (manygrep_match){start, (uint32_t)(end - start), entry};
}

/* An entry may end with the first bytes of the character at `at`. */
static void consider_part_of_character(struct scan *scan, uint32_t node, size_t start, size_t at) {
    for (size_t end = at + 1; end < at + scan->cells[at].width && node != NO_NODE; end++) {
        node = find_edge(scan->oracle, node, FIRST_STRAY + scan->text.bytes[end - 1])->child;
        consider(scan, node, start, end);
    }
}

static void match_from(struct scan *scan, size_t start) {
    consider(scan, ROOT, start, start);
    uint32_t node = ROOT;
    for (size_t at = start; at < scan->line_end && node != NO_NODE;) {
        consider_part_of_character(scan, node, start, at);
        node = find_edge(scan->oracle, node, scan->cells[at].symbol)->child;
        at += scan->cells[at].width;
        consider(scan, node, start, at);
    }
}

static void match_line(struct scan *scan, size_t most_matches) {
    struct expected *expected = scan->expected;
    scan->line_end = scan->line_start;
    while (scan->line_end < scan->text.size &&
           !oracle_is_terminator(scan->line_ends, scan->text.bytes[scan->line_end]))
        scan->line_end++;
    expected->lines[expected->line_count] = (struct expected_line){scan->line_end, SIZE_MAX, false};
    for (size_t start = scan->line_start; start <= scan->line_end && expected->all_count <= most_matches;
         start += scan->cells[start].width)
        match_from(scan, start);
    expected->line_count++;
}

static void choose_leftmost_longest(struct expected *expected) {
    expected->longest = zeroed(expected->all_count, sizeof *expected->longest);
    uint64_t free_from = 0;
    for (size_t i = 0; i < expected->all_count; i++) {
        manygrep_match match = expected->all[i];
        bool has_longer = i + 1 < expected->all_count && expected->all[i + 1].offset == match.offset;
        if (has_longer || match.offset < free_from)
            continue;
        expected->longest[expected->longest_count++] = match;
        free_from = match.offset + match.length;
    }
}

bool oracle_search(const struct oracle *oracle, struct string text, enum line_ends line_ends,
                   size_t most_matches, struct expected *expected) {
    *expected = (struct expected){.lines = zeroed(text.size, sizeof *expected->lines)};
    struct scan scan = {
        .oracle = oracle,
        .text = text,
        .line_ends = line_ends == LINES_NONE && oracle->options.whole_lines ? LINES_LF : line_ends,
        .cells = read_text(oracle, text),
        .expected = expected,
    };
    for (; scan.line_start < text.size; scan.line_start = scan.line_end + 1)
        match_line(&scan, most_matches);
    free(scan.cells);
    if (expected->all_count > most_matches) {
        expected_free(expected);
        return false;
    }
    choose_leftmost_longest(expected);
    return true;
}

void expected_free(struct expected *expected) {
    free(expected->all);
    free(expected->longest);
    free(expected->lines);
    *expected = (struct expected){0};
}

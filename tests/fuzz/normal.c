/* Normal forms against a plain version that makes one pass for each step. The quick way through a view and
 * the slow way with a map must both give its bytes, and the map must lead each byte back to a stretch that
 * holds the character it has come from. An input is the parts of the form, and the text. */
#include "fuzz.h"

#include "base/invisible.h"
#include "record/normal.h"
#include "record/unicode.h"

/* A character, or a stray byte. */
struct item {
    uint32_t code;
    bool is_stray;
    struct stretch source;
};

static unsigned class_of(struct item item) {
    return item.is_stray ? 0 : unicode_combining_class(item.code);
}

static size_t decompose(unsigned parts, struct string text, struct item *items) {
    size_t count = 0;
    for (uint32_t at = 0, length, code; at < text.size; at += LARGER(length, 1)) {
        length = utf8_decode(text.bytes + at, text.size - at, &code);
        uint32_t codes[LONGEST_DECOMPOSITION] = {length ? code : text.bytes[at]};
        const size_t pieces = length && (parts & NORMAL_ACCENTS) ? unicode_decompose(code, codes) : 1;
        for (size_t i = 0; i < pieces; i++)
            items[count++] = (struct item){codes[i], length == 0, {at, at + LARGER(length, 1)}};
    }
    return count;
}

static void sort_marks(struct item *items, size_t count) {
    for (size_t next = 1; next < count; next++) {
        const struct item mark = items[next];
        size_t at = next;
        for (; at > 0 && class_of(mark) > 0 && class_of(items[at - 1]) > class_of(mark); at--)
            items[at] = items[at - 1];
        items[at] = mark;
    }
}

static bool is_dropped(unsigned parts, struct item item) {
    return !item.is_stray && (((parts & NORMAL_ACCENTS) && item.code >= 0x300 && item.code <= 0x36f) ||
                              ((parts & NORMAL_PUNCT) && unicode_is_punctuation_or_symbol(item.code)));
}

/* Appends the normal form, and for each of its bytes the source. */
static void normalize_plainly(unsigned parts, struct string text, struct buffer *out,
                              struct buffer *sources) {
    struct item *items = calloc(LONGEST_DECOMPOSITION * text.size + 1, sizeof *items);
    const size_t count = decompose(parts, text, items);
    if (parts & NORMAL_ACCENTS)
        sort_marks(items, count);
    bool after_space = true;
    for (struct item *item = items; item < items + count; item++) {
        const bool is_space = (parts & NORMAL_SPACE) && !item->is_stray && is_white_space(item->code);
        if (is_dropped(parts, *item) || (is_space && after_space))
            continue;
        after_space = is_space;
        const uint32_t bytes = is_space ? ' ' : item->is_stray ? item->code : utf8_encode(item->code);
        append_with_inner_nuls(out, (const uint8_t *)&bytes,
                               is_space || item->is_stray ? 1 : utf8_length(item->code));
        while (sources->size < out->size * sizeof item->source)
            append(sources, &item->source, sizeof item->source);
    }
    out->size -= after_space && out->size > 0;
    free(items);
}

/* A stretch may be wider than its source only by marks and accents, and by the letter that carries them. */
static bool has_only_marks(struct string text, uint32_t from, uint32_t to) {
    for (uint32_t length, code, codes[LONGEST_DECOMPOSITION]; from < to; from += length) {
        length = utf8_decode(text.bytes + from, text.size - from, &code);
        if (length == 0)
            return false;
        code = codes[unicode_decompose(code, codes) - 1];
        if (unicode_combining_class(code) == 0 && (code < 0x300 || code > 0x36f))
            return false;
    }
    return true;
}

static void check_map(unsigned parts, struct string text, const struct map *map,
                      const struct stretch *sources, size_t size) {
    struct stretch last = {0};
    for (uint32_t at = 0; at < size; at++) {
        const struct stretch back = map_back(map, (struct stretch){at, at + 1}), source = sources[at];
        CHECK(back.from >= last.from && back.to >= last.to && back.from < back.to && back.to <= text.size);
        CHECK(back.from < source.to && back.to > source.from);
        if (back.from < source.from || back.to > source.to)
            CHECK((parts & NORMAL_ACCENTS) && has_only_marks(text, back.from, source.from) &&
                  has_only_marks(text, source.to, back.to));
        last = back;
    }
}

static void check_string(unsigned parts, const struct normal_form *form, struct string text) {
    struct buffer wanted = {0}, sources = {0}, got = {0};
    struct map map = {0};
    normalize_plainly(parts, text, &wanted, &sources);
    uint8_t *copy = copy_with_slack(text.bytes, text.size, 'x');
    CHECK_OK(normalize_string(form, copy, text.size, &got, NULL));
    CHECK_BYTES(got.bytes, got.size, wanted.bytes, wanted.size);
    CHECK_OK(normalize_string(form, copy, text.size, &got, &map));
    CHECK_BYTES(got.bytes, got.size, wanted.bytes, wanted.size);
    check_map(parts, text, &map, (const struct stretch *)sources.bytes, got.size);
    free(copy);
    buffer_free(&wanted);
    buffer_free(&sources);
    buffer_free(&got);
    buffer_free(&map.edits);
}

/* Here each NUL ends a string. */
static void check_view(unsigned parts, const struct normal_form *form, struct string text) {
    struct buffer view = {0}, wanted = {0};
    while (text.size > 0) {
        const struct string string = take_until(&text, '\0');
        struct buffer normal = {0}, sources = {0};
        normalize_plainly(parts, string, &normal, &sources);
        append(&view, string.bytes, string.size);
        append(&view, "", 1);
        append(&wanted, normal.bytes, normal.size);
        append(&wanted, "", 1);
        buffer_free(&normal);
        buffer_free(&sources);
    }
    uint8_t *copy = copy_with_slack(view.bytes, view.size, 'x'), *out = malloc(normal_room(form, view.size));
    size_t size;
    CHECK_OK(normalize_view(form, copy, view.size, out, &size));
    CHECK_BYTES(out, size, wanted.bytes, wanted.size);
    free(copy);
    free(out);
    buffer_free(&view);
    buffer_free(&wanted);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    static struct normal_form *forms[8];
    struct string text = {bytes, size};
    const unsigned parts = take_byte(&text) & (unicode_load() == MANYGREP_OK ? 7 : NORMAL_SPACE);
    if (!forms[parts])
        CHECK_OK(normal_form_create(parts, &forms[parts]));
    check_string(parts, forms[parts], text);
    check_view(parts, forms[parts], text);
    return 0;
}

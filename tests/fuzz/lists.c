/* The splitting of list files against a plain reading of its rules. An input is two settings and the file. */
#include "fuzz.h"

#include "list/tables.h"

/* The splitter works in pieces of this size. A first line that nearly fills one puts a seam in the input. */
#define SEAM (256 * KIB)

static bool is_blank(uint8_t byte) {
    return byte == ' ' || byte == '\t';
}

static struct string before(struct string text, uint8_t end) {
    const uint8_t *found = memchr(text.bytes, end, text.size);
    return (struct string){text.bytes, found ? (size_t)(found - text.bytes) : text.size};
}

static struct string take_line(struct string *file, bool strict, bool *ended) {
    struct string line = before(*file, '\n');
    if (!strict)
        line = before(line, '\r');
    *file = (struct string){file->bytes + line.size, file->size - line.size};
    *ended = file->size > 0;
    if (take_byte(file) == '\r' && file->size > 0 && file->bytes[0] == '\n')
        take_byte(file);
    while (!strict && line.size >= 3 && memcmp(line.bytes, "\xef\xbb\xbf", 3) == 0)
        line = (struct string){line.bytes + 3, line.size - 3};
    return line;
}

static struct string trimmed(struct string line) {
    while (line.size > 0 && is_blank(line.bytes[0]))
        take_byte(&line);
    while (line.size > 0 && is_blank(line.bytes[line.size - 1]))
        line.size--;
    return line;
}

/* Unicode's white space, but for the line ends that no line holds. */
static struct string stripped(struct string line) {
    static const char *const spaces[] = {" ",      "\t",     "\v",     "\f",     "\xc2\x85", "\u00a0",
                                         "\u1680", "\u2000", "\u2001", "\u2002", "\u2003",   "\u2004",
                                         "\u2005", "\u2006", "\u2007", "\u2008", "\u2009",   "\u200a",
                                         "\u2028", "\u2029", "\u202f", "\u205f", "\u3000"};
    for (size_t before = SIZE_MAX; line.size < before;) {
        before = line.size;
        for (size_t i = 0; i < COUNT_OF(spaces); i++) {
            const size_t size = strlen(spaces[i]);
            if (line.size >= size && memcmp(line.bytes, spaces[i], size) == 0)
                line = (struct string){line.bytes + size, line.size - size};
            if (line.size >= size && memcmp(line.bytes + line.size - size, spaces[i], size) == 0)
                line.size -= size;
        }
    }
    return line;
}

static void compare(const struct draft *draft, const struct split_options *options, uint64_t padded_line) {
    const uint64_t *spans = (const uint64_t *)draft->spans.bytes;
    size_t count = 0;
    uint64_t first_padded = 0, number = 1;
    for (struct string file = {draft->bytes.bytes, draft->bytes.size}; file.size > 0; number++) {
        bool ended;
        const struct string line = take_line(&file, options->strict, &ended);
        const struct string core = options->trim && !options->strict ? stripped(line) : trimmed(line);
        if ((line.size == 0 && !ended) || (core.size == 0 && !options->strict && !options->keep_blank))
            continue;
        if (!first_padded && !options->trim && core.size > 0 && core.size < line.size)
            first_padded = number;
        const struct string entry = options->trim ? core : line;
        CHECK(count < draft_count(draft));
        CHECK_EQUAL(span_length(spans[count]), entry.size);
        CHECK(memcmp(draft->bytes.bytes + span_start(spans[count++]), entry.bytes, entry.size) == 0);
    }
    CHECK_EQUAL(draft_count(draft), count);
    CHECK_EQUAL(padded_line, first_padded);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    struct string file = {bytes, size};
    const uint8_t bits = take_byte(&file), before_seam = take_byte(&file);
    const struct split_options options = {bits & 1, bits & 2, bits & 4, .threads = 1};
    struct draft draft = {0};
    if (bits >= 0xf8 && before_seam < 32) {
        CHECK_OK(buffer_reserve(&draft.bytes, SEAM));
        draft.bytes.size = SEAM - before_seam;
        memset(draft.bytes.bytes, 'x', draft.bytes.size);
    }
    append(&draft.bytes, file.bytes, file.size);
    struct split_notes notes;
    CHECK_OK(draft_split(&draft, 0, &options, &notes));
    compare(&draft, &options, notes.first_padded_line);
    draft_free(&draft);
    return 0;
}
